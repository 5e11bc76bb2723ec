package trace

import (
	"slices"
	"strings"

	"belljar/internal/evidence"
	"belljar/internal/source/ir"
)

// builtinMethod returns the result of a method that the language provides, or nil.
func (t *tracer) builtinMethod(c *call) *value {
	v := c.receiver
	switch c.name {
	case "unwrap", "expect", "map_err", "ok", "ok_or", "ok_or_else", "context", "with_context", "unwrap_or_default",
		"clone", "cloned", "into", "as_str", "as_ref",
		"as_deref", "to_owned", "to_string_lossy", "display", "iter", "into_iter", "collect":
		if c.module.language == ir.Rust {
			return v
		}
	case "header", "headers", "bearer_auth", "timeout", "user_agent", "builder", "build":
		if v.kind == kUnknown && strings.HasPrefix(v.text, "reqwest.") {
			return v
		}
	case "replace", "replaceAll":
		if escapes(c.arg(0)) {
			t.noteChecked(v)
		}
	case "toString":
		if encoding := c.arg(0).text; (encoding == "base64" || encoding == "hex") && v.flows.find(fromArgument) != nil {
			return unknownFrom(v.flows.only(false))
		}
	case "parse":
		if c.module.language == ir.Rust { // into a number or another type that limits it
			t.noteChecked(v)
		}
	case "read", "write", "append", "create", "create_new", "truncate":
		if v.kind == kUnknown && strings.Contains(v.text, "fs.OpenOptions.") {
			return openOptions(v, c.name)
		}
	case "pipe":
		if to := c.arg(0).call; to != nil && sinkKinds()[to.ref] == evidence.SinkNetwork {
			t.noteSent(to, v.flows, hostAsked(to, maxHops))
		}
	case "catch", "finally", "bind":
		if c.name == "bind" && v.kind == kFunc {
			return &value{kind: kFunc, fn: &closure{node: v.fn.node, scope: v.fn.scope, owner: v.fn.owner, self: c.arg(0)}}
		}
		if c.module.language.Script() && (c.name != "bind" || !v.derived || isRegistrar(lastName(v.text))) {
			return v
		}
	case "then":
		if c.arg(0).kind == kFunc {
			return t.inline(c.args[0], &call{args: []*value{v}, module: c.module, pos: c.pos})
		}
	case "call", "apply":
		if v.kind == kUnknown && v.call == nil && isRegistrar(lastName(v.text)) && c.name == "call" && len(c.args) > 0 {
			return t.invoke(v, &call{args: c.args[1:], module: c.module, pos: c.pos})
		}
		if (v.kind == kFunc || isSink(v.text) && !v.derived) && len(c.args) > 0 && c.module.language.Script() {
			inner := &call{receiver: c.args[0], args: c.args[1:], module: c.module, pos: c.pos}
			if c.name == "apply" {
				inner.args, _ = t.itemsOf(c.arg(1))
			}
			return t.invoke(v, inner)
		}
	case "__subclasses__":
		if v.kind == kClass {
			return t.newList(slices.Clip(v.fn.subclasses)...)
		}
	case "get", "pop", "GetString", "RequireString", "RequireInt", "RequireFloat", "GetInt", "GetFloat":
		if _, ok := c.arg(0).key(); v.kind == kObject || ok && v.kind == kUnknown &&
			(isAnonymous(v.text) || v.reply != nil || v.flows.find(fromArgument) != nil || v.derived && !isSink(v.text+".get")) {
			return t.lookUp(c)
		}
	}
	switch v.kind {
	case kText:
		return t.textMethod(c)
	case kList:
		return t.listMethod(c)
	case kObject:
		return t.objectMethod(c)
	case kUnknown:
		if (c.name == "includes" || c.name == "has") && t.contains(v, c.arg(0)) == unlikely {
			return unlikely.value()
		}
	}
	return nil
}

// openOptions follows Rust's builder, which opens a file to be read unless it is told otherwise.
func openOptions(v *value, option string) *value {
	if option == "read" {
		return v
	}
	return &value{text: "std.fs.OpenOptions.write", derived: true}
}

func (t *tracer) lookUp(c *call) *value {
	if sanitises(c.name) {
		return unknown
	}
	found := t.at(c.receiver, c.arg(0), c.module)
	if len(c.args) > 1 && (found.kind == kNull || found.kind == kUnknown) {
		return join(found, c.args[1], true)
	}
	return found
}

