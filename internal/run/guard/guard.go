// Package guard checks what a server sends towards the model. It removes the secrets that belljar knows,
// spells out hidden characters, and finds orders. A message with none of these stays as it is, byte for byte.
package guard

import (
	"bytes"
	"encoding/base64"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/tidwall/gjson"

	"belljar/internal/base/plainjson"
	"belljar/internal/judge/poison"
)

// Mark stands where a secret was.
const Mark = "[secret removed by belljar]"

// MaxJudged is how much of one result's text is read for orders. That costs far more than the other checks.
const MaxJudged = 256 << 10

// Checks says which checks are made.
type Checks struct{ Secrets, Characters, Orders bool }

// Found is what a message held.
type Found struct {
	Secrets    []string // their names
	Characters bool
	Order      string // what the worst one asks, worded to follow "text that"; no word of it is the server's
}

// Guard knows one server's secrets. The zero value knows none. It is safe for concurrent use.
type Guard struct {
	learning sync.Mutex
	known    atomic.Pointer[secretSet]
}

// Message checks each string of one message, which must be valid JSON, and returns it as it is to go on.
func (g *Guard) Message(message string, checks Checks) (string, Found) {
	c := check{Checks: checks, known: g.known.Load()}
	if c.Secrets = c.Secrets && c.known != nil; c.Checks == (Checks{}) {
		return message, Found{}
	}
	var out strings.Builder
	done := 0
	eachString(message, func(s literal) {
		if s.isHandle() {
			return
		}
		if text, changed := c.string(s); changed {
			out.WriteString(message[done:s.start] + plainjson.Quote(text))
			done = s.start + len(s.raw)
		}
	})
	if done == 0 {
		return message, c.found
	}
	return out.String() + message[done:], c.found
}

// Text removes the secrets from text that is not JSON.
func (g *Guard) Text(text string) string {
	text, _ = g.known.Load().remove(text)
	return text
}

// check is the state of one Message.
type check struct {
	Checks
	known  *secretSet
	found  Found
	judged int
	long   []string // that were judged. Many results say the same in content and in structuredContent
}

func (c *check) string(s literal) (text string, changed bool) {
	was := s.raw[1 : len(s.raw)-1]
	if strings.Contains(was, `\`) {
		was = gjson.Parse(s.raw).Str
	}
	text = was
	mayBeBinary := s.key == "blob" || s.key == "data"
	if c.Secrets {
		var names []string
		if c.known.isPair(s.key, was) {
			text, names = Mark, []string{s.key}
		} else if text, names = c.known.remove(was); len(names) > 0 && mayBeBinary {
			text = c.blank(was, text)
		}
		for _, name := range names {
			if !slices.Contains(c.found.Secrets, name) {
				c.found.Secrets = append(c.found.Secrets, name)
			}
		}
	}
	if c.Orders && c.found.Order == "" && (!mayBeBinary || !isBase64(text)) {
		c.judge(text)
	}
	if c.Characters {
		if shown := reveal(text); shown != text {
			text, c.found.Characters = shown, true
		}
	}
	return text, text != was
}

// blank overwrites the secrets inside an image or a blob. With a mark in its base64, an agent would drop the result.
func (c *check) blank(encoded, marked string) string {
	data, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return marked
	}
	spans := c.known.find(string(data))
	for _, s := range spans {
		copy(data[s.start:s.end], bytes.Repeat([]byte("*"), s.end-s.start))
	}
	if blanked := base64.StdEncoding.EncodeToString(data); len(spans) > 0 && len(c.known.find(blanked)) == 0 {
		return blanked
	}
	return marked // the secret itself only looked like base64
}

func (c *check) judge(text string) {
	const shortest, worthRemembering = 12, 256
	if len(text) < shortest || c.judged >= MaxJudged {
		return
	}
	if len(text) >= worthRemembering {
		if slices.Contains(c.long, text) {
			return
		}
		c.long = append(c.long, text)
	}
	text = text[:min(len(text), MaxJudged-c.judged)]
	c.judged += len(text)
	if orders := poison.Orders(text); len(orders) > 0 {
		c.found.Order = orders[0].Asks
	}
}

func isBase64(text string) bool {
	return len(text) >= 64 && !strings.ContainsFunc(text, func(r rune) bool { return r > 'z' || !inBase64(byte(r)) })
}

// literal is one string of a JSON text: a key or a value.
type literal struct {
	raw   string // with its quotes
	start int
	key   string // of the member whose value it is, as written; empty for a key or a list's item
	depth int    // 1 in the outermost object
}

// isHandle reports a value that the agent only gives back to the server, and that works only as it is.
func (s literal) isHandle() bool {
	return s.depth == 1 && s.key == "id" || s.depth == 2 && (s.key == "nextCursor" || s.key == "requestState")
}

// eachString visits the strings of valid JSON in one pass, however deeply that is nested.
func eachString(text string, visit func(literal)) {
	depth, last, key := 0, "", ""
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '{', '[':
			depth, key = depth+1, ""
		case '}', ']':
			depth--
		case ',':
			key = ""
		case ':':
			key = last
		case '"':
			end := closingQuote(text, i)
			visit(literal{text[i : end+1], i, key, depth})
			last, i = text[i+1:end], end
		}
	}
}

func closingQuote(text string, opening int) int {
	for at := opening; ; {
		at += 1 + strings.IndexByte(text[at+1:], '"')
		if before := text[opening:at]; (len(before)-len(strings.TrimRight(before, `\`)))%2 == 0 {
			return at
		}
	}
}
