// Package wasi is the wall for WebAssembly modules (WASI preview 1). It runs
// each on wazero, so it works on every system, in a process of its own, so that it can be killed. A module
// can do only what the functions here do for it: there is no network, no other
// program, and no file but those of its Spec.
package wasi

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"belljar/internal/base/clip"
	"belljar/internal/base/fileio"
	"belljar/internal/sandbox"
)

// Name is the wall's name in a report.
const Name = "wasi"

const (
	maxModule   = 256 << 20
	compileTime = 10 * time.Minute
)

// Module is a module's code, and the wall that runs it. A Spec's Command is its argument list.
type Module struct {
	name string
	layout
}

// Load reads a module, and checks its outline.
func Load(file string) (*Module, error) {
	code, err := fileio.Read(file, maxModule)
	if err != nil {
		return nil, fmt.Errorf("cannot read the module: %w", err)
	}
	m := &Module{name: filepath.Base(file)}
	if m.layout, err = layoutOf(code); err != nil {
		return nil, refusal(m.name, err)
	}
	return m, nil
}

func refusal(name string, cause error) error {
	first, _, _ := strings.Cut(cause.Error(), "\n")
	return fmt.Errorf("cannot run %s: %s; build it as a command for WASI preview 1 (GOOS=wasip1, "+
		"or the target wasm32-wasip1)", name, clip.Head(first, 300))
}

// Name implements sandbox.Wall.
func (m *Module) Name() string { return Name }

// Features implements sandbox.Wall.
func (m *Module) Features() sandbox.Features {
	return sandbox.Features{FileDenials: true, Restrict: true, InputWait: true}
}

// Code returns the module without its custom sections. Lock files hold its digest.
func (m *Module) Code() []byte { return m.code }

// Data returns the module's initial memory, which holds its strings.
func (m *Module) Data() []byte { return m.data }

// Mentions reports whether the module's strings hold the text.
func (m *Module) Mentions(text string) bool { return bytes.Contains(m.data, []byte(text)) }

// Compile checks the whole module, and leaves its machine code in the cache for Start.
func (m *Module) Compile(ctx context.Context) error {
	ctx, cancel := context.WithTimeoutCause(ctx, compileTime,
		fmt.Errorf("compiling %s took more than %s", m.name, compileTime))
	defer cancel()
	p, err := m.startWorker(ctx, sandbox.Spec{}, nil)
	if err == nil {
		p.Wait()
	}
	return err
}