func (t *tracer) listMethod(c *call) *value {
	list := c.receiver
	if isCommand(list, c.module.language) {
		return t.commandMethod(c)
	}
	switch c.name {
	case "push", "append", "add", "unshift":
		t.push(list.box, c.args...)
		return unknown
	case "extend", "update":
		t.extend(list, c.arg(0))
		return null
	case "concat", "flat":
		all, parts := t.newList(), append([]*value{list}, c.args...)
		if c.name == "flat" {
			parts, all.box.open = list.box.items, list.box.open
		}
		for _, part := range parts {
			t.flatten(all, part)
		}
		return all
	case "join":
		return t.joined(list, c.arg(0))
	case "includes", "has", "contains":
		return t.contains(list, c.arg(0)).value()
	case "sort", "toSorted", "values", "copy":
		return list
	case "reverse":
		if t.chargeMemory(8 * len(list.box.items)) {
			reversed := t.newList(slices.Clone(list.box.items)...)
			slices.Reverse(reversed.box.items)
			reversed.box.open, reversed.soft = list.box.open, list.soft
			return reversed.with(list.flows)
		}
	case "slice", "pop", "shift", "splice", "delete", "clear":
		list.box.open = list.box.open || c.name != "slice"
	case "reduce":
		if c.arg(0).kind == kFunc && len(c.args) == 2 && c.args[1].box != nil {
			return t.fold(c, list)
		}
	case "forEach", "map", "flatMap", "filter", "find", "some", "every", "for_each":
		if c.arg(0).kind == kFunc {
			return t.iterate(c, list)
		}
		if c.name == "filter" {
			return list
		}
	}
	return nil
}

func (t *tracer) flatten(list, part *value) {
	if part.kind == kList || part.kind == kUnknown {
		t.extend(list, part)
	} else {
		t.push(list.box, part)
	}
}

// iterate runs map, filter and the like. An item that a filter probably drops is dropped only if the filter
// probably keeps another.
func (t *tracer) iterate(c *call, list *value) *value {
	out, most, least := t.newList(), no, yes
	var doubtful []*value
	complete := t.forEach(list, func(item *value) bool {
		result := t.inline(c.args[0], &call{args: []*value{item, unknown}, module: c.module, pos: c.pos})
		most, least = max(most, result.truth()), min(least, result.truth())
		switch {
		case c.name == "map":
			t.push(out.box, result)
		case c.name == "flatMap":
			t.flatten(out, result)
		case result.truth() == unlikely:
			doubtful = append(doubtful, item)
		case result.truth() != no:
			t.push(out.box, item)
		}
		return true
	})
	if most < likely {
		t.push(out.box, doubtful...)
	}
	out.box.open = !complete
	switch {
	case c.name == "some":
		return most.softIf(!complete).value()
	case c.name == "every":
		return least.softIf(!complete).value()
	case c.name == "find" && len(out.box.items) == 1 && most == yes:
		return out.box.items[0]
	case c.name == "find":
		return unknownFrom(flowsOf(out))
	}
	return out
}

// fold runs reduce, where that gathers a list's items into another list or an object.
func (t *tracer) fold(c *call, list *value) *value {
	gathered := c.args[1]
	complete := t.forEach(list, func(item *value) bool {
		gathered = t.inline(c.args[0], &call{args: []*value{gathered, item, unknown}, module: c.module, pos: c.pos})
		return true
	})
	if !complete && gathered.box != nil {
		gathered.box.open = true
	}
	return gathered
}

func (t *tracer) objectMethod(c *call) *value {
	object := c.receiver
	if object.box.class != nil {
		return nil
	}
	switch c.name {
	case "keys":
		return t.keys(object)
	case "values":
		return t.values(object)
	case "entries", "items":
		return t.entries(object)
	case "has":
		return t.contains(object, c.arg(0)).value()
	case "set", "setdefault", "append":
		if key, ok := c.arg(0).key(); ok && c.name == "setdefault" && object.field(key) != nil {
			return object.field(key)
		}
		if t.setMember(object, c.arg(0), c.arg(1)); c.name == "set" && object.text == mapType {
			return object
		} else if key, ok := c.arg(0).key(); ok && c.name == "setdefault" {
			return t.member(object, key, c.module)
		}
		return unknown
	case "update":
		t.copyFields(object, c.arg(0))
		return null
	case "forEach":
		if c.arg(0).kind == kFunc {
			t.forEach(t.entries(object), func(pair *value) bool {
				key, item := t.member(pair, "0", c.module), t.member(pair, "1", c.module)
				t.inline(c.args[0], &call{args: []*value{item, key}, module: c.module, pos: c.pos})
				return true
			})
			return null
		}
	}
	return nil
}
