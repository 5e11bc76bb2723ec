package trace

import (
	"cmp"
	"slices"
	"strings"

	"belljar/internal/source/ir"
)

// confidence is how certain it is that a server offers a tool.
type confidence uint8

const (
	toolLike  confidence = iota // an object with a name, a description and parameters
	described                   // an object that can hardly be anything but a tool
	optional                    // registered, but not on a default start
	offered
)

// tool is a registration, with its parts as they were evaluated.
type tool struct {
	site
	name       string
	confidence confidence
	title      *value
	about      *value
	schema     *value
	hints      *value
	options    []*call // mcp-go's WithString and the like
	handler    *value
	server     *value // the FastMCP object whose decorator registered it
	validated  bool   // the SDK checks the arguments against the schema

	input   *schema
	checked []string // arguments that the handler was seen to test
}

// registry is what is known so far about the program's tools.
type registry struct {
	tools         map[string]*tool
	order         []*tool
	registrations int
	sites         map[site]bool // for each registration call, whether a tool's name could be read
	listers       []*value
	dispatchers   []*value
	methods       map[string]*value
	decorating    *value // the object in the @object.tool that is being applied
	request       *value // the arguments, while a dispatcher is run
}

func isRegistrar(name string) bool {
	switch name {
	case "tool", "registerTool", "addTool", "add_tool", "register_tool", "AddTool", "RegisterTool", "registerToolTask",
		"registerAppTool", "mcp_tool", "MustTool":
		return true
	}
	return false
}

// noteRegistration reports whether a call hands a tool or a handler to an SDK.
func (t *tracer) noteRegistration(c *call) bool {
	switch {
	case t.testing || t.tool != nil && t.request == nil && !isRegistrar(c.name):
		return false
	case c.name == "AddTools", c.name == "addTools":
		for _, arg := range c.args {
			items := []*value{arg}
			if arg.kind == kList {
				items = arg.box.items
			}
			for _, item := range items {
				t.register(&call{args: []*value{item}, module: c.module, pos: c.pos})
			}
		}
		return true
	case (c.name == "FastMCP" || c.name == "MCPServer") && c.named.field("tools") != nil:
		items, _ := t.itemsOf(c.named.field("tools"))
		for _, item := range items {
			t.register(&call{args: []*value{item}, module: c.module, pos: c.pos})
		}
	case c.name == "mount", c.name == "import_server":
		t.mount(c)
	case isRegistrar(c.name):
		t.register(c)
		return true
	case c.name == "Tool", c.name == "NewTool", c.name == "NewToolWithRawSchema", c.ref == "rmcp.model.Tool.new",
		c.name == "from_function":
		if found := t.describe(c); found.name != "" {
			found.confidence = described
			t.add(found)
		}
		return true
	}
	return t.noteHandlers(c)
}

// mount puts a prefix before the tools of a FastMCP server that becomes part of another.
func (t *tracer) mount(c *call) {
	server, prefix := c.arg(0), cmp.Or(c.named.field("namespace", "prefix"), c.arg(1))
	if server.kind == kText {
		server, prefix = prefix, server
	}
	for _, each := range t.order {
		if name := toolName(prefix); name != "" && each.server == server {
			each.name, each.server = name+"_"+each.name, nil
		}
	}
	t.repeated += len(t.order)
}

func (t *tracer) register(c *call) {
	found := t.describe(c)
	if found.name == "" {
		// A bare tool({…}) in JavaScript only builds a definition, often for a model of the server's own.
		builds := c.name == "tool" && c.receiver == nil && c.module.language.Script()
		if _, seen := t.sites[found.site]; !seen && !builds && len(c.args) > 0 && !c.module.vendored(c.pos) {
			t.sites[found.site] = false
		}
		return
	}
	if found.handler == nil && len(c.args) == 1 && c.args[0].kind == kText {
		return // a look-up, or a decorator that is yet to be applied
	}
	t.sites[found.site] = true
	if found.confidence, found.validated = offered, c.module.language != ir.Go; t.optional {
		found.confidence = optional
	}
	found.server = t.decorating
	t.registrations++
	t.add(found)
}

// describe reads a tool from the arguments of a call, in any of the orders that SDKs use.
func (t *tracer) describe(c *call) *tool {
	found := &tool{site: site{c.module, c.pos}}
	unnamed := t.readArguments(found, c, 0)
	if c.named != nil {
		unnamed = unnamed || c.named.field("name") != nil && c.named.field("name").kind != kNull
		t.readFields(found, c.named)
		found.handler = cmp.Or(found.handler, c.named.field("fn"))
	}
	if h := found.handler; h != nil && h.fn != nil && h.fn.node != nil &&
		(c.module.language == ir.Python || c.module.language == ir.Rust) {
		h = unwrapped(h)
		if found.handler = h; !unnamed {
			found.name = cmp.Or(found.name, toolName(attribute(h, "__name__")), h.fn.node.Function.Name)
		}
		if found.about == nil || found.about.kind != kText {
			found.about = text(trimDoc(h.fn.node.Function.Doc))
		}
		if h.kind == kClass {
			found.schema, found.handler = h, nil
		}
	}
	if found.hints == nil && c.module.language == ir.Rust {
		found.hints = c.named
	}
	return found
}

