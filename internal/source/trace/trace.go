// Package trace finds tools, sinks and the paths between them by running a
// program in the abstract: constants, lists, objects and functions are followed
// as they are, and everything else is an unknown value that remembers which
// library it came from and which inputs went into it.
//
// It runs the program from its entry points, then every function that was not
// reached, then each tool's handler. Each piece of code runs at least once, and
// repeats are paid from an allowance that grows with the code, so time is
// linear in size and the result does not depend on the clock.
package trace

import (
	"context"

	"belljar/internal/evidence"
	"belljar/internal/source/form"
)

// Role says how a file belongs to the program.
type Role uint8

// The roles, in the order in which files are run.
const (
	Entry    Role = iota // the program starts here
	Shipped              // part of the server
	Vendored             // a copy of a library
	Test                 // a test or an example, unless shipped code imports it
	Dormant              // read only if something imports it
)

// Unit is a file that the program may use.
type Unit struct {
	Path     string
	Language form.Language
	Role     Role
	Load     func() *form.File // nil if the file cannot be read
}

// Program is the input of Run.
type Program struct {
	Units     []Unit
	Stores    []string // credential stores, relative to the home
	GoModules []GoModule
}

// GoModule is what a go.mod file says: the import path of a folder.
type GoModule struct{ Dir, Name string }

// Result is what Run found.
type Result struct {
	evidence.Source // its Tools, Optional, Sinks, Variables, Hosts and Programs

	Loaded        []*form.File
	DynamicImport bool // the code imports something whose name is computed
	Fault         any  // a panic that cost a part of the analysis
	Full          bool // there were more tools or sinks than are kept
}

// The limits on effort, in nodes evaluated again, and on results.
const (
	firstAllowance  = 500_000
	allowanceRatio  = 3       // earned by each node of a function, at its first run
	functionRepeats = 100_000 // one function may cost
	toolAllowance   = 20_000
	maxCallDepth    = 40
	maxEvalDepth    = 5000
	maxItems        = 5000 // in a list or object
	maxText         = 64 << 10
	maxCopied       = 96 << 20 // bytes of all the texts and lists that are built

	// MaxTools and MaxSinks bound the result.
	MaxTools = 2000
	MaxSinks = 20_000
)

// tracer is the state of one Run.
type tracer struct {
	ctx     context.Context
	stopped bool
	fault   any
	stores  []string
	program
	findings
	registry

	mode
	clock   int32
	frame   *frame
	signal  signal
	depth   int
	pending []*value // functions, classes and lazy values that may not have run

	tool      *tool // whose handler is being run
	context   int32 // changes with tool
	steps     int
	repeated  int // steps that were repeats
	allowance int
	copied    int
}

// Run analyses a program. If ctx ends, it returns what it has found so far.
func Run(ctx context.Context, p Program) *Result {
	t := &tracer{ctx: ctx, stores: p.Stores, allowance: firstAllowance, context: 1, frame: &frame{}}
	t.goModules = p.GoModules
	t.index(p.Units)
	t.start(Entry, Shipped)
	t.sweep()
	t.survive(t.listTools)
	t.traceTools()
	t.sweep()
	t.start(Vendored)
	t.sweep()
	t.testing = true
	t.start(Test)
	t.sweep()
	return t.result()
}

// survive runs one piece of the analysis. A fault of ours on strange code
// costs that piece, so that it cannot be used to hide the rest.
func (t *tracer) survive(run func()) {
	mode, frame, depth, tool := t.mode, t.frame, t.depth, t.tool
	defer func() {
		if fault := recover(); fault != nil {
			t.fault = fault
			t.mode, t.frame, t.depth, t.tool, t.signal = mode, frame, depth, tool, running
		}
	}()
	run()
}

// sweep runs, with unknown arguments, whatever has not run yet.
func (t *tracer) sweep() {
	for len(t.pending) > 0 && !t.stopped {
		last := len(t.pending) - 1
		v := t.pending[last]
		t.pending[last], t.pending = nil, t.pending[:last]
		t.perhaps(unsure, func() {
			t.keepOld = true
			switch v.kind {
			case kLazy:
				t.force(v)
			case kClass:
				t.sweepClass(v)
			default:
				if !v.fn.usage().ran {
					t.enter(v, &call{module: v.fn.scope.module, pos: v.fn.node.Pos, blind: true})
				}
			}
		})
	}
}

// spent reports whether code that has already run may no longer be run again.
func (t *tracer) spent() bool { return t.repeated > t.allowance || t.stopped }

// afford charges for memory that the program's own operations would take.
func (t *tracer) afford(bytes int) bool {
	if t.copied+bytes > maxCopied {
		return false
	}
	t.copied += bytes
	return true
}
