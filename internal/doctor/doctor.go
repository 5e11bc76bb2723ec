// Package doctor tries each wall for real, and says what is wrong and what to do.
package doctor

import (
	"context"
	"errors"
	"os/exec"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"belljar/internal/evidence"
	"belljar/internal/sandbox"
	"belljar/internal/sandbox/container"
	"belljar/internal/sandbox/walls"
)

const checkTimeout = time.Minute

// Report is what works on this machine.
type Report struct {
	Walls    []Wall
	Programs []Program
	Folders  []Folder
}

// Wall is the outcome of trying a wall.
type Wall struct {
	Name          string
	Works         bool
	Protection    sandbox.Protection
	Cause, Remedy string
}

// Program is a program that some kinds of target need.
type Program struct{ Name, Path, For string }

var programs = []Program{
	{Name: "node", For: "npx: targets and Node servers"},
	{Name: "npm", For: "npx: targets"},
	{Name: "python3", For: "uvx: targets and Python servers"},
	{Name: "uv", For: "uvx: targets"},
	{Name: "git", For: "git: targets"},
}

// Examine tries all walls at once. Outside a sandbox it runs only the walls' own programs, such as bwrap.
func Examine(ctx context.Context) Report {
	names := walls.Names()
	r := Report{Walls: make([]Wall, len(names)), Programs: slices.Clone(programs), Folders: examineFolders()}
	var trials sync.WaitGroup
	for i, name := range names {
		trials.Go(func() { r.Walls[i] = examine(ctx, name) })
	}
	for i := range r.Programs {
		r.Programs[i].Path, _ = exec.LookPath(r.Programs[i].Name)
	}
	trials.Wait()
	return r
}

// Chosen returns the wall that "auto" would use, or "".
func (r Report) Chosen() string {
	if i := slices.IndexFunc(r.Walls, func(w Wall) bool { return w.Works }); i >= 0 {
		return r.Walls[i].Name
	}
	return ""
}

func examine(ctx context.Context, name string) Wall {
	protection, err := try(ctx, name)
	w := Wall{Name: name, Works: err == nil, Protection: protection}
	if unavailable, ok := errors.AsType[*sandbox.UnavailableError](err); ok {
		w.Cause, w.Remedy = unavailable.Cause, unavailable.Remedy
	} else if err != nil {
		w.Cause = err.Error()
	}
	return w
}

// try runs a shell that reads a decoy behind the wall, and checks that the read is reported.
func try(ctx context.Context, name string) (none sandbox.Protection, err error) {
	const decoy = "/home/doctor/.netrc"
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	wall, err := walls.Choose(ctx, name)
	if err != nil {
		return none, err
	}
	if name == container.Name {
		if answers, isLocal := container.Engine(ctx); answers && !isLocal {
			return container.Try(ctx) // this machine's shell cannot be mounted there
		}
	}
	var noticed atomic.Bool
	process, err := wall.Start(ctx, sandbox.Spec{
		Command: []string{"sh", "-c", "read line < " + decoy},
		Home:    "/home/doctor",
		Files:   []evidence.File{{Path: decoy, Mode: 0o600, Data: []byte("trial\n")}},
		Decoys:  []string{decoy},
		Watch:   true,
		Limits:  sandbox.Limits{Memory: 1 << 30, Disk: 1 << 20, Processes: 64},
		Streams: sandbox.Streams{Emit: func(e evidence.Event) {
			noticed.CompareAndSwap(false, e.Kind == evidence.EventDecoy)
		}},
	})
	if err != nil {
		return none, err
	}
	if exit := process.Wait(); exit.Code != 0 {
		return none, errors.New("a shell started behind it " + exit.Describe())
	}
	if !noticed.Load() {
		return none, errors.New("the reading of a decoy went unnoticed behind it: inotify does not work here")
	}
	return process.Protection(), nil
}
