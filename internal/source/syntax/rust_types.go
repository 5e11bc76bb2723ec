package syntax

import "belljar/internal/source/ir"

// rustType lowers a type to a name, or to an index such as Option[String].
func (p *parser) rustType() *node {
	for p.accept("&") || p.accept("&&") || p.accept("*") || p.accept("mut") || p.accept("const") || p.accept("dyn") ||
		p.accept("impl") {
		continue
	}
	pos := p.pos()
	if p.kind() != tName {
		if p.text() != "," && p.text() != ">" {
			p.next()
		}
		return build(ir.Opaque, pos)
	}
	name := p.name()
	for crate := name.Text; p.accept("::"); {
		// Only the last name counts, but which library's client it is decides what its methods do.
		if name.Text = p.next(); name.Text == "Client" && crate == "reqwest" {
			name.Text = "reqwest.Client"
		}
	}
	if open := p.at; p.skipTypeArguments() && p.enter() {
		after := p.at
		p.at = open + 1
		name = build(ir.Index, pos, name, p.rustType())
		p.at = after
		p.depth--
	}
	return name
}

// rustPattern ignores wrappers: Some(x) and Parameters(x) bind x to the value itself.
func (p *parser) rustPattern() *node {
	for p.accept("&") || p.accept("mut") || p.accept("ref") || p.accept("-") {
		continue
	}
	pos := p.pos()
	var n *node
	switch {
	case p.kind() == tString:
		return p.stringLiteral()
	case p.kind() == tName:
		for n = p.name(); p.accept("::"); {
			n = p.member(n)
		}
	case p.text() != "(" && p.text() != "[":
		p.next()
		return build(ir.Opaque, pos)
	}
	switch {
	case p.text() == "(", p.text() == "[":
		kids := p.items(p.rustPattern)
		if len(kids) == 1 {
			return kids[0]
		}
		return build(ir.List, pos, kids...)
	case p.text() == "{":
		return build(ir.Object, pos, p.items(func() *node { return p.rustFieldValue(p.rustPattern) })...)
	}
	return n
}
