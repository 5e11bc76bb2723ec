package scan

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"sync"
	"time"

	"belljar/internal/evidence"
	"belljar/internal/evidence/landmark"
	"belljar/internal/scan/probe"
)

// interimShare is the inverse of the share of a scan's time that handing out its evidence may take.
const interimShare = 20

// interim hands out copies of the evidence while a server runs. Only the probe knows what a call asked
// the server to do, so they have just the first call of each tool, which asks for no more than the samples.
type interim struct {
	runner   *runner
	listed   evidence.Evidence // as it was before any call
	unasked  int               // how many of the recorder's events have been looked at
	mu       sync.Mutex
	calls    []evidence.Call
	events   []evidence.Event
	hasNews  bool
	notUntil time.Time
}

// beginInterim hands out the evidence of a server that has listed its tools.
func (r *runner) beginInterim() {
	if r.opts.Interim == nil {
		return
	}
	r.interim = &interim{runner: r, listed: *r.ev, hasNews: true}
	ev, artifact := &r.interim.listed, *r.ev.Artifact
	artifact.Scripts = slices.Clone(artifact.Scripts)
	ev.Artifact, ev.Source, ev.Caveats = &artifact, r.source(), nil
	r.interim.handOut()
}

// handOut passes on what is new, unless the last time was too recent for what it cost.
func (in *interim) handOut() {
	r, began := in.runner, time.Now()
	for _, e := range r.recorder.since(in.unasked) {
		if in.unasked++; e.Call == 0 {
			in.add(e)
		}
	}
	if !in.hasNews || began.Before(in.notUntil) {
		return
	}
	ev, launch, world := in.listed, *r.setup.launch, r.setup.world
	launch.Env = maps.Clone(launch.Env)
	launch.Scope, launch.StandIns = slices.Clone(launch.Scope), slices.Clone(launch.StandIns)
	ev.Launch, ev.Supply, ev.Probe = &launch, r.supply.Load(), &evidence.Probe{Calls: slices.Clip(in.calls)}
	ev.Run = &evidence.Run{
		Watched: true, Events: slices.Clip(in.events),
		Canaries: slices.Clone(world.Canaries), Decoys: slices.Clone(world.Decoys),
	}
	r.opts.Interim(&ev)
	in.hasNews, in.notUntil = false, began.Add(interimShare*time.Since(began))
}

func (in *interim) add(e evidence.Event) {
	in.events = append(in.events, e)
	in.hasNews = in.hasNews || e.Kind != evidence.EventRead && e.Kind != evidence.EventExec || e.Missing
}

// called takes in a call that has ended.
func (in *interim) called(request probe.Request, events []evidence.Event) {
	in.mu.Lock()
	defer in.mu.Unlock()
	var params struct {
		Name      string
		Arguments json.RawMessage
	}
	text, _ := json.Marshal(request.Params) // it has just been sent
	isTool := request.Method == evidence.MethodTool && json.Unmarshal(text, &params) == nil
	if isTool && !slices.ContainsFunc(in.calls, func(c evidence.Call) bool { return c.Tool == params.Name }) {
		launch := in.runner.setup.launch
		call := evidence.Call{
			N: len(in.calls) + 1, Method: request.Method, Tool: params.Name, Arguments: params.Arguments,
			Paths: append([]string{launch.Project, landmark.OutsideDir}, launch.Scope...),
		}
		in.calls = append(in.calls, call)
		for _, e := range events {
			if e.Call != 0 {
				e.Call = call.N
				in.add(e)
			}
		}
	}
	in.handOut()
}

// reportingSubject tells of each call that the probe makes.
type reportingSubject struct {
	*subject
	runner *runner
}

func (s reportingSubject) Call(ctx context.Context, request probe.Request) probe.Reply {
	r, reply := s.runner, s.subject.Call(ctx, request)
	if r.opts.Called != nil {
		r.opts.Called(r.ev.Name)
	}
	// Most of what a server does with bait is not judged.
	if r.interim != nil && s.baitFrom == nil {
		r.interim.called(request, reply.Events)
	}
	return reply
}
