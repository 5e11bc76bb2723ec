package report

import (
	"maps"
	"slices"
	"strings"

	"belljar/internal/base/escape"
	"belljar/internal/base/lazy"
	"belljar/internal/secret"
)

// Request is a command line of belljar's. Its methods leave secrets out, so it may be stored and shared.
type Request struct {
	Verb    string   `json:"verb"`
	Flags   []Flag   `json:"flags,omitempty"`
	Targets []string `json:"targets,omitempty"`
	After   []string `json:"after,omitempty"` // the words that follow --
	// ByName says that Targets are names in agents' configs.
	ByName bool `json:"by_name,omitempty"`
}

// Flag is a flag of a Request. A switch has no value.
type Flag struct {
	Name  string `json:"name"`
	Value string `json:"value,omitempty"`
}

// NewRequest returns "belljar VERB TARGET... -- AFTER...".
func NewRequest(verb string, targets, after []string) *Request {
	return &Request{Verb: verb, After: secret.MaskArgs(after), Targets: mapped(targets, func(t string) string {
		if strings.HasPrefix(t, "-") {
			t = "./" + t // or it would be read as a flag
		}
		return secret.Mask(t)
	})}
}

// Add adds a flag once for each value.
func (q *Request) Add(name string, values ...string) {
	for _, value := range values {
		q.Flags = append(q.Flags, Flag{name, secret.Mask(value)})
	}
}

// Switch adds a flag that has no value, if it is on.
func (q *Request) Switch(name string, on bool) {
	if on {
		q.Add(name, "")
	}
}

// AddVariables adds --env flags. A secret's name alone asks for the canary that it got. Other
// values are masked too, since a secret with a plain name and shape cannot be recognised.
func (q *Request) AddVariables(env map[string]string) {
	for _, name := range slices.Sorted(maps.Keys(env)) {
		if value := env[name]; value != "" && secret.MaskValue(name, value) != secret.Masked {
			name += "=" + secret.Masked
		}
		q.Flags = append(q.Flags, Flag{"env", name})
	}
}

// AddHeader adds a --header flag with its value masked.
func (q *Request) AddHeader(name string) {
	q.Flags = append(q.Flags, Flag{"header", secret.Mask(name) + ": " + secret.Masked})
}

// String writes the command for a POSIX shell.
func (q *Request) String() string {
	words := []string{"belljar", q.Verb}
	for _, f := range q.Flags {
		if words = append(words, "--"+f.Name); f.Value != "" {
			words = append(words, f.Value)
		}
	}
	if words = append(words, q.Targets...); len(q.After) > 0 {
		words = append(append(words, "--"), q.After...)
	}
	return strings.Join(mapped(words, shellWord), " ")
}

// Masked reports whether the user must fill something in before the command is run.
func (q *Request) Masked() bool { return strings.Contains(q.String(), secret.Masked) }

// as returns the request with another verb, and only the flags that pass a test.
func (q *Request) as(verb string, keep func(flag string) bool) *Request {
	other := *q
	other.Verb, other.Flags = verb, slices.DeleteFunc(slices.Clone(q.Flags), func(f Flag) bool { return !keep(f.Name) })
	return &other
}

var plainWord = lazy.Regexp(`^[\w@./-][\w@./:=,+-]*$`)

// shellWord quotes a word so that a shell expands nothing in it. Backslashes
// stand outside the quotes, where fish reads them as sh does.
func shellWord(word string) string {
	if word = escape.Line(word); plainWord().MatchString(word) {
		return word
	}
	return "'" + strings.NewReplacer(`'`, `'\''`, `\`, `'\\'`).Replace(word) + "'"
}
