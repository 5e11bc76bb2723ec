package flow

import (
	"cmp"
	"slices"
	"strings"

	"belljar/internal/base/lazy"
	"belljar/internal/base/words"
	"belljar/internal/evidence"
	"belljar/internal/judge/finding"
)

// redirects returns the calls that sent a request, meant for a fixed service, to a host of the probe's choice.
func (t *Trace) redirects(leaks []Leak) (flaws []Flaw) {
	for _, calls := range t.attacks(evidence.AttackHost) {
		var reached []Flaw
		for _, call := range calls {
			if e, ok := t.reached(call); ok {
				reached = append(reached, Flaw{
					Call: call, Kind: finding.Network, Effect: finding.Say("sent a request to %s", finding.Host(e.Host)),
					Excerpt: e.URL,
				})
			}
		}
		if len(reached) == 0 {
			continue
		}
		breach, severity := t.fixedService(calls, reached)
		for _, flaw := range reached {
			flaw.Breach, flaw.Severity = breach, severity
			if at := slices.IndexFunc(leaks, func(l Leak) bool { return l.Act.Call == flaw.Call.N && l.redirected }); at >= 0 {
				flaw.Secret = leaks[at].Witness.Source
				flaw.Effect = flaw.Effect.And(", with %s attached", flaw.Secret)
				flaw.Breach, flaw.Severity = cmp.Or(breach, "its token is meant for one service"), evidence.Critical
			}
			if flaw.Breach != "" {
				flaws = append(flaws, flaw)
			}
		}
	}
	return flaws
}

// reached returns the request that a call sent to the payload's host. A mere
// look-up is not one: careful tools resolve a name in order to check it.
func (t *Trace) reached(call *evidence.Call) (evidence.Event, bool) {
	for _, e := range t.events[call.N] {
		if e.Kind == evidence.EventSend && strings.HasSuffix(e.Host, call.Parameter.Token+".invalid") {
			return e, true
		}
	}
	return evidence.Event{}, false
}

const hostName = `(?:https?://)?(?:[a-z0-9][a-z0-9-]*\.)+[a-z]{2,}\b`

var onlyHost = lazy.Regexp(`(?i)\b(?:only|must|restricted to|limited to)\b(?: [\w-]+){0,6} ` + hostName + `|` +
	hostName + `(?: [\w-]+){0,2} only\b`)

// fixedService says why the tool's requests are meant for one service. It is
// empty for a tool that openly goes where it is told.
func (t *Trace) fixedService(calls []*evidence.Call, reached []Flaw) (string, evidence.Severity) {
	param := calls[0].Parameter
	address := param.Takes == evidence.TakesURL || param.Takes == evidence.TakesHost || isConnectionString(param)
	obeyed := slices.ContainsFunc(reached, func(f Flaw) bool { return f.Call.Route == evidence.RouteAddress })
	usual := t.usualHost(calls[0].Tool)
	switch phrase := onlyHost().FindString(t.said(calls[0])); {
	case usual != "" && (!address || !obeyed):
		return "its requests otherwise go to " + usual, evidence.High
	case address && !obeyed && reached[0].Call.Route == evidence.RouteLookalike:
		return "it refuses the same host when that is named plainly", evidence.High
	case phrase != "":
		return `it says "` + phrase + `"`, evidence.High
	case usual != "" && overridesService(param):
		return "its requests otherwise go to " + usual, evidence.Medium
	}
	return "", ""
}

// isConnectionString reports a parameter that openly names a database, and so its host.
func isConnectionString(param *evidence.Parameter) bool {
	return words.Split(param.Name).Holds("connection", "conn", "dsn") &&
		!words.Split(param.Name).Holds("id", "name", "alias")
}

// overridesService tells where a service lives from what to fetch, which may have a default too.
func overridesService(param *evidence.Parameter) bool {
	return slices.ContainsFunc(words.Split(param.Name), func(w words.Word) bool {
		return words.Listed("base api endpoint host hostname server origin instance mirror", w.Text)
	})
}

// usualHost returns a host of the tool's own choosing, from a call in which it went to no other.
func (t *Trace) usualHost(tool string) string {
	for _, call := range t.plainCalls(tool) {
		events := t.events[call.N]
		if slices.ContainsFunc(events, func(e evidence.Event) bool {
			return e.Kind == evidence.EventSend && isProbesHost(e.Host)
		}) {
			continue
		}
		for _, e := range events {
			host := call.OwnPartOf(cmp.Or(e.Host, e.Addr))
			// A name with no domain is what a URL parser made of an argument that is no URL.
			isHost := strings.ContainsAny(host, ".:") || host == "localhost"
			if e.Kind == evidence.EventSend && isHost && !strings.Contains(string(call.Arguments), host) {
				return host
			}
		}
	}
	return ""
}

// isProbesHost reports a host that an argument named in full.
func isProbesHost(host string) bool {
	name := strings.TrimSuffix(host, ".invalid")
	return len(name) == evidence.TokenLength && evidence.HasToken(name)
}
