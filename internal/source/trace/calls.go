package trace

import (
	"cmp"
	"slices"

	"belljar/internal/source/ir"
)

// call is one evaluated call.
type call struct {
	name        string // the function's or method's own name
	ref         string // its origin, where it is not a function of the program
	receiver    *value
	args        []*value
	named       *value // an object of the named arguments, or nil
	module      *module
	pos         int32
	unknownArgs bool // nothing is known about the arguments
}

func (c *call) arg(i int) *value {
	if i < len(c.args) {
		return c.args[i]
	}
	return unknown
}

// option returns a named argument, or a field of an object among the arguments.
func (c *call) option(names ...string) *value {
	found := c.named.field(names...)
	for _, arg := range c.args {
		found = cmp.Or(found, arg.field(names...))
	}
	return found
}

func (c *call) flows() *flow { return merge(flowsOf(c.args...), flowsOf(c.named)) }

func (t *tracer) evalCall(n *ir.Node, s *scope) *value {
	target := n.Kids[0]
	if target.Kind == ir.Sequence && len(target.Kids) == 2 && target.Kids[0].Kind == ir.Number {
		target = target.Kids[1] // (0, a.b)(), as compilers write a.b()
	}
	both := &struct {
		call
		few [2]*value
	}{call: call{module: s.module, pos: n.Pos}}
	c := &both.call
	c.args = both.few[:0]
	var callee *value
	switch target.Kind {
	case ir.Member:
		c.receiver, c.name = t.eval(target.Kids[0], s), target.Text
	case ir.Name:
		c.name = target.Text
		fallthrough
	default:
		callee = t.eval(target, s)
	}
	t.evalArguments(c, n.Kids[1:], s)
	t.notePrefixTest(c)
	var result *value
	switch {
	case callee == nil:
		result = t.invokeMethod(c)
	case n.Text == ir.New && callee.kind == kFunc && len(callee.fn.bases) > 0:
		result = t.instantiateFunction(callee, c)
	default:
		result = t.invoke(callee, c)
	}
	if language := s.module.language; language == ir.Go || language == ir.Rust {
		t.fillOutputs(c, target, n.Kids[1:], s)
	}
	return t.markResult(c, result)
}

func (t *tracer) evalArguments(c *call, args []*ir.Node, s *scope) {
	c.args = slices.Grow(c.args, len(args))
	for i, arg := range args {
		switch {
		case arg.Kind == ir.Field, arg.Kind == ir.Spread && arg.Text == "**":
			if c.named == nil {
				c.named = t.newObject()
			}
			t.fill(c.named, args[i:i+1], s)
		case arg.Kind == ir.Spread:
			items, _ := t.itemsOf(t.eval(arg.Kids[0], s))
			if t.chargeMemory(8 * len(items)) {
				c.args = append(c.args, items...)
			}
		default:
			c.args = append(c.args, t.eval(arg, s))
		}
	}
	if len(c.args) == 1 && c.args[0].kind == kList && c.args[0].text == ir.Tuple {
		c.args = slices.Clip(c.args[0].box.items)
	}
}

func (t *tracer) invokeMethod(c *call) *value {
	receiver := c.receiver
	if receiver.text == superMark && receiver.fn != nil {
		c.receiver = receiver.fn.self
		return t.invoke(cmp.Or(t.inherited(c.receiver, receiver.fn.owner, c.name, 0), unknown), c)
	}
	if method := t.declared(receiver, c.name); method != nil {
		return t.invoke(method, c)
	}
	if t.tool != nil && validates(c.name) {
		t.noteChecked(receiver)
	}
	if result := t.builtinMethod(c); result != nil {
		return result
	}
	if method := t.methods[c.name]; t.tool != nil && method != nil && method.kind == kFunc &&
		(receiver.kind == kUnknown && isAnonymous(receiver.text) || receiver.kind == kNull) {
		c.receiver = nil
		return t.invoke(method, c)
	}
	var callee *value
	switch {
	case receiver.kind == kNamespace, receiver.kind == kFunc && c.name == "constructor":
		callee = t.member(receiver, c.name, c.module)
	case receiver.kind == kUnknown && isEnvironment(receiver.text):
		callee = &value{text: receiver.text + "." + c.name, derived: true}
	case receiver.kind == kUnknown && (!isAnonymous(receiver.text) || !receiver.derived),
		receiver.kind == kObject && receiver.box.class == nil:
		callee = t.unknownMember(&value{text: receiver.text, derived: receiver.derived}, c.name, c.module)
	default:
		callee = anonymousMethod
	}
	return t.invoke(callee, c)
}

func isAnonymous(ref string) bool { return ref == "" || ref[0] == '?' }

func (t *tracer) invoke(callee *value, c *call) *value {
	if t.tool != nil && validates(c.name) {
		t.noteChecked(c.args...)
	}
	t.pairHandler(c.args)
	if result := t.wellKnown(callee, c); result != nil {
		return result
	}
	switch {
	case callee.kind == kList && callee.text == choiceMark:
		return t.invokeEach(callee.box.items, c)
	case callee.kind == kResolver:
		t.push(callee.box, c.arg(0))
		return null
	case callee.kind == kUnknown && callee.text == superMark && callee.fn != nil:
		if c.module.language != ir.Python {
			t.construct(callee.fn.self, callee.fn.owner, c)
		}
		return callee
	case callee.kind != kFunc && callee.kind != kClass || t.opaque(callee, c):
		return t.invokeUnknown(callee, c)
	case callee.kind == kClass:
		return t.instantiate(callee, c)
	}
	before := t.registrations
	result := t.inline(callee, c)
	makesDecorator := c.module.language == ir.Python && result.kind == kFunc && len(c.functions()) == 0
	if t.registrations == before && !makesDecorator {
		t.noteRegistration(c) // it is the SDK's own function, bundled in
	}
	if result.flows != nil && sanitises(c.name) {
		return unknownFrom(result.flows.only(false))
	}
	return result
}

// invokeEach calls all the functions among which an argument chooses.
func (t *tracer) invokeEach(functions []*value, c *call) (result *value) {
	result = unknown
	for _, f := range functions {
		t.runMaybe(unsure, func() { result = join(result, t.inline(f, c), false) })
	}
	return result
}

// opaque reports whether to treat a function as library code, and not run it.
func (t *tracer) opaque(callee *value, c *call) bool {
	if callee.fn.scope.module.vendored(callee.fn.node.Pos) && !c.module.vendored(c.pos) {
		return true
	}
	if !c.module.language.Script() || !c.module.bundled {
		return false
	}
	if len(c.args) == 1 && isRawShape(c.args[0]) && len(c.name) <= 3 {
		c.name = "object" // minified
	}
	return isSchemaWord(c.name) || c.name == "parse" || c.name == "safeParse"
}
