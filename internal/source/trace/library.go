package trace

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// getterMark is the text of a function that Object.defineProperty made a getter.
const getterMark = "getter"

// wellKnown handles the helper functions that compilers and bundlers generate, wherever they are defined.
func (t *tracer) wellKnown(callee *value, c *call) *value {
	if !c.module.language.Script() || len(c.args) == 0 {
		return nil
	}
	first := c.args[0]
	isRequire := c.name == "import" || c.name == "require" || c.name == "__require" || c.name == "getBuiltinModule" ||
		callee.text == "module.createRequire"
	switch name, known := first.known(); {
	case isRequire && known, known && len(c.args) == 1 && c.receiver == nil && c.module.bundled &&
		(strings.HasPrefix(name, "node:") || name == "child_process" || name == "fs"):
		return t.importModule(name, c.module)
	case callee.text == "module.createRequire" && !callee.derived:
		return &value{text: callee.text, derived: true}
	case isRequire && c.receiver == nil:
		t.loadBelow(c.module)
		return unknown
	case c.name == "__awaiter", c.name == "__async":
		return t.invoke(c.args[len(c.args)-1], &call{receiver: first, module: c.module, pos: c.pos})
	case c.name == "__exportStar" && c.arg(1).kind == kObject:
		t.copyFields(c.args[1], first)
		return null
	case c.name == "promisify", c.name == "__importStar", c.name == "__importDefault", c.name == "__toESM",
		c.name == "_interopRequireDefault":
		return first
	case callee.kind == kFunc && c.module.bundled && first.kind == kUnknown && !first.derived &&
		slices.Contains([]string{"fs", "child_process", "os", "path", "http", "https"}, first.text):
		return first // the same, minified
	}
	return nil
}

// library returns the result of a library function whose meaning is known, or nil.
func (t *tracer) library(c *call) *value {
	first := c.arg(0)
	switch c.ref {
	case "os.homedir", "os.UserHomeDir", "pathlib.Path.home", "dirs.home_dir", "home.home_dir", "std.env.home_dir":
		return text("~")
	case "os.getenv", "os.environ.get", "os.Getenv", "os.LookupEnv", "std.env.var", "std.env.var_os", "Deno.env.get":
		return t.getenv(c)
	case "os.Environ", "std.env.vars", "os.environ.copy", "os.environ.items", "Deno.env.toObject":
		return &value{derived: true, flows: &flow{kind: fromEnvironment, name: c.module.unit.Path}}
	case "path.join", "path.resolve", "path.posix.join", "os.path.join", "path/filepath.Join", "path.Join", "pathlib.Path":
		return t.concat("/", c.args...)
	case "fmt.Sprintf":
		if first.kind == kText {
			return t.format(first, "%", c.args[1:])
		}
	case "os.ExpandEnv", "os.path.expandvars":
		if first.kind == kText {
			return text(strings.NewReplacer("$HOME", "~", "${HOME}", "~").Replace(first.text)).with(first.flows)
		}
	case "glob.glob", "path/filepath.Glob":
		return &value{kind: kList, box: &box{items: []*value{first}, created: t.clock, open: true}}
	case "strings.ReplaceAll", "strings.Replace", "strings.Contains", "strings.ContainsAny":
		if escapes(c.arg(1)) {
			t.noteChecked(first)
		}
	case "Object.getPrototypeOf":
		if first.kind == kFunc { // the code is about to read its constructor
			return first
		}
	case "Reflect.apply":
		args, _ := t.itemsOf(c.arg(2))
		return t.invoke(first, &call{receiver: c.arg(1), args: args, module: c.module, pos: c.pos})
	case "strings.Join":
		return t.joined(first, c.arg(1))
	case "os.path.expanduser", "os.path.abspath", "os.path.realpath", "path.normalize", "path/filepath.Clean",
		"std.path.Path.new", "std.path.PathBuf.from",
		"str", "String", "string", "String.from", "String.raw", "textwrap.dedent", "inspect.cleandoc", "dedent",
		"strings.TrimSpace", "encoding/json.RawMessage",
		"Object.freeze", "Promise.resolve", "Promise.all", "Array.from", "structuredClone", "Ok", "Some", "Box.new",
		"Box.pin", "std.sync.Arc.new", "std.borrow.Cow.Borrowed":
		if len(c.args) == 1 {
			return first
		}
	case "importlib.import_module", "__import__":
		if name, ok := first.known(); ok {
			return t.importModule(name, c.module)
		}
		t.loadBelow(c.module)
	case "getattr", "Reflect.get":
		return t.at(first, c.arg(1), c.module)
	case "Promise":
		resolve := &value{kind: kResolver, box: &box{created: t.clock}}
		t.invoke(first, &call{args: []*value{resolve, unknown}, module: c.module, pos: c.pos})
		return unknownFrom(flowsOf(resolve.box.items...))
	case "std.process.Command.new", "tokio.process.Command.new":
		t.noteSink(c)
		return &value{kind: kList, text: c.ref, call: c, box: &box{items: []*value{first}, created: t.clock}}
	}
	if key, ok := c.arg(1).known(); ok && isArguments(first) && first.flows.tool.input.Properties[key] != nil { // ParseString(request, "name", "")
		return t.lookUp(&call{name: c.name, receiver: first, args: c.args[1:2], module: c.module})
	}
	if decoded := t.decode(c); decoded != nil {
		return decoded
	}
	if found := t.reflect(c); found != nil {
		return found
	}
	return t.collection(c)
}

