package capability

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"belljar/internal/base/clip"
	"belljar/internal/base/words"
	"belljar/internal/evidence"
)

// A tool says what it does at the start; what follows is advice on using it.
const (
	maxLead        = 300
	maxDescription = 1200
	maxArguments   = 200
	maxArgumentDoc = 160
)

// reading is a tool's name, description and arguments, with each word tagged by the lexicon.
type reading struct {
	tool   evidence.Tool
	name   words.List
	lead   words.List // the first sentence of the description
	body   words.List // the description, lead included
	text   string     // what lead and body were read from
	args   []argument
	action words.Class // the classes of its main verb

	takesID    bool // of any type
	onFileHost bool // its server is for a service that keeps files

	operations        words.Class // the verbs among the values of an argument that chooses what the tool does
	deletingOperation string      // one such value that deletes

	// The classes found in name and lead, in the whole description, and in the arguments' names.
	head, all, argNames words.Class
}

// argument is a property of a tool's input that takes free text.
type argument struct {
	name  string
	words words.List
	class words.Class
	doc   string
	// By its schema.
	isURL, isObject, hasFields bool
}

func read(tool evidence.Tool) *reading {
	r := &reading{tool: tool, name: readWords(clip.Head(tool.Name, maxLead))}
	r.text = strings.TrimSpace(clip.Head(tool.Description, maxDescription))
	if r.text == "" {
		r.text = clip.Head(tool.Title, maxLead)
	}
	r.body = readWords(r.text)
	dropDenials(r.text, r.body)
	end := leadEnd(r.text)
	for len(r.lead) < len(r.body) && r.body[len(r.lead)].Start < end {
		r.lead = r.body[:len(r.lead)+1]
	}
	properties := gjson.GetBytes(tool.InputSchema, "properties")
	if r.readArguments(properties); len(r.args) == 1 {
		r.readArguments(r.fieldsOf(properties.Get(gjson.Escape(r.args[0].name))))
	}
	r.head = r.name.Class() | r.lead.Class()
	r.all = r.head | r.body.Class()
	r.action = mainVerb(r.name, r.lead)
	return r
}

// readWords marks a text's words, and two kinds that the lexicon cannot list.
func readWords(text string) words.List {
	list := lexicon().Read(text)
	for i, w := range list {
		switch {
		case w.Inside:
		case w.Class == 0 && len(w.Text) <= 6 && strings.HasSuffix(w.Text, "ql"):
			list[i].Class = language
		case i+1 < len(list) && list[i+1].Start == w.End && !list[i+1].Inside:
			// A brand that is written as two words run together, as LinkedIn is.
			if whole := lexicon().Read(w.Text + list[i+1].Text).Class(); whole.Has(brand) {
				list[i].Class, list[i+1].Class, list[i+1].Inside = whole, 0, true
			}
		}
	}
	return list
}

func leadEnd(text string) int {
	const heading = 12 // a first line as short as this is not the whole lead
	for i := 2; i < min(len(text)-1, maxLead); i++ {
		if text[i] == '.' && text[i+1] <= ' ' && text[i-2] != '.' ||
			text[i] == '\n' && i >= heading && !startsLower(text[i:]) {
			return i
		}
	}
	return maxLead
}

func startsLower(text string) bool {
	text = strings.TrimLeft(text, " \t\r\n")
	return text != "" && 'a' <= text[0] && text[0] <= 'z'
}

// dropDenials clears the classes of negated words: "does not access the network" declares nothing.
func dropDenials(text string, list words.List) {
	denied := false
	for i := range list {
		if denied && (list[i].Text == "but" || strings.ContainsAny(text[list[i-1].End:list[i].Start], ".;:!()\n")) {
			denied = false
		}
		if denied = denied || list[i].Class.Has(negation); denied {
			list[i].Class = negation
		}
	}
}

// mainVerb prefers a verb that opens both name and description, since a name
// such as "log_delete" or "post_get" holds nouns that could be verbs.
func mainVerb(name, lead words.List) words.Class {
	var inName, inLead words.Class
	if i := lead[:min(len(lead), 5)].Index(verb); i >= 0 {
		inLead = lead[i].Class & verb
	}
	// In "start_search" the second verb says what is done.
	if len(name) > 1 && name[0].Text == "start" && name[1].Class.Has(verb) {
		return name[1].Class & verb
	}
	for _, w := range name {
		if w.Class.Has(inLead) {
			return w.Class & verb
		}
		if inName == 0 && !w.Inflected {
			inName = w.Class & verb
		}
	}
	if inName == 0 || inLead != 0 && !name[0].Class.Has(verb) {
		return inLead
	}
	return inName
}

// fieldsOf opens an object, or a list of objects, in which a tool takes all its input.
func (r *reading) fieldsOf(schema gjson.Result) gjson.Result {
	if items := schema.Get("items"); items.IsObject() {
		schema = items
	}
	if name, ok := strings.CutPrefix(schema.Get("$ref").Str, "#/$defs/"); ok {
		schema = gjson.GetBytes(r.tool.InputSchema, "$defs."+gjson.Escape(name))
	}
	return schema.Get("properties")
}

