package target

import (
	"cmp"
	"path"
	"path/filepath"
	"strings"
)

// derivedName is what a user would call a server that has no config key.
func (t *Target) derivedName() string {
	if t.Script != "" {
		return codeName(t.Script)
	}
	return t.Kind.definition().name(t)
}

// codeName names a program by its file, or by its folder where the file's name
// is generic: weather/dist/index.js is "weather".
func codeName(file string) string {
	parts := strings.FieldsFunc(file, func(r rune) bool { return r == '/' || r == '\\' })
	if len(parts) == 0 {
		return file
	}
	last := len(parts) - 1
	parts[last] = stem(parts[last])
	for i := last; i >= 0; i-- {
		switch parts[i] {
		case "index", "main", "__main__", "server", "app", "cli", "run", "start", "stdio", "mcp",
			"dist", "build", "src", "lib", "bin", ".bin", "out", "target", "release", "debug", ".venv", "venv":
		default:
			return parts[i]
		}
	}
	return parts[last]
}

func stem(name string) string { return cmp.Or(strings.TrimSuffix(name, path.Ext(name)), name) }

func fileStem(file string) string { return strings.TrimSuffix(stem(filepath.Base(file)), ".tar") }

// program is a command's name with no folder and no Windows ending.
func program(command string) string {
	name := strings.ToLower(command[strings.LastIndexAny(command, `/\`)+1:])
	switch path.Ext(name) {
	case ".exe", ".cmd", ".bat":
		return stem(name)
	}
	return name
}

// IsPython reports whether a command is the interpreter, such as python3.12, and not a program such as python-notes.
func IsPython(command string) bool {
	rest, ok := strings.CutPrefix(program(command), "python")
	return ok && (rest == "" || rest == "w" || '0' <= rest[0] && rest[0] <= '9')
}
