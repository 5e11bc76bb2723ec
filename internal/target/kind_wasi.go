package target

import (
	"fmt"
	"os"

	"belljar/internal/secret"
)

// Wasm is a WebAssembly module, alone or as the interpreter of a script. Its runtime is its wall.
const Wasm Kind = "wasm"

type wasmKind struct{ defaults }

func (wasmKind) traits() Traits {
	return Traits{kind: Wasm, usage: "a .wasm file"}
}

func (wasmKind) accept(v Visitor) { v.Wasm() }

func (wasmKind) claims(path string, isDir bool) bool { return !isDir && hasExtension(path, ".wasm") }

// Interpreted returns the target for a script that an interpreter module, such as python.wasm, runs.
func Interpreted(interpreter, script string) (Target, error) {
	dir, _ := os.Getwd()
	t := Target{
		Kind: Wasm, Path: resolve(interpreter, dir), Script: resolve(script, dir), Label: secret.Mask(script),
		Named: true, Dir: dir,
	}
	if info, err := os.Stat(t.Path); err != nil || !info.Mode().IsRegular() {
		return Target{}, fmt.Errorf("there is no file %s; --interpreter takes a WebAssembly module, such as python.wasm",
			quote(interpreter))
	}
	if info, err := os.Stat(t.Script); err != nil || !info.Mode().IsRegular() {
		return Target{}, fmt.Errorf("there is no file %s; with --interpreter, a target is the script to run", quote(script))
	}
	t.Name = t.derivedName()
	return t, nil
}
