// Package trace finds tools, sinks and the paths between them by abstract
// interpretation with taint tracking. Constants, lists, objects and functions are
// evaluated. Everything else is an unknown value that records its origin (the
// library that it came from) and its flows (the taint: which inputs went into it).
//
// It runs the program from its entry points, then every function that was not
// reached (the sweep), then each tool's handler. Each piece of code runs at least
// once. Further runs are charged to a budget that grows with the code, so time is
// linear in size and the result does not depend on the clock.
package trace

import (
	"context"

	"belljar/internal/evidence"
	"belljar/internal/source/ir"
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
	Language ir.Language
	Role     Role
	Size     int
	// Load lowers the piece that starts at an offset and weighs no more than room. It
	// returns nil if the file cannot be read.
	Load func(from int32, room int) *ir.File
}

// Program is the input of Run.
type Program struct {
	Units     []Unit
	Stores    []string // credential stores, relative to the home
	GoModules []GoModule
	Room      int // roughly, the bytes of memory for the code that is loaded at one time
}

// GoModule is what a go.mod file says: the import path of a folder.
type GoModule struct{ Dir, Name string }

// Result is what Run found.
type Result struct {
	evidence.Source // its Tools, Optional, Sinks, Variables, Hosts, Programs and Replies

	Loaded        []Loaded
	Apart         []string // files that did not fit in memory whole, or together with their importer
	DynamicImport bool     // the code imports something whose name is computed
	Fault         any      // a panic that ended a part of the analysis
	Full          bool     // there were more tools or sinks than are kept
	ProseCut      bool     // there were more than MaxProse bytes of sentences
}

// Loaded is a file that was read.
type Loaded struct {
	Unit
	Damaged, TooDeep bool
}

// The limits on effort, in nodes evaluated again, and on results.
const (
	initialBudget   = 500_000
	budgetPerNode   = 3       // added for each node of a function, at its first run
	functionRepeats = 100_000 // the most that repeats of one function may cost
	toolBudget      = 20_000
	maxCallDepth    = 40
	maxEvalDepth    = 5000
	maxItems        = 5000 // in a list or object
	maxText         = 64 << 10
	maxCopied       = 96 << 20 // bytes of all the texts and lists that are built
	smallCopy       = 256

	// MaxTools, and MaxSinks of each kind, bound the result.
	MaxTools = 2000
	MaxSinks = 20_000
)

// tracer is the state of one Run.
type tracer struct {
	ctx     context.Context
	stopped bool
	fault   any
	stores  []string
	replies *replyTable
	memoryUse
	program
	findings
	registry
	prose prose

	mode
	clock   int32
	frame   *frame
	signal  signal
	depth   int
	spare   []*scope // released, for reuse
	pending []*value // functions, classes and lazy values that may not have run

	tool     *tool // whose handler is being run
	context  int32 // changes with tool
	steps    int
	repeated int // steps that were repeats
	budget   int
	copied   int
}

func newTracer(ctx context.Context, p Program, files []fileState) *tracer {
	t := &tracer{ctx: ctx, stores: p.Stores, budget: initialBudget, context: 1, frame: &frame{}}
	t.goModules, t.room = p.GoModules, p.Room
	t.methods, t.tools, t.sites = map[string]*value{}, map[string]*tool{}, map[site]bool{}
	t.sinks, t.counts = map[sinkKey]*sink{}, map[evidence.SinkKind]int{}
	t.index(files)
	return t
}

// run is one round.
func (t *tracer) run() {
	t.start(Entry, Shipped)
	t.sweep()
	t.runRecovering(t.listTools)
	t.traceTools()
	t.sweep()
	t.start(Vendored)
	t.sweep()
	t.testing = true
	t.start(Test)
	t.sweep()
}

// runRecovering runs one piece of the analysis and recovers from a panic in it, so that code which trips a bug
// here cannot hide the rest of the program.
func (t *tracer) runRecovering(run func()) {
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
		t.runMaybe(unsure, func() {
			t.keepOld = true
			switch v.kind {
			case kLazy:
				t.force(v)
			case kClass:
				t.sweepClass(v)
			default:
				if !v.fn.usage().ran {
					t.enter(v, &call{module: v.fn.scope.module, pos: v.fn.node.Pos, unknownArgs: true})
				}
			}
		})
	}
}

// budgetSpent reports whether code that has already run may no longer be run again.
func (t *tracer) budgetSpent() bool { return t.repeated > t.budget || t.stopped }

// chargeMemory reports whether a string or list of this size may be built. Small ones have a reserve, so that
// a few huge strings cannot stop the rest from being evaluated.
func (t *tracer) chargeMemory(bytes int) bool {
	if t.copied+bytes > maxCopied && (bytes > smallCopy || t.repeating || t.copied > 2*maxCopied) {
		return false
	}
	t.copied += bytes
	return true
}