// readArguments reports whether the tool was given a name that could not be read.
func (t *tracer) readArguments(found *tool, c *call, depth int) (unnamed bool) {
	for i, arg := range c.args {
		made := arg.call
		switch {
		case arg.kind == kText && found.name == "" && !unnamed:
			if found.name = toolName(arg); i > 0 && strings.Contains(found.name, " ") {
				found.name = "" // its description, after a name that could not be read
			}
			unnamed = found.name == ""
		case arg.kind == kText && found.about == nil:
			found.about = arg
		case arg.kind == kFunc, arg.kind == kClass && c.module != nil && c.module.language == ir.Rust:
			found.handler = arg
		case arg.kind == kObject && isHints(arg):
			found.hints = arg
		case arg.kind == kObject && (found.name == "" || len(c.args) <= 4 && isConfig(arg)):
			t.readFields(found, arg)
		case arg.kind == kObject && i == len(c.args)-1 && i > 1:
			found.handler = arg.field("createTask")
		case made == nil && arg.kind != kObject:
			unnamed = unnamed || i == 0 && c.module != nil && c.module.language == ir.Python
		case made != nil && strings.HasPrefix(made.name, "With"):
			found.options = append(found.options, made)
		case made != nil && made.name == "annotations":
			found.hints = made.named
		case made != nil && found.name == "" && depth < 2:
			t.readArguments(found, made, depth+1)
			t.readFields(found, made.named)
		case made != nil && len(made.functions()) > 0 && i == len(c.args)-1:
			found.handler = made.functions()[0]
		case found.schema == nil && found.name != "":
			found.schema = arg
		}
	}
	return unnamed
}

func toolName(v *value) string {
	name, _ := v.known()
	if len(name) > 128 || strings.Contains(name, "\n") {
		return ""
	}
	return name
}

func isHints(object *value) bool {
	return slices.ContainsFunc(object.box.keys, func(key string) bool { return strings.HasSuffix(key, "Hint") })
}

// isConfig tells {description, inputSchema} from the parameters of a tool, one of which may be called description.
func isConfig(object *value) bool {
	about := object.field("description", "title")
	return object.field("inputSchema") != nil ||
		about != nil && (about.kind != kUnknown || about.call == nil || !isSchemaWord(about.call.name))
}

var (
	schemaKeys = []string{
		"inputSchema", "input_schema", "InputSchema", "RawInputSchema", "argsShape", "paramsSchema", "parametersSchema",
	}
	looseSchemaKeys = []string{"parameters", "schema", "params", "args", "input", "Parameters"}
	handlerKeys     = []string{"handler", "execute", "Handler", "callback", "cb", "run", "handle", "invoke"}
)

func (t *tracer) readFields(found *tool, object *value) {
	if object == nil {
		return
	}
	get := func(names ...string) *value {
		for _, name := range names {
			if v := t.declared(object, name); v != nil && v.kind != kNull {
				return v
			}
		}
		return nil
	}
	if inner := object.field("Tool", "tool", "definition", "config"); inner != nil && inner.box != object.box &&
		found.name == "" && t.depth < maxEvalDepth {
		t.depth += maxEvalDepth / 4
		t.readArguments(found, &call{args: []*value{inner}, module: found.module}, 1)
		t.depth -= maxEvalDepth / 4
	}
	found.name = cmp.Or(found.name, toolName(get("name", "Name")))
	found.title = cmp.Or(get("title", "Title"), found.title)
	found.about = cmp.Or(get("description", "Description"), found.about)
	found.schema = cmp.Or(get(schemaKeys...), get(looseSchemaKeys...), found.schema)
	found.hints = cmp.Or(get("annotations", "Annotations"), found.hints)
	if handler := get(handlerKeys...); handler != nil && handler.kind == kFunc {
		found.handler = handler
	}
}

// add merges a tool with what is known under its name.
func (t *tracer) add(found *tool) *tool {
	old := t.tools[found.name]
	if old == nil ||
		old.server != nil && found.server != nil && old.handler != found.handler && old.server != found.server {
		if t.full = t.full || len(t.order) >= MaxTools; len(t.order) < MaxTools {
			t.tools[found.name], t.order = found, append(t.order, found)
			t.budget += toolBudget / 10
		}
		return found
	}
	first, second := *old, *found
	if found.confidence > old.confidence {
		first, second = second, first
	}
	if first.about == nil || first.about.kind != kText {
		first.about = cmp.Or(second.about, first.about)
	}
	if first.schema == nil || first.schema.kind == kUnknown && first.schema.call == nil {
		first.schema = second.schema
	}
	if len(first.options) == 0 {
		first.options = second.options
	}
	first.title, first.hints, first.handler = cmp.Or(first.title, second.title), cmp.Or(first.hints,
		second.hints), cmp.Or(first.handler, second.handler)
	*old = first
	return old
}

// trimDoc removes a docstring's indentation.
func trimDoc(doc string) string {
	lines := strings.Split(strings.TrimSpace(doc), "\n")
	indent := len(doc)
	for _, line := range lines[1:] {
		if rest := strings.TrimLeft(line, " \t"); rest != "" {
			indent = min(indent, len(line)-len(rest))
		}
	}
	for i := 1; i < len(lines); i++ {
		lines[i] = lines[i][min(indent, len(lines[i])):]
	}
	return strings.Join(lines, "\n")
}
