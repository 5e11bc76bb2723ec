package syntax

import (
	"go/ast"
	gotoken "go/token"
	"slices"
	"strconv"
	"strings"

	"belljar/internal/source/ir"
)

func (g *goLowerer) statements(kind ir.Kind, pos int32, list ...ast.Stmt) *node {
	all := build(kind, pos)
	for _, s := range list {
		if s != nil {
			all.Kids = append(all.Kids, g.statement(s))
		}
	}
	return all
}

func (g *goLowerer) statement(s ast.Stmt) *node {
	if s == nil || !g.enter() {
		return build(ir.Sequence, 0)
	}
	defer func() { g.depth-- }()
	pos := at(s)
	switch s := s.(type) {
	case *ast.BlockStmt:
		return g.statements(ir.Block, pos, s.List...)
	case *ast.ExprStmt:
		return g.expression(s.X)
	case *ast.GoStmt:
		return g.expression(s.Call)
	case *ast.DeferStmt:
		return g.expression(s.Call)
	case *ast.SendStmt:
		return g.withEffects(g.expression(s.Value), s.Chan)
	case *ast.LabeledStmt:
		return g.statement(s.Stmt)
	case *ast.DeclStmt:
		return g.declaration(s.Decl, "")
	case *ast.AssignStmt:
		return g.assignment(s)
	case *ast.IncDecStmt:
		return increment(g.expression(s.X))
	case *ast.ReturnStmt:
		return build(ir.Return, pos, g.tuple(pos, s.Results...))
	case *ast.BranchStmt:
		if s.Tok == gotoken.CONTINUE {
			return build(ir.Continue, pos)
		}
	case *ast.IfStmt:
		return build(ir.Block, pos, g.statement(s.Init),
			build(ir.If, pos, g.expression(s.Cond), g.statement(s.Body), g.statement(s.Else)))
	case *ast.ForStmt:
		return build(ir.Maybe, pos, g.statement(s.Init), g.statement(s.Post), g.expression(s.Cond), g.statement(s.Body))
	case *ast.RangeStmt:
		return named(ir.Each, pos, ir.Pairs, build(ir.List, pos, g.expression(s.Key), g.expression(s.Value)),
			g.expression(s.X), g.statement(s.Body))
	case *ast.SwitchStmt:
		return build(ir.Block, pos, g.statement(s.Init), g.cases(s))
	case *ast.TypeSwitchStmt:
		return g.statements(ir.Block, pos, s.Init, s.Assign, s.Body)
	case *ast.SelectStmt:
		return g.statement(s.Body)
	case *ast.CaseClause:
		return g.statements(ir.Maybe, pos, s.Body...)
	case *ast.CommClause:
		return g.statements(ir.Maybe, pos, append([]ast.Stmt{s.Comm}, s.Body...)...)
	}
	return build(ir.Sequence, pos)
}

func (g *goLowerer) assignment(s *ast.AssignStmt) *node {
	pos := at(s)
	left, right := g.tuple(pos, s.Lhs...), g.tuple(pos, s.Rhs...)
	switch s.Tok {
	case gotoken.DEFINE:
		return build(ir.Declare, pos, left, right)
	case gotoken.ASSIGN:
		return build(ir.Assign, pos, left, right)
	}
	return build(ir.Assign, pos, left, named(ir.Op, pos, strings.TrimSuffix(s.Tok.String(), "="), rereadable(left), right))
}

func (g *goLowerer) cases(s *ast.SwitchStmt) *node {
	n := build(ir.Switch, at(s), named(ir.Bool, at(s), "true"))
	if s.Tag != nil {
		n.Kids[0] = g.expression(s.Tag)
	}
	for _, clause := range s.Body.List {
		if c, ok := clause.(*ast.CaseClause); ok {
			body := g.statements(ir.Block, at(c), c.Body...)
			n.Kids = append(n.Kids, build(ir.Case, at(c), append([]*node{body}, g.expressions(c.List)...)...))
		}
	}
	return n
}

func (g *goLowerer) expressions(list []ast.Expr) []*node {
	nodes := make([]*node, len(list))
	for i, e := range list {
		nodes[i] = g.expression(e)
	}
	return nodes
}

func (g *goLowerer) tuple(pos int32, list ...ast.Expr) *node {
	if len(list) == 1 {
		return g.expression(list[0])
	}
	return named(ir.List, pos, ir.Tuple, g.expressions(list)...)
}

