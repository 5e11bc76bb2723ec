package binding

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"maps"
	"net/netip"
	"net/textproto"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"belljar/internal/base/hostlist"
	"belljar/internal/base/words"
)

// maxNesting is how deep in JSON a field may lie.
const maxNesting = 6

// Message is an HTTP request, with its path and query as they were sent.
type Message struct {
	Method, Path, Query string
	Header              textproto.MIMEHeader
	Body                []byte
}

// Recorded reads a request as the sinkhole recorded it, in HTTP/1 or as the fields of HTTP/2.
func Recorded(data []byte) (m Message, ok bool) {
	head, body, _ := bytes.Cut(data, []byte("\r\n\r\n"))
	m.Header, m.Body = textproto.MIMEHeader{}, body
	target := ""
	for i, line := range strings.Split(string(head), "\r\n") {
		pseudo := strings.HasPrefix(line, ":")
		switch name, value, _ := strings.Cut(strings.TrimPrefix(line, ":"), ":"); {
		case pseudo && name == "method":
			m.Method = strings.TrimSpace(value)
		case pseudo && name == "path":
			target = strings.TrimSpace(value)
		case pseudo && name == "authority":
			m.Header.Set("Host", strings.TrimSpace(value))
		case pseudo:
		case i == 0:
			m.Method, target, _ = strings.Cut(line, " ")
			target, _, _ = strings.Cut(target, " HTTP/1.")
		default:
			m.Header.Add(name, strings.TrimSpace(value))
		}
	}
	m.Path, m.Query, _ = strings.Cut(target, "?")
	return m, isMethod(m.Method) && strings.HasPrefix(m.Path, "/")
}

// An Editor is given the decoded text at a place, and returns it, changed or not. For
// the path, the place has no name: that depends on where in the text a secret stands.
type Editor func(at Place, text string) string

// Edit visits every place of the message. What the editor leaves as it is stays byte for byte.
func (m *Message) Edit(edit Editor) {
	m.EditHead(edit)
	m.EditBody(edit)
}

// EditHead visits the path, the query and the headers.
func (m *Message) EditHead(edit Editor) {
	if path, err := url.PathUnescape(m.Path); err == nil {
		if edited := edit(Place{Kind: Path}, path); edited != path {
			m.Path = editEscaped(m.Path, path, edited)
		}
	}
	m.Query = editPairs(m.Query, Query, edit)
	for _, name := range slices.Sorted(maps.Keys(m.Header)) {
		for i, value := range m.Header[name] {
			m.Header[name][i] = editHeader(Place{Header, name}, value, edit)
		}
	}
}

// editEscaped makes in an escaped path the change from was to now, and keeps the escapes around it.
func editEscaped(escaped, was, now string) string {
	start, end := Difference(was, now)
	offset := func(decoded int) (at int) {
		for range decoded {
			if at++; escaped[at-1] == '%' {
				at += 2
			}
		}
		return at
	}
	middle := (&url.URL{Path: "/" + now[start:len(now)-end]}).EscapedPath()[1:]
	return escaped[:offset(start)] + middle + escaped[offset(len(was)-end):]
}

// Difference returns how many bytes two texts share at their start, and besides those at their end.
func Difference(a, b string) (start, end int) {
	shorter := min(len(a), len(b))
	for start < shorter && a[start] == b[start] {
		start++
	}
	for start+end < shorter && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	return start, end
}

func editHeader(at Place, value string, edit Editor) string {
	if edited := edit(at, value); edited != value {
		return edited
	}
	// Basic is the usual scheme, but others, such as Elasticsearch's ApiKey, encode a login in the same way.
	scheme, encoded, _ := strings.Cut(value, " ")
	login, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil || len(login) == 0 {
		return value
	}
	if edited := edit(at, string(login)); edited != string(login) {
		return scheme + " " + base64.StdEncoding.EncodeToString([]byte(edited))
	}
	return value
}