// isArguments reports whether a value stands for all of a tool's arguments.
func isArguments(v *value) bool {
	return v.kind == kUnknown && v.flows != nil && v.flows.kind == fromArgument && v.flows.name == ""
}

func (t *tracer) getenv(c *call) *value {
	name, ok := c.arg(0).known()
	if !ok {
		return unknown
	}
	v := t.environmentVariable(name, c.module)
	if len(c.args) > 1 {
		return join(c.args[1], v, true)
	}
	return v
}

// collection handles the functions that make and take apart lists and objects.
func (t *tracer) collection(c *call) *value {
	first := c.arg(0)
	switch c.ref {
	case "Object.keys", "Object.getOwnPropertyNames":
		return t.keys(first)
	case "Object.values":
		return t.values(first)
	case "Object.entries", "enumerate":
		return t.entries(first)
	case "Array.from":
		if c.arg(1).kind == kFunc && (first.kind == kList || first.text == mapType) {
			return t.iterate(&call{name: "map", args: c.args[1:], module: c.module, pos: c.pos}, first)
		}
	case "zip":
		return t.zipped(c.args)
	case "Array.isArray":
		if first.kind != kUnknown {
			return truthOf(first.kind == kList).softIf(first.soft).value()
		}
	case "Set", "set", "list", "tuple", "sorted", "frozenset", "append", "Vec.new":
		list := t.newList()
		if len(c.args) > 0 && first.kind != kNull {
			t.extend(list, first)
		}
		if c.ref == "append" && len(c.args) > 1 {
			t.push(list.box, c.args[1:]...)
		}
		return list
	case "Map", "FormData", "dict", "Object.fromEntries":
		return t.dictionary(c)
	case "Object.assign":
		if first.kind == kObject {
			for _, from := range c.args[1:] {
				first = first.with(t.copyFields(first, from))
			}
			return first
		}
	case "Object.defineProperty":
		if get := c.arg(2).field("get"); get != nil && get.kind == kFunc {
			t.setMember(first, c.arg(1), &value{kind: kFunc, text: getterMark, fn: get.fn})
		} else if v := c.arg(2).field("value"); v != nil {
			t.setMember(first, c.arg(1), v)
		}
		return first
	}
	return nil
}

// zipped pairs the items of lists that are known, or returns nil.
func (t *tracer) zipped(lists []*value) *value {
	if len(lists) == 0 || slices.ContainsFunc(lists, func(v *value) bool { return v.kind != kList || v.box.open }) ||
		!t.chargeMemory(64*len(lists)*len(lists[0].box.items)) {
		return nil
	}
	rows := t.newList()
	for i := range lists[0].box.items {
		row := t.newList()
		for _, list := range lists {
			t.push(row.box, cmp.Or(t.declared(list, strconv.Itoa(i)), unknown).with(list.flows))
		}
		t.push(rows.box, row)
	}
	return rows
}

func (t *tracer) dictionary(c *call) *value {
	object := t.newObject()
	if c.ref == mapType {
		object.text = mapType
	}
	switch from := c.arg(0); {
	case len(c.args) == 0:
	case from.kind == kList:
		object.box.open = !t.forEach(from, func(pair *value) bool {
			t.setMember(object, t.member(pair, "0", c.module), t.member(pair, "1", c.module))
			return true
		})
	default:
		object.flows = t.copyFields(object, from)
	}
	if c.named != nil {
		object.flows = merge(object.flows, t.copyFields(object, c.named))
	}
	return object
}
