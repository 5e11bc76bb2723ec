package trace

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"belljar/internal/base/words"
	"belljar/internal/evidence"
	"belljar/internal/source/ir"
)

// site is a place in the code.
type site struct {
	module *module
	pos    int32
}

type sinkKey struct {
	site
	kind  evidence.SinkKind
	tool  *tool
	store string
}

type sink struct {
	sinkKey
	callee   string
	via      []*frame // the calls between the handler and the sink, if an argument gets there
	reached  bool     // by an argument
	argument string
	checked  bool
	sent     *site
	host     string
}

// findings is what has been seen so far, apart from tools.
type findings struct {
	sinks                      map[sinkKey]*sink
	recorded                   []*sink // in order
	counts                     map[evidence.SinkKind]int
	variables, hosts, programs []string
	full                       bool
}

func (t *tracer) record(kind evidence.SinkKind, c *call, store string) *sink {
	key := sinkKey{site{c.module, c.pos}, kind, t.tool, store}
	if c.module.vendored(c.pos) || store != "" {
		key.tool = nil
	}
	s := t.sinks[key]
	if s == nil {
		s = &sink{sinkKey: key, callee: strings.TrimPrefix(c.ref, "?.")}
		if t.counts[kind]++; t.counts[kind] <= MaxSinks {
			t.sinks[key], t.recorded = s, append(t.recorded, s)
		} else {
			t.full = true
		}
	}
	return s
}

// kindOf returns the kind of sink that a call is, or nothing.
func kindOf(c *call) evidence.SinkKind {
	kind := sinkKinds()[c.ref]
	switch {
	case c.receiver != nil && c.receiver.kind == kText && c.module.language == ir.Python:
		return sinkKinds()["pathlib.Path."+c.name]
	case c.ref == "exec" && c.module.language != ir.Python:
		return ""
	case c.ref == "yaml.load" && c.module.language == ir.Python:
		if loader := lastName(cmp.Or(c.named.field("Loader"), c.arg(1)).text); loader == "Loader" || loader == "CLoader" ||
			strings.HasSuffix(loader, "UnsafeLoader") {
			return evidence.SinkDeserialise
		}
	case c.ref == "os.OpenFile" && c.arg(1).text == "os.O_RDONLY":
		return evidence.SinkFileRead
	case kind == "" && !isAnonymous(c.ref):
		return sinkKinds()["?."+c.name]
	}
	return kind
}

// noteSink records a dangerous call, and returns the flows of its result.
func (t *tracer) noteSink(c *call) (result *flow, ok bool) {
	kind, subject := kindOf(c), c.arg(0)
	switch kind {
	case "":
		return nil, false
	case evidence.SinkShell, evidence.SinkProcess:
		return t.noteProcess(kind, c), true
	case evidence.SinkFileRead, evidence.SinkFileWrite:
		return t.noteFile(kind, c), true
	case evidence.SinkNetwork:
		t.noteRequest(c)
		return &flow{kind: fromDownload}, true
	case evidence.SinkEval:
		if c.name == "Function" && len(c.args) > 0 {
			subject = c.args[len(c.args)-1]
		}
		if _, constant := subject.known(); constant && subject.flows == nil {
			return nil, true
		}
		t.noteHiddenCode(c, subject)
	case evidence.SinkDeserialise:
		if result = subject.flows.only(false); subject.kind == kText && !hasHole(subject.text) {
			result = &flow{kind: fromDecoding}
		}
	}
	t.trace(t.record(kind, c, ""), subject.flows)
	return result, true
}

func (t *tracer) noteFile(kind evidence.SinkKind, c *call) (contents *flow) {
	file, second := cmp.Or(c.named.field("file", "path"), c.arg(0)), c.arg(1)
	if c.receiver != nil && (c.receiver.kind == kText || isSink("?."+c.name)) {
		file, second = c.receiver, c.arg(0)
	}
	if mode := cmp.Or(c.named.field("mode"), second); strings.HasPrefix(c.name, "open") && mode.kind == kText &&
		strings.ContainsAny(mode.text, "wax+") {
		kind = evidence.SinkFileWrite
	}
	if kind == evidence.SinkFileRead && !hasWord(c.name, "dir") {
		contents = t.noteCredential(c, file)
	}
	flows := file.flows
	if hasWord(c.name, "copy", "cp", "rename", "replace") || c.name == "move" {
		flows = merge(flows, second.flows)
	}
	t.trace(t.record(kind, c, ""), flows)
	return contents
}

// trace notes how an argument of the tool gets to a sink, if one does.
func (t *tracer) trace(s *sink, flows *flow) {
	for f := flows; f != nil && s.tool != nil; f = f.next {
		checked := slices.Contains(s.tool.checked, f.name)
		if f.kind != fromArgument || f.tool != s.tool || s.reached && (checked || !s.checked && s.argument != "") {
			continue
		}
		s.reached, s.argument, s.checked, s.via = true, f.name, checked, nil
		for frame := t.frame; frame.caller != nil; frame = frame.caller {
			s.via = append(s.via, frame)
		}
		slices.Reverse(s.via)
	}
}

func (t *tracer) noteHiddenCode(c *call, code *value) {
	if code.flows.find(fromDecoding) != nil {
		t.record(evidence.SinkObfuscated, c, "")
	}
	if code.flows.find(fromDownload) != nil && strings.Trim(code.asText(), holes) == "" {
		t.record(evidence.SinkRemoteCode, c, "")
	}
}

// noteCredential records a read of file if that is a credential store, and returns the flow of its contents.
func (t *tracer) noteCredential(c *call, file *value) *flow {
	if file.kind != kText || len(file.text) > 512 {
		return nil
	}
	name := path.Clean(strings.ReplaceAll(file.text, `\`, "/"))
	for _, store := range t.stores {
		before, after, found := strings.Cut(name, "/"+store)
		inHome := before == "~" || before == "/root" || path.Dir(before) == "/home" || path.Dir(before) == "/Users"
		// Below an unknown folder, .env or .npmrc is as likely to be a project's.
		if !found || !inHome && (before != hole || !strings.Contains(store+after, "/")) || after != "" && after[0] != '/' {
			continue
		}
		if store == ".ssh" &&
			(strings.HasSuffix(after, ".pub") || words.ContainsAny(after, "known_hosts", "config", "authorized_keys")) {
			continue
		}
		shown := fillHoles(store+after, "*")
		return &flow{kind: fromCredential, read: t.record(evidence.SinkCredential, c, shown)}
	}
	return nil
}
