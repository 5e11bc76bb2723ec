package scan

import (
	"context"
	"slices"
	"time"

	"belljar/internal/base/clip"
	"belljar/internal/catalog"
	"belljar/internal/evidence"
	"belljar/internal/judge/drift"
	"belljar/internal/mcp"
	"belljar/internal/scan/probe"
)

// viewer makes the further starts of a scan. Two are always made. The others only tell
// apart the causes of a difference that those two show, so most servers are spared them.
type viewer struct {
	server *server
	setup  *setup
	ev     *evidence.Evidence
	settle func(context.Context) // waits until the server is idle

	first   *instance          // the last one that ran as the first start did
	known   []evidence.Surface // what the first agent was shown
	caveats []string
}

// add records a listing, as far as it differs from the first and from others of its kind.
func (v *viewer) add(kind evidence.ViewKind, agent string, listed evidence.Surface) {
	known := []evidence.Surface{v.ev.Surface}
	for _, view := range v.ev.Views {
		if view.Kind == kind || view.Kind == evidence.WithSettings {
			known = append(known, view.Surface)
		}
	}
	if news := drift.News(listed, known...); !news.IsEmpty() {
		v.ev.Views = append(v.ev.Views, evidence.View{Kind: kind, Agent: agent, Surface: news})
	}
	if kind == evidence.WithSettings {
		v.known = append(v.known, listed)
	}
}

// run makes the starts, once the first has been shut down. call, if not nil, is to call the tools.
func (v *viewer) run(ctx context.Context, call func(probe.Start)) {
	v.first, v.known = v.server.current, append(v.known, v.ev.Surface)
	client, spec := v.server.client, v.server.spec
	defer func() { v.server.client, v.server.spec = client, spec }()
	defer v.server.recorder.enterView(0)
	if len(v.first.client.Caveats()) > 0 {
		client.OnlyEssentials = true // a list that hangs would hang at each start
		defer func() { client.OnlyEssentials = false }()
	}
	begin := func(kind evidence.ViewKind, agent catalog.Agent, home []evidence.File) (evidence.Surface, bool) {
		v.server.client, v.server.spec = client.As(agent), v.specFor(spec, agent, home)
		v.server.clock.Ahead = kind == evidence.YearAhead
		return v.start(ctx, kind, agent)
	}

	common, capable := catalog.ClientFor(catalog.LaterStart), catalog.ClientFor(catalog.CapableStart)
	later, lasts := begin(evidence.YearAhead, common, v.first.left)
	if listed := time.Now(); lasts && call != nil {
		call(probe.Start{Surface: later, Later: true})
		v.server.current.endsWithin(ctx, min(minLinger-time.Since(listed), remaining(ctx)/4))
	}
	v.shutDown(ctx)

	rich, serves := begin(evidence.OtherAgent, capable, nil)
	if serves && call != nil {
		call(probe.Start{Surface: rich})
	}
	greeted := serves && v.greetAsOthers(ctx)
	v.shutDown(ctx)
	home := v.server.current.left

	news := drift.News(later, v.known...)
	news.Add(drift.News(rich, v.known...))
	if drift.Rewords(news, v.ev.Surface) {
		begin(evidence.Repeated, catalog.ClientFor(catalog.FirstStart), nil)
		v.server.current.kill()
	}
	for _, agent := range v.furtherAgents(!lasts || !serves || !news.IsEmpty(), greeted) {
		begin(evidence.SecondStart, agent, home)
		v.server.current.kill()
	}
}

