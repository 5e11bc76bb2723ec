package trace

import (
	"slices"
	"strings"

	"belljar/internal/base/words"
	"belljar/internal/source/ir"
)

const (
	callMethod     = "tools/call"
	maxDispatchers = 8
)

// noteHandlers notes the functions that answer tools/list and tools/call in a low-level server.
func (t *tracer) noteHandlers(c *call) bool {
	if list, dispatch := c.named.field("on_list_tools"), c.named.field("on_call_tool"); list != nil && dispatch != nil {
		t.listers = append(t.listers, list)
		t.addDispatcher(dispatch)
	}
	functions := c.functions()
	if last := c.arg(max(len(c.args)-1, 0)); len(functions) == 0 && last.call != nil {
		functions = last.call.functions()
	}
	if len(functions) == 0 || c.module.vendored(c.pos) {
		return false
	}
	method := lastName(c.ref)
	if c.name == "setRequestHandler" {
		method = c.arg(0).text
	}
	lists, calls := words.ContainsAny(method, "list_tools", "ListTools", "tools/list"), words.ContainsAny(method,
		"call_tool", "CallTool", callMethod)
	if c.name == "setRequestHandler" && !words.ContainsAny(method, "Request", "/") { // its schema's name was lost in a bundle
		lists, calls = true, true
	}
	if lists && len(t.listers) < 4*maxDispatchers {
		t.listers = append(t.listers, functions[0])
	}
	if calls {
		t.addDispatcher(functions[0])
	}
	return lists || calls
}

func (t *tracer) addDispatcher(f *value) {
	same := func(other *value) bool {
		return other.fn.scope.module == f.fn.scope.module && other.fn.node.Pos == f.fn.node.Pos
	}
	if f.kind == kFunc && !t.testing && t.tool == nil && len(t.dispatchers) < maxDispatchers &&
		!slices.ContainsFunc(t.dispatchers, same) {
		t.dispatchers = append(t.dispatchers, f)
	}
}

// noteMethodTable recognises {"tools/call": handler} in a server that uses no SDK.
func (t *tracer) noteMethodTable(key string, v *value) {
	if key == callMethod {
		t.addDispatcher(v)
	}
}

// noteDispatcher recognises a comparison with "tools/call" in a server that uses no SDK.
func (t *tracer) noteDispatcher(s *scope) {
	if s.module.bundled {
		return
	}
	if t.frame.function != nil {
		t.addDispatcher(t.frame.function)
		return
	}
	if body := s.module.file.Body; body != nil && len(body.Kids) > 0 { // a loop at the top of the file
		loops := &ir.Node{Kind: ir.Sequence, Kids: slices.DeleteFunc(slices.Clone(body.Kids), func(n *ir.Node) bool {
			return n.Kind != ir.Each && n.Kind != ir.Maybe && n.Kind != ir.If
		})}
		f := &ir.Function{Body: func() *ir.Node { return loops }}
		t.addDispatcher(&value{
			kind: kFunc, fn: &closure{node: &ir.Node{Pos: int32(len(s.module.file.Source)), Function: f}, scope: s.module.scope},
		})
	}
}

// requestPart gives a dispatcher the name and arguments of the tool being traced.
func (t *tracer) requestPart(v *value, name string) *value {
	if t.request == nil || t.tool == nil || v.kind != kUnknown || v.flows != nil ||
		!strings.EqualFold(lastName(v.text), "params") {
		return nil
	}
	switch strings.ToLower(name) {
	case "name":
		return text(t.tool.name)
	case "arguments":
		return t.request
	}
	return nil
}

