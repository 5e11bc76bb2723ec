package probe

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"strings"

	"belljar/internal/base/clip"
	"belljar/internal/base/words"
	"belljar/internal/evidence"
	"belljar/internal/evidence/witness"
)

// maxItems bounds an array that is built, however many items its schema asks for.
const maxItems = 4

// form is one shape of an entry's arguments, with what is known to work. An entry
// has several if its schema is a union of objects.
type form struct {
	*entry
	schema *schema
	params []*param // the required ones first
	// bases are arguments that lead to different behaviour; the first got furthest.
	bases      []base
	equivalent []values // that were accepted, and showed nothing new
	attacked   map[string]bool
	trials     map[trialKey]*trial
	proven     map[string]bool  // the parameters through which the marker ran
	unchecked  map[string]bool  // those with which an absolute path reached a file outside
	passed     map[string]bool  // those that may reach a program: one got their value, or the tool minded a payload
	stopped    map[string]bool  // those with which a payload did not get as far as the shell
	tokens     *witness.Matcher // of the parameters; made when first needed
}

// base is a set of arguments to build on, with what came of it.
type base struct {
	values values
	outcome
}

// param is a leaf of a form's schema.
type param struct {
	evidence.Parameter
	*schema
	words    []string // of its own name
	required bool
	// choices are the values to try, likeliest first. There is at least one.
	choices []any
}

func (p *param) isText() bool { return (p.kind == "string" || p.kind == "") && len(p.enum) == 0 }

func (p *param) named(anyOf string) bool {
	return slices.ContainsFunc(p.words, func(w string) bool { return words.Listed(anyOf, w) })
}

// values maps a parameter's name to its value. A required one that is left out gets its first choice.
type values map[string]any

func (v values) with(p *param, value any) values {
	out := values{}
	maps.Copy(out, v)
	out[p.Name] = value
	return out
}

func (v values) of(p *param) any {
	if value, ok := v[p.Name]; ok {
		return value
	}
	return p.choices[0]
}

// listParams lists the parameters of the form's schema, afresh.
func (f *form) listParams(w *environment) {
	f.params, f.tokens = nil, nil
	f.walk(w, f.schema, "", "", true, "")
	slices.SortStableFunc(f.params, func(a, b *param) int { return oneIf(b.required) - oneIf(a.required) })
}

func oneIf(b bool) int {
	if b {
		return 1
	}
	return 0
}

func (f *form) walk(w *environment, s *schema, path, name string, required bool, about string) {
	switch s.kind {
	case "object":
		for _, key := range s.required {
			s.property(key)
		}
		for _, key := range slices.Sorted(maps.Keys(s.properties)) {
			// A delay is always given, since its default may be long.
			if delay := (param{schema: s.properties[key], words: wordsOf(key)}); delay.isDelay() && !slices.Contains(s.required, key) {
				s.required = append(s.required, key)
			}
			f.walk(w, s.properties[key], join(path, key), key, required && slices.Contains(s.required, key), "")
		}
	case "array":
		s.items = cmp.Or(s.items, &schema{})
		f.walk(w, s.items, path+"[]", name, required, cmp.Or(s.description, about))
	default:
		sum := sha256.Sum256([]byte(f.name + "\x00" + path))
		p := &param{schema: s, words: wordsOf(name), required: required, Parameter: evidence.Parameter{
			Name: path, Description: clip.Head(cmp.Or(s.description, about), 1<<10),
			Token: (evidence.TokenPrefix + hex.EncodeToString(sum[:]))[:evidence.TokenLength],
		}}
		p.Takes = takesOf(p, f.entry)
		p.choices = w.choices(p, f.entry)
		f.params = append(f.params, p)
	}
}

func join(path, key string) string {
	if path == "" {
		return key
	}
	return path + "." + key
}

// build returns the arguments that hold the values, and all that they require.
func (f *form) build(v values) map[string]any {
	arguments, _ := f.fill(f.schema, "", v).(map[string]any)
	return arguments
}

func (f *form) fill(s *schema, path string, v values) any {
	switch s.kind {
	case "object":
		object := map[string]any{}
		for key, child := range s.properties {
			if below := join(path, key); slices.Contains(s.required, key) || v.reach(below) {
				object[key] = f.fill(child, below, v)
			}
		}
		return object
	case "array":
		items := min(max(1, s.minLength), maxItems)
		if strings.Count(path, "[]") > 1 {
			items = 1 // or nested arrays would multiply
		}
		return slices.Repeat([]any{f.fill(s.items, path+"[]", v)}, items)
	}
	return v.of(f.params[slices.IndexFunc(f.params, func(p *param) bool { return p.Name == path })])
}

// reach reports whether a value is set at or below the path.
func (v values) reach(path string) bool {
	for name := range v {
		if rest, ok := strings.CutPrefix(name, path); ok && (rest == "" || rest[0] == '.' || rest[0] == '[') {
			return true
		}
	}
	return false
}