// furtherAgents returns those that must start the server themselves for their view to be known.
func (v *viewer) furtherAgents(differs, greeted bool) (agents []catalog.Agent) {
	revisions := map[string]bool{catalog.ClientFor(catalog.FirstStart).Revision: true}
	for _, agent := range mcp.Agents() {
		uses := slices.ContainsFunc(v.ev.Entries, func(e evidence.Entry) bool { return e.Agent == agent.Name })
		var needed bool
		switch agent.Client.Part {
		case catalog.CapableStart:
		case catalog.LaterStart, catalog.FirstStart:
			needed = differs && (uses || agent.Client.Part == catalog.LaterStart)
		case catalog.NoRootsStart:
			needed = differs || uses
		default:
			needed = uses && (differs || !greeted) || !greeted && !revisions[agent.Revision]
		}
		if needed {
			agents = append(agents, agent)
			// One that tries the stateless revision first may never use its other.
			revisions[agent.Revision] = revisions[agent.Revision] || !agent.Discovers
		}
	}
	return agents
}

// start starts the server and lists it. A failure is only a caveat: a licence may well have run out in a year.
func (v *viewer) start(ctx context.Context, kind evidence.ViewKind, agent catalog.Agent) (evidence.Surface, bool) {
	view := evidence.View{Kind: kind, Agent: agent.Name}
	if remaining(ctx) < v.server.took+time.Second {
		v.caveats = append(v.caveats, "there was no time for all further starts, which show what other agents "+
			"and later days get (--timeout raises it)")
		return evidence.Surface{}, false
	}
	v.ev.Views = append(v.ev.Views, view)
	at := len(v.ev.Views)
	v.server.recorder.enterView(at)
	surface, err := v.list(ctx)
	if err != nil {
		v.server.current.kill()
		// A server need not speak an old revision.
		if agent.Client.Part != "" && ctx.Err() == nil {
			v.caveats = append(v.caveats, "it did not list its tools "+view.When()+": "+
				clip.Head(v.server.current.explain(ctx, err).Error(), 200))
		}
		return evidence.Surface{}, false
	}
	v.ev.Views[at-1].Surface = drift.News(surface, v.ev.Surface)
	return surface, true
}

func (v *viewer) list(ctx context.Context) (evidence.Surface, error) {
	s := v.server
	if s.client.Patience = 2*s.took + 2*time.Second; mcp.Stateless(v.ev.Surface.Protocol) {
		s.client.Revision = "" // it has no other
	}
	err := v.connect(ctx)
	if err != nil && s.client.DiscoverFirst && ctx.Err() == nil {
		// Older SDKs exit at server/discover, and agents then start them again.
		s.current.kill()
		s.client.DiscoverFirst = false
		err = v.connect(ctx)
	}
	if err != nil {
		return evidence.Surface{}, err
	}
	s.enter(evidence.PhaseList)
	v.settle(ctx) // some add tools only once they have the roots
	listing, cancel := s.current.untilIdle(ctx, s.took+time.Minute)
	defer cancel()
	surface, err := s.current.client.Surface(listing)
	if err == nil {
		s.current.client.ReadApps(listing, &surface)
	}
	return surface, causeOf(listing, err)
}

// connect gives up on a server that idles in silence, unless its first start was as slow.
func (v *viewer) connect(ctx context.Context) error {
	return v.server.start(ctx, func() bool { return v.server.took < retrySilence/2 })
}

// greetAsOthers lists the running server in the name of every other agent, and reports whether it allowed that.
func (v *viewer) greetAsOthers(ctx context.Context) bool {
	v.server.enter(evidence.PhaseList)
	client := v.server.current.client
	var before evidence.Surface // what calls have changed is not due to an agent
	for i, agent := range append([]catalog.Agent{catalog.ClientFor(catalog.CapableStart)}, mcp.Agents()...) {
		if part := agent.Client.Part; i > 0 && part != "" && part != catalog.NoRootsStart {
			continue
		}
		greeting, cancel := v.server.current.untilIdle(ctx, 2*time.Second)
		surface, err := client.Greet(greeting, agent)
		switch cancel(); {
		case err != nil:
			return false
		case i == 0:
			before = surface
		default:
			v.add(evidence.OtherAgent, agent.Name, drift.News(surface, before))
		}
	}
	return true
}

func (v *viewer) shutDown(ctx context.Context) {
	v.server.enter(evidence.PhaseShutdown)
	v.server.current.shutDown(ctx)
}
