package binding

import (
	"bytes"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"belljar/internal/base/hostlist"
	"belljar/internal/base/words"
)

// The words of a rule.
const (
	AnyMethod = "*"
	WebSocket = "WEBSOCKET" // in place of a method: the request that opens one
	AnyPath   = "**"        // as the last segment: any number of further ones
	// OnlyQueries, after the path, allows only GraphQL that changes nothing.
	OnlyQueries = "graphql-query"
)

// Rule allows one kind of request to a host whose requests are limited.
type Rule struct {
	Method, Host, Path string
	OnlyQueries        bool

	hosts hostlist.List
}

// ParseRule reads METHOD HOST[:PORT]/PATH [graphql-query].
func ParseRule(text string) (r Rule, err error) {
	bad := func(why string) (Rule, error) {
		return Rule{}, fmt.Errorf("request %q %s; write it like 'GET api.example.com/items/*'", text, why)
	}
	parts := strings.Fields(text)
	if len(parts) < 2 || len(parts) > 3 || len(parts) == 3 && parts[2] != OnlyQueries {
		return bad("needs a method, and a host with a path")
	}
	host, path, hasPath := strings.Cut(parts[1], "/")
	r = Rule{Method: parts[0], Host: host, Path: "/" + path, OnlyQueries: len(parts) == 3}
	_, plain := segments(r.Path)
	switch {
	case r.Method != AnyMethod && !isMethod(r.Method):
		return bad("needs a method in capitals, or *")
	case !isHost(host) || strings.HasSuffix(host, ":"):
		return bad("needs a host, with no scheme")
	case !hasPath:
		return bad("needs a path; /** stands for every one")
	case !plain || strings.ContainsAny(path, "?#"):
		return bad("must have no query and no . or .. in its path")
	case strings.Contains(strings.TrimSuffix(r.Path, "/"+AnyPath), AnyPath):
		return bad("may have ** only as its last segment")
	}
	r.hosts, err = hostlist.Parse([]string{host})
	return r, err
}

func isMethod(word string) bool { return word != "" && strings.Trim(word, upper+"-") == "" }

// CheckRule says what is wrong with a rule, if anything.
func CheckRule(text string) error {
	_, err := ParseRule(text)
	return err
}

// CheckLimited says what keeps a pattern from naming hosts whose requests are limited, if anything.
func CheckLimited(text string) error {
	if !isHost(text) {
		return fmt.Errorf("%q is not a host; write it like api.example.com or localhost:3000", text)
	}
	return nil
}

// Rules parses the rules of a policy that has been checked.
func Rules(texts []string) (all []Rule) {
	for _, text := range texts {
		if r, err := ParseRule(text); err == nil {
			all = append(all, r)
		}
	}
	return all
}

func (r Rule) String() string {
	if r.OnlyQueries {
		return r.Method + " " + r.Host + r.Path + " " + OnlyQueries
	}
	return r.Method + " " + r.Host + r.Path
}

// At reports whether a rule that was parsed is for a host and port.
func (r Rule) At(host string, port uint16) bool { return slices.Contains(r.hosts.Ports(host), port) }

// Everything returns the rule that lifts the limit of a HOST[:PORT].
func Everything(host string) Rule { return Rule{Method: AnyMethod, Host: host, Path: "/" + AnyPath} }

// AllowsAll reports whether the rule lifts its host's limit.
func (r Rule) AllowsAll() bool {
	return r.Method == AnyMethod && r.Path == "/"+AnyPath && !r.OnlyQueries
}

// Allows reports whether a request to the rule's host matches it.
func (r Rule) Allows(m *Message) bool {
	if r.Method != AnyMethod && r.Method != m.Verb() && (r.Method != "GET" || m.Verb() != "HEAD") {
		return false
	}
	want, _ := segments(r.Path)
	got, plain := segments(m.Path)
	if want[len(want)-1] == AnyPath {
		want = want[:len(want)-1]
		for len(want) < len(got) {
			want = append(want, "*")
		}
	}
	return plain && slices.EqualFunc(want, got, matchSegment) && (!r.OnlyQueries || m.OnlyQueries())
}

// matchSegment lets a wildcard stand for an encoded slash only in a pattern that has one itself,
// since a service may take that for a real one.
func matchSegment(pattern, segment string) bool {
	return strings.Contains(pattern, "/") == strings.Contains(segment, "/") && words.MatchesWildcard(pattern, segment)
}

// segments splits a path, and decodes each part. It is not plain if a service
// may resolve it to another: by dots, backslashes, empty parts or a second decoding.
func segments(path string) (parts []string, plain bool) {
	parts, plain = strings.Split(strings.TrimSuffix(strings.TrimPrefix(path, "/"), "/"), "/"), true
	for i, raw := range parts {
		part, err := url.PathUnescape(raw)
		again := strings.ToLower(part)
		plain = plain && err == nil && (part != "" || len(parts) == 1) && !strings.ContainsAny(part, "\\\x00") &&
			!strings.Contains(raw, "#") &&
			!slices.ContainsFunc([]string{"%2e", "%2f", "%5c", "%25"}, func(s string) bool { return strings.Contains(again, s) })
		for piece := range strings.SplitSeq(part, "/") {
			piece, _, _ = strings.Cut(piece, ";") // Java's servers drop a segment's parameters
			piece = strings.TrimSpace(piece)
			plain = plain && piece != "." && piece != ".."
		}
		parts[i] = part
	}
	return parts, plain
}

// Disguised says how a request may be taken for another than the one that rules see, or is empty.
func (m *Message) Disguised() string {
	if _, plain := segments(m.Path); !plain {
		return "its path has a dot segment, an empty one, a backslash or a double encoding"
	}
	overrides := m.has(func(at Place, _ string) bool {
		name := strings.ReplaceAll(strings.ToLower(at.Name), "_", "-")
		if at.Kind != Header {
			return at.Name == "_method" || strings.Contains(name, "method-override")
		}
		return strings.Contains(name, "-method") && !strings.HasPrefix(name, "access-control-") ||
			words.Listed("x-original-url x-original-uri x-rewrite-url x-forwarded-uri x-forwarded-prefix", name)
	})
	if overrides || bytes.Contains(m.Body, []byte(`name="_method"`)) {
		return "it asks the service to take it for another method or path"
	}
	return ""
}

// RuleFor returns the rule for requests like m. general returns the pattern for one decoded
// segment of its path, or "" to keep that. Numbers and ids always become wildcards.
func RuleFor(host string, port int, m *Message, general func(segment string, last bool) string) Rule {
	parts, _ := segments(m.Path)
	for i, part := range parts {
		switch pattern := general(part, i == len(parts)-1); {
		case strings.Contains(part, "/"):
			parts[i] = "*%2F*"
		case pattern != "":
			parts[i] = pattern
		case isID(part, i):
			parts[i] = "*"
		default:
			parts[i] = strings.ReplaceAll(url.PathEscape(part), "*", "%2A")
		}
	}
	return Rule{
		Method: m.Verb(), Host: Spell(host, port), Path: "/" + strings.Join(parts, "/"), OnlyQueries: m.OnlyQueries(),
	}
}

// isID tells an id from a word of the API. A short number near the start is its version.
func isID(segment string, position int) bool {
	if letters(segment) == "" && strings.Trim(segment, digits) == "" {
		return segment != "" && (position > 2 || len(segment) > 2)
	}
	return len(segment) >= 12 && len(segment)-len(letters(segment)) >= 4 && strings.ContainsAny(segment, digits) &&
		letters(segment) != ""
}
