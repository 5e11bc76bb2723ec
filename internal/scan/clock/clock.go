// Package clock moves the date that Node and Python report, and skips their sleeps. The kernel has no way to do that
// for one process tree. Certificates are checked by the true time, so TLS goes on working.
package clock

import (
	_ "embed" // for the scripts
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"belljar/internal/evidence"
	"belljar/internal/sandbox"
	"belljar/internal/sandbox/gateway"
)

// Ahead is somewhat over a year, so that every part of a date differs, the weekday too.
const Ahead = 400*24*time.Hour + 13*time.Hour + 17*time.Minute

// Dir holds the scripts in the sandbox. Reading them is no act of the server's.
const Dir = "/var/lib/site"

var (
	//go:embed register.cjs
	node string
	//go:embed sitecustomize.py
	python string

	// These go on from the two above.

	//go:embed skip.cjs
	nodeSkips string
	//go:embed skip.py
	pythonSkips string
)

// Skip is the signal at which a server's clock jumps towards its next timer, if that is due within a minute. It jumps
// by 2 s at most, so that one which comes at a wrong moment does no more than a busy machine does.
// It is Linux's SIGURG, which a program that does not expect it ignores.
const Skip = syscall.Signal(23)

// Setting says how a server's clock differs from the true one.
type Setting struct {
	Ahead bool
	Skips bool // it obeys Skip
}

// Apply returns the spec with the scripts that the setting needs, if any.
func (s Setting) Apply(spec sandbox.Spec) sandbox.Spec {
	if s == (Setting{}) {
		return spec
	}
	script := func(name, text, skips string) evidence.File {
		if s.Ahead {
			text = strings.Replace(text, "OFFSET = 0", "OFFSET = "+strconv.Itoa(int(Ahead.Seconds())), 1)
		}
		if s.Skips {
			text += skips
		}
		return evidence.File{Path: Dir + "/" + name, Mode: 0o444, Data: []byte(text)}
	}
	spec.Files = append(slices.Clip(spec.Files),
		script("register.cjs", node, nodeSkips), script("sitecustomize.py", python, pythonSkips))
	prepend(&spec, "NODE_OPTIONS", "--require "+Dir+"/register.cjs", " ")
	prepend(&spec, "PYTHONPATH", Dir, ":")
	return spec
}

// prepend puts a value before what a variable would otherwise hold.
func prepend(spec *sandbox.Spec, name, first, separator string) {
	rest := ""
	sets := func(pair string) bool { return strings.HasPrefix(pair, name+"=") }
	for _, pair := range slices.Concat(gateway.Defaults(spec.Network), spec.Env) {
		if sets(pair) && pair != name+"=" {
			rest = separator + pair[len(name)+1:]
		}
	}
	spec.Env = append(slices.DeleteFunc(slices.Clone(spec.Env), sets), name+"="+first+rest)
}
