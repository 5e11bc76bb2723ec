package extension

import (
	"path"
	"strings"

	"belljar/internal/base/lazy"
	"belljar/internal/base/paths"
	"belljar/internal/base/words"
	"belljar/internal/evidence"
	"belljar/internal/evidence/landmark"
)

// names finds an extension's own files in a command. Texts name them from the extension's folder, or after any
// stand-in for it, such as {baseDir} or ~/.claude/skills/NAME, and leave it to the agent to work out where that is.
type names struct {
	folder    string
	known     map[string]bool   // its files and folders
	installed []string          // its folders of dependencies, whose files are not listed
	programs  map[string]string // its scripts, by their last name
}

func newNames(files []file, folder string) *names {
	n := &names{folder: folder, known: map[string]bool{}, programs: map[string]string{}}
	for _, f := range files {
		if !strings.HasPrefix(f.at, folder+"/") {
			continue
		}
		if f.form == evidence.FormCode || f.isExecutable() {
			n.programs[path.Base(f.name)] = f.name
		}
		for name := f.name; name != "."; name = path.Dir(name) {
			n.known[name] = true
		}
	}
	return n
}

const maxPath = 4096

// pathWord matches what could be a path, or an address.
var pathWord = lazy.Regexp(`[\w.~$/{}:-]+`)

// resolve spells each of the extension's files in a command by its full path.
func (n *names) resolve(command string) string {
	return pathWord().ReplaceAllStringFunc(command, func(word string) string {
		if name := n.find(word); name != "" {
			return n.folder + "/" + name
		}
		return word
	})
}

func (n *names) isProgram(word string) bool { return n.programs[path.Base(n.find(word))] != "" }

// find returns the own file or folder that a word stands for, or "".
func (n *names) find(word string) string {
	switch {
	case len(word) > maxPath, strings.Contains(word, ":"), strings.HasPrefix(word, "/tmp/"),
		strings.Count(word, "{") != strings.Count(word, "}"),
		strings.HasPrefix(word, "/"), strings.Contains(word, "CLAUDE_PLUGIN_ROOT"):
		return "" // an address, or the end of a path whose start the shell knows
	case !strings.Contains(word, "/"):
		// A bare word such as "test" may be a folder's name by chance.
		if n.known[word] && strings.Contains(word, ".") {
			return word
		}
		if strings.Contains(word, ".") {
			return n.programs[word]
		}
		return ""
	}
	for rest, found := strings.TrimSuffix(word, "/"), true; found; _, rest, found = strings.Cut(rest, "/") {
		if !n.known[rest] && !paths.Within(rest, n.installed...) {
			continue
		}
		// After a folder that may be any other, the last name alone counts only for a script.
		before := strings.ToLower(strings.TrimSuffix(strings.TrimSuffix(word, "/"), rest))
		whole := before == "" || before == "./" || words.ContainsAny(before, "{basedir}", "skill", landmark.Placeholder)
		if whole || strings.Contains(rest, "/") || n.programs[rest] != "" {
			return rest
		}
	}
	return ""
}