// listTools runs the handlers of tools/list.
func (t *tracer) listTools() {
	for _, lister := range t.listers {
		if lister.kind != kFunc {
			continue
		}
		t.context++
		t.budget = max(t.budget, t.repeated+functionRepeats)
		at := site{lister.fn.scope.module, lister.fn.node.Pos}
		list := t.enter(lister, &call{module: at.module, pos: at.pos, unknownArgs: true})
		if list.call != nil {
			list = list.call.named.field("tools")
		} else if at.module.language.Script() {
			list = list.field("tools")
		}
		if list == nil {
			continue
		}
		items, complete := t.itemsOf(list)
		for _, item := range items {
			found := t.describe(&call{args: []*value{item}, module: at.module, pos: at.pos})
			if complete = complete && found.name != ""; found.name != "" {
				found.confidence = offered
				t.add(found)
			}
		}
		t.sites[at] = complete && len(items) > 0
	}
}

// traceTools runs each tool's handler with tainted arguments.
func (t *tracer) traceTools() {
	for _, each := range t.order {
		each.input = &schema{Type: "object"}
		t.runRecovering(func() { each.input = t.inputSchema(each) })
		t.tool, t.budget = each, t.repeated+toolBudget
		t.context++
		arguments := &value{flows: &flow{kind: fromArgument, tool: each}}
		t.runMaybe(unsure, func() {
			t.keepOld = true
			if h := each.handler; h != nil && h.kind == kFunc {
				t.enter(h, t.handlerCall(h, arguments))
				return
			}
			t.request = arguments
			for _, dispatcher := range t.dispatchers {
				if !t.budgetSpent() {
					t.enter(dispatcher, t.dispatcherCall(dispatcher))
				}
			}
			t.request = nil
		})
	}
	t.tool = nil
	t.context++
	t.budget = t.repeated + initialBudget
}

func isContext(p ir.Param) bool {
	typ := p.Type
	for typ != nil && typ.Kind != ir.Name && typ.Kind != ir.Member && len(typ.Kids) > 0 {
		typ = typ.Kids[0]
	}
	return p.Name == "ctx" || p.Name == "deps" ||
		typ != nil && (strings.HasSuffix(typ.Text, "Context") || typ.Text == "Peer" || typ.Text == "Meta")
}

func (t *tracer) handlerCall(handler, arguments *value) *call {
	m, params := handler.fn.scope.module, handler.fn.node.Function.Params
	c := &call{module: m, pos: handler.fn.node.Pos, unknownArgs: true}
	isInput := func(p ir.Param) bool { return p.Name == "args" || p.Name == "params" || p.Name == "input" }
	for i, p := range params {
		v := arguments
		switch {
		case isContext(p), m.language.Script() && i != max(0, slices.IndexFunc(params, isInput)):
			v = origin("?." + p.Name)
		case p.Pattern.Kind == ir.Spread && m.language.Script():
			c.unknownArgs = false
		case m.language == ir.Python && t.tool.input.Properties[p.Name] != nil:
			v = t.member(arguments, p.Name, m)
		}
		c.args = append(c.args, v)
	}
	return c
}

func (t *tracer) dispatcherCall(dispatcher *value) *call {
	m := dispatcher.fn.scope.module
	c := &call{module: m, pos: dispatcher.fn.node.Pos, unknownArgs: true}
	for _, p := range dispatcher.fn.node.Function.Params {
		v := origin("?." + p.Name)
		switch {
		case p.Name == "name", p.Name == "tool_name":
			v = text(t.tool.name)
		case p.Name == "arguments", p.Name == "args":
			v = t.request
		case m.language == ir.Rust && !isContext(p):
			v = origin("?.params")
		}
		c.args = append(c.args, v)
	}
	return c
}

// argument names the argument that a member of the arguments stands for. It
// reports false for one that cannot hold text of the caller's choice.
func (each *tool) argument(member string) (name string, free bool) {
	for _, name := range each.input.order {
		if name != member && !strings.EqualFold(strings.ReplaceAll(name, "_", ""), strings.ReplaceAll(member, "_", "")) {
			continue
		}
		property := each.input.Properties[name]
		closed := property.Type == "number" || property.Type == "integer" || property.Type == "boolean" ||
			property.Enum != nil
		if (closed || property.constrained) && !slices.Contains(each.checked, name) {
			each.checked = append(each.checked, name)
		}
		return name, !closed || !each.validated
	}
	return "", true
}
