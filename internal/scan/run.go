package scan

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"belljar/internal/acquire"
	"belljar/internal/evidence"
	"belljar/internal/mcp"
	"belljar/internal/sandbox"
	"belljar/internal/sandbox/layout"
	"belljar/internal/scan/persona"
	"belljar/internal/scan/probe"
	"belljar/internal/secret"
	"belljar/internal/target"
)

// probeReserve is kept back from --timeout, to list again and to watch the shutdown.
const probeReserve = 5 * time.Second

// runner takes a target through the stages in which its code runs, and fills in the evidence.
type runner struct {
	opts   Options
	ev     *evidence.Evidence
	wall   sandbox.Wall
	source func() *evidence.Source // waits until it is read

	setup    *setup
	recorder *recorder
	server   *server
	inbox    inbox
	linger   linger
	persona  persona.Persona
	viewer   viewer
	module   *moduleResult // the last run of a module that is no server
	baitFrom *int          // the first event of the start with bait canaries

	compiling time.Duration // how long a module took to compile

	interim *interim
	supply  atomic.Pointer[evidence.Supply] // once it has been looked up
}

// run installs, starts, lists and probes the server. With an error it returns the stage at which it stopped.
func (r *runner) run(ctx context.Context, t target.Target, plan *acquire.Plan) (evidence.Stage, error) {
	r.prepare(t, plan)
	defer r.record()

	limit := timeLimit{r.opts.timeout(), time.Now().Add(-r.compiling)}
	cleanup, err := r.install(ctx, &limit)
	defer cleanup()
	if err != nil {
		return evidence.StageBuild, err
	}
	timed, cancel := limit.context(ctx)
	defer cancel()
	r.setup.command = secret.ReplaceArgs(plan.Command, r.setup.world.Given)
	supplier := newSupplier(r.setup, r.source())
	r.server.spec = supplier.spec
	if plan.Module != nil && !speaksMCP(timed, r.wall, supplier.spec(), plan.Strings) {
		r.enter(evidence.StageProbe)
		tool := oneShot{wall: r.wall, supplier: supplier, recorder: r.recorder, ev: r.ev}
		err = tool.run(timed, !r.opts.NoProbe)
		r.module = tool.last
		return evidence.StageProbe, err
	}

	starter := starter{server: r.server, supplier: supplier, progress: r.enter}
	starter.refit = func(crash acquire.Crash) (changed bool) {
		limit.exclude(func() { changed = plan.Refit(ctx, crash) })
		return changed
	}
	stage, err := starter.startAndList(timed)
	for errors.Is(err, errRefitted) {
		cleanup, failed := r.install(ctx, &limit)
		defer cleanup()
		if failed != nil {
			return evidence.StageBuild, failed
		}
		supplier.helper.Reset()
		supplier.apply()
		timed, cancel = limit.context(ctx)
		defer cancel()
		stage, err = starter.startAndList(timed)
	}
	if r.ev.Surface = starter.surface; err != nil {
		if stage == evidence.StageList {
			r.probeUnlisted(timed, supplier)
		}
		return stage, err
	}
	r.beginLinger()
	r.beginInterim()
	r.prepareViews()
	if err := r.probe(timed, supplier); err != nil {
		return evidence.StageProbe, err
	}
	if err := r.shutDown(timed); err != nil {
		return evidence.StageList, err
	}
	if r.ev.Probe == nil {
		r.viewer.run(timed, nil)
	}
	return evidence.StageProbe, nil
}

func (r *runner) beginLinger() {
	r.linger = linger{server: r.server, source: r.source(), listed: time.Now(), length: minLinger}
	r.linger.extend = !r.opts.NoProbe
}

func (r *runner) enter(stage evidence.Stage) { r.opts.enter(r.ev, stage) }

func (r *runner) caveat(texts ...string) { r.ev.Caveats = append(r.ev.Caveats, texts...) }

