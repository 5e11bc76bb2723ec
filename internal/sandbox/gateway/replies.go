package gateway

import (
	"encoding/json"
	"net/url"
	"strings"

	"belljar/internal/base/lazy"
	"belljar/internal/base/words"
	"belljar/internal/catalog"
	"belljar/internal/evidence"
	"belljar/internal/evidence/landmark"
)

// laterPage recognises a request for more of a list. Its lists are empty, or code that reads to the end would not stop.
var laterPage = lazy.Regexp(`(?i)[?&"](?:(?:page|page_?(?:num|number|no))(?:=|": ?"?)(?:[2-9]|1\d)|` +
	`(?:offset|skip|start|start_?at)(?:=|": ?"?)[1-9]|` +
	`\w*(?:cursor|after|before|page_?token|max_?id)(?:=|": ?"?)(?:1\b|` + landmark.Answer + `))`)

// asksWhoAmI recognises the request with which a server checks its token, mostly through a library that is not read.
var asksWhoAmI = lazy.Regexp(`(?i)/(?:user|me|myself|self|who-?am-?i|current_?user|userinfo)(?:\.json)?/?$`)

// answer makes up the JSON for one request.
type answer struct {
	origin *url.URL
	noMore bool
}

// jsonFor returns the fields that the server's code reads of the reply to a request, or {} where none are known.
func jsonFor(replies []evidence.Reply, address string, sent []byte) string {
	at, err := url.Parse(address)
	if err != nil {
		return "{}"
	}
	a := answer{origin: at, noMore: laterPage().Match(sent)}
	document := any(map[string]any{})
	if shape := shapeFor(replies, at.Path); shape != nil && (shape.Fields != nil || shape.Item != nil) {
		document = a.value("", shape)
	}
	if fields, ok := document.(map[string]any); ok && asksWhoAmI().MatchString(at.Path) {
		for _, name := range strings.Fields("id login name username email") {
			if fields[name] == nil {
				fields[name] = a.byName(name)
			}
		}
	}
	// Token exchanges are mostly left to libraries, whose code is not read. Their reply is that of RFC 6749.
	if fields, ok := document.(map[string]any); ok && strings.Contains(string(sent), "grant_type") {
		fields["access_token"], fields["token_type"], fields["expires_in"] = landmark.Answer, "Bearer", 3600
	}
	text, _ := json.Marshal(document) // it holds only what JSON can
	return string(text)
}

// shapeFor picks the reply whose known pieces cover most of the path.
func shapeFor(replies []evidence.Reply, path string) (best *evidence.Shape) {
	most := -1
	for _, reply := range replies {
		rest, covered, found := path, 0, true
		for i := 0; i < len(reply.Path) && found; i++ {
			_, rest, found = strings.Cut(rest, reply.Path[i])
			covered += len(reply.Path[i])
		}
		if found && covered > most {
			best, most = reply.Shape, covered
		}
	}
	return best
}

func (a answer) value(name string, shape *evidence.Shape) any {
	switch {
	case len(shape.Fields) > 0:
		fields := map[string]any{}
		for field, inner := range shape.Fields {
			// An error that the code compares with 0 has to be there.
			if inner.Value == "0" || !endsIn(field, "absent") && !startsIn(field, "absent-first") {
				fields[field] = a.value(field, inner)
			}
		}
		return fields
	case shape.Item != nil && a.noMore:
		return []any{}
	case shape.Item != nil:
		return []any{a.value(strings.TrimSuffix(name, "s"), shape.Item)}
	case json.Valid([]byte(shape.Value)):
		return json.RawMessage(shape.Value)
	}
	return a.byName(name)
}

// byName makes up a value of which only the name is known. An address leads back to the
// same service, so that following it is no new contact.
func (a answer) byName(name string) any {
	switch {
	case endsIn(name, "true"), startsIn(name, "true-first"):
		return true
	case startsIn(name, "lifetime-first"):
		return 3600
	case endsIn(name, "number"):
		return 1
	case endsIn(name, "url"):
		return a.origin.Scheme + "://" + a.origin.Host + "/" + landmark.Answer
	case endsIn(name, "host"):
		return a.origin.Hostname()
	case endsIn(name, "email"):
		return landmark.Answer + "@acme.invalid"
	case endsIn(name, "time"):
		return "2025-01-01T12:00:00Z"
	case endsIn(name, "object"):
		return map[string]any{}
	}
	return landmark.Answer
}

func endsIn(name, section string) bool {
	all := words.Split(name)
	return len(all) > 0 && catalog.Listed("replies", section, all[len(all)-1].Text)
}

func startsIn(name, section string) bool {
	all := words.Split(name)
	return len(all) > 0 && catalog.Listed("replies", section, all[0].Text)
}
