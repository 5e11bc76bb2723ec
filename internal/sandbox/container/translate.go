package container

import (
	"cmp"
	"slices"

	"belljar/internal/base/hostpath"
	"belljar/internal/evidence"
	"belljar/internal/sandbox"
	"belljar/internal/sandbox/filerule"
)

// translateSpec respells all that a sandbox is told of this machine's paths, and back what it reports.
// Only the sources of mounts stay as they are. The result shares no list with spec.
func translateSpec(spec sandbox.Spec, style hostpath.Style) sandbox.Spec {
	inside := style.Inside
	spec.Command, spec.Env = each(spec.Command, style.Argument), each(spec.Env, style.Argument)
	spec.Dir, spec.Home, spec.Reserved = inside(spec.Dir), inside(spec.Home), each(spec.Reserved, inside)
	spec.Mounts = each(spec.Mounts, func(m sandbox.Mount) sandbox.Mount {
		m.Target = inside(cmp.Or(m.Target, m.Source))
		return m
	})
	spec.Files = each(spec.Files, func(f evidence.File) evidence.File {
		f.Path, f.Link = inside(f.Path), inside(f.Link)
		return f
	})
	if spec.Rules != nil {
		rules := *spec.Rules
		rules.Hidden, rules.Protected = each(rules.Hidden, inside), each(rules.Protected, inside)
		rules.Areas = each(rules.Areas, func(a filerule.Area) filerule.Area {
			a.Path, a.Source = inside(a.Path), inside(a.Source)
			return a
		})
		rules.Singles = each(rules.Singles, func(s filerule.Single) filerule.Single {
			s.Path = inside(s.Path)
			return s
		})
		spec.Rules = &rules
	}
	if emit := spec.Emit; emit != nil {
		spec.Emit = func(e evidence.Event) {
			e.Path, e.Real, e.From = style.Outside(e.Path), style.Outside(e.Real), style.Outside(e.From)
			emit(e)
		}
	}
	return spec
}

func each[T any](items []T, change func(T) T) []T {
	items = slices.Clone(items)
	for i := range items {
		items[i] = change(items[i])
	}
	return items
}
