package syntax

import "belljar/internal/source/ir"

// jsImport lowers an import to declarations.
func (p *parser) jsImport() *node {
	pos := p.pos()
	p.next()
	module := build(ir.Import, pos)
	all := build(ir.Sequence, pos, module)
	typeOnly := p.text() == "type" && p.textAt(p.at+1) != "from"
	bind := func(local string, value *node) { all.Kids = append(all.Kids, declare(pos, ir.Lazy, local, value)) }
	for !p.done() && p.kind() != tString && p.text() != ";" {
		switch {
		case p.text() == "{":
			p.jsSpecifiers(func(name, as string) { bind(as, named(ir.Member, pos, name, module)) })
		case p.accept("*"):
			p.accept("as")
			bind(p.next(), module)
		case p.accept(","), p.accept("from"):
		case p.textAt(p.at+1) == "=":
			name := p.next()
			p.next()
			return declare(pos, "", name, p.expression())
		default:
			bind(p.next(), named(ir.Member, pos, "default", module))
		}
	}
	if module.Text = p.jsModuleName(); typeOnly {
		return nil
	}
	return all
}

func (p *parser) jsModuleName() (name string) {
	if p.kind() == tString {
		name = unquote(p.next(), p.language)
	}
	if (p.text() == "with" || p.text() == "assert") && p.textAt(p.at+1) == "{" {
		p.next()
		p.next()
	}
	return name
}

// jsSpecifiers reads {a, b as c}.
func (p *parser) jsSpecifiers(each func(name, as string)) {
	p.items(func() *node {
		if p.text() == "type" && p.kindAt(p.at+1) == tName && p.textAt(p.at+1) != "as" {
			p.skipTo(",", ",")
			return nil
		}
		name := p.next()
		as := name
		if p.accept("as") {
			as = p.next()
		}
		each(name, as)
		return nil
	})
}

// jsExport lowers an export to assignments to the module's exports.
func (p *parser) jsExport() *node {
	pos := p.pos()
	p.next()
	all := build(ir.Sequence, pos)
	export := func(name string, value *node) {
		all.Kids = append(all.Kids, named(ir.Export, pos, name, value))
	}
	if p.text() == "type" && (p.textAt(p.at+1) == "{" || p.textAt(p.at+1) == "*") {
		p.next()
	}
	switch {
	case p.accept("*"):
		name := ""
		if p.accept("as") {
			name = p.next()
		}
		p.accept("from")
		export(name, named(ir.Import, pos, p.jsModuleName()))
	case p.text() == "{":
		module := build(ir.Import, pos)
		foreign := p.textAt(p.after(p.at)) == "from"
		p.jsSpecifiers(func(name, as string) {
			if foreign {
				export(as, named(ir.Member, pos, name, module))
			} else {
				export(as, named(ir.Name, pos, name))
			}
		})
		if p.accept("from") {
			module.Text = p.jsModuleName()
			all.Kids = append(all.Kids, module)
		}
	case p.accept("default"), p.accept("="):
		if p.text() == "interface" {
			return p.statement()
		}
		value := p.expression()
		if f := value.Function; f != nil && f.Name != "" {
			all.Kids = append(all.Kids, declare(pos, "", f.Name, value))
			value = named(ir.Name, pos, f.Name)
		}
		all.Kids = append(all.Kids,
			build(ir.Assign, pos, named(ir.Member, pos, "default", named(ir.Name, pos, "exports")), value))
	default:
		declaration := p.statement()
		if declaration == nil {
			return nil
		}
		declaredNames(declaration, func(name *node) { export(name.Text, name) })
		all.Kids = append(all.Kids, declaration)
	}
	return all
}

func declaredNames(n *node, each func(*node)) {
	switch n.Kind {
	case ir.Name:
		each(n)
	case ir.Declare, ir.Field, ir.Assign, ir.Spread:
		declaredNames(n.Kids[0], each)
	case ir.Sequence, ir.Object, ir.List:
		for _, kid := range n.Kids {
			declaredNames(kid, each)
		}
	}
}
