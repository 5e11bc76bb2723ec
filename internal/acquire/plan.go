// Package acquire works out how a target starts in a sandbox: its command, and
// the code and runtime to mount. It runs nothing of the target
// outside a wall.
package acquire

import (
	"context"
	"fmt"
	"slices"

	"belljar/internal/acquire/fetch"
	"belljar/internal/evidence"
	"belljar/internal/sandbox"
	"belljar/internal/sandbox/wasi"
	"belljar/internal/target"
)

// Options say how to get a target's code.
type Options struct {
	Wall     sandbox.Wall // for downloads and install scripts
	WallName string       // the wall to choose if Locate needs one and Wall is nil
	Offline  bool
	Refresh  bool   // ask the registry even about a cached exact version
	Static   bool   // the plan will not be completed, so its dependencies need not be resolved
	Digest   string // where set, only code with this digest will do
	// ForRun prepares the server for `belljar run`: install scripts run here, once, with the
	// network off and no decoys, and their result is cached. A scan's result is never reused.
	ForRun bool
	// State is the folder of the private state of a server that is to be run. With it, Prepare may use a workshop.
	State string
}

// Plan is how to start one server.
type Plan struct {
	Command []string // up to the server's own arguments
	Args    []string // its own arguments, as the target has them
	Env     []string // what the runtime needs, PATH included; no HOME
	Mounts  []sandbox.Mount
	Code    []string // its own code, as paths in the sandbox
	Folder  string   // a project's own folder, or the one that an image must start in, in the sandbox
	Root    string   // an image's files, for sandbox.Spec.Root

	// Module is set for a WebAssembly target, and is its wall. Strings is its data section or script text.
	Module  *wasi.Module
	Strings []byte

	Artifact *evidence.Artifact
	Entry    string       // the script that starts it, on this machine
	Steps    []fetch.Step // install scripts that are still to run; see Install
	Registry []string     // HOST:PORT of each host that it was downloaded from
	Caveats  []string
	Files    []evidence.File // redacted copies, to mount over its settings files that hold secrets
	Wrapped  bool            // it starts through a shell script or line that is run as it is

	moved string // the folder that the sandbox has elsewhere; see Inside
	// Workshop is set where the runtime is an image's, and is then the wall. The caller closes it once the
	// server has started. Authorities are then the lists of certificates that came with the image and the code.
	Workshop    *Workshop       `json:"-"`
	Authorities []evidence.File `json:"-"`

	planner   planner
	tree      *fetch.Tree
	installer *installer // set once there is a tree
}

// Prepare gets a target ready to start.
func Prepare(ctx context.Context, t target.Target, opts Options) (*Plan, error) {
	if opts.State != "" {
		if w, err := OpenWorkshop(ctx, t, opts); err != nil {
			return nil, err
		} else if w != nil {
			plan, err := w.prepare(opts)
			if err != nil {
				w.Close()
			}
			return plan, err
		}
	}
	for again := true; ; again = false {
		plan, err := Locate(ctx, t, opts)
		if err != nil {
			return nil, err
		}
		if err = plan.Complete(ctx, opts.Wall); err == nil || !again || !plan.DropIfDamaged() {
			return plan, err
		}
	}
}

// DropIfDamaged removes a damaged download from the cache, and reports whether it did. Call it after a failure.
func (p *Plan) DropIfDamaged() bool { return p.tree != nil && p.tree.DropIfDamaged() }

// Locate gets a target's own code onto disk, and fills in Artifact. A git target needs a wall, and a
// package manager that has to choose a release gets one.
func Locate(ctx context.Context, t target.Target, opts Options) (*Plan, error) {
	p := &Plan{Args: slices.Clone(t.Args)}
	d := &draft{Plan: p, target: t, opts: opts}
	if err := d.readRequirements(); err != nil {
		return nil, err
	}
	if p.planner = plannerFor(d); p.planner == nil {
		return nil, fmt.Errorf("%s cannot be started as a local server; see 'belljar scan --help' for the kinds of target",
			t.Label)
	}
	if err := p.planner.locate(ctx); err != nil {
		return nil, err
	}
	if opts.Digest != "" && p.Artifact.Digest != opts.Digest && p.Artifact.DigestV1 != opts.Digest {
		return nil, fmt.Errorf("the code of %s has changed: its digest is %s, not the pinned %s; "+
			"run 'belljar update' to review the change",
			t.Name, p.Artifact.Digest, opts.Digest)
	}
	return p, nil
}

// Complete downloads what else a located target needs, and fills in the rest of the plan.
func (p *Plan) Complete(ctx context.Context, wall sandbox.Wall) error {
	return p.planner.complete(ctx, wall)
}
