package run

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"belljar/internal/acquire/toolchain"
	"belljar/internal/base/fileio"
	"belljar/internal/base/homedir"
	"belljar/internal/base/words"
	"belljar/internal/evidence"
	"belljar/internal/run/denial"
	"belljar/internal/sandbox/filerule"
)

// explainFiles reports the files that a failed call named and the sandbox keeps from
// the server, behind a wall without rules. A mount raises no event when it refuses.
func (r *reporter) explainFiles(arguments, response []byte) {
	response = response[:min(len(response), 4096)]
	named := slices.Concat(r.pathsIn(gjson.ParseBytes(arguments), 3), r.grantedIn(string(response)))
	wrote := words.ContainsAny(strings.ToLower(string(response)), "read-only", "erofs", "ebusy")
	for _, path := range named {
		r.denyFile(path, wrote)
	}
}

// observeAllDenials replaces observe behind a wall with Features.FileDenials, which reports every file that it refuses.
func (r *reporter) observeAllDenials(e evidence.Event) {
	if e.Path == "" {
		r.notice("a socket call", e.Detail)
	} else {
		r.denyFile(e.Path, true)
	}
}

// denyFile reports a path, if the sandbox does keep it from the server.
func (r *reporter) denyFile(path string, wrote bool) {
	r.denyAs(path, r.explainFile(path, wrote))
}

func (r *reporter) denyAs(path string, e denial.Entry) {
	if e.Reason != "" {
		e.Kind, e.Subject = denial.File, path
		r.deny(e)
	}
}

// grantedIn returns the absolute paths in an error's text, which help when the argument was
// relative. The server writes that text, so only paths that it was granted count.
func (r *reporter) grantedIn(text string) (found []string) {
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(` "'\,:`, r) }) {
		if filepath.IsAbs(word) && r.view.grantFor(fileio.Real(word)) != nil && len(found) < 4 {
			found = append(found, filepath.Clean(word))
		}
	}
	return found
}

func (r *reporter) pathsIn(v gjson.Result, depth int) (found []string) {
	if text := strings.TrimPrefix(v.Str, "file://"); len(text) < 1024 && !strings.Contains(text, "\n") {
		switch {
		case filepath.IsAbs(text), strings.HasPrefix(text, "~/"):
			found = append(found, r.expand(text))
		case strings.ContainsAny(text, "./") && fileio.Exists(r.dir, text):
			found = append(found, filepath.Join(r.dir, text))
		}
	}
	if depth > 0 && v.Type == gjson.JSON {
		v.ForEach(func(_, item gjson.Result) bool {
			found = append(found, r.pathsIn(item, depth-1)...)
			return len(found) < 16
		})
	}
	return found
}

func (r *reporter) explainFile(path string, wrote bool) denial.Entry {
	resolved := realAsFarAsExists(path)
	g := r.view.grantFor(resolved)
	if g == nil {
		return r.explainOutside(resolved)
	}
	source := g.source + resolved[len(g.target):] // an image's volume has another path inside
	switch c := r.view.protectionOver(source, g.source); {
	case c != nil && c.shield == masked:
		return denial.Entry{Reason: "credentials and sockets are masked", Remedy: r.remedy("--read", c.path)}
	case c != nil && wrote:
		return denial.Entry{Reason: string(r.view.offLimits.whyProtected(source)), Remedy: r.remedy("--write", c.path)}
	case !g.write && wrote:
		return denial.Entry{Reason: string(filerule.ReadOnly), Remedy: r.remedy("--write", g.source)}
	}
	return denial.Entry{}
}

func (r *reporter) explainOutside(path string) denial.Entry {
	flag, grant := "--read", path
	if !fileio.Exists(path) {
		flag, grant = "--write", filepath.Dir(path)
	}
	if len(r.Policy.Write.Values()) > 0 && r.view.judge != nil && !fileio.IsDir(path) {
		flag = "--write" // a server that edits its other files will edit this one
	}
	if r.view.judge != nil && flag == "--write" && homedir.IsIn(grant) && namesFile(path) && fileio.IsDir(grant) {
		return denial.Entry{Reason: string(filerule.Outside), Remedy: r.remedyOutside(flag, path)}
	}
	if !fileio.Exists(grant) || grant == "/" || toolchain.IsSystem(path) || grant == "/tmp" || grant == r.home {
		return denial.Entry{}
	}
	return denial.Entry{Reason: string(filerule.Outside), Remedy: r.remedyOutside(flag, grant)}
}