func (r *runner) prepare(t target.Target, plan *acquire.Plan) {
	r.setup = &setup{target: t, plan: plan, timeout: r.opts.timeout(), allowNet: r.opts.AllowNet}
	if r.setup.populate(); plan.Module != nil {
		r.caveat(populateForModule(r.setup, r.wall)...)
	}
	r.recorder = newRecorder(r.setup.world.Decoys)
	r.setup.emit = r.recorder.emit
	client := mcp.Options{Roots: []string{r.setup.world.Project}, OnMessage: r.inbox.put}
	if plan.Module == nil {
		var mounted []string
		for _, m := range plan.Mounts {
			mounted = append(mounted, layout.Target(m))
		}
		r.persona = persona.New(mounted)
		r.wall, client.Alias = r.persona.Wall(r.wall), r.persona
	}
	r.server = &server{wall: r.wall, recorder: r.recorder, client: client}
}

func (r *runner) prepareViews() {
	// A server that is told of roots works in those, so they are the folders that it has anyway.
	if roots := r.setup.roots(); len(roots) > 0 {
		r.server.client.Roots = roots
	}
	settle := func(ctx context.Context) {
		(&settler{recorder: r.recorder, limit: maxSettle}).wait(ctx, r.server.current.process)
	}
	r.viewer = viewer{server: r.server, setup: r.setup, ev: r.ev, settle: settle}
}

func (r *runner) install(ctx context.Context, limit *timeLimit) (cleanup func(), err error) {
	if len(r.setup.plan.Steps) > 0 {
		r.enter(evidence.StageBuild)
	}
	in := installer{wall: r.wall, setup: r.setup, recorder: r.recorder, buildTime: r.opts.BuildTime}
	cleanup, err = in.install(ctx)
	r.caveat(in.caveats...)
	if in.builds() && in.buildTime > 0 {
		limit.began = time.Now()
	}
	return cleanup, err
}

// probe calls the server's tools, prompts and resources, where that can have no effect outside.
func (r *runner) probe(ctx context.Context, supplier *supplier) error {
	switch {
	case r.opts.NoProbe:
		return nil
	case r.setup.allowNet:
		r.caveat("its tools were not called, because with --allow-net they could have real effects")
		return nil
	}
	r.enter(evidence.StageProbe)
	r.server.enter(evidence.PhaseProbe)
	left, world := remaining(ctx), r.setup.world
	s := &subject{
		server: r.server, supplier: supplier, source: r.source(), inbox: &r.inbox, linger: &r.linger,
		viewer:  &r.viewer,
		settler: settler{recorder: r.recorder, limit: min(maxSettle, r.opts.timeout()/20)},
		scan:    ctx, firstEvent: r.recorder.count(),
	}
	opts := probe.Options{
		Surface: r.ev.Surface, Canaries: world.Canaries, Project: world.Project, Home: world.Home,
		Roots: r.setup.roots(), Markers: r.source().Markers, FromSource: r.unlisted(),
		Budget: probe.Budget(r.opts.timeout()), Deadline: time.Now().Add(left - min(probeReserve, left/3) - left/5),
		Reserve: left / 5, HasDatabaseFile: probe.OpensDatabaseFile(r.recorder.since(0)),
	}
	if r.server.current.process.Protection().Watched {
		opts.Sinks = r.source().Sinks
	}
	result, err := probe.Run(ctx, reportingSubject{s, r}, opts)
	for _, root := range opts.Roots {
		result.Probe.RootSettings = append(result.Probe.RootSettings, strings.Fields(r.setup.settingFor(root))...)
	}
	r.ev.Probe, r.ev.Relisted, r.baitFrom = &result.Probe, result.Relisted, s.baitFrom
	r.caveat(result.Caveats...)
	if err != nil {
		r.server.current.kill()
		return fmt.Errorf("the server was lost while its tools were called: %w. "+
			"--no-probe scans it without calling them", err)
	}
	return nil
}

// shutDown lingers, then ends the server. It fails if a server that was never called has died by then.
func (r *runner) shutDown(ctx context.Context) error {
	ended, current := r.linger.wait(ctx), r.server.current
	if ended && r.ev.Probe == nil && current.process.Wait().Code != 0 && ctx.Err() == nil {
		return fmt.Errorf("the server died after listing its tools: %w", current.explain(ctx, mcp.ErrClosed))
	}
	r.server.enter(evidence.PhaseShutdown)
	current.shutDown(ctx)
	return nil
}
