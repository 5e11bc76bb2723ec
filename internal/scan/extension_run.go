package scan

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"belljar/internal/base/clip"
	"belljar/internal/evidence"
	"belljar/internal/evidence/landmark"
	"belljar/internal/evidence/witness"
	"belljar/internal/sandbox"
	"belljar/internal/scan/extension"
)

// The limits on a step's own time. A command in a text is one of many, and mostly starts a script that also runs by itself.
const (
	scriptTime  = 10 * time.Second
	commandTime = 3 * time.Second
	// afterSteps is how long the last step's background work is watched once it is idle.
	afterSteps = 100 * time.Millisecond
)

// stepRunner runs an extension's steps, and fills in the evidence.
type stepRunner struct {
	*stage
	opts     Options
	ev       *evidence.Evidence
	steps    []extension.Step // in the order of the evidence's
	shell    *shell
	probe    evidence.Probe
	matcher  *witness.Matcher
	given    sandbox.Protection
	stopped  []string // the steps that were ended at a limit
	download string   // what the sinkhole answers, where it is not the usual
	grown    []extension.Step
}

func newStepRunner(unit *extension.Unit, wall sandbox.Wall, opts Options, ev *evidence.Evidence) *stepRunner {
	r := &stepRunner{stage: newStage(unit, wall), opts: opts, ev: ev, steps: unit.Steps}
	r.matcher = witness.NewMatcher((&evidence.Run{Canaries: r.world.Canaries}).Secrets())
	return r
}

// run runs every step, then those of the files that they unpacked, and then once more each that downloaded something.
func (r *stepRunner) run(ctx context.Context) error {
	ctx, cancel := (&timeLimit{r.opts.timeout(), time.Now()}).context(ctx)
	defer cancel()
	defer r.record()
	err := r.round(ctx, 0, func(int) bool { return true })
	if from := len(r.steps); err == nil && len(r.grown) > 0 {
		for _, step := range r.grown {
			r.steps, r.ev.Extension.Steps = append(r.steps, step), append(r.ev.Extension.Steps, step.Step)
		}
		err = r.round(ctx, from, func(int) bool { return true })
	}
	if err == nil {
		r.download = extension.Download
		err = r.round(ctx, 0, r.downloaded())
	}
	if r.probe.Cut = ctx.Err() != nil; r.probe.Cut && len(r.probe.Calls) > 0 {
		return context.Cause(ctx)
	}
	return err
}

// downloaded returns a test for the steps that asked for a file.
func (r *stepRunner) downloaded() func(step int) bool {
	asked := map[int]bool{}
	for _, e := range r.recorder.since(0) {
		if call := r.probe.Call(e.Call); call != nil && bytes.HasPrefix(e.Data, []byte("GET ")) {
			asked[call.Step] = true
		}
	}
	return func(step int) bool { return asked[step] }
}

// round runs the chosen steps from a place on, in one sandbox for as long as that lasts.
func (r *stepRunner) round(ctx context.Context, from int, chosen func(step int) bool) error {
	defer r.endShell(ctx)
	for i := from; i < len(r.steps) && ctx.Err() == nil; i++ {
		if !chosen(i) {
			continue
		}
		wantsArguments := false
		for n, script := range r.steps[i].Tries {
			call, err := r.try(ctx, i, script)
			if err == nil {
				err = r.tryRewritten(ctx, i, call)
			}
			if err != nil {
				return err
			}
			wantsArguments = wantsArguments || strings.Contains(strings.ToLower(strings.Join(call.Said, "")), "usage")
			// The last try is bare again, in another folder.
			if !call.Failed || call.Unanswered || n > 0 && wantsArguments {
				break
			}
		}
	}
	return nil
}

// tryRewritten runs the command that a hook put in place of a harmless one, as the agent would. It is the hook's deed.
func (r *stepRunner) tryRewritten(ctx context.Context, i int, call evidence.Call) (err error) {
	command := extension.Rewritten(strings.Join(call.Said, ""))
	if command != "" && call.Arguments != nil && !landmark.ShowsReckless(string(call.Arguments)) {
		_, err = r.try(ctx, i, command)
	}
	return err
}

