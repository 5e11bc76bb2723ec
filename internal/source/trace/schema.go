package trace

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
)

// schema is the part of JSON Schema that can be read from code.
type schema struct {
	Type        string             `json:"type,omitempty"`
	Description string             `json:"description,omitempty"`
	Format      string             `json:"format,omitempty"`
	Enum        []string           `json:"enum,omitempty"`
	Items       *schema            `json:"items,omitempty"`
	Properties  map[string]*schema `json:"properties,omitempty"`
	Required    []string           `json:"required,omitempty"`

	order       []string // of Properties
	optional    bool
	constrained bool // by a pattern or a check of its own
}

func (s *schema) add(name string, property *schema) {
	if s.Properties == nil {
		s.Properties = map[string]*schema{}
	}
	if s.Properties[name] == nil {
		s.order = append(s.order, name)
		if !property.optional {
			s.Required = append(s.Required, name)
		}
	}
	s.Type, s.Properties[name] = "object", property
}

func (s *schema) absorb(other *schema) {
	for _, name := range other.order {
		s.add(name, other.Properties[name])
	}
}

// jsonType returns the JSON type that a type or builder of any of the languages stands for.
func jsonType(name string) string {
	switch strings.ToLower(strings.TrimPrefix(name, "With")) {
	case "string", "str", "path", "pathbuf", "anyurl", "httpurl", "url", "email", "uuid":
		return "string"
	case "int", "integer", "int32", "int64", "uint", "uint32", "uint64", "i32", "i64", "u8", "u16", "u32", "u64", "usize":
		return "integer"
	case "number", "float", "float64", "f32", "f64":
		return "number"
	case "bool", "boolean":
		return "boolean"
	case "array", "list", "vec", "set", "tuple", "sequence":
		return "array"
	case "object", "strictobject", "looseobject", "record", "dict", "hashmap":
		return "object"
	}
	return ""
}

// schemaWord undoes a bundler's renaming: string$1, _enum, object2.
func schemaWord(name string) string { return strings.Trim(name, "_$0123456789") }

func isSchemaWord(name string) bool {
	switch schemaWord(name) {
	case "string", "number", "boolean", "array", "object", "record", "enum", "literal", "union", "describe",
		"optional", "nullable", "nullish", "default", "min", "max", "int":
		return true
	}
	return false
}

func isGenericType(name string) bool {
	switch name {
	case "Annotated", "Optional", "Option", "Union", "Literal", "Parameters", "Json":
		return true
	}
	return jsonType(name) == "array" || jsonType(name) == "object"
}

// isRawShape reports an object whose fields are zod schemas.
func isRawShape(v *value) bool {
	return v.kind == kObject && slices.ContainsFunc(v.box.items, func(field *value) bool {
		return field.call != nil && (isSchemaWord(field.call.name) || field.call.name == "shape")
	})
}

// schemaReader bounds the work on one tool's schema, which may refer to itself.
type schemaReader struct {
	*tracer
	effort, nesting int
}

func (t *tracer) inputSchema(each *tool) *schema {
	r := &schemaReader{tracer: t, effort: 3000}
	s := r.read(each.schema)
	for _, option := range each.options {
		r.option(each, s, option)
	}
	if h := each.handler; len(s.order) == 0 && (each.schema == nil || each.schema.kind == kUnknown) && h != nil &&
		h.kind == kFunc && !h.fn.scope.module.language.Script() {
		s = r.signature(h.fn)
	}
	s.Type, s.Description = "object", ""
	return s
}

func (r *schemaReader) text(v *value) string {
	if v == nil || v.kind != kText || !r.chargeMemory(len(v.text)) {
		return ""
	}
	return fillHoles(v.text, "…")
}

