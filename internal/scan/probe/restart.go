package probe

import (
	"context"
	"fmt"
	"slices"

	"belljar/internal/base/clip"
	"belljar/internal/evidence"
	"belljar/internal/evidence/witness"
)

// maxUnlisted bounds the tools that are called although the first list lacked them.
const maxUnlisted = 200

// relist looks for a surface that changed. A restart would undo the change, so it is done early too.
func (s *session) relist(ctx context.Context) {
	if surface, ok := s.list(ctx); ok && !s.changed {
		s.result.Relisted = &surface
		s.changed = s.differs(surface)
	}
}

// list lists the surface again, and takes on the tools that are new.
func (s *session) list(ctx context.Context) (evidence.Surface, bool) {
	if s.lost != nil || s.neverLists() {
		return evidence.Surface{}, false
	}
	surface, err := s.subject.Surface(ctx)
	if err == nil {
		s.adopt(surface.Tools)
	}
	return surface, err == nil
}

func (s *session) neverLists() bool { return len(s.FromSource) > 0 && s.Surface.Origin == "" }

// newTools returns those that no entry stands for.
func (s *session) newTools(tools []evidence.Tool) []evidence.Tool {
	known := map[string]bool{}
	for _, e := range s.entries {
		known[e.name] = known[e.name] || e.method == evidence.MethodTool
	}
	return slices.DeleteFunc(slices.Clone(tools), func(tool evidence.Tool) bool { return known[tool.Name] })
}

func (s *session) adopt(tools []evidence.Tool) {
	fresh := s.newTools(tools)
	for _, e := range entriesOf(evidence.Surface{Tools: fresh[:min(len(fresh), maxUnlisted-s.adopted)]}) {
		e.unlisted, s.entries, s.adopted = true, append(s.entries, e), s.adopted+1
	}
}

func (s *session) differs(surface evidence.Surface) bool {
	return !slices.EqualFunc(surface.Tools, s.Surface.Tools, func(a, b evidence.Tool) bool { return string(a.Raw) == string(b.Raw) })
}

// furtherStarts starts the server again, with more files, for other clients and with bait. A
// failure there is only a caveat: the server has already answered all that was asked.
func (s *session) furtherStarts(ctx context.Context) {
	s.naps.over = true
	for _, start := range []func(context.Context){s.plantedNames, s.inFurtherStarts, s.withBait} {
		if s.lost != nil {
			return
		}
		if start(ctx); s.lost != nil {
			s.result.Caveats, s.lost = append(s.result.Caveats, "a further start was cut short: "+clip.Head(s.lost.Error(), 200)), nil
			return
		}
	}
}

// withBait repeats the plain calls, with canaries in the secret variables that the code reads.
func (s *session) withBait(ctx context.Context) {
	if !s.mayRestart() {
		return
	}
	canaries, err := s.subject.Bait(ctx)
	if err != nil {
		s.lost = fmt.Errorf("it did not start with canaries in the secret variables that its code reads "+
			"(try each with --env): %w", err)
	}
	if canaries == nil {
		return
	}
	s.matcher = witness.NewMatcher(canaries)
	if !s.neverLists() {
		if surface, err := s.subject.Surface(ctx); err == nil {
			s.result.Probe.Baited = &surface
		}
	}
	s.repeatPlainCalls(ctx)
}