func editPairs(text string, kind Kind, edit Editor) string {
	pairs := strings.Split(text, "&")
	for i, pair := range pairs {
		rawName, rawValue, _ := strings.Cut(pair, "=")
		name, nameErr := url.QueryUnescape(rawName)
		value, valueErr := url.QueryUnescape(rawValue)
		if nameErr != nil || valueErr != nil || name == "" {
			continue
		}
		at := Place{kind, name}
		if edited := edit(at, value); edited != value {
			pairs[i] = rawName + "=" + url.QueryEscape(edited)
		} else if value != rawValue { // a client that joins strings leaves a token's + as it is
			pairs[i] = pair[:len(pair)-len(rawValue)] + edit(at, rawValue)
		}
	}
	return strings.Join(pairs, "&")
}

// EditBody visits the fields of a form, or the strings of JSON.
func (m *Message) EditBody(edit Editor) {
	switch {
	case m.isUpload():
	case json.Valid(m.Body): // which also bounds nesting
		var edited []byte
		done := 0
		walk(gjson.ParseBytes(m.Body), "", maxNesting, func(name string, v gjson.Result) {
			if text := edit(Place{Field, name}, v.Str); text != v.Str {
				quoted, _ := json.Marshal(text)
				edited, done = append(append(edited, m.Body[done:v.Index]...), quoted...), v.Index+len(v.Raw)
			}
		})
		if done > 0 {
			m.Body = append(edited, m.Body[done:]...)
		}
	case strings.HasPrefix(strings.ToLower(m.Header.Get("Content-Type")), "application/x-www-form-urlencoded"):
		m.Body = []byte(editPairs(string(m.Body), Field, edit))
	}
}

// isUpload reports a body that the service is likely to keep as a file. Clients also send
// JSON as plain text or as a form.
func (m *Message) isUpload() bool {
	kind := strings.ToLower(m.Header.Get("Content-Type"))
	if words.ContainsAny(kind, "json", "x-www-form-urlencoded") {
		return false
	}
	return m.Method == "PUT" || kind != "" && !strings.HasPrefix(kind, "text/plain")
}

// walk visits each named string. The items of a list go by the list's name.
func walk(v gjson.Result, name string, depth int, visit func(string, gjson.Result)) {
	if v.Type == gjson.String && name != "" {
		visit(name, v)
	} else if v.Type == gjson.JSON && depth > 0 {
		for key, item := range v.ForEach {
			inner := name
			if key.Type == gjson.String {
				inner = strings.TrimPrefix(name+"."+key.Str, ".")
			}
			walk(item, inner, depth-1, visit)
		}
	}
}

func (m *Message) has(holds func(at Place, text string) bool) (found bool) {
	m.Edit(func(at Place, text string) string {
		found = found || holds(at, text)
		return text
	})
	return found
}

// Signed reports whether the request bears a signature, which a change of its secret could break.
func (m *Message) Signed() bool {
	return m.has(func(at Place, text string) bool {
		if at.Kind == Header && at.ForCredential() && strings.Contains(strings.ToLower(text), "signature=") {
			return true
		}
		// A field such as an email's signature is prose.
		return len(text) >= 20 && !strings.Contains(text, " ") && !strings.Contains(at.Name, ".") &&
			words.Split(at.Name).Holds("signature", "sig", "sign", "hmac", "proof")
	})
}

// HasCredential reports whether the request has a header that is meant for one.
func (m *Message) HasCredential() bool {
	return m.has(func(at Place, _ string) bool { return at.Name != "Cookie" && Place{}.Covers(at) })
}

// IsFor reports whether the request's Host header, if it has one, names the host to which it was sent.
func (m *Message) IsFor(host string) bool {
	named := (&url.URL{Host: m.Header.Get("Host")}).Hostname()
	if addr, err := netip.ParseAddr(named); err == nil {
		named = hostlist.OfAddress(addr)
	}
	return named == "" || hostlist.Canonical(named) == hostlist.Spell(host, 0)
}

// PlaceOf completes the place of a text that holds a secret.
func PlaceOf(at Place, text, secret string) Place {
	if at.Kind == Path {
		at.Name, _, _ = strings.Cut(text, secret)
	}
	return at
}

// Verb returns the method as request rules spell it.
func (m *Message) Verb() string {
	if m.Method == "GET" && strings.EqualFold(m.Header.Get("Upgrade"), "websocket") {
		return WebSocket
	}
	return m.Method
}
