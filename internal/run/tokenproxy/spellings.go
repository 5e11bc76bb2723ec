package tokenproxy

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"belljar/internal/secret/binding"
)

// maxLead is how much of a secret a stream must end in for that to be held back. Holding back less would stall
// a stream whose message ends in the secret's first letter, and would tell the server which letter that is.
const maxLead = 8

// spellings are the usual encodings of some values, each with a stand-in of the same length, so that
// lengths and frames around them stay right.
type spellings struct {
	pairs   []pair
	longest int
}

type pair struct{ text, standIn []byte }

// add leaves out the public parts, which a value shares with its stand-in.
func (s *spellings) add(value, standIn string) {
	if start, end := binding.Difference(value, standIn); len(value) == len(standIn) && len(value)-start-end >= maxLead {
		value, standIn = value[start:len(value)-end], standIn[start:len(standIn)-end]
	}
	others := spell(standIn)
	for i, text := range spell(value) {
		if !slices.ContainsFunc(s.pairs, func(p pair) bool { return string(p.text) == text }) {
			fitted := (others[i] + strings.Repeat("x", len(text)))[:len(text)]
			s.pairs, s.longest = append(s.pairs, pair{[]byte(text), []byte(fitted)}), max(s.longest, len(text))
		}
	}
}

func spell(value string) []string {
	quoted, _ := json.Marshal(value)
	inHex := hex.EncodeToString([]byte(value))
	texts := []string{
		value, url.QueryEscape(value), url.PathEscape(value), string(quoted[1 : len(quoted)-1]),
		strings.ReplaceAll(value, "/", `\/`), strings.ToLower(value), strings.ToUpper(value), inHex, strings.ToUpper(inHex),
	}
	return append(texts, binding.InBase64(value)...)
}

func (s *spellings) in(data []byte) bool {
	return slices.ContainsFunc(s.pairs, func(p pair) bool { return bytes.Contains(data, p.text) })
}

// replace works in place.
func (s *spellings) replace(data []byte) []byte {
	for _, p := range s.pairs {
		for rest := data; ; {
			at := bytes.Index(rest, p.text)
			if at < 0 {
				break
			}
			rest = rest[at+copy(rest[at:], p.standIn):]
		}
	}
	return data
}

func (s *spellings) text(text string) string { return string(s.replace([]byte(text))) }

func (s *spellings) header(h http.Header) {
	for name, values := range h {
		if s.in([]byte(strings.ToLower(name))) {
			delete(h, name)
		}
		for i := range values {
			values[i] = s.text(values[i])
		}
	}
}

// begun measures the end of data that may be the start of a value.
func (s *spellings) begun(data []byte) (n int) {
	for _, p := range s.pairs {
		lead := p.text[:min(maxLead, len(p.text)/2)]
		for rest := data[max(0, len(data)-len(p.text)+1):]; ; rest = rest[1:] {
			at := bytes.Index(rest, lead)
			if at < 0 {
				break
			}
			if rest = rest[at:]; bytes.HasPrefix(p.text, rest) {
				n = max(n, len(rest))
				break
			}
		}
	}
	return n
}

// cleaner replaces values in a stream, in bounded memory.
type cleaner struct {
	from   io.Reader
	values *spellings
	// finite says that nobody waits for a piece of the stream, so that its end can always be held back.
	finite bool

	buf         []byte
	sent, ready int // what lies before sent is kept to find a value that began there
	err         error
}

func (c *cleaner) Read(p []byte) (int, error) {
	for c.sent == c.ready && c.err == nil {
		c.fill(len(p))
	}
	n := copy(p, c.buf[c.sent:c.ready])
	if c.sent += n; c.sent < c.ready {
		return n, nil
	}
	return n, c.err
}

func (c *cleaner) fill(size int) {
	done := max(0, c.sent-maxLead)
	c.buf, c.sent = c.buf[:copy(c.buf, c.buf[done:])], c.sent-done
	// The buffer starts small, as most replies are.
	c.buf = slices.Grow(c.buf, max(min(2*cap(c.buf), size), 2048))
	n, err := c.from.Read(c.buf[len(c.buf):cap(c.buf)])
	c.buf, c.err = c.values.replace(c.buf[:len(c.buf)+n]), err
	held := 0
	switch {
	case errors.Is(err, io.EOF):
	case c.finite:
		held = c.values.longest
	default:
		held = c.values.begun(c.buf)
	}
	c.ready = max(c.sent, len(c.buf)-held)
}
