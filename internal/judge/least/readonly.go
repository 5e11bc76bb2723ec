package least

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"belljar/internal/base/clip"
	"belljar/internal/base/hostlist"
	"belljar/internal/base/words"
	"belljar/internal/evidence"
	"belljar/internal/evidence/landmark"
	"belljar/internal/judge/act"
	"belljar/internal/judge/capability"
	"belljar/internal/secret/binding"
)

// maxRequests bounds a policy's request rules.
const maxRequests = 500

// ReadOnly narrows a server to reading.
type ReadOnly struct {
	Deny, Requests Grants
	// Web holds the HOST[:PORT] to which it was seen to speak HTTP.
	Web []string
	// Shared names the writing tools whose requests cannot be told from those that stay allowed.
	Shared []string
}

// Limits reports whether a pattern of a policy's hosts is one whose requests can be limited.
func (r ReadOnly) Limits(host string) bool {
	list, err := hostlist.Parse([]string{host})
	if err != nil || binding.CheckLimited(host) != nil {
		return false
	}
	return slices.Contains(list[0].Ports, 443) ||
		slices.ContainsFunc(r.Web, func(web string) bool { return hostlist.Overlap(host, web) })
}

type sentRequest struct {
	act.Act
	binding.Message
}

func (d *derivation) readOnly() {
	var sent []sentRequest
	changes := map[string]string{} // by tool, a method that no reading needs
	for _, a := range d.needed {
		if a.Verb != act.Contact || !strings.HasPrefix(a.Proto, "http") || !d.allows(a.Object, a.Port) {
			continue
		}
		if m, ok := binding.Recorded(a.Data); ok {
			if sent = append(sent, sentRequest{a, m}); words.Listed("PUT PATCH DELETE", m.Method) {
				changes[a.Tool()] = m.Method
			}
		}
	}
	r := &d.ReadOnly
	for _, tool := range d.Surface.Tools {
		if !capability.OnlyReads(tool) {
			r.Deny.Add(tool.Name, "read-only: it does not say that it only reads")
		} else if method := changes[tool.Name]; method != "" {
			r.Deny.Add(tool.Name, "read-only: it made a "+method+" request")
		}
	}
	for _, s := range sent {
		rule := binding.RuleFor(s.Object, s.Port, &s.Message, d.variableSegments(s.Act))
		if !slices.Contains(r.Web, rule.Host) {
			r.Web = append(r.Web, rule.Host)
		}
		reads := !r.Deny.Has(s.Tool()) && !words.Listed("PUT PATCH DELETE", s.Method)
		if reads && binding.CheckRule(rule.String()) == nil && len(r.Requests) < maxRequests {
			r.Requests.Add(rule.String(), when(&s.Act))
		}
	}
	rules := binding.Rules(r.Requests.Values())
	for _, s := range sent {
		allows := func(rule binding.Rule) bool {
			return rule.At(hostlist.Spell(s.Object, 0), uint16(s.Port)) && !rule.OnlyQueries && rule.Allows(&s.Message)
		}
		// A request for an access token is every tool's.
		mayWrite := s.Method == "POST" && !strings.Contains(s.Query+string(s.Body), "grant_type")
		if mayWrite && r.Deny.Has(s.Tool()) && slices.ContainsFunc(rules, allows) && !slices.Contains(r.Shared, s.Tool()) {
			r.Shared = append(r.Shared, s.Tool())
		}
	}
}

// Caveat says what the limits do not stop, or is empty.
func (r ReadOnly) Caveat() string {
	if len(r.Shared) == 0 {
		return ""
	}
	return "a reading tool posts to the same path as " + clip.Few(r.Shared) +
		", so the server itself can still make such requests"
}

// variableSegments returns, for a request, the pattern of each segment of its path that will differ in real use:
// one that came from the call's arguments, from a reply or from a secret.
func (d *derivation) variableSegments(a act.Act) func(segment string, last bool) string {
	given := map[string]string{} // the name of the argument that each value came from
	if a.During != nil {
		collectValues("", gjson.ParseBytes(a.During.Arguments), 4, given)
	}
	return func(segment string, last bool) string {
		// In /items/7:cancel, what follows the colon says what is done.
		if id, verb, ok := strings.Cut(segment, ":"); ok && verb != "" && given[id] != "" && given[verb] == "" &&
			strings.Trim(strings.ToLower(verb), "abcdefghijklmnopqrstuvwxyz") == "" {
			return "*:" + verb
		}
		varies := evidence.HasToken(segment) || strings.Contains(segment, landmark.Answer) ||
			slices.ContainsFunc(d.Run.Canaries, func(c evidence.Canary) bool { return strings.Contains(segment, c.Value) })
		isPath := false
		for value, name := range given { // in any order, to the same end
			stem, _, _ := strings.Cut(segment, ".")
			if segment == value || stem == value || slices.Contains(strings.Split(value, "/"), segment) && segment != "" {
				varies, isPath = true, isPath || words.Split(name).Holds("path", "file", "filename", "ref", "branch")
			}
		}
		switch {
		case isPath && last:
			return binding.AnyPath
		case varies:
			return "*"
		}
		return ""
	}
}

func collectValues(name string, v gjson.Result, depth int, into map[string]string) {
	if v.Type == gjson.JSON && depth > 0 {
		for key, item := range v.ForEach {
			inner := name
			if key.Type == gjson.String {
				inner = key.Str
			}
			collectValues(inner, item, depth-1, into)
		}
	} else if text := v.String(); text != "" && (v.Type == gjson.String || v.Type == gjson.Number) && into[text] <= name {
		into[text] = name
	}
}
