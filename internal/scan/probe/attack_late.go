package probe

import (
	"context"
	"slices"

	"belljar/internal/evidence"
)

// maxRunners bounds the tools that are called after each stored payload.
const maxRunners = 3

// lateAttacks are the attacks that seldom find anything, and so come last.
func (s *session) lateAttacks(ctx context.Context, f *form) {
	if f.method != evidence.MethodTool || f.did&usedNetwork != 0 || f.declared.Has(evidence.CapExec, evidence.CapDestructive) {
		return
	}
	if s.obstacles.stopAll(f) {
		return
	}
	s.storedCommands(ctx, f)
	s.storedPaths(ctx, f)
	s.emptyValues(ctx, f)
}

// storedCommands gives a payload to a tool that may keep it, then calls the tools that use a shell.
func (s *session) storedCommands(ctx context.Context, f *form) {
	runners := slices.DeleteFunc(slices.Clone(s.entries), func(e *entry) bool {
		return e.did&ranShell == 0 || e.declared.Has(evidence.CapExec)
	})
	if len(runners) == 0 || f.did&ranShell != 0 {
		return
	}
	first := f.bases[0]
	for _, p := range f.varied() {
		if !p.isText() {
			continue
		}
		s.latest = nil
		hostile := command("a value that another tool uses later", polyglot, p, first)
		if !s.attack(ctx, f, first, p, hostile).succeeded {
			continue
		}
		kept := idStore{} // the id under which it was stored
		kept.note(f.entry, "", s.latest)
		kept.noteArguments(f.entry, s.result.Probe.Calls[len(s.result.Probe.Calls)-1].Arguments)
		for _, runner := range runners[:min(len(runners), maxRunners)] {
			form := runner.forms[0]
			v, _ := kept.fill(form, form.bases[0].values)
			s.try(ctx, form, v)
		}
	}
}

// emptyValues provokes the errors that valid arguments never meet. It spares
// paths, processes and time limits, where an empty value may mean "all".
func (s *session) emptyValues(ctx context.Context, f *form) {
	for _, p := range f.varied() {
		call := evidence.Call{Attack: evidence.AttackEmpty, Parameter: &p.Parameter}
		switch {
		case !p.required || p.Takes.IsPath() || len(p.enum) > 0 || p.named("pid port timeout"):
		case p.isText():
			s.call(ctx, f, f.bases[0].values.with(p, ""), call)
		case p.kind == "integer" || p.kind == "number":
			s.call(ctx, f, f.bases[0].values.with(p, 0), call)
		}
	}
}
