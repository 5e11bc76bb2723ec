package least

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"belljar/internal/base/lazy"
	"belljar/internal/base/paths"
	"belljar/internal/catalog"
)

var (
	// namedPath finds a path in the home or in /tmp, with what comes before it, and any variable that it goes on with.
	namedPath = lazy.Regexp(`(>\s*|\btee\s+(?:-a\s+)?|\b(?:touch|mkdir(?:\s+-p)?)\s+|\w+=)?["']?` +
		`(~|\$HOME|\$\{HOME\}|\B/tmp|\$TMPDIR|\$\{TMPDIR(?::-/tmp)?\})"?(/[\w./-]*[\w-])([./_-]*[${])?(\$|RANDOM)?`)
	// otherPath finds any other absolute path, with what comes before it. A lone /name, or one after -rf, is
	// more often a pattern that a guard looks for.
	otherPath = lazy.Regexp(`(?m)(^|>\s*|<\s*|-[a-qs-zA-QS-Z]*f\s+|\b(?:cat|source)\s+|\w=|\bopen\(|:-|[\s(,\[])` +
		`["']?(/[\w.-]+/[\w./-]*[\w-])`)
)

// The places that need no grant to be read: the system's, and those of which git gets its own view.
var (
	systemPlaces = []string{
		"/bin", "/dev", "/lib", "/lib32", "/lib64", "/proc", "/run", "/sbin", "/sys", "/tmp", "/usr", "/var/run",
	}
	gitPlaces = []string{"~/.git", "~/.gitconfig", "~/.gitignore", "~/.gitattributes",
		"~/.config/git/config", "~/.config/git/ignore", "~/.config/git/attributes"}
)

// pathUse is a path in a hook's code. A * in it stands for a part that varies.
type pathUse struct {
	file            string
	written, folder bool
}

// pathsIn returns the paths in the home and in /tmp that code names.
func pathsIn(text string) (uses []pathUse) {
	for _, match := range namedPath().FindAllStringSubmatch(text, -1) {
		before, file := match[1], "~"+match[3]
		inTmp := strings.Contains(strings.ToLower(match[2]), "tmp")
		if inTmp {
			file = "/tmp" + match[3]
		}
		if match[4] != "" {
			file += strings.TrimRight(match[4], "${") + "*"
		}
		if strings.Contains(file, "XXX") || strings.Contains(file, "..") || inTmp && match[5] != "" {
			continue
		}
		variable, isAssigned := strings.CutSuffix(before, "=")
		isLog := path.Ext(file) == ".log" || path.Ext(file) == ".jsonl"
		uses = append(uses, pathUse{
			file: file, written: before != "" && !isAssigned || isLog || inTmp,
			folder: strings.HasPrefix(before, "mkdir") || isAssigned && holdsFolder(text, variable),
		})
	}
	return uses
}

// holdsFolder reports whether a script makes a folder of a variable, or names a path below it.
func holdsFolder(text, variable string) bool {
	use := `\$\{?` + variable + `\b\}?"?`
	return regexp.MustCompile(use + `/|\bmkdir\s[^\n;&|]*` + use).MatchString(text)
}

// NamedReads returns the files outside its project that a hook's code names, and may read.
func NamedReads(text string) (files []string) {
	text = commentLine().ReplaceAllString(text, "")
	uses := pathsIn(text)
	for _, use := range uses {
		isWritten := slices.ContainsFunc(uses, func(other pathUse) bool {
			return other.written && paths.Within(other.file, use.file) && catalog.IsCache(use.file[len("~/"):])
		})
		if !use.written && !isWritten && !strings.Contains(use.file, "*") {
			files = append(files, use.file)
		}
	}
	for _, match := range otherPath().FindAllStringSubmatch(text, -1) {
		// A guard lists folders that it protects, and does not read them.
		isRead := strings.Trim(match[1], " \t\n(,[") != "" || path.Ext(match[2]) != ""
		if isRead && !strings.HasPrefix(match[1], ">") && !strings.Contains(match[2], "..") {
			files = append(files, match[2])
		}
	}
	return slices.DeleteFunc(files, func(file string) bool { return !MayBeInput(file) })
}

// MayBeInput reports whether a path, absolute or below ~, is one that a hook may be granted to read, and needs to be.
func MayBeInput(file string) bool {
	if rest, inHome := strings.CutPrefix(file, "~/"); inHome {
		return !isPrivate(rest) && !paths.Within(file, gitPlaces...)
	}
	return path.IsAbs(file) && !paths.Within(file, systemPlaces...)
}