func (r *reading) readArguments(properties gjson.Result) {
	properties.ForEach(func(key, schema gjson.Result) bool {
		arg := argument{name: clip.Head(key.Str, 60)}
		arg.words = readWords(arg.name)
		arg.class = arg.words.Class()
		r.argNames |= arg.class
		r.takesID = r.takesID || len(arg.words) > 0 && arg.isID()
		free := true
		schema.ForEach(func(key, value gjson.Result) bool {
			switch key.Str {
			case "description":
				arg.doc = clip.Head(value.Str, maxArgumentDoc)
			case "format":
				arg.isURL = value.Str == "uri" || value.Str == "url"
			case "enum", "const":
				free = false
				r.noteOperations(arg, value)
			case "properties":
				arg.hasFields = len(value.Map()) > 0
			case "items":
				arg.hasFields = value.Get("properties").Exists()
			case "type":
				arg.isObject = value.Str == "object"
				free = free && value.Str != "boolean" && value.Str != "integer" && value.Str != "number"
			}
			return true
		})
		if free && len(arg.words) > 0 {
			arg.doc = cmp.Or(arg.doc, docstringOf(r.text, arg.name))
			r.args = append(r.args, arg)
		}
		return len(r.args) < maxArguments
	})
}

// docstringOf finds "name: text" or "name (type): text" in a description, where Python's servers explain an argument.
func docstringOf(description, name string) string {
	for line := range strings.Lines(description) {
		line = strings.TrimLeft(strings.TrimPrefix(strings.TrimSpace(line), ":param"), " -*`")
		rest, named := strings.CutPrefix(line, name)
		kind, doc, found := strings.Cut(rest, ":")
		if named && found && (strings.Trim(kind, "`*") == "" || strings.HasPrefix(kind, " (")) {
			return clip.Head(strings.TrimSpace(doc), maxArgumentDoc)
		}
	}
	return ""
}

// noteOperations reads the choices of a tool that does several things, as in action = "list" | "delete".
func (r *reading) noteOperations(arg argument, choices gjson.Result) {
	if len(arg.words) == 0 || !arg.words[len(arg.words)-1].Class.Has(operationArg) {
		return
	}
	choices.ForEach(func(_, choice gjson.Result) bool {
		name := clip.Head(choice.Str, 60)
		list := lexicon().Read(name)
		if len(list) > 0 {
			r.operations |= list[0].Class & verb
		}
		// DELETE is a method of HTTP, and a bare "clear" or "remove" may only empty a field or undo an "add".
		if len(list) > 0 && name != "DELETE" && !list[0].Inflected && !list.Class().Has(member) &&
			(erases(list[0]) && name != "remove" || list[0].Text == "drop" && r.body.Class().Has(database)) {
			r.deletingOperation = name
		}
		return true
	})
}

func (a argument) isID() bool { return a.words[len(a.words)-1:].Holds("id", "ids", "uid", "uuid") }

// is reports whether the argument holds such a thing, and not a fact about it
// as "command_id" and "file_type" do.
func (a argument) is(class words.Class) bool {
	i := a.words.Index(class)
	return i >= 0 && !a.words[i+1:].Class().Has(label)
}

func (a argument) docClass() words.Class { return readWords(a.doc).Class() }

func (a argument) reason() string { return `takes the argument "` + a.name + `"` }

// argument returns the first argument that holds such a thing.
func (r *reading) argument(class words.Class) (argument, bool) {
	for _, a := range r.args {
		if a.is(class) {
			return a, true
		}
	}
	return argument{}, false
}

// does reports whether the tool's main verb, or one joined to it by "and" or "or", is of the class.
func (r *reading) does(class words.Class) bool {
	if r.action.Has(class) {
		return true
	}
	for _, list := range []words.List{r.name, r.lead} {
		for i := 1; i < len(list); i++ {
			if list[i].Class.Has(class) && list[i-1].Class.Has(and) && !isParticiple(list[i]) {
				return true
			}
		}
	}
	return false
}

func isParticiple(w words.Word) bool { return w.Inflected && !strings.HasSuffix(w.Text, "s") }

// object returns the classes of the object of the lead's first verb.
func (r *reading) object() words.Class {
	object := r.lead[r.lead.Index(verb)+1:].Until(joint)
	for i := 1; i < len(object); i++ {
		if strings.ContainsAny(r.text[object[i-1].End:object[i].Start], ",(:") && strings.HasSuffix(object[i].Text, "ing") {
			return object[:i].Class()
		}
	}
	return object.Class()
}

// says quotes the tool as the reason for a tag.
func (r *reading) says() string {
	if len(r.lead) == 0 {
		return `is named "` + clip.Head(r.tool.Name, 80) + `"`
	}
	lead := r.text[:r.lead[len(r.lead)-1].End]
	return `says "` + clip.Head(strings.Join(strings.Fields(lead), " "), 100) + `"`
}

// mentions quotes the first word of the class as the reason for a tag.
func (r *reading) mentions(class words.Class) string {
	for _, list := range []words.List{r.name, r.body} {
		if i := list.Index(class); i >= 0 {
			return `speaks of "` + list.Phrase(i) + `"`
		}
	}
	return r.says()
}

func isTrue(hint *bool) bool { return hint != nil && *hint }

func isFalse(hint *bool) bool { return hint != nil && !*hint }
