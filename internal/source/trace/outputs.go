package trace

import "belljar/internal/source/ir"

// fillOutputs follows the calls of Go and Rust that put their result into a variable.
func (t *tracer) fillOutputs(c *call, target *ir.Node, args []*ir.Node, s *scope) {
	if len(args) == 0 {
		return
	}
	assign := func(place *ir.Node, v *value) {
		if place.Kind == ir.Op && place.Text == "&" {
			place = place.Kids[0]
		}
		if place.Kind == ir.Name {
			t.setVariable(place.Text, v, s, ir.Assign, "")
		}
	}
	last := args[len(args)-1]
	switch {
	case (c.name == "WriteString" || c.name == "push_str") && isBuffer(c.receiver):
		assign(target.Kids[0], t.concat("", contents(c.receiver), c.arg(0)))
	case c.name == "push" && c.receiver != nil && c.receiver.kind == kText && len(c.arg(0).text) != 1: // onto a path
		assign(target.Kids[0], t.concat("/", c.receiver, c.arg(0)))
	case c.ref == "fmt.Fprintf" && isBuffer(c.arg(0)) && c.arg(1).kind == kText:
		assign(args[0], t.concat("", contents(c.args[0]), t.format(c.args[1], "%", c.args[2:])))
	case (c.name == "read_to_string" || c.name == "read_to_end") && c.receiver != nil && c.receiver.flows != nil:
		assign(last, unknownFrom(c.receiver.flows))
	case t.tool != nil && last.Kind == ir.Op && last.Text == "&" && len(last.Kids) == 1:
		// json.Unmarshal(data, &x) and the like
		if f := merge(c.flows(), flowsOf(c.receiver)).only(true); f != nil {
			assign(last, unknownFrom(f))
		}
	}
}

func isBuffer(v *value) bool {
	return v != nil && (v.kind == kText ||
		v.kind == kUnknown && (v.text == "strings.Builder" || v.text == "bytes.Buffer" || v.text == "String.new"))
}

func contents(buffer *value) *value {
	if buffer.kind == kText {
		return buffer
	}
	return text("")
}
