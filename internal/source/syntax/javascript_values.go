package syntax

import (
	"slices"

	"belljar/internal/source/ir"
)

func (p *parser) jsPrimary() *node {
	pos := p.pos()
	if f := p.jsArrow(); f != nil {
		return function(pos, f)
	}
	switch word := p.text(); word {
	case "(":
		return p.parenthesised()
	case "[":
		return p.group(ir.List, pos, p.element)
	case "{":
		return p.group(ir.Object, pos, p.jsProperty)
	case "true", "false":
		return named(ir.Bool, pos, p.next())
	case "null", "undefined":
		p.next()
		return build(ir.Null, pos)
	case "async", "function":
		if word == "function" || p.textAt(p.at+1) == "function" {
			return p.jsFunction()
		}
	case "class", "@":
		return p.jsClass()
	case "new", "yield", "<":
		return p.jsPrefixed()
	}
	return p.name()
}

// jsPrefixed parses new, yield and TypeScript's <Type>value.
func (p *parser) jsPrefixed() *node {
	pos, word := p.pos(), p.text()
	if !p.enter() {
		return build(ir.Opaque, pos)
	}
	defer func() { p.depth-- }()
	if word == "<" && p.skipTypeArguments() {
		return p.unary()
	}
	p.next()
	if word != "new" || p.text() == "." {
		if p.onNewLine() || p.kind() == tPunct && p.text() != "*" && p.tokens[p.at].match() == 0 {
			return build(ir.Opaque, pos)
		}
		return p.expression()
	}
	call := named(ir.Call, pos, ir.New, p.postfix(p.primary(), false))
	if p.text() == "(" {
		call.Kids = p.appendItems(call.Kids, p.argument)
	}
	return call
}

// jsArrow returns nil, having read nothing, unless an arrow function starts here.
func (p *parser) jsArrow() *ir.Function {
	start := p.at
	if p.kind() == tName && p.text() != "async" && p.textAt(start+1) != "=>" {
		return nil
	}
	if p.text() == "async" && p.textAt(p.at+1) != "=>" {
		p.next()
	}
	if p.text() == "<" {
		p.skipTypeArguments()
	}
	params := p.at
	if first := p.text(); first == "(" || p.kind() == tName {
		p.next()
		if first == "(" && p.text() == ":" && p.language == ir.TypeScript {
			p.skipAnnotation()
		}
	}
	if p.at == params || !p.accept("=>") {
		p.at = start
		return nil
	}
	f, body := &ir.Function{}, p.at
	if p.at = params; p.text() == "(" {
		p.jsParams(f)
	} else {
		f.Params = []ir.Param{param(p.name())}
	}
	if p.at = body; p.text() == "{" {
		p.lazyBody(f, (*parser).block)
	} else {
		p.resultBody(f)
	}
	return f
}

func (p *parser) jsFunction() *node {
	pos, name := p.pos(), ""
	p.accept("async")
	p.next()
	p.accept("*")
	if p.kind() == tName {
		name = p.next()
	}
	if n := p.jsSignatureAndBody(pos, name); n != nil {
		return n
	}
	return build(ir.Opaque, pos)
}

// jsSignatureAndBody returns nil for a TypeScript signature that has no body.
func (p *parser) jsSignatureAndBody(pos int32, name string) *node {
	f := &ir.Function{Name: name, Self: "this"}
	p.skipTypeArguments()
	kept := p.jsParams(f)
	p.skipAnnotation()
	if p.text() != "{" {
		return nil
	}
	if kept == nil {
		p.lazyBody(f, (*parser).block)
	} else {
		p.lazyBody(f, func(p *parser) *node { return build(ir.Block, pos, slices.Concat(kept, p.block().Kids)...) })
	}
	return function(pos, f)
}