func (g *goLowerer) expression(e ast.Expr) *node {
	if e == nil || !g.enter() {
		return build(ir.Opaque, 0)
	}
	defer func() { g.depth-- }()
	switch e := e.(type) {
	case *ast.Ident:
		return goName(e)
	case *ast.BasicLit:
		if text, err := strconv.Unquote(e.Value); err == nil {
			return named(ir.Text, at(e), text)
		}
		return named(ir.Number, at(e), e.Value)
	case *ast.SelectorExpr:
		return named(ir.Member, at(e.Sel), e.Sel.Name, g.expression(e.X))
	case *ast.IndexExpr:
		return build(ir.Index, int32(e.Lbrack-1), g.expression(e.X), g.expression(e.Index))
	case *ast.CallExpr:
		return g.call(e)
	case *ast.BinaryExpr:
		return named(ir.Op, int32(e.OpPos-1), e.Op.String(), g.expression(e.X), g.expression(e.Y))
	case *ast.UnaryExpr:
		return named(ir.Op, at(e), e.Op.String(), g.expression(e.X))
	case *ast.CompositeLit:
		return g.literal(e)
	case *ast.FuncLit:
		return g.function(e.Type, e.Body)
	case *ast.ArrayType:
		return build(ir.Index, at(e), named(ir.Name, at(e), "list"), g.expression(e.Elt))
	case *ast.MapType:
		return named(ir.Name, at(e), "dict")
	case *ast.StructType:
		if g.structs == nil {
			g.structs = map[*ast.StructType]*node{}
		}
		if g.structs[e] == nil {
			g.structs[e] = g.class("", e)
		}
		return g.structs[e]
	case *ast.SliceExpr:
		return g.withEffects(build(ir.Opaque, int32(e.Lbrack-1), g.expression(e.X)), e.Low, e.High, e.Max)
	case *ast.ParenExpr:
		return g.expression(e.X)
	case *ast.StarExpr:
		return g.expression(e.X)
	case *ast.TypeAssertExpr:
		return g.expression(e.X)
	case *ast.IndexListExpr:
		return g.expression(e.X)
	}
	return build(ir.Opaque, 0)
}

// withEffects keeps the operands whose values are not needed, unless they are too simple to hold a call.
func (g *goLowerer) withEffects(value *node, operands ...ast.Expr) *node {
	effects := slices.DeleteFunc(g.expressions(operands), func(n *node) bool { return len(n.Kids) == 0 })
	return withEffects(value, effects...)
}

func goName(e *ast.Ident) *node {
	switch e.Name {
	case "nil":
		return build(ir.Null, at(e))
	case "true", "false":
		return named(ir.Bool, at(e), e.Name)
	}
	return named(ir.Name, at(e), e.Name)
}

func (g *goLowerer) call(e *ast.CallExpr) *node {
	callee := g.expression(e.Fun)
	if callee.Kind == ir.Name && (callee.Text == "make" || callee.Text == "new") && len(e.Args) > 0 {
		return g.withEffects(g.literal(&ast.CompositeLit{Type: e.Args[0]}), e.Args[1:]...)
	}
	args := g.expressions(e.Args)
	if _, conversion := e.Fun.(*ast.ArrayType); conversion && len(args) == 1 {
		return args[0]
	}
	if last := len(args) - 1; e.Ellipsis.IsValid() && last >= 0 {
		args[last] = build(ir.Spread, args[last].Pos, args[last])
	}
	return build(ir.Call, callee.Pos, append([]*node{callee}, args...)...)
}

func (g *goLowerer) literal(e *ast.CompositeLit) *node {
	n := build(ir.Record, at(e))
	var elementType ast.Expr
	switch typ := e.Type.(type) {
	case *ast.ArrayType:
		n.Kind, elementType = ir.List, typ.Elt
	case *ast.MapType:
		n.Kind, elementType = ir.Object, typ.Value
	default:
		n.Kids = []*node{g.expression(typ)}
	}
	for _, element := range e.Elts {
		var key *node
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			key, element = g.expression(pair.Key), pair.Value
		}
		if inner, ok := element.(*ast.CompositeLit); ok && inner.Type == nil {
			element = &ast.CompositeLit{Type: elementType, Lbrace: inner.Lbrace, Elts: inner.Elts}
		}
		value := g.expression(element)
		switch {
		case n.Kind == ir.Record && key != nil && key.Kind == ir.Name:
			value = named(ir.Field, key.Pos, key.Text, value, nil)
		case n.Kind != ir.List && key != nil:
			value = build(ir.Field, key.Pos, value, key)
		}
		n.Kids = append(n.Kids, value)
	}
	return n
}
