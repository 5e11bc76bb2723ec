package trace

import (
	"cmp"
	"strings"

	"belljar/internal/base/words"
	"belljar/internal/evidence"
	"belljar/internal/source/ir"
)

func (t *tracer) noteRequest(c *call) {
	s, address := t.record(evidence.SinkNetwork, c, ""), addressOf(c)
	// An argument in the path or query of a fixed service does not choose where the request goes.
	if url := address.asText(); !words.Listed(requestBody, c.name) &&
		(strings.HasPrefix(url, argumentHole) || strings.Contains(url, "://"+argumentHole)) {
		t.trace(s, address.flows)
	}
	t.noteSent(c, c.flows(), hostAsked(c, maxHops))
}

// addressOf returns the URL or host among the arguments of a request.
func addressOf(c *call) *value {
	first := c.arg(0)
	switch {
	case c.name == "request" && c.module.language == ir.Python, strings.HasPrefix(c.name, "NewRequest"),
		strings.HasPrefix(c.name, "Dial"):
		first = c.arg(1 + strings.Count(c.name, "Context"))
	case first.kind == kList && len(first.box.items) > 0: // (host, port)
		first = first.box.items[0]
	}
	return cmp.Or(c.named.field("url"), first.field("baseURL", "url", "hostname", "host"), first)
}

// hostAsked returns the literal host in a request, or in one of the last few calls that built it.
func hostAsked(c *call, hops int) (host string) {
	if c == nil || hops == 0 {
		return ""
	}
	if name := c.option("hostname", "host"); name != nil {
		host = hostOf("//" + name.asText())
	}
	if hasWord(c.name, "connect", "dial") { // these take a bare host, before or after a port
		host = cmp.Or(host, hostOf("//"+addressOf(c).asText()), hostOf("//"+c.arg(1).asText()))
	}
	return cmp.Or(hostOf(addressOf(c).asText()), host,
		hostAsked(cmp.Or(c.receiver, unknown).call, hops-1), hostAsked(c.arg(0).call, hops-1))
}

const maxHops = 3

// notePrefixTest recognises a loop that takes only the variables with a prefix from the environment.
func (t *tracer) notePrefixTest(c *call) {
	if strings.EqualFold(c.name, "startsWith") || c.name == "starts_with" || c.name == "HasPrefix" {
		if f := merge(flowsOf(c.receiver), c.flows()).find(fromEnvironment); f != nil {
			t.byPath[f.name].picksVariables = true
		}
	}
}

func (t *tracer) noteSent(c *call, flows *flow, host string) {
	for f := flows; f != nil; f = f.next {
		s := f.read
		if f.kind == fromEnvironment && !t.byPath[f.name].picksVariables {
			s = t.record(evidence.SinkEnvironment, c, "")
		}
		if s != nil && s.host == "" {
			s.sent, s.host = &site{c.module, c.pos}, host
		}
	}
}