// jsParams reads the parameters into f. It returns the assignments that a constructor's "private x" implies.
func (p *parser) jsParams(f *ir.Function) []*node {
	return p.items(func() (kept *node) {
		p.skipDecorators()
		pos, property := p.pos(), p.skipModifiers() != ""
		rest := p.accept("...")
		each := param(p.jsPattern())
		p.skipAnnotation()
		if p.accept("=") {
			each.Default = p.expression()
		}
		if property {
			kept = build(ir.Assign, pos, named(ir.Member, pos, each.Name, named(ir.Name, pos, "this")), each.Pattern)
		}
		if rest {
			each.Pattern = build(ir.Spread, pos, each.Pattern)
		}
		if each.Name != "this" {
			f.Params = append(f.Params, each)
		}
		return kept
	})
}

// skipModifiers steps over the words before a member's name, and returns the last.
func (p *parser) skipModifiers() (last string) {
	for {
		switch p.text() {
		case "*":
		case "get", "set", "async", "static", "public", "private", "protected", "readonly", "override", "abstract",
			"declare", "accessor":
			if following := p.textAt(p.at + 1); p.kindAt(p.at+1) == tNone ||
				p.kindAt(p.at+1) == tPunct && following != "[" && following != "*" {
				return last
			}
		default:
			return last
		}
		last = p.next()
	}
}

func (p *parser) skipDecorators() {
	for p.accept("@") {
		for p.next(); p.accept("."); {
			p.next()
		}
		p.accept("(")
	}
}

// jsKey parses a member's name, and its function if it is a method. Otherwise the field's value is nil.
func (p *parser) jsKey() *node {
	modifier := p.skipModifiers()
	field := build(ir.Field, p.pos(), nil, nil)
	switch {
	case p.text() == "[":
		p.inside(func() { field.Kids[1] = p.expression() })
	case p.kind() == tString:
		field.Text = unquote(p.next(), p.language)
	default:
		field.Text = p.next()
	}
	p.accept("?")
	if p.text() != "(" && p.text() != "<" {
		return field
	}
	if field.Kids[0] = p.jsSignatureAndBody(field.Pos, field.Text); field.Kids[0] == nil {
		return nil
	}
	field.Kids[0].Function.Getter = modifier == "get"
	if modifier == "set" {
		field.Text = "set " + field.Text
	}
	return field
}

func (p *parser) jsProperty() *node {
	if p.text() == "..." {
		return p.element()
	}
	field := p.jsKey()
	switch {
	case field == nil || field.Kids[0] != nil:
	case p.accept(":"):
		field.Kids[0] = p.expression()
	default:
		field.Kids[0] = p.conditionalOrAssignment(named(ir.Name, field.Pos, field.Text))
	}
	return field
}

func (p *parser) jsClass() *node {
	p.skipDecorators()
	p.accept("export")
	p.accept("abstract")
	class := newClass(p.pos(), "")
	p.next()
	if p.kind() == tName && p.text() != "extends" {
		class.Function.Name = p.next()
	}
	p.skipTypeArguments()
	if p.accept("extends") && p.enter() {
		class.Kids[0].Kids = []*node{p.postfix(p.primary(), true)}
		p.skipTypeArguments()
		p.depth--
	}
	p.skipTo("{", ";")
	class.Function.Self = "this"
	class.Kids = append(class.Kids, p.items(func() *node { return p.jsClassMember(class.Function) })...)
	return class
}

// jsClassMember returns a method, or adds a data field to the class.
func (p *parser) jsClassMember(class *ir.Function) *node {
	if p.accept(";") {
		return nil
	}
	if pos := p.pos(); p.text() == "static" && p.textAt(p.at+1) == "{" {
		p.next()
		f := &ir.Function{Self: "this"}
		p.lazyBody(f, (*parser).block)
		return build(ir.Field, pos, function(pos, f), nil)
	}
	var decorators []*node
	for p.accept("@") {
		decorators = append(decorators, p.postfix(p.name(), true))
	}
	field := p.jsKey()
	if field == nil {
		return nil
	}
	if field.Kids[0] != nil {
		field.Kids[0] = decorated(field.Kids[0], decorators)
		return field
	}
	p.skipAnnotation()
	if p.accept("=") {
		class.Params = append(class.Params, ir.Param{Name: field.Text, Default: p.expression()})
	}
	if key := field.Kids[1]; key != nil {
		return build(ir.Field, field.Pos, key, nil) // a computed name is code that runs
	}
	return nil
}