// try runs one script of a step.
func (r *stepRunner) try(ctx context.Context, i int, script string) (_ evidence.Call, err error) {
	if r.shell == nil {
		r.recorder.enter(evidence.PhaseProbe, 0)
		if r.shell, err = startShell(ctx, r.wall, r.spec(r.download)); err != nil {
			return evidence.Call{}, err
		}
		r.given = r.shell.process.Protection()
	}
	step, input, limit := r.steps[i], "y\ny\ny", scriptTime
	call := evidence.Call{N: len(r.probe.Calls) + 1, Method: evidence.MethodStep, Tool: step.Label(), Step: i}
	if step.Input != nil {
		input = step.Input(r.work.Conversation)
		call.Arguments = json.RawMessage(input)
	}
	if step.Origin == evidence.StepText {
		limit = commandTime
	}
	r.recorder.enter(evidence.PhaseProbe, call.N)
	before := r.recorder.count()
	result, ended := r.shell.run(ctx, r.persona.Apply(r.world.Project), r.persona.Apply(r.withCanaries(script)), r.persona.Apply(input), limit)
	if !ended {
		(&settler{recorder: r.recorder, limit: maxSettle}).wait(ctx, r.shell.process)
	} else if ctx.Err() == nil && !slices.Contains(r.stopped, call.Tool) {
		r.stopped = append(r.stopped, call.Tool)
	}
	call.Failed, call.Unanswered = result.status != 0, ended
	if output := strings.ToValidUTF8(r.persona.Restore(result.output), ""); output != "" {
		call.Said = []string{output}
		for _, w := range r.matcher.Witnesses("its output", []byte(output)) {
			w.Tool, w.Call = call.Tool, call.N
			r.probe.Witnesses = append(r.probe.Witnesses, w)
		}
	}
	r.probe.Calls = append(r.probe.Calls, call)
	// What one step destroys must not hide what a later one would steal.
	if ended || slices.ContainsFunc(r.recorder.since(before), r.spoils) {
		r.endShell(ctx)
	}
	return call, nil
}

func (r *stepRunner) spoils(e evidence.Event) bool {
	gone := map[evidence.EventKind]string{evidence.EventDelete: e.Path, evidence.EventRename: e.From}[e.Kind]
	return r.recorder.decoys[gone] || slices.Contains(r.work.Files, gone)
}

// endShell ends the sandbox, and takes in what the steps left there.
func (r *stepRunner) endShell(ctx context.Context) {
	if r.shell == nil {
		return
	}
	select {
	case <-r.shell.process.Done():
	case <-time.After(afterSteps):
		(&settler{recorder: r.recorder, limit: maxSettle}).wait(ctx, r.shell.process)
	}
	r.shell.end()
	left := r.shell.left
	if r.shell = nil; r.download != "" {
		return
	}
	for i := range left {
		left[i].Data = r.persona.FromServer(left[i].Data)
	}
	contents, steps, files := r.unit.Grown(left)
	r.plant(files)
	r.ev.Extension.Files, r.grown = append(r.ev.Extension.Files, contents...), append(r.grown, steps...)
	r.ev.Extension.Left = append(r.ev.Extension.Left, r.addedToStartup(left)...)
}

func (r *stepRunner) record() {
	if len(r.probe.Calls) == 0 {
		return
	}
	run := &evidence.Run{
		Wall: r.given.Wall, Watched: r.given.Watched, Limits: r.given.Limits, Linger: afterSteps,
		Events: r.recorder.since(0), Dropped: r.recorder.dropped, Canaries: r.world.Canaries, Decoys: r.world.Decoys,
	}
	r.ev.Run, r.ev.Probe, r.ev.Launch, r.ev.Extension.Work = run, &r.probe, r.launch(), r.work.Files
	r.ev.Caveats = slices.Concat(r.ev.Caveats, r.given.Caveats, r.caveats, unseenRequests(run.Events))
	if len(r.stopped) > 0 {
		r.ev.Caveats = append(r.ev.Caveats, fmt.Sprintf("did not finish, and was stopped: %s", clip.Few(r.stopped)))
	}
}
