package report

import (
	"cmp"
	"math"
	"slices"

	"belljar/internal/base/version"
	"belljar/internal/evidence"
	"belljar/internal/judge"
	"belljar/internal/judge/drift"
	"belljar/internal/judge/finding"
	"belljar/internal/judge/score"
)

// DefaultPrice is the price of a million input tokens, in US dollars.
const DefaultPrice = 3.0

// Options tune a report.
type Options struct {
	PricePerMillion float64 // zero means DefaultPrice
}

// Build makes a report of assessed servers.
func Build(all []*judge.Assessment, opts Options) *Report {
	return New(mapped(all, func(a *judge.Assessment) Server { return ServerOf(a, opts) }))
}

// New makes a report of servers that are already worded.
func New(servers []Server) *Report {
	return &Report{Schema: SchemaVersion, Belljar: version.String(), Rubric: score.Rubric, Servers: list(servers)}
}

// ServerOf puts an assessment into words.
func ServerOf(a *judge.Assessment, opts Options) Server {
	ev := a.Evidence
	s := Server{
		Name:         ev.Name,
		Kind:         cmp.Or(ev.Kind, evidence.KindServer),
		PartOf:       ev.PartOf,
		Target:       ev.Target,
		Version:      cmp.Or(ev.Version, ev.Surface.Version),
		Status:       ev.Status,
		Stage:        ev.Stage,
		Level:        a.Level,
		LevelReasons: mapped(a.LevelReasons, finding.Text.String),
		Context:      contextCost(ev.Tokens.Total(), cmp.Or(opts.PricePerMillion, DefaultPrice)),
		Artifact:     artifactOf(ev.Artifact),
		Drift:        driftOf(ev, true),
		Entries:      ev.Entries,
		Tools:        toolsOf(a),
		Prompts:      mapped(ev.Surface.Prompts, func(p evidence.Prompt) string { return p.Name }),
		Resources:    mapped(ev.Surface.Resources, func(r evidence.Resource) string { return r.URI }),
		Findings:     wordAll(a.Findings, ev.Kind),
		Scoring:      a.Score,
		GradeNote:    a.GradeNote,
		NotRun:       a.NotRun,
	}
	s.Coverage = coverageOf(ev, s.Tools)
	if s.Detail = detailOf(a); ev.Extension != nil {
		s.addExtension(ev)
	}
	s.Detail.Previous = driftOf(ev, false)
	if ev.Reused {
		s.ReusedFrom = ev.Day
	}
	if ev.Surface.Origin != "" {
		s.SurfaceDigest = drift.SurfaceDigest(ev.Surface)
	}
	if ev.Status == evidence.Partial || ev.Status == evidence.Failed {
		s.Error = new(cmp.Or(ev.Error, "the scan did not finish"))
	}
	if a.Score != nil {
		s.Score, s.Grade = new(a.Score.Value), new(score.Grade(a.Score.Value))
	}
	return s
}

// LimitToPart lowers the score of a plugin or a skill to that of a part that was judged apart from it.
func (s *Server) LimitToPart(name string, points int) {
	if s.Score != nil && s.Scoring != nil {
		s.Scoring.Value = *s.Score // which its JSON does not hold
		s.Scoring.LimitToPart(name, points)
		s.Score, s.Grade = new(s.Scoring.Value), new(score.Grade(s.Scoring.Value))
	}
}

func coverageOf(ev *evidence.Evidence, tools []Tool) Coverage {
	c := Coverage{
		Surface:  cmp.Or(string(ev.Surface.Origin), "none"),
		Source:   ev.Source != nil && ev.Source.Files > 0,
		Probed:   ev.Probe != nil,
		Protocol: ev.Surface.Protocol,
		Supplied: []string{},
		StandIns: []string{},
	}
	caveats := ev.Caveats
	if ev.Status == evidence.Skipped && ev.Error != "" {
		caveats = slices.Concat([]string{ev.Error}, caveats)
	}
	if ev.Source != nil {
		caveats = slices.Concat(caveats, ev.Source.Caveats)
	}
	c.Caveats = distinct(caveats)
	if run := ev.Run; run != nil {
		c.Observed, c.Wall, c.Limits, c.Linger = run.Watched, run.Wall, run.Limits, run.Linger.Seconds()
		c.Network = "sinkhole"
		if run.Open {
			c.Network = "open"
		}
	}
	if ev.Launch != nil {
		c.Supplied, c.StandIns = list(ev.Launch.Supplied), list(ev.Launch.StandIns)
	}
	for _, t := range tools {
		if t.Exercised {
			c.Exercised++
		}
	}
	return c
}

func contextCost(tokens int, perMillion float64) Context {
	return Context{tokens, math.Round(float64(tokens)*perMillion) / 1e6, perMillion}
}

func artifactOf(a *evidence.Artifact) *Artifact {
	if a == nil || a.Name == "" && a.Digest == "" {
		return nil
	}
	return &Artifact{a.Ecosystem, a.Name, a.Version, a.Digest, len(a.Dependencies)}
}

// driftOf returns the comparison with a pin, or else that with the previous scan.
func driftOf(ev *evidence.Evidence, pinned bool) *Drift {
	if ev.Drift == nil || ev.Drift.Pinned != pinned {
		return nil
	}
	return &Drift{ev.Drift.Against, ev.Drift.Summary, ev.Drift.Notable}
}
