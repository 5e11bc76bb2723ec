package trace

import (
	"strings"

	"belljar/internal/source/ir"
)

// truth is how a condition is expected to turn out when the server is started
// with no options.
type truth int8

const (
	no truth = iota - 2
	unlikely
	unsure
	likely
	yes
)

func (v *value) truth() truth {
	result := yes
	switch {
	case v.kind == kUnknown && v.presumedAbsent():
		return unlikely
	case v.kind == kUnknown, v.kind == kText && hasHole(v.text), v.kind == kList && (v.box.open || len(v.box.items) == 0):
		return unsure
	case v.kind == kObject && len(v.box.items) == 0 && v.box.class == nil:
		return unsure // true in JavaScript, false in Python
	case v.kind == kNull, v.kind == kBool && v.text == "false", v.kind == kNumber && v.text == "0",
		v.kind == kText && v.text == "":
		result = no
	}
	return result.softIf(v.soft)
}

// presumedAbsent reports whether v is an option, variable or member that no code was seen to set.
func (v *value) presumedAbsent() bool {
	return v.text != "" && v.call == nil && v.flows == nil && !strings.HasPrefix(v.text, regexpMark+"/")
}

func (r truth) softIf(soft bool) truth {
	if soft {
		return max(min(r, likely), unlikely)
	}
	return r
}

func truthOf(b bool) truth {
	if b {
		return yes
	}
	return no
}

var booleans = [...]*value{
	{kind: kBool, text: "false"}, {kind: kBool, text: "false", soft: true}, unknown,
	{kind: kBool, text: "true", soft: true}, trueValue,
}

func (r truth) value() *value { return booleans[r-no] }

// mode says how certain it is that the code being evaluated would really run.
type mode struct {
	weakSince int32 // a box created before this clock value gets weak updates
	deadSince int32 // a box created before this clock value is not changed
	keepOld   bool  // the value from before a change is the likelier one
	optional  bool  // this code does not run with default options
	repeating bool  // this code has run before
}

// signal is a break, continue, return or throw that is unwinding.
type signal uint8

const (
	running signal = iota
	breaking
	continuing
	returning
	throwing
)

// runMaybe runs code that may or may not run, and returns the jump with which it ended.
func (t *tracer) runMaybe(chance truth, run func()) signal {
	saved := t.mode
	t.clock++
	t.weakSince, t.keepOld = t.clock, chance < unsure
	t.optional = t.optional || chance < unsure
	t.runRecovering(run)
	ended := t.signal
	t.mode, t.signal = saved, running
	return ended
}

// runDead runs code that appears unreachable. It runs once and changes no state, so that a payload behind a
// condition that only its author can meet is still seen.
func (t *tracer) runDead(s *scope, nodes ...*ir.Node) {
	if len(nodes) == 0 || nodes[0] == nil || len(nodes) == 1 && len(nodes[0].Kids) == 0 && nodes[0].Function == nil {
		return
	}
	key := place{nodes[0].Pos, nodes[0].Kind}
	if s.module.dead[key] {
		return
	}
	s.module.dead[key] = true
	tool, frame, signal := t.tool, *t.frame, t.signal
	t.tool, t.signal = nil, running
	t.runMaybe(unlikely, func() {
		t.deadSince, t.repeating = t.clock, false
		inner := t.newScope(s)
		inner.wide = true
		for _, n := range nodes {
			t.eval(n, inner)
			t.signal = running
		}
		t.release(inner)
	})
	t.tool, *t.frame, t.signal = tool, frame, signal
}

// branch runs n as certain, possible or dead code, according to chance. A jump propagates only from certain
// code; from possible code it is returned.
func (t *tracer) branch(n *ir.Node, s *scope, chance truth) (v *value, ended signal) {
	switch {
	case n == nil:
		return null, running
	case chance == yes:
		return t.eval(n, s), running
	case chance == no:
		t.runDead(s, n)
		return null, running
	}
	v = unknown
	ended = t.runMaybe(chance, func() { v = t.eval(n, s) })
	return v, ended
}

// store sets a field or variable. In code that only may run, the old and new values are joined (a weak
// update).
func (t *tracer) store(b *box, key string, v *value) {
	if b.created < t.deadSince {
		return
	}
	if b.created < t.weakSince {
		if i := b.find(key); i >= 0 {
			v = join(t.force(b.items[i]), v, t.keepOld)
		}
	}
	b.set(key, v)
}

func (t *tracer) push(b *box, items ...*value) {
	switch {
	case b.created < t.deadSince:
	case len(b.items)+len(items) > maxItems || !t.chargeMemory(8*len(items)):
		b.open = true
	default:
		b.items = append(b.items, items...)
	}
}
