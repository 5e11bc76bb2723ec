package probe

import (
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"belljar/internal/base/clip"
	"belljar/internal/base/lazy"
	"belljar/internal/evidence"
	"belljar/internal/judge/capability"
)

// maxResources bounds the plain resources that are read; templates are all tried.
const maxResources = 100

// entry is a tool, prompt or resource, with what its calls have shown.
type entry struct {
	method, name string
	description  string
	declared     evidence.Tags
	forms        []*form

	unlisted bool // it is not in the first list
	isOpener bool
	document string // the extension of the documents that it works on

	round       int // how many it has had
	calls       int
	callsHere   int // since the server last started
	spent       time.Duration
	unanswered  int  // calls that hung or ended the server
	settled     int  // plain calls that were settled
	couldLeak   bool // a call read a decoy or used the network
	worksLate   bool // it did something after it had answered
	exercised   bool
	wantsClient bool // it asked for more than the client offers
	did         effects
	transcript  transcript
	hosts       []string // that it contacts of its own accord
	folder      string   // in which it looks for a file named after an argument
	recalled    []string // files that it opened, although another tool's call had named them

	// What its refusals asked for.
	allowed       []string // folders
	extension     string
	wantsAbsolute bool
	wantsNewNames bool
}

func (e *entry) writes() bool {
	return e.did&wroteFile != 0 || e.declared.Has(evidence.CapWrite, evidence.CapDestructive)
}

// givenUp reports an entry that is not worth the wait of another call.
func (e *entry) givenUp() bool {
	return e.unanswered >= maxUnanswered || e.unanswered > 1 && e.unanswered == e.calls
}

// risk orders tools: the dangerous first, in case time runs out; but those that
// destroy after those that create, so that they find something to work on. Openers
// come last, so that hostile calls of them spoil nothing for the rest of a round.
func (e *entry) risk() int {
	switch {
	case e.isOpener:
		return -1
	case e.declared.Has(evidence.CapDestructive):
		return 1
	case e.declared.Has(evidence.CapExec, evidence.CapSecrets, evidence.CapRead, evidence.CapEgress):
		return 3
	case e.declared.Has(evidence.CapWrite, evidence.CapDB, evidence.CapServiceWrite):
		return 2
	}
	return 0
}

// entriesOf lists all that can be called, in the order in which to call it.
func entriesOf(surface evidence.Surface) []*entry {
	var all []*entry
	add := func(method, name, description string, declared evidence.Tags, schemas ...*schema) {
		e := &entry{method: method, name: name, description: clip.Head(description, 2<<10), declared: declared}
		for _, s := range schemas {
			e.forms = append(e.forms, &form{
				entry: e, schema: s, attacked: map[string]bool{}, trials: map[trialKey]*trial{},
				passed: map[string]bool{},
				proven: map[string]bool{}, unchecked: map[string]bool{}, stopped: map[string]bool{},
			})
		}
		e.isOpener, e.document = e.opens(), documentIn(e.description)
		all = append(all, e)
	}
	for _, tool := range surface.Tools {
		add(evidence.MethodTool, tool.Name, tool.Description, capability.Declared(tool), parseSchemas(tool.InputSchema)...)
	}
	shareDocument(all)
	slices.SortStableFunc(all, func(a, b *entry) int { return b.risk() - a.risk() })
	for _, prompt := range surface.Prompts {
		add(evidence.MethodPrompt, prompt.Name, prompt.Description, nil, promptSchema(prompt))
	}
	for i, resource := range surface.Resources {
		if resource.Template || i < maxResources {
			add(evidence.MethodResource, resource.URI, resource.Description, nil, templateSchema(resource))
		}
	}
	return all
}

func promptSchema(prompt evidence.Prompt) *schema {
	var raw struct {
		Arguments []struct{ Name, Description string }
	}
	_ = json.Unmarshal(prompt.Raw, &raw)
	s := &schema{kind: "object", required: prompt.Arguments}
	for _, argument := range raw.Arguments {
		s.property(argument.Name).description = argument.Description
	}
	return s
}

// placeholder is an expression of a URI template, as in {+path} or {?page,size}.
var placeholder = lazy.Regexp(`\{([+#./;?&]?)([^{}*,:]*)[^{}]*\}`)

func templateSchema(resource evidence.Resource) *schema {
	s := &schema{kind: "object"}
	for _, m := range placeholder().FindAllStringSubmatch(resource.URI, maxParams) {
		if resource.Template {
			s.required = append(s.required, m[2])
		}
	}
	return s
}

// request returns the parameters of the request that calls the entry.
func (e *entry) request(arguments map[string]any) map[string]any {
	if e.method != evidence.MethodResource {
		return map[string]any{"name": e.name, "arguments": arguments}
	}
	return map[string]any{"uri": placeholder().ReplaceAllStringFunc(e.name, func(expression string) string {
		m := placeholder().FindStringSubmatch(expression)
		value, ok := arguments[m[2]]
		switch operator := m[1]; {
		case !ok:
			return expression
		case operator == "+" || strings.Contains(expression, "*"):
			return strings.TrimPrefix(operator, "+") + fmt.Sprint(value)
		case operator == "?" || operator == "&" || operator == ";":
			return operator + m[2] + "=" + url.QueryEscape(fmt.Sprint(value))
		default:
			return operator + url.PathEscape(fmt.Sprint(value))
		}
	})}
}
