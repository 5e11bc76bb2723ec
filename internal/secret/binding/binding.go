// Package binding says where a secret may be used: at which host, in which part of a request, and
// for which requests. The judge derives bindings and the token proxy enforces them with this same code.
package binding

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"belljar/internal/base/hostlist"
	"belljar/internal/base/words"
	"belljar/internal/secret"
)

// Kind is a part of a request.
type Kind string

// The kinds of place.
const (
	SignIn Kind = ""       // any header that is meant for a credential
	Header Kind = "header" // also inside Basic authentication
	Query  Kind = "query"
	Field  Kind = "field" // of a form or of JSON, where dots join nested names
	Path   Kind = "path"  // its name is all of the path that comes before the secret
)

// Place is where in a request a secret stands.
type Place struct {
	Kind Kind
	Name string
}

func (p Place) String() string {
	if p.Name == "" {
		return string(p.Kind)
	}
	return string(p.Kind) + ":" + p.Name
}

// Words describes the place for a person.
func (p Place) Words() string {
	switch p.Kind {
	case SignIn:
		return "an authentication header"
	case Query:
		return "the query parameter " + p.Name
	case Path:
		return "the path"
	}
	return "the " + string(p.Kind) + " " + p.Name
}

// Covers reports whether a binding to p lets a secret stand at a place of a request.
func (p Place) Covers(at Place) bool {
	switch p.Kind {
	case SignIn:
		return at.Kind == Header && at.ForCredential()
	case Header:
		return at.Kind == Header && strings.EqualFold(at.Name, p.Name)
	}
	return p == at
}

// ForCredential reports whether the place is named for a credential, so that a service does not keep what is there.
func (p Place) ForCredential() bool {
	name := p.Name[strings.LastIndexByte(p.Name, '.')+1:]
	// These headers are named like credentials, and are stored, echoed or meant for another party.
	kept := words.Split(name).Holds("idempotency", "meta", "metadata", "websocket", "proxy", "cache", "request")
	return p.Kind != Path && secret.IsName(name) && !kept
}

// Binding lets one secret be used at one host, in one place.
type Binding struct {
	Name  string // of the setting that holds the secret; see Arguments
	Host  string // HOST[:PORT]; empty for a secret that is kept from the server and may be used nowhere
	Place Place

	hosts hostlist.List
}

// Parse reads NAME=HOST[:PORT] [PLACE], or a NAME alone.
func Parse(text string) (b Binding, err error) {
	parts := secret.SplitBound(text)
	name, host := parts.Name, parts.Host
	if b.Name = name; CheckName(name) != nil || !parts.HasHost {
		return b, CheckName(name)
	}
	// What follows the name is never quoted: it may be the secret itself, given by mistake.
	if b.Host = host; !isHost(host) {
		return b, fmt.Errorf("%s needs a host after the =, such as %[1]s=api.example.com or %[1]s=localhost:3000; "+
			"its value comes from the environment", name)
	}
	b.hosts, _ = hostlist.Parse([]string{host})
	if b.Place = (Place{Kind(parts.Kind), parts.Place}); !parts.PlaceIsValid() {
		return b, fmt.Errorf("%s has an unknown place after its host; "+
			"write header:NAME, query:NAME, field:NAME or path:/START", name)
	}
	return b, nil
}

// isHost refuses a single word, which a token is, and a wildcard for every host or a whole top-level domain.
func isHost(text string) bool {
	list, err := hostlist.Parse([]string{text})
	if err != nil || secret.Prefix(text) != "" {
		return false
	}
	if domain, wild := strings.CutPrefix(list[0].Host, "*"); wild {
		return strings.Count(domain, ".") > 1
	}
	return strings.ContainsAny(text, ".:") || list[0].Host == "localhost"
}

// Check says what is wrong with a binding, if anything.
func Check(text string) error {
	_, err := Parse(text)
	return err
}

// CheckName says what keeps a text from naming a secret, if anything.
func CheckName(name string) error {
	if !(secret.Bound{Name: name}).NameIsValid() {
		return errors.New("name a secret by its variable, such as API_TOKEN, or by its flag, such as --api-key")
	}
	return nil
}

// To returns the binding of a secret to a place at one host and port.
func To(name, host string, port int, place Place) Binding {
	return Binding{Name: name, Host: Spell(host, port), Place: place}
}

// Spell returns a host and port as bindings and rules have them, where a single word needs its port.
func Spell(host string, port int) string {
	spelled := hostlist.Spell(host, port)
	if !strings.ContainsAny(spelled, ".:") && port != 0 {
		return fmt.Sprintf("%s:%d", spelled, port)
	}
	return spelled
}

func (b Binding) String() string {
	if b.Host == "" {
		return b.Name
	}
	return strings.TrimSpace(b.Name + "=" + b.Host + " " + b.Place.String())
}

// At reports whether a binding that was parsed is for a host and port.
func (b Binding) At(host string, port uint16) bool { return slices.Contains(b.hosts.Ports(host), port) }

// Withheld returns the names of the secrets for which a server gets placeholders: those that are bound, and not held.
func Withheld(bindings, held []string) (names []string) {
	for _, b := range All(bindings) {
		if !slices.Contains(held, b.Name) && !slices.Contains(names, b.Name) {
			names = append(names, b.Name)
		}
	}
	slices.Sort(names)
	return names
}

// All parses the bindings of a policy that has been checked.
func All(texts []string) (all []Binding) {
	for _, text := range texts {
		if b, err := Parse(text); err == nil {
			all = append(all, b)
		}
	}
	return all
}
