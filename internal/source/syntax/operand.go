package syntax

import (
	"cmp"
	"strings"

	"belljar/internal/source/ir"
)

func (p *parser) primary() *node {
	pos := p.pos()
	switch p.kind() {
	case tNone:
		return build(ir.Null, pos)
	case tNumber:
		return named(ir.Number, pos, p.next())
	case tRegexp:
		return named(ir.Regexp, pos, p.next())
	case tString, tTemplate:
		return p.stringLiteral()
	}
	switch p.language {
	case ir.Python:
		return p.pyPrimary()
	case ir.Rust:
		return p.rustPrimary()
	}
	return p.jsPrimary()
}

// name parses an identifier, or steps over a token that makes no sense here.
func (p *parser) name() *node {
	pos := p.pos()
	if p.kind() == tName {
		return named(ir.Name, pos, p.next())
	}
	p.file.Damaged = true
	if !p.done() && p.tokens[p.at].match() != 0 {
		return p.block()
	}
	p.next()
	return build(ir.Opaque, pos)
}

// stringLiteral also joins Python's adjacent strings.
func (p *parser) stringLiteral() *node {
	pos, parts := p.pos(), make([]*node, 0, 8)
	for first := true; first ||
		p.language == ir.Python && !p.onNewLine() && (p.kind() == tString || p.kind() == tTemplate); first = false {
		if p.kind() == tString {
			parts = append(parts, named(ir.Text, p.pos(), unquote(p.next(), p.language)))
		} else {
			start := p.file.Source[p.pos():]
			raw := p.language == ir.Python && strings.ContainsAny(start[:strings.IndexAny(start, `"'`)], "rR")
			parts = p.appendItems(parts, func() *node { return p.templatePart(raw) })
		}
	}
	if len(parts) == 1 && parts[0].Kind == ir.Text {
		return parts[0]
	}
	return build(ir.Concat, pos, parts...)
}

func (p *parser) templatePart(raw bool) *node {
	if pos := p.pos(); p.kind() == tPart {
		text := p.next()
		if !raw {
			text = unescape(text, p.language)
		}
		if p.language == ir.Python {
			text = strings.ReplaceAll(strings.ReplaceAll(text, "{{", "{"), "}}", "}")
		}
		return named(ir.Text, pos, text)
	}
	return p.hole(p.expression)
}

// hole parses the expression in a template, and the holes in its format spec, as in f"{a:{width}}".
func (p *parser) hole(parse func() *node) (n *node) {
	p.inside(func() {
		n = parse()
		var effects []*node
		for !p.done() {
			if p.kind() == tHole {
				effects = append(effects, p.hole(p.effect))
			} else {
				p.next()
			}
		}
		if n != nil || len(effects) > 0 {
			n = withEffects(cmp.Or(n, build(ir.Opaque, p.pos())), effects...)
		}
	})
	return n
}

// postfix parses members, indexes and, if asked, calls.
func (p *parser) postfix(left *node, calls bool) *node {
	for !p.statementEnds() {
		switch op := p.text(); {
		case op == "." || op == "?." || op == "::" && p.language == ir.Rust:
			p.next()
			left = p.member(left)
		case op == "(" && calls:
			left = p.group(ir.Call, left.Pos, p.argument, left)
		case op == "[":
			left = p.group(ir.Index, left.Pos, p.subscript, left)
		case p.kind() == tTemplate:
			left = build(ir.Call, left.Pos, left, p.stringLiteral())
		case (op == "++" || op == "--") && !p.onNewLine() && p.language.Script():
			p.next()
			left = increment(left)
		case (op == "?" || op == "??") && p.language == ir.Rust:
			p.next()
		case op == "as" && p.language == ir.Rust:
			p.next()
			p.rustType()
		case p.language != ir.TypeScript || !p.skipTypeSuffix():
			return left
		}
	}
	return left
}

func (p *parser) member(object *node) *node {
	pos := p.pos()
	switch {
	case p.text() == "<":
		p.skipTypeArguments()
	case p.language == ir.Rust && p.accept("await"):
	case p.kind() == tName, p.kind() == tNumber:
		return named(ir.Member, pos, p.next(), object)
	}
	return object
}

func (p *parser) argument() *node {
	if p.language == ir.Python {
		return p.pyArgument()
	}
	return p.element()
}

// element parses an argument or an item of a list.
func (p *parser) element() *node {
	pos := p.pos()
	switch {
	case p.text() == ",":
		return build(ir.Null, pos)
	case p.accept("..."):
		return build(ir.Spread, pos, p.expression())
	}
	n := p.expression()
	p.accept(";")
	return n
}

func (p *parser) subscript() *node {
	switch {
	case p.accept(":"), p.accept("::"), p.accept(".."):
		return build(ir.Opaque, p.pos())
	case p.text() == ",":
		return nil
	}
	return p.expression()
}
