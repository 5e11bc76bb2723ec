package tokenproxy

import (
	"bytes"
	"io"
	"net"
	"net/http"
	"net/textproto"
	"slices"
	"strconv"
	"strings"
	"time"

	"belljar/internal/base/clip"
	"belljar/internal/base/words"
	"belljar/internal/secret/binding"
)

// The bodies that are read whole: small ones, and larger ones whose fields matter. All others stream.
const (
	smallBody   = 64 << 10
	largeBody   = 16 << 20
	maxBuffered = 64 << 20 // for all requests together
)

// maxRequests bounds those that are under way. More are broken off, as the gateway does with connections.
const maxRequests = 1024

// exchange is one request, and its reply.
type exchange struct {
	*connection
	binding.Message
	label   string
	whole   bool      // Body is all of the body
	rest    io.Reader // if not, what follows it
	weight  int64     // of maxBuffered
	swapped []string  // the names of the secrets that were put in
}

func (c *connection) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c.served.Store(true)
	defer c.open.Add(-1)
	if c.open.Add(1) > maxRequests {
		panic(http.ErrAbortHandler)
	}
	x := &exchange{connection: c}
	x.Message = binding.Message{
		Method: r.Method, Path: r.URL.EscapedPath(), Query: r.URL.RawQuery, Header: textproto.MIMEHeader(r.Header.Clone()),
	}
	// A path that net/url would escape otherwise goes on as it came.
	if raw, _, _ := strings.Cut(r.RequestURI, "?"); strings.HasPrefix(raw, "/") && !strings.HasPrefix(raw, "//") {
		x.Path = raw
	}
	x.Header.Set("Host", r.Host)
	x.label = x.Verb() + " " + hostOf(c.to) + clip.Head(x.Path, 200)
	defer func() { c.buffered.Release(x.weight) }()
	if err := x.readBody(r); err != nil {
		panic(http.ErrAbortHandler)
	}
	refusal := x.checkRules()
	if refusal == nil {
		refusal = x.putSecrets()
	}
	if c.cfg.Decided != nil {
		c.cfg.Decided(net.JoinHostPort(c.to.Host, strconv.Itoa(int(c.to.Port))), refusal == nil)
	}
	if refusal != nil {
		x.report(*refusal)
		refusal.answer(w, http.StatusForbidden)
		return
	}
	x.forward(w, r)
}

func (x *exchange) report(r Refusal) {
	r.Request = x.label
	x.cfg.Report(r)
}

// hasFields reports whether the body is of a kind that has named fields.
func (x *exchange) hasFields() bool {
	kind := strings.ToLower(x.Header.Get("Content-Type"))
	return words.ContainsAny(kind, "/json", "+json", "/x-www-form-urlencoded") && !strings.Contains(kind, "grpc")
}

func (x *exchange) readBody(r *http.Request) (err error) {
	x.rest = r.Body
	size := r.ContentLength
	inField := func(b binding.Binding) bool { return b.Place.Kind == binding.Field }
	if size < 0 || size > smallBody {
		if size < 0 {
			size = largeBody
		}
		matters := x.limits(x.to) || slices.ContainsFunc(x.bound, inField)
		if !matters || !x.hasFields() || size > largeBody || x.buffered.Acquire(r.Context(), size) != nil {
			return nil
		}
		x.weight = size
	}
	if x.Body, err = io.ReadAll(io.LimitReader(r.Body, size+1)); int64(len(x.Body)) < x.weight {
		x.buffered.Release(x.weight - int64(len(x.Body)))
		x.weight = int64(len(x.Body))
	}
	if x.whole = int64(len(x.Body)) <= size; !x.whole {
		x.rest, x.Body = io.MultiReader(bytes.NewReader(x.Body), r.Body), nil
	}
	return err
}

// checkRules holds a request to a limited host to its rules.
func (x *exchange) checkRules() *Refusal {
	if x.Method == http.MethodConnect || !strings.HasPrefix(x.Path, "/") {
		return new(x.cannotRead(x.to, "it asks for a tunnel, or names no path"))
	}
	if !x.limits(x.to) {
		return nil
	}
	rules := slices.DeleteFunc(slices.Clone(*x.rules.Load()), func(r binding.Rule) bool {
		return !r.At(x.to.Host, x.to.Port)
	})
	why := x.Disguised()
	if !x.IsFor(x.to.Host) {
		why = "its Host header names another host"
	} else if !x.whole && x.hasFields() {
		why = "its body is too large to be checked"
	}
	switch {
	case why != "":
		return &Refusal{Why: why + ", and requests to this host are limited", Rule: binding.Everything(hostOf(x.to)).String()}
	case slices.ContainsFunc(rules, func(r binding.Rule) bool { return r.Allows(&x.Message) }):
		return nil
	}
	rule := binding.RuleFor(x.to.Host, int(x.to.Port), &x.Message, func(segment string, _ bool) string {
		if _, found := x.placeholderIn([]byte(segment)); found {
			return "*"
		}
		return ""
	})
	return &Refusal{Why: "it is not among the requests that this host may get", Rule: rule.String()}
}

// putSecrets swaps each placeholder that stands where its secret is bound. Any other keeps the request from being sent.
func (x *exchange) putSecrets() (refusal *Refusal) {
	// Clients copy the last URL there, whatever it holds.
	referer := x.Header["Referer"]
	delete(x.Header, "Referer")
	isForHost := x.IsFor(x.to.Host)
	x.Edit(func(place binding.Place, text string) string {
		for _, s := range x.cfg.Secrets {
			if !strings.Contains(text, s.Placeholder) {
				continue
			}
			at, times := binding.PlaceOf(place, text, s.Placeholder), -1
			if at.Kind == binding.Path {
				times = 1 // a second one has another place
			}
			if !x.isBound(x.bound, s, at) {
				refusal = new(x.misplaced(x.to, s, at))
				continue
			}
			text, x.swapped = strings.Replace(text, s.Placeholder, s.Value, times), append(x.swapped, s.Name)
		}
		return text
	})
	if s, found := x.leftOver(); found && refusal == nil {
		refusal = new(x.misplaced(x.to, s, binding.Place{}))
	}
	if referer != nil {
		x.Header["Referer"] = referer
	}
	switch {
	case refusal != nil || len(x.swapped) == 0:
		return refusal
	case !isForHost || x.Header["X-Forwarded-Host"] != nil || x.Method == http.MethodTrace:
		return &Refusal{Why: "it would have " + x.swapped[0] + " passed to another host, or sent back", Hold: x.swapped[0]}
	case x.state == nil && x.to.Host != "localhost":
		return &Refusal{Why: "it would send " + x.swapped[0] + " over the network unencrypted", Hold: x.swapped[0]}
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	x.swap = time.Now()
	return nil
}

// leftOver finds a placeholder that is encoded, or in no named place.
func (x *exchange) leftOver() (Secret, bool) {
	head := append(make([]byte, 0, 1024), x.Path+"?"+x.Query...)
	for _, values := range x.Header {
		for _, value := range values {
			head = append(append(head, '\n'), value...)
		}
	}
	if s, found := x.placeholderIn(head); found {
		return s, true
	}
	return x.placeholderIn(x.Body)
}
