package trace

import (
	"cmp"
	"slices"
)

// invokeUnknown calls code that is not part of the program.
func (t *tracer) invokeUnknown(callee *value, c *call) *value {
	if c.ref = callee.text; callee.kind != kUnknown || isAnonymous(c.ref) {
		c.ref = "?." + c.name
	} else if c.receiver == nil && !callee.derived {
		c.name = lastName(c.ref) // with aliases resolved
	}
	if name := lastName(callee.text); c.receiver == nil && callee.call == nil && isRegistrar(name) {
		c.name = name // server.tool, kept in a variable
	}
	if made := callee.call; made != nil && callee.kind == kUnknown {
		if made.name == "wraps" && c.arg(0).kind == kFunc && made.arg(0).kind == kFunc {
			c.args[0].fn.wraps = unwrapped(made.args[0])
			return c.args[0]
		}
		if made.ref == "functools.partial" && len(made.args) > 0 && callee.text == made.ref {
			return t.invoke(made.args[0], t.withPartial(made, c))
		}
		if isRegistrar(made.name) && len(c.args) == 1 { // a decorator: tool(name="x")(function)
			c.name, c.named, c.args = made.name, made.named, append(slices.Clip(made.args), c.args...)
		} else if wrapped := made.functions(); len(wrapped) == 1 && t.tool != nil {
			return t.inline(wrapped[0], c)
		}
	}
	if result := t.library(c); result != nil {
		return result
	}
	result := &value{text: c.ref, derived: true, call: c}
	if t.noteRegistration(c) {
		return result
	}
	var sinks bool
	if result.flows, sinks = t.noteSink(c); !sinks {
		result.flows = propagated(callee, c)
	}
	if data := t.parsedData(c); data != nil {
		return data.with(result.flows)
	}
	t.callBack(c, merge(result.flows, flowsOf(c.receiver).only(true)), result)
	return result
}

// withPartial adds to a call the arguments that were fixed beforehand.
func (t *tracer) withPartial(fixed, c *call) *call {
	whole := &call{args: slices.Concat(fixed.args[1:], c.args), named: t.newObject(), module: c.module, pos: c.pos}
	for _, named := range []*value{fixed.named, c.named} {
		if named != nil {
			t.copyFields(whole.named, named)
		}
	}
	return whole
}

// propagated returns the flows that go through a call to unknown code.
func propagated(callee *value, c *call) *flow {
	given, own := c.flows(), flowsOf(c.receiver)
	switch {
	case given == nil && own == nil:
		return nil
	case sanitises(c.name) || c.ref == "shlex.join":
		if propagates(c.name) {
			return merge(given, own).only(false)
		}
		return nil
	case propagates(c.name):
		return merge(given, own)
	case c.receiver != nil && (callee.derived || isAnonymous(c.ref)) && !hasWord(c.name, "parse") &&
		c.name != "model_validate":
		return own.only(true) // a look-up in a store does not return its key
	}
	return merge(given, own).only(true)
}

func unwrapped(f *value) *value { return cmp.Or(f.fn.wraps, f) }

func (c *call) functions() (found []*value) {
	for _, arg := range c.args {
		if arg.kind == kFunc {
			found = append(found, arg)
		}
	}
	return found
}

// callBack runs the callbacks that were passed to unknown code, where leaving them to the sweep would lose
// their flows.
func (t *tracer) callBack(c *call, flows *flow, result *value) {
	// A connect callback gets no data, and uses a socket whose variable is not assigned yet.
	item := t.replies.itemFor(c)
	if t.tool == nil && item == nil && (flows == nil || hasWord(c.name, "connect")) {
		return
	}
	for i, arg := range c.args {
		if arg.kind != kFunc && (arg.kind != kUnknown || !isSink(arg.text) || arg.derived) {
			continue
		}
		inner := &call{args: []*value{unknownFrom(flows).marked(item), unknownFrom(flows)}, module: c.module, pos: c.pos}
		if i+1 < len(c.args) && (c.name == "to_thread" || c.name == "run_in_executor" || c.name == "submit" ||
			c.name == "run_sync" || c.name == "partial") {
			inner.args, inner.named = c.args[i+1:], c.named
		} else if arg.kind != kFunc {
			continue
		}
		t.runMaybe(unsure, func() { result.flows = merge(result.flows, flowsOf(t.invoke(arg, inner))) })
	}
}
