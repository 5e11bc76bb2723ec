package lock

import (
	"path"
	"slices"
	"strings"

	"belljar/internal/evidence/scrub"
)

// exactPlace spells a path from the project or the home.
func (o observer) exactPlace(file string) string {
	if rest, ok := under(file, o.Project); ok {
		return "${project}" + rest
	}
	if rest, ok := under(file, o.Home); ok {
		return "~" + rest
	}
	return o.local.Replace(file)
}

// dataFolder names the folder of the user's data in which a file lies, if any.
func (o observer) dataFolder(file string) string {
	if _, ok := under(file, o.Project); ok {
		return "${project}"
	}
	for _, dir := range o.Scope {
		if _, ok := under(file, dir); ok && dir != "/tmp" {
			return "${arguments}"
		}
	}
	return ""
}

// writtenPlace keeps only as much of a path as a program does not make up anew.
func (o observer) writtenPlace(file string) string {
	if strings.Contains(file, "__pycache__") {
		return ""
	}
	if rest, ok := under(file, o.Project); ok {
		// Hidden files steer other programs: hooks, and agents' settings.
		if strings.HasPrefix(rest, "/.") {
			return "${project}" + leading(rest)
		}
	}
	if folder := o.dataFolder(file); folder != "" {
		return folder
	}
	if rest, ok := under(file, o.Home); ok {
		return "~" + leading(rest)
	}
	if o.ownCode(file) {
		return "${code}"
	}
	if throwaway(file) || !path.IsAbs(file) {
		return ""
	}
	top, _, _ := strings.Cut(file[1:], "/")
	return "/" + top
}

// leading returns a path's first name, and the next where the first is shared by many programs.
func leading(rest string) string {
	names := strings.Split(strings.TrimPrefix(rest, "/"), "/")
	depth := 1
	switch names[0] {
	case ".config", ".cache", ".ssh":
		depth = 2
	case ".local":
		depth = 3
	case ".git":
		if len(names) > 1 && (names[1] == "hooks" || names[1] == "config") {
			depth = 2
		}
	}
	names = names[:min(depth, len(names))]
	names[len(names)-1] = withoutRandomEnd(names[len(names)-1])
	return strings.TrimSuffix("/"+strings.ReplaceAll(scrub.Words(strings.Join(names, "/")), "**", "*"), "/")
}

// withoutRandomEnd cuts a file's name at the first dot or dash that is followed
// by anything but a plain word: that is where temporary files have their random part.
func withoutRandomEnd(name string) string {
	if strings.HasPrefix(strings.TrimPrefix(name, "."), "tmp") {
		return "tmp*"
	}
	for at := 1; at < len(name); at++ {
		if name[at] == '.' || name[at] == '-' {
			if after := strings.TrimLeft(name[at+1:], "abcdefghijklmnopqrstuvwxyz"); after != "" && after[0] != '.' &&
				after[0] != '-' {
				return name[:at] + "*"
			}
		}
	}
	return name
}

func (o observer) ownCode(file string) bool {
	return slices.ContainsFunc(o.Code, func(dir string) bool {
		_, ok := under(file, dir)
		return ok
	})
}

func throwaway(file string) bool {
	return slices.ContainsFunc([]string{"/tmp", "/var/tmp", "/dev", "/proc"}, func(dir string) bool {
		_, ok := under(file, dir)
		return ok
	})
}

// under returns what follows dir in a path inside the sandbox.
func under(file, dir string) (rest string, ok bool) {
	rest, ok = strings.CutPrefix(file, dir)
	return rest, ok && dir != "" && (rest == "" || rest[0] == '/')
}
