package run

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/base/fileio"
	"belljar/internal/base/paths"
	"belljar/internal/sandbox/filerule"
	"belljar/internal/target"
)

// agentVariable tells a server's `run` that its agent is confined, and so not trusted. It names a file of offLimits.
const agentVariable = "BELLJAR_CONFINED_AGENT"

// offLimits is what a confined agent may not do to its servers and hooks, by itself or by calling one of them.
type offLimits struct {
	Frozen  []string          // real paths that must not change
	Code    []string          // those of them that servers or hooks run
	Names   []string          // likewise, at any depth
	Fixed   map[string]string // paths that must go on leading where they do
	Secrets []string          // real paths that must not be read
	Shared  []string          // real folders of its conversations
}

// whyProtected tells the code of servers and hooks, and the folders that hold it, from configs.
func (l offLimits) whyProtected(path string) filerule.Reason {
	isCode := func(code string) bool {
		fits, _ := filepath.Match(filepath.Base(code), filepath.Base(path))
		return paths.Within(path, code) || paths.Within(code, path) || fits && slices.Contains([]string{".", filepath.Dir(path)}, filepath.Dir(code))
	}
	if slices.ContainsFunc(slices.Concat(l.Code, l.Names), isCode) {
		return filerule.RunLater
	}
	return filerule.Protected
}

func hasConfinedAgent() bool { return os.Getenv(agentVariable) != "" }

func readOffLimits() (limits offLimits, err error) {
	text, err := fileio.Read(os.Getenv(agentVariable), 16<<20)
	err = errors.Join(err, json.Unmarshal(text, &limits))
	return limits, err
}

// keepOffLimits holds a server to the limits of the confined agent that it was started for, if any.
func (s *session) keepOffLimits(v *view) error {
	if !hasConfinedAgent() {
		return nil
	}
	limits, err := readOffLimits()
	if err != nil {
		return fmt.Errorf("reading what its confined agent may not change: %w; start the agent again", err)
	}
	v.limit(limits)
	// Otherwise a file that the agent puts in the project would be imported in the place of a library.
	if module := pythonModule(s.target); module != "" && !fileio.Exists(s.dir, module) && !fileio.Exists(s.dir, module+".py") {
		v.variables["PYTHONSAFEPATH"] = "1"
	}
	return nil
}

// pythonModule returns the package that a command starts with python -m, or "".
func pythonModule(t target.Target) string {
	at := slices.Index(t.Args, "-m") + 1
	if at == 0 || at == len(t.Args) || !target.IsPython(t.Path) || t.Script != "" {
		return ""
	}
	top, _, _ := strings.Cut(t.Args[at], ".")
	return top
}

func (v *view) limit(limits offLimits) {
	v.offLimits = limits
	for _, path := range limits.Frozen {
		v.obey(path)
	}
}
