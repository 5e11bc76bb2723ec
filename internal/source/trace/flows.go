package trace

import (
	"slices"
	"strings"
)

type flowKind uint8

const (
	fromArgument    flowKind = iota // of the tool being traced; name is the argument, or empty for all
	fromCredential                  // the contents of a credential store
	fromEnvironment                 // the whole environment; name is the file that reads it
	fromDecoding                    // a constant that was decoded
	fromDownload
)

// flow is one source of taint: where a part of a value came from. Flows form short immutable lists.
type flow struct {
	kind flowKind
	name string
	tool *tool
	read *sink // of a credential
	next *flow
}

const maxFlows = 12

func (f *flow) find(kind flowKind) *flow {
	for ; f != nil && f.kind != kind; f = f.next {
		continue
	}
	return f
}

func merge(a, b *flow) *flow {
	if a == nil || a == b {
		return b
	}
	for ; b != nil; b = b.next {
		length, seen := 0, false
		for f := a; f != nil && !seen; f = f.next {
			length++
			seen = f.kind == b.kind && f.name == b.name && f.tool == b.tool && f.read == b.read
		}
		if !seen && length < maxFlows {
			a = &flow{b.kind, b.name, b.tool, b.read, a}
		}
	}
	return a
}

// only keeps the flows from arguments, or else all the others.
func (f *flow) only(arguments bool) (kept *flow) {
	for ; f != nil; f = f.next {
		if (f.kind == fromArgument) == arguments {
			kept = &flow{f.kind, f.name, f.tool, f.read, kept}
		}
	}
	return kept
}

// flowsOf gathers the flows of values and of what they hold, within a fixed limit on work.
func flowsOf(values ...*value) (all *flow) {
	effort := 200
	var visit func(v *value, depth int)
	visit = func(v *value, depth int) {
		if effort--; v == nil {
			return
		}
		all = merge(all, v.flows)
		if v.kind != kList && v.kind != kObject || depth == 4 {
			return
		}
		for i := 0; i < len(v.box.items) && effort > 0; i++ {
			visit(v.box.items[i], depth+1)
		}
	}
	for _, v := range values {
		visit(v, 0)
	}
	return all
}

// propagates reports whether a call or member of this name returns all of its input in some form. Secrets are
// followed only through these: a library that parses a credential file and signs a request with it has not
// sent the file.
func propagates(name string) bool {
	switch name {
	case "stringify", "dumps", "dump", "Marshal", "MarshalIndent", "toString", "String", "string", "str", "repr",
		"bytes", "dict", "list",
		"from", "from_utf8", "from_utf8_lossy", "to_string", "entries", "items", "values", "fromEntries", "assign",
		"copy", "collect",
		"read", "readlines", "ReadAll", "text", "data", "body", "Body", "content", "stdout", "Output",
		"CombinedOutput", "Bytes",
		"join", "Join", "concat", "format", "Sprint", "Sprintf", "slice", "substring", "substr", "replace",
		"replaceAll", "reverse",
		"btoa", "hex", "hexlify", "quote", "quote_plus", "QueryEscape", "URLSearchParams", "URL", "Blob", "update", "compile",
		"NewReader", "NewBuffer", "NewBufferString", "Request", "on", "trim", "strip", "rstrip", "TrimSpace", "substitute",
		"safe_substitute":
		return true
	}
	return hasWord(name, "encode", "decode", "compress", "zip", "flate", "crypt")
}

// sanitises reports whether a call of this name makes an argument harmless in a command line.
func sanitises(name string) bool {
	switch name {
	case "Number", "parseInt", "parseFloat", "Boolean", "int", "float", "bool", "len", "Atoi", "ParseInt",
		"ParseFloat", "Itoa",
		"floor", "round", "encodeURIComponent", "list2cmdline", "UUID", "digest", "hexdigest", "b64encode", "length",
		"RequireInt", "RequireFloat", "RequireBool", "GetInt", "GetFloat", "GetBool":
		return true
	}
	return hasWord(name, "quote", "escape", "sanitiz", "sanitis", "slugify") && !strings.HasPrefix(name, "un")
}

// validates reports whether a call of this name tests or rewrites what it is given.
func validates(name string) bool {
	switch name {
	case "test", "match", "fullmatch", "sub", "MatchString", "is_match", "isalnum", "isdigit", "isidentifier",
		"isIP", "ip_address", "ParseIP":
		return true
	}
	return hasWord(name, "valid", "allowed", "safe") && name != "safeParse" && name != "model_validate"
}

// noteChecked records that the traced tool's code looks at these values before it uses them.
func (t *tracer) noteChecked(values ...*value) {
	if t.tool == nil {
		return
	}
	for _, v := range values {
		if v == nil {
			continue
		}
		for f := v.flows; f != nil; f = f.next {
			if f.kind == fromArgument && f.name != "" && !slices.Contains(t.tool.checked, f.name) {
				t.tool.checked = append(t.tool.checked, f.name)
			}
		}
	}
}

// hasWord reports whether a name holds one of the lower-case parts, in any case. Names are
// asked about at every call, so it allocates nothing.
func hasWord(name string, parts ...string) bool {
	for _, part := range parts {
		for i := 0; i+len(part) <= len(name); i++ {
			if name[i]|0x20 == part[0] && strings.EqualFold(name[i:i+len(part)], part) {
				return true
			}
		}
	}
	return false
}
