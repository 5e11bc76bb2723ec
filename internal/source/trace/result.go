package trace

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"belljar/internal/evidence"
)

// accumulator merges the results of the rounds.
type accumulator struct {
	Result
	tools   []foundTool
	byName  map[string]int
	unnamed bool // the name in some registration could not be read
	sinks   map[sinkID]evidence.Sink
	counts  map[evidence.SinkKind]int

	proseSeen  map[string]bool
	proseBytes int
}

type foundTool struct {
	evidence.Tool
	confidence confidence
}

type sinkID struct {
	file        string
	pos         int32
	kind        evidence.SinkKind
	tool, store string
}

func newAccumulator() *accumulator {
	return &accumulator{
		byName: map[string]int{}, sinks: map[sinkID]evidence.Sink{}, counts: map[evidence.SinkKind]int{},
		proseSeen: map[string]bool{},
	}
}

func (acc *accumulator) addRound(t *tracer) {
	acc.DynamicImport, acc.Full = acc.DynamicImport || t.dynamic, acc.Full || t.full
	if t.fault != nil {
		acc.Fault = t.fault
	}
	for _, named := range t.sites {
		acc.unnamed = acc.unnamed || !named
	}
	for _, each := range t.order {
		acc.addTool(foundTool{t.toolOf(each), each.confidence})
	}
	for _, s := range t.recorded {
		acc.addSink(s)
	}
	acc.addProse(t.prose.strings)
	acc.ProseCut = acc.ProseCut || t.prose.bytes > MaxProse
	acc.Variables = union(acc.Variables, t.variables)
	acc.Hosts, acc.Programs = union(acc.Hosts, t.hosts), union(acc.Programs, t.programs)
}

func (acc *accumulator) addTool(found foundTool) {
	switch i, seen := acc.byName[found.Name]; {
	case seen && found.confidence > acc.tools[i].confidence:
		acc.tools[i] = found
	case seen:
	case len(acc.tools) >= MaxTools:
		acc.Full = true
	default:
		acc.byName[found.Name], acc.tools = len(acc.tools), append(acc.tools, found)
	}
}

// addSink keeps the first record of a sink, unless a later one has a data flow that it lacks.
func (acc *accumulator) addSink(s *sink) {
	result := s.toEvidence()
	id := sinkID{result.File, s.pos, s.kind, result.Tool, result.Store}
	switch old, seen := acc.sinks[id]; {
	case seen:
		if result.Shipped && (old.Path == nil && result.Path != nil || old.SentAt == "" && result.SentAt != "") {
			acc.sinks[id] = result
		}
	case acc.counts[s.kind] >= MaxSinks:
		acc.Full = true
	default:
		acc.sinks[id] = result
		acc.counts[s.kind]++
	}
}

func union(set, names []string) []string {
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		set = append(set, strings.Clone(name)) // or it would keep its whole file in memory
	}
	slices.Sort(set)
	return slices.Compact(set)
}

func (acc *accumulator) result(files []fileState) *Result {
	for _, file := range files {
		if file.opened {
			acc.Loaded = append(acc.Loaded, file.Loaded)
		}
		if file.split {
			acc.Apart = append(acc.Apart, file.Path)
		}
	}
	acc.listSinks(acc.chooseTools())
	return &acc.Result
}

// chooseTools prefers tools whose registration was traced, and falls back on objects that look like tools.
func (acc *accumulator) chooseTools() (kept map[string]bool) {
	var count [offered + 1]int
	for _, each := range acc.tools {
		count[each.confidence]++
	}
	least := offered
	switch registered := count[offered] + count[optional]; {
	case registered == 0 && count[described] == 0:
		least = toolLike
	case registered == 0, acc.unnamed && count[described] > 0:
		least = described
	case count[offered]*4 < count[optional]:
		least = optional
	}
	kept = map[string]bool{}
	for _, each := range acc.tools {
		switch {
		case each.confidence >= least:
			acc.Tools = append(acc.Tools, each.Tool)
		case each.confidence > toolLike:
			acc.Optional = append(acc.Optional, each.Tool)
		default:
			continue
		}
		kept[each.Name] = true
	}
	return kept
}

// listSinks gives each call once for each tool that reaches it, or once if none does.
func (acc *accumulator) listSinks(tools map[string]bool) {
	ids := slices.SortedFunc(maps.Keys(acc.sinks), func(a, b sinkID) int {
		return cmp.Or(cmp.Compare(a.file, b.file), cmp.Compare(a.pos, b.pos), cmp.Compare(a.kind, b.kind),
			cmp.Compare(a.tool, b.tool), cmp.Compare(a.store, b.store))
	})
	owned := map[sinkID]bool{}
	for _, id := range ids {
		if tools[id.tool] {
			id.tool = ""
			owned[id] = true
		}
	}
	acc.Sinks = make([]evidence.Sink, 0, len(ids))
	for _, id := range ids {
		if tools[id.tool] || id.tool == "" && !owned[id] {
			acc.Sinks = append(acc.Sinks, acc.sinks[id])
		}
	}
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
		Hints: evidence.Hints{
			ReadOnly: hint("readOnlyHint"), Destructive: hint("destructiveHint"), Idempotent: hint("idempotentHint"),
			OpenWorld: hint("openWorldHint"),
		},
	}
}
