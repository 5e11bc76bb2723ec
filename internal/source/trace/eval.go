package trace

import "belljar/internal/source/ir"

func (t *tracer) eval(n *ir.Node, s *scope) *value {
	if t.steps++; t.steps%4096 == 0 && t.ctx.Err() != nil {
		t.stopped = true
	}
	if t.repeating {
		t.repeated++
	}
	if n == nil || t.stopped {
		return unknown
	}
	if t.depth >= maxEvalDepth {
		s.module.file.TooDeep = true
		return unknown
	}
	t.depth++
	v := t.evalKind(n, s)
	t.depth--
	return v
}

func (t *tracer) evalKind(n *ir.Node, s *scope) *value {
	switch n.Kind {
	case ir.Text:
		t.noteLiteral(n, s.module)
		t.noteProse(n.Text, n, s.module)
		return text(n.Text)
	case ir.Number:
		return &value{kind: kNumber, text: n.Text}
	case ir.Regexp:
		return &value{text: regexpMark + n.Text, derived: true}
	case ir.Bool:
		return truthOf(n.Text == "true").value()
	case ir.Null:
		return null
	case ir.Name:
		return t.variable(n.Text, s)
	case ir.Member:
		return t.member(t.eval(n.Kids[0], s), n.Text, s.module)
	case ir.Index:
		return t.evalIndex(n, s)
	case ir.Call:
		return t.evalCall(n, s)
	case ir.List:
		return t.evalListing(n, s)
	case ir.Object:
		return t.evalObject(n, s)
	case ir.Record:
		return t.evalRecord(n, s)
	case ir.Concat:
		return t.evalConcat(n, s)
	case ir.Op:
		return t.evalOp(n, s)
	case ir.Func:
		return t.deferred(kFunc, n, s)
	case ir.Class:
		return t.evalClass(n, s)
	case ir.Methods:
		t.addMethods(t.eval(n.Kids[0], s), n.Kids[1:], s)
		return null
	case ir.Decorate:
		return t.evalDecorate(n, s)
	case ir.Declare, ir.Assign:
		return t.evalAssignment(n, s)
	case ir.Import:
		return t.importModule(n.Text, s.module)
	case ir.Export:
		t.export(n, s)
		return null
	case ir.Opaque, ir.Field, ir.Spread:
		return unknownFrom(flowsOf(t.evalAll(n.Kids, s)...))
	}
	return t.evalControl(n, s)
}

func (t *tracer) evalAll(nodes []*ir.Node, s *scope) []*value {
	values := make([]*value, len(nodes))
	for i, n := range nodes {
		values[i] = t.eval(n, s)
	}
	return values
}

func (t *tracer) variable(name string, s *scope) *value {
	if holder, i := s.lookup(name); holder != nil {
		return t.force(holder.items[i])
	}
	if name == "super" {
		return t.super(s)
	}
	return origin(name)
}

// deferred makes a value whose code runs when it is needed, or else in the sweep.
func (t *tracer) deferred(k kind, n *ir.Node, s *scope) *value {
	v := enclose(k, n, s)
	if k != kFunc || !t.repeating || !v.fn.usage().ran {
		t.pending = append(t.pending, v)
	}
	return v
}

// force evaluates a lazy value.
func (t *tracer) force(v *value) *value {
	if v.kind != kLazy {
		return v
	}
	lazy := v.fn
	if lazy.result != nil {
		return lazy.result
	}
	if lazy.busy {
		return unknown
	}
	lazy.busy = true
	result := unknown
	t.runDetached(func() { result = t.eval(lazy.node, lazy.scope) })
	lazy.busy = false
	// In a cycle of imports, a name may not have its value yet.
	if early := result.kind == kNull || result.kind == kUnknown && !result.derived; !early || len(lazy.node.Kids) > 1 ||
		lazy.node.Kind == ir.Call {
		lazy.result = result
	}
	return result
}

// runDetached runs code with fresh state, independent of the current call: an imported module, for one.
func (t *tracer) runDetached(run func()) {
	mode, frame0, signal, tool := t.mode, t.frame, t.signal, t.tool
	t.weakSince, t.deadSince, t.keepOld, t.optional, t.repeating = 0, 0, false, false, false
	t.frame, t.signal, t.tool = &frame{}, running, nil
	t.runRecovering(run)
	t.mode, t.frame, t.signal, t.tool = mode, frame0, signal, tool
}

// evalDecorate runs decorators for the tools that they register, and returns the undecorated function.
func (t *tracer) evalDecorate(n *ir.Node, s *scope) *value {
	target := t.eval(n.Kids[0], s)
	for _, decorator := range n.Kids[1:] {
		c := &call{name: decorator.Text, args: []*value{target}, module: s.module, pos: decorator.Pos}
		var callee *value
		if decorator.Kind == ir.Member {
			c.receiver = t.eval(decorator.Kids[0], s)
			callee = t.member(c.receiver, c.name, s.module)
		} else {
			callee = t.eval(decorator, s)
		}
		t.decorating = t.decoratorOwner(decorator, s)
		t.invoke(callee, c)
		t.decorating = nil
	}
	return target
}

// decoratorOwner returns app for @app.tool and @app.tool(…).
func (t *tracer) decoratorOwner(n *ir.Node, s *scope) *value {
	if n.Kind == ir.Call {
		n = n.Kids[0]
	}
	if n.Kind != ir.Member || n.Kids[0].Kind != ir.Name {
		return nil
	}
	return t.eval(n.Kids[0], s)
}
