package trace

import (
	"cmp"
	"slices"
	"strings"

	"belljar/internal/source/ir"
)

// noteShape records an object that looks like a tool, in case its registration cannot be traced.
func (t *tracer) noteShape(object *value, typeName string, m *module, pos int32) {
	if t.testing || t.tool != nil || len(object.box.keys) < 2 && object.box.class == nil {
		return
	}
	isStruct := m.language == ir.Go || m.language == ir.Rust
	if object.box.class == nil && object.field("name", "Name", "Tool") == nil ||
		object.box.class != nil && isStruct && typeName != "Tool" && object.field("Tool") == nil {
		return
	}
	if m.vendored(pos) ||
		object.box.class != nil && t.declared(object, "description") == nil && object.field("Description", "Tool") == nil {
		return
	}
	found := &tool{site: site{m, pos}}
	t.readFields(found, object)
	switch {
	case found.name == "" || strings.Contains(found.name, " "):
		return
	case typeName == "Tool", object.field("Tool") != nil, object.field(schemaKeys...) != nil,
		found.about != nil && found.handler != nil && found.schema != nil:
		found.confidence = described
	case found.about == nil:
		return
	case found.handler != nil && extendsATool(object):
		found.confidence = described
	case found.hints != nil && found.hints.kind == kObject && isHints(found.hints): // only tools have those
	case found.schema == nil || found.schema.kind == kText:
		return
	}
	object.box.tool = t.add(found)
}

// extendsATool reports whether an object's class extends a framework's base class for tools.
func extendsATool(object *value) bool {
	return object.box.class != nil && slices.ContainsFunc(object.box.class.fn.bases, func(base *value) bool {
		return strings.HasSuffix(base.text, "Tool") ||
			base.kind == kClass && strings.HasSuffix(base.fn.node.Function.Name, "Tool")
	})
}

// noteKeyedShape notes an entry of a table that has the tools' names for keys.
func (t *tracer) noteKeyedShape(key string, v *value, at site) {
	if v.call != nil {
		v = v.call.arg(0)
	}
	if v.field(handlerKeys...) == nil || v.field("name") != nil || t.testing || t.tool != nil ||
		at.module.vendored(at.pos) {
		return
	}
	found := &tool{site: at, name: toolName(text(key))}
	if t.readFields(found, v); found.name != "" && found.about != nil && found.schema != nil {
		t.add(found)
	}
}

// noteToolType notes a Go or Rust type that gives its name and description as constants or methods.
func (t *tracer) noteToolType(class *value) {
	at := site{class.fn.scope.module, class.fn.node.Pos}
	if t.testing || !strings.Contains(class.fn.node.Function.Name, "Tool") || at.module.vendored(at.pos) {
		return
	}
	member := func(names ...string) *value {
		for i, key := range class.box.keys {
			if slices.Contains(names, strings.ToLower(key)) {
				return class.box.items[i]
			}
		}
		return unknown
	}
	constant := func(name string) *value {
		v := member(name)
		if v.kind == kFunc && len(v.fn.node.Function.Params) == 0 {
			return t.enter(v, &call{module: at.module, pos: at.pos, unknownArgs: true})
		}
		return v
	}
	found := &tool{site: at, name: toolName(constant("name")), title: constant("title"), about: constant("description")}
	found.schema = member("args", "requestargs", "parameter", "parameters", "params", "input")
	for i, key := range class.box.keys {
		if method := class.box.items[i]; method.kind == kFunc && hasWord(key, "call", "execute", "handle", "invoke", "run") {
			found.handler = cmp.Or(found.handler, method)
		}
	}
	if found.name != "" && found.about.kind == kText && found.handler != nil {
		t.add(found)
	}
}

// pairHandler takes a function that is next to a tool, in a call or a list, as the tool's handler.
func (t *tracer) pairHandler(values []*value) {
	if len(values) < 2 || len(values) > 8 {
		return
	}
	var found *tool
	for _, v := range values {
		switch {
		case v.box != nil && v.box.tool != nil:
			found = v.box.tool
		case v.call != nil && v.call.name == "NewTool":
			found = t.tools[toolName(v.call.arg(0))]
		case v.kind == kFunc && found != nil:
			found.handler = cmp.Or(found.handler, v)
		}
	}
}
