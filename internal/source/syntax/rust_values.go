package syntax

import (
	"strings"

	"belljar/internal/source/ir"
)

func (p *parser) rustPrimary() *node {
	pos := p.pos()
	if !p.enter() {
		return build(ir.Opaque, pos)
	}
	defer func() { p.depth-- }()
	switch word := p.text(); word {
	case "(":
		kids := p.items(p.expression)
		if len(kids) == 1 {
			return kids[0]
		}
		return build(ir.List, pos, kids...)
	case "[":
		return p.group(ir.List, pos, p.element)
	case "{":
		return p.block()
	case "true", "false":
		return named(ir.Bool, pos, p.next())
	case "None":
		p.next()
		return build(ir.Null, pos)
	case "|", "||":
		return p.rustClosure()
	case "async", "unsafe", "::":
		p.next()
		p.accept("move")
		return p.rustPrimary()
	case "if", "while", "for", "loop", "match":
		return p.rustControl()
	case "let":
		p.next()
		pattern := p.rustPattern()
		p.skipTo("=", "{")
		p.accept("=")
		return build(ir.Sequence, pos, build(ir.Declare, pos, pattern, p.binary(precedenceNot)), build(ir.Opaque, pos))
	case "return", "break", "continue":
		return p.jump()
	case "#", "..", "<":
		if p.rustHeader(); word != "#" && !p.skipTypeArguments() {
			p.next()
		}
		return build(ir.Opaque, pos)
	}
	return p.rustPath()
}

// rustPath parses a::b, and the macro call or struct literal that it may start.
func (p *parser) rustPath() *node {
	n := p.name()
	for p.accept("::") {
		n = p.member(n)
	}
	switch {
	case p.text() == "!" && p.at+1 < p.end && p.tokens[p.at+1].match() != 0:
		p.next()
		return p.rustMacro(n)
	case p.text() == "{" && !p.header && n.Text != "" && 'A' <= n.Text[0] && n.Text[0] <= 'Z':
		return build(ir.Record, n.Pos,
			append([]*node{n}, p.items(func() *node { return p.rustFieldValue(p.expression) })...)...)
	}
	return n
}

func (p *parser) rustFieldValue(value func() *node) *node {
	p.rustHeader()
	pos := p.pos()
	if p.accept("..") {
		return build(ir.Spread, pos, value())
	}
	p.accept("ref")
	p.accept("mut")
	name := p.next()
	if p.accept(":") {
		return named(ir.Field, pos, name, value(), nil)
	}
	return named(ir.Field, pos, name, named(ir.Name, pos, name), nil)
}

func (p *parser) rustMacro(name *node) *node {
	// A macro has a syntax of its own, so what cannot be read in it is no damage.
	defer func(damaged bool) { p.file.Damaged = damaged }(p.file.Damaged)
	switch name.Text {
	case "vec":
		return p.group(ir.List, name.Pos, p.element)
	case "json", "object":
		return p.group(ir.Sequence, name.Pos, p.rustJSON)
	case "concat":
		return p.group(ir.Concat, name.Pos, p.element)
	case "format":
		return rustFormat(name.Pos, p.items(p.element))
	}
	return build(ir.Call, name.Pos, append([]*node{name}, p.block().Kids...)...)
}

func (p *parser) rustJSON() *node {
	switch pos := p.pos(); p.text() {
	case "[":
		return p.group(ir.List, pos, p.rustJSON)
	case "{":
		return build(ir.Object, pos, p.items(func() *node {
			key := p.unary()
			p.accept(":")
			return build(ir.Field, key.Pos, p.rustJSON(), key)
		})...)
	}
	return p.expression()
}

func (p *parser) rustClosure() *node {
	pos, f := p.pos(), &ir.Function{}
	if p.next() == "|" {
		for ; !p.done() && !p.accept("|"); p.accept(",") {
			f.Params = append(f.Params, p.rustField())
		}
	}
	if p.accept("->") {
		p.skipTo("{", "{")
	}
	p.resultBody(f)
	return function(pos, f)
}

func (p *parser) rustCondition() *node {
	defer func(header bool) { p.header = header }(p.header)
	p.header = true
	return p.expression()
}

func (p *parser) rustControl() *node {
	pos := p.pos()
	switch p.next() {
	case "if":
		n := build(ir.If, pos, p.rustCondition(), p.block(), nil)
		if p.accept("else") {
			n.Kids[2] = p.rustPrimary()
		}
		return build(ir.Block, pos, n)
	case "while":
		return build(ir.Maybe, pos, p.rustCondition(), p.block())
	case "for":
		pattern := p.rustPattern()
		p.accept("in")
		return build(ir.Each, pos, pattern, p.rustCondition(), p.block())
	case "match":
		subject := named(ir.Name, pos, "match subject")
		n := build(ir.Switch, pos, build(ir.Declare, pos, subject, p.rustCondition()))
		n.Kids = append(n.Kids, p.items(func() *node { return p.rustArm(subject) })...)
		return build(ir.Block, pos, n)
	}
	return build(ir.Maybe, pos, p.block())
}

func (p *parser) rustArm(subject *node) *node {
	p.rustHeader()
	pos := p.pos()
	body := build(ir.Block, pos)
	arm := build(ir.Case, pos, body)
	for p.accept("|"); !p.done(); {
		start := p.at
		pattern := p.rustPattern()
		switch {
		case pattern.Kind == ir.Text, pattern.Kind == ir.Member,
			pattern.Kind == ir.Name && pattern.Text != strings.ToLower(pattern.Text):
			arm.Kids = append(arm.Kids, pattern)
		case pattern.Kind != ir.Name || p.at > start+1 || p.text() != "=>":
			arm.Kids = append(arm.Kids, build(ir.Opaque, pos))
			fallthrough
		default:
			body.Kids = append(body.Kids, build(ir.Declare, pos, pattern, subject))
		}
		if !p.accept("|") {
			break
		}
	}
	if p.skipTo("=>", "if"); p.accept("if") {
		if guard := p.effect(); guard != nil {
			body.Kids = append(body.Kids, guard)
		}
		p.skipTo("=>", "=>")
	}
	if p.next(); p.text() == "{" {
		body.Kids = append(body.Kids, p.block())
	} else {
		body.Kids = append(body.Kids, p.expression())
	}
	return arm
}