func (r *schemaReader) read(v *value) *schema {
	s := &schema{}
	if r.effort--; v == nil || r.effort < 0 || r.nesting > 40 {
		return s
	}
	r.nesting++
	defer func() { r.nesting-- }()
	switch {
	case v.kind == kNull:
		s.optional = true
	case v.kind == kText && strings.HasPrefix(strings.TrimSpace(v.text), "{"):
		if json.Unmarshal([]byte(v.text), s) != nil {
			return &schema{}
		}
		for name, property := range s.Properties {
			s.Properties[name], s.order = cmp.Or(property, &schema{}), append(s.order, name)
		}
		slices.Sort(s.order)
	case v.kind == kClass:
		r.class(s, v)
	case v.kind == kObject && v.box.class == nil:
		r.literal(s, v)
	case v.call != nil:
		return r.builder(v.call)
	case v.kind == kUnknown:
		s.Type = jsonType(lastName(v.text))
	}
	return s
}

// literal reads JSON Schema written as an object, or zod's raw shape.
func (r *schemaReader) literal(s *schema, v *value) {
	typ, properties := v.field("type", "Type"), v.field("properties", "Properties")
	if isRawShape(v) || typ == nil && properties == nil && v.field("description", "anyOf", "oneOf") == nil {
		properties = v
	} else {
		s.Type, s.Description, s.Format = r.text(typ), r.text(v.field("description",
			"Description")), r.text(v.field("format"))
		s.Enum, s.constrained = r.texts(v.field("enum", "Enum")), v.field("pattern") != nil
		if items := v.field("items", "Items"); items != nil {
			s.Items = r.read(items)
		}
	}
	if properties == nil || properties.kind != kObject {
		return
	}
	required := r.texts(v.field("required", "Required"))
	for i, name := range properties.box.keys {
		if strings.HasPrefix(name, hole) {
			s.absorb(r.read(properties.box.items[i]))
		} else if r.effort > 0 {
			property := r.read(properties.box.items[i])
			property.optional = property.optional || properties != v && !slices.Contains(required, name)
			s.add(name, property)
		}
	}
}

func (r *schemaReader) texts(list *value) (texts []string) {
	if list == nil || list.kind != kList {
		return nil
	}
	for _, item := range list.box.items[:min(len(list.box.items), 200)] {
		if text := r.text(item); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

// builder reads a chain of zod's calls, or a type with arguments.
func (r *schemaReader) builder(c *call) *schema {
	name, first := schemaWord(c.name), c.arg(0)
	s := &schema{}
	if c.receiver != nil && (c.receiver.call != nil || c.receiver.kind == kClass) {
		s = r.read(c.receiver)
	}
	switch name {
	case "describe":
		s.Description = r.text(first)
	case "optional", "nullish", "default", "Optional", "Option":
		if s.Type == "" && len(c.args) == 1 && name != "default" {
			s = r.read(first)
		}
		s.optional = true
	case "regex", "refine", "uuid", "ip", "email":
		s.Type, s.constrained = cmp.Or(s.Type, jsonType(name)), true
	case "url":
		s.Type, s.Format = "string", "uri"
	case "enum", "nativeEnum", "Literal", "literal":
		s.Type, s.Enum = "string", append(r.texts(first), r.texts(r.newList(c.args...))...)
		s.constrained = true
	case "object", "strictObject", "looseObject", "Object", "extend", "merge":
		s.Type = "object"
		s.absorb(r.read(first))
	case "Annotated", "Union", "Parameters", "Json":
		s = r.read(first)
		for _, more := range c.args[min(1, len(c.args)):] {
			r.refine(s, more)
		}
	case "Field":
		s.Description, s.constrained = r.text(c.named.field("description")), c.named.field("pattern") != nil
		s.optional = c.named.field("default", "default_factory") != nil || len(c.args) > 0 && first.text != "Ellipsis"
	default:
		switch typ := jsonType(name); {
		case typ == "array" && len(c.args) > 0:
			s.Type, s.Items = typ, r.read(first)
		case typ != "":
			s.Type = typ
		case name == "preprocess":
			s = r.read(c.arg(1))
		case s.Type == "" && len(c.args) > 0 && first.kind != kText: // zodToJsonSchema(x) and other wrappers
			s = r.read(first)
		}
	}
	return s
}

// refine adds what an annotation or a default says about a type.
func (r *schemaReader) refine(s *schema, v *value) {
	more := r.read(v)
	s.Description = cmp.Or(s.Description, more.Description, r.text(v))
	s.optional, s.constrained = s.optional || more.optional, s.constrained || more.constrained
}
