package trace

import (
	"strconv"
	"strings"

	"belljar/internal/source/ir"
)

func (t *tracer) evalOp(n *ir.Node, s *scope) *value {
	left := t.eval(n.Kids[0], s)
	if len(n.Kids) == 1 {
		switch n.Text {
		case "!":
			return (-left.truth()).value()
		case "&":
			return left
		case "typeof":
			return typeOf(left)
		}
		return unknown
	}
	if n.Text == "&&" || n.Text == "||" || n.Text == "??" {
		return t.logical(n, left, s)
	}
	right := t.eval(n.Kids[1], s)
	switch n.Text {
	case "==":
		return t.compare(left, right, s).value()
	case "!=":
		return (-t.compare(left, right, s)).value()
	case "in":
		return t.contains(right, left).value()
	case "<", ">", "<=", ">=":
		return order(n.Text, left, right).value()
	case "instanceof":
		return unknown
	}
	return t.arithmetic(n.Text, left, right, s.module)
}

func typeOf(v *value) *value {
	name := [...]string{
		kBool: "boolean", kNumber: "number", kText: "string", kList: "object", kObject: "object", kFunc: "function",
		kResolver: "",
	}[v.kind]
	if name == "" {
		return unknown
	}
	return &value{kind: kText, text: name, soft: v.soft}
}

func (t *tracer) logical(n *ir.Node, left *value, s *scope) *value {
	chance := left.truth() // that the right side is evaluated
	switch n.Text {
	case "||":
		chance = -chance
	case "??":
		chance = equal(left, null)
	}
	right, _ := t.branch(n.Kids[1], s, chance)
	switch {
	case chance == yes:
		return right
	case chance == no:
		return left
	case n.Text == "&&" && (right.kind == kBool || left.kind == kBool):
		return min(left.truth(), right.truth()).value()
	case n.Text == "||" && right.kind == kBool && right.text == "true":
		return right
	case n.Text == "&&":
		return right.softened()
	}
	return join(left, right, chance <= unsure)
}

func (t *tracer) compare(a, b *value, s *scope) truth {
	if a.kind == kUnknown && b.text == callMethod || b.kind == kUnknown && a.text == callMethod {
		t.noteDispatcher(s)
	}
	a.reply.compared(b)
	return equal(a, b)
}

func equal(a, b *value) truth {
	if b.kind == kUnknown {
		a, b = b, a
	}
	switch {
	case b.kind == kUnknown:
		return unsure
	case a.kind == kUnknown && a.presumedAbsent():
		return truthOf(b.kind == kNull || b.kind == kText && b.text == "").softIf(true)
	case a.kind == kUnknown, a.kind == kText && hasHole(a.text), b.kind == kText && hasHole(b.text):
		return unsure
	case a.kind != b.kind:
		return no.softIf(a.soft || b.soft || a.kind != kNull && b.kind != kNull)
	case a.kind > kText:
		return unsure
	}
	return truthOf(a.text == b.text).softIf(a.soft || b.soft)
}

func order(op string, a, b *value) truth {
	x, errX := strconv.Atoi(a.text)
	y, errY := strconv.Atoi(b.text)
	if a.kind != kNumber || b.kind != kNumber || errX != nil || errY != nil {
		return unsure
	}
	return truthOf(x < y && op[0] == '<' || x > y && op[0] == '>' || x == y && len(op) == 2).softIf(a.soft || b.soft)
}

// contains answers "item in collection".
func (t *tracer) contains(collection, item *value) truth {
	if collection.kind != kText && collection.flows == nil {
		t.noteChecked(item) // against a list of what is allowed
	}
	key, isKey := item.key()
	if isKey && escapes(item) {
		t.noteChecked(collection) // for a character that is forbidden
	}
	switch {
	case collection.kind == kUnknown && collection.presumedAbsent():
		return unlikely
	case !isKey:
		return unsure
	case collection.kind == kText && !hasHole(collection.text):
		return truthOf(strings.Contains(collection.text, key)).softIf(collection.soft || item.soft)
	case collection.kind == kObject && collection.box.find(key) >= 0:
		return yes.softIf(collection.soft || item.soft)
	case collection.kind == kObject && !collection.box.open && collection.box.class == nil:
		return no.softIf(collection.soft || item.soft || len(collection.box.keys) == 0)
	case collection.kind != kList:
		return unsure
	}
	found := no
	for _, each := range collection.box.items {
		found = max(found, equal(each, item))
	}
	t.repeated += len(collection.box.items) / 8
	if collection.box.open {
		found = max(found, unsure)
	}
	return found.softIf(collection.soft)
}

func (t *tracer) arithmetic(op string, left, right *value, m *module) *value {
	switch {
	case op == "+" && (left.kind == kList || right.kind == kList):
		list := t.newList()
		t.extend(list, left)
		t.extend(list, right)
		return list
	case op == "+" && (left.kind == kText || right.kind == kText):
		return t.concat("", left, right)
	case op == "/" && (left.kind == kText || right.kind == kText):
		return t.concat("/", left, right)
	case op == "%" && left.kind == kText:
		values := []*value{right}
		if right.kind == kList {
			values = right.box.items
		}
		return t.format(left, "%", values)
	case op == "|" && m.language == ir.Python:
		return &value{derived: true, flows: flowsOf(left, right), call: &call{name: "Union", args: []*value{left, right}}}
	case op == "+", op == "/":
		return unknownFrom(flowsOf(left, right))
	}
	return unknown
}
