package target

import (
	"os"
	"path"
	"strings"

	"belljar/internal/base/words"
)

// scriptGivenTo returns the local file that the arguments ask an interpreter or runner to start, or "".
func (t *Target) scriptGivenTo(runner string) string {
	switch runner {
	case "node", "nodejs", "bun", "deno", "tsx", "ts-node", "vite-node", "python", "py", "pypy", "mcp", "fastmcp",
		"ruby", "perl", "php", "java", "dotnet", "sh", "bash", "dash", "zsh":
	default:
		return ""
	}
	for i, arg := range t.Args {
		switch {
		case arg == "-c" || arg == "-e" || arg == "-m" || arg == "--eval":
			return ""
		case strings.HasPrefix(arg, "-") || i > 0 && isPreload(t.Args[i-1]):
		case IsScript(arg):
			return resolve(arg, t.Dir)
		case i == 0:
			if _, err := os.Stat(resolve(arg, t.Dir)); err == nil {
				return resolve(arg, t.Dir)
			}
		}
	}
	return ""
}

func isPreload(flag string) bool {
	return flag == "-r" || flag == "--require" || flag == "--import" || flag == "--loader"
}

// IsScript reports whether a name is that of a file which an interpreter is given to run.
func IsScript(name string) bool {
	const extensions = ".js .mjs .cjs .ts .mts .cts .jsx .tsx .py .pyz .sh .bash .rb .php .pl .lua .jar .dll"
	return words.Listed(extensions, path.Ext(name)) && !strings.Contains(name, "://")
}
