package syntax

import "belljar/internal/source/form"

// jsImport lowers an import to declarations.
func (p *parser) jsImport() *node {
	pos := p.pos()
	p.next()
	module := build(form.Import, pos)
	all := build(form.Sequence, pos, module)
	typeOnly := p.text() == "type" && p.textAt(p.at+1) != "from"
	bind := func(local string, value *node) { all.Kids = append(all.Kids, declare(pos, form.Lazy, local, value)) }
	for !p.done() && p.kind() != tString && p.text() != ";" {
		switch {
		case p.text() == "{":
			p.jsSpecifiers(func(name, as string) { bind(as, named(form.Member, pos, name, module)) })
		case p.accept("*"):
			p.accept("as")
			bind(p.next(), module)
		case p.accept(","), p.accept("from"):
		case p.textAt(p.at+1) == "=":
			name := p.next()
			p.next()
			return declare(pos, "", name, p.expression())
		default:
			bind(p.next(), named(form.Member, pos, "default", module))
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
	all := build(form.Sequence, pos)
	export := func(name string, value *node) {
		all.Kids = append(all.Kids, named(form.Export, pos, name, value))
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
		export(name, named(form.Import, pos, p.jsModuleName()))
	case p.text() == "{":
		module := build(form.Import, pos)
		foreign := p.textAt(p.after(p.at)) == "from"
		p.jsSpecifiers(func(name, as string) {
			if foreign {
				export(as, named(form.Member, pos, name, module))
			} else {
				export(as, named(form.Name, pos, name))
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
			value = named(form.Name, pos, f.Name)
		}
		all.Kids = append(all.Kids, build(form.Assign, pos, named(form.Member, pos, "default", named(form.Name, pos, "exports")), value))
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
	case form.Name:
		each(n)
	case form.Declare, form.Field, form.Assign, form.Spread:
		declaredNames(n.Kids[0], each)
	case form.Sequence, form.Object, form.List:
		for _, kid := range n.Kids {
			declaredNames(kid, each)
		}
	}
}
