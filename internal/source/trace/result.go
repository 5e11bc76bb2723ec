package trace

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"belljar/internal/evidence"
	"belljar/internal/safe"
	"belljar/internal/secret"
)

func (t *tracer) result() *Result {
	r := &Result{DynamicImport: t.dynamic, Full: t.full, Fault: t.fault}
	for _, m := range t.modules {
		if m.file != nil {
			r.Loaded = append(r.Loaded, m.file)
		}
	}
	kept := t.chooseTools(r)
	r.Sinks = t.listSinks(kept)
	r.Variables, r.Hosts, r.Programs = sortedSet(t.variables), sortedSet(t.hosts), sortedSet(t.programs)
	return r
}

func sortedSet(names []string) []string {
	slices.Sort(names)
	names = slices.Compact(names)
	for i, name := range names {
		names[i] = strings.Clone(name) // or it would keep its whole file in memory
	}
	return names
}

// chooseTools trusts registrations where they could be followed, and goes by looks where not.
func (t *tracer) chooseTools(r *Result) map[*tool]bool {
	var count [offered + 1]int
	for _, each := range t.order {
		count[each.standing]++
	}
	lost := false
	for _, named := range t.sites {
		lost = lost || !named
	}
	least := offered
	switch registered := count[offered] + count[optional]; {
	case registered == 0 && count[described] == 0:
		least = resembles
	case registered == 0, lost && count[described] > 0:
		least = described
	case count[offered]*4 < count[optional]:
		least = optional
	}
	kept, names := map[*tool]bool{}, map[string]bool{}
	for _, each := range t.order {
		switch {
		case names[each.name]:
		case each.standing >= least:
			r.Tools = append(r.Tools, t.toolOf(each))
		case each.standing > resembles:
			r.Optional = append(r.Optional, t.toolOf(each))
		default:
			continue
		}
		kept[each], names[each.name] = true, true
	}
	return kept
}

func (t *tracer) toolOf(each *tool) evidence.Tool {
	r := &schemaReader{tracer: t}
	hints := each.hints
	if hints != nil && hints.call != nil {
		hints = hints.call.named
	}
	hint := func(name string) *bool {
		for i := 0; hints != nil && hints.kind == kObject && i < len(hints.box.keys); i++ {
			v := hints.box.items[i]
			if v.call != nil { // mcp.ToBoolPtr(true)
				v = v.call.arg(0)
			}
			if strings.EqualFold(strings.ReplaceAll(hints.box.keys[i], "_", ""), name) && v.kind == kBool {
				return new(v.text == "true")
			}
		}
		return nil
	}
	input, _ := json.Marshal(cmp.Or(each.input, &schema{Type: "object"}))
	return evidence.Tool{
		Name:        strings.Clone(each.name),
		Title:       strings.Clone(r.text(cmp.Or(each.title, hints.field("title", "Title")))),
		Description: strings.Clone(r.text(each.about)),
		InputSchema: input,
		Hints:       evidence.Hints{ReadOnly: hint("readOnlyHint"), Destructive: hint("destructiveHint"), Idempotent: hint("idempotentHint"), OpenWorld: hint("openWorldHint")},
	}
}

// listSinks gives each call once for each tool that reaches it, or once if none does.
func (t *tracer) listSinks(tools map[*tool]bool) []evidence.Sink {
	owned := map[sinkKey]bool{}
	for key := range t.sinks {
		if tools[key.tool] {
			key.tool = nil
			owned[key] = true
		}
	}
	var list []*sink
	for key, s := range t.sinks {
		if tools[key.tool] || key.tool == nil && !owned[key] {
			list = append(list, s)
		}
	}
	name := func(s *sink) string { return cmp.Or(s.tool, &tool{}).name }
	slices.SortFunc(list, func(a, b *sink) int {
		return cmp.Or(cmp.Compare(a.module.unit.Path, b.module.unit.Path), cmp.Compare(a.pos, b.pos),
			cmp.Compare(a.kind, b.kind), cmp.Compare(name(a), name(b)), cmp.Compare(a.store, b.store))
	})
	sinks := make([]evidence.Sink, len(list))
	for i, s := range list {
		m := s.module
		sinks[i] = evidence.Sink{
			Kind: s.kind, Callee: strings.Clone(s.callee), File: m.unit.Path, Line: s.line(), Text: s.excerpt(),
			Shipped: !m.test, Vendored: m.vendored(s.pos), Bundled: m.bundled && len(m.file.Vendored) == 0,
			Tool: strings.Clone(name(s)), Path: s.path(), Argument: strings.Clone(s.argument), Checked: s.checked, Store: s.store, Host: s.host,
		}
		if s.sent != nil {
			sinks[i].SentAt = s.sent.String()
		}
	}
	return sinks
}

func (s *sink) path() []string {
	if !s.reached {
		return nil
	}
	start := "the arguments"
	if s.argument != "" {
		start = "argument " + s.argument
	}
	steps := []string{fmt.Sprintf("%s of %s", start, s.tool.name)}
	for _, frame := range s.via[min(1, len(s.via)):] {
		if name := cmp.Or(frame.function.fn.node.Function.Name, frame.call.name); name != "" {
			steps = append(steps, fmt.Sprintf("%s (%s)", safe.Head(name, 80), site{frame.call.module, frame.call.pos}))
		}
	}
	return append(steps, fmt.Sprintf("%s (%s)", s.callee, s.site))
}

func (s site) String() string { return fmt.Sprintf("%s:%d", s.module.unit.Path, s.line()) }

func (s site) line() int {
	m := s.module
	if m.lines == nil {
		m.lines = []int32{0}
		for i := range len(m.file.Source) {
			if m.file.Source[i] == '\n' {
				m.lines = append(m.lines, int32(i+1))
			}
		}
	}
	line, _ := slices.BinarySearch(m.lines, s.pos+1)
	return line
}

// excerpt returns the sink's line, or the part of a long line that starts at the call.
func (s *sink) excerpt() string {
	const width = 160
	if s.kind == evidence.SinkSecret {
		return "a secret in a string: " + secret.Masked
	}
	source, from := s.module.file.Source, s.module.lines[s.line()-1]
	if s.pos-from > width/2 {
		from = s.pos
	}
	// Masking comes before the cut, which could leave half a token unrecognised.
	line, _, _ := strings.Cut(source[from:min(len(source), int(from)+4*width)], "\n")
	return strings.Clone(safe.Head(secret.Mask(strings.TrimSpace(line)), width))
}
