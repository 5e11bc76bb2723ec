package syntax

import "belljar/internal/source/ir"

// tsDeclaration parses a statement that only TypeScript has.
func (p *parser) tsDeclaration() (n *node, ok bool) {
	pos, following := p.pos(), p.textAt(p.at+1)
	if p.kindAt(p.at+1) != tName || p.tokens[p.at+1].newLine {
		return nil, false
	}
	switch word := p.text(); {
	case word == "type":
		p.at += 2
		p.skipTypeArguments()
		p.accept("=")
		p.skipType()
	case word == "interface",
		word == "declare" && (following == "module" || following == "global" || following == "namespace"):
		for !p.done() && p.text() != ";" && (p.skipTypeArguments() || p.next() != "{") {
			continue
		}
	case word == "declare", word == "abstract", word == "const" && following == "enum":
		p.next()
		if n = p.statement(); word == "declare" {
			n = nil
		}
	case word == "namespace":
		p.skipTo("{", ";")
		n = p.block()
		n.Kind = ir.Sequence
	case word == "enum":
		p.at += 2
		n = declare(pos, "", following, p.group(ir.Object, pos, p.tsEnumMember))
	default:
		return nil, false
	}
	return n, true
}

func (p *parser) tsEnumMember() *node {
	field := named(ir.Field, p.pos(), p.next(), build(ir.Opaque, p.pos()), nil)
	if p.accept("=") {
		field.Kids[0] = p.expression()
	}
	return field
}

// skipAnnotation steps over "?: Type" after a name or a signature.
func (p *parser) skipAnnotation() {
	if p.language != ir.TypeScript {
		return
	}
	_ = p.accept("?") || p.accept("!")
	if p.accept(":") {
		p.skipType()
	}
}

// skipTypeSuffix steps over what TypeScript allows after an operand: !, as, satisfies and type arguments.
func (p *parser) skipTypeSuffix() bool {
	switch start := p.at; p.text() {
	case "!":
		return !p.onNewLine() && p.accept("!")
	case "as", "satisfies":
		p.next()
		p.skipType()
		return true
	case "<":
		if p.skipTypeArguments() && (p.text() == "(" || p.text() == ";" || p.done() || p.kind() == tTemplate) {
			return true
		}
		p.at = start
	}
	return false
}

// maxTypeArguments bounds the look ahead that tells a<b>(c) from a comparison.
const maxTypeArguments = 200

// skipTypeArguments steps over <…>, if that comes next.
func (p *parser) skipTypeArguments() bool {
	if p.text() != "<" {
		return false
	}
	for i, depth, seen := p.at, 0, 0; i < p.end && seen < maxTypeArguments; i, seen = p.after(i), seen+1 {
		switch p.textAt(i) {
		case "<":
			depth++
		case ">":
			if depth--; depth == 0 {
				p.at = i + 1
				return true
			}
		case ";", "&&", "||", "===", "!==":
			return false
		}
	}
	return false
}

func (p *parser) skipType() {
	for conditionals := 0; ; {
		p.skipTypeOperand()
		switch word := p.text(); {
		case word == "|", word == "&", word == "is" && !p.onNewLine():
		case word == "extends" && !p.onNewLine():
			conditionals++
		case word == "?" && conditionals > 0:
		case word == ":" && conditionals > 0:
			conditionals--
		default:
			return
		}
		p.next()
	}
}

func (p *parser) skipTypeOperand() {
	for {
		switch p.text() {
		case "|", "&", "-", "typeof", "keyof", "readonly", "infer", "new", "unique", "asserts", "abstract":
			p.next()
			continue
		}
		p.skipTypeArguments()
		if p.text() != "(" || p.textAt(p.after(p.at)) != "=>" || !p.isTypeParams() {
			break
		}
		p.next()
		p.next()
	}
	if p.next() == "import" {
		p.next()
	}
	for !p.onNewLine() {
		switch {
		case p.accept("."):
			p.next()
		case p.accept("["), p.skipTypeArguments():
		default:
			return
		}
	}
}

// isTypeParams tells the parameters of a function type from a type in parentheses.
func (p *parser) isTypeParams() bool {
	second := p.textAt(p.after(p.at + 1))
	return p.textAt(p.at+1) == ")" || p.textAt(p.at+1) == "..." || second == ":" || second == "?" ||
		second == "," || second == ")"
}
