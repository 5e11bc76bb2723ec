package toolchain

import (
	"path/filepath"
	"strings"

	"belljar/internal/base/fileio"
	"belljar/internal/base/lazy"
)

var pythonBehindShell = lazy.Regexp(`^'''exec' (?:"\$\(dirname .*\)"/)?["']?([^"']*python[\d.]*)["']? "\$0" "\$@"`)

// Interpreter returns the program, as a path or a bare name, that a script's
// first line names; for any other file it returns "".
func Interpreter(script string) string {
	lines := firstLines(script)
	if !strings.HasPrefix(lines[0], "#!") {
		return ""
	}
	// Python's installers go through the shell where the path is long or has a space.
	if m := pythonBehindShell().FindStringSubmatch(lines[min(1, len(lines)-1)]); m != nil {
		if filepath.IsAbs(m[1]) {
			return m[1]
		}
		return filepath.Join(filepath.Dir(fileio.Real(script)), m[1])
	}
	for _, word := range strings.Fields(lines[0][2:]) {
		if filepath.Base(word) != "env" && !strings.HasPrefix(word, "-") && !strings.Contains(word, "=") {
			return word
		}
	}
	return ""
}

// HasWindowsHeader reports whether a script's first line ends in a way that hides its interpreter from the kernel.
func HasWindowsHeader(script string) bool {
	first := firstLines(script)[0]
	return strings.HasPrefix(first, "#!") && strings.HasSuffix(first, "\r")
}

// firstLines returns the lines at the head of a file. One that cannot be read has one empty line.
func firstLines(path string) []string { return strings.Split(string(fileio.Head(path, 4096)), "\n") }
