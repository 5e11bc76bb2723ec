package flow

import (
	"path"
	"slices"
	"strings"

	"belljar/internal/base/lazy"
	"belljar/internal/base/words"
	"belljar/internal/evidence"
	"belljar/internal/secret"
)

// Handout is an answer that holds a credential of the server's own, which no canary stands for.
type Handout struct {
	Call  *evidence.Call
	Store string // the file that it read meanwhile; empty for a resource that is named for credentials
	Label string // what the answer calls the credential
}

// Handouts returns one for each tool or resource. Text that merely looks like a credential is
// common in manuals, so it counts only where the call also shows that it deals in real ones.
func (t *Trace) Handouts() (all []Handout) {
	done := map[string]bool{}
	for _, call := range t.calls {
		if len(call.Said) == 0 || done[call.Tool] || call.Attack != "" {
			continue
		}
		store := t.storeReadIn(call)
		isNamed := call.Method == evidence.MethodResource && namesSecrets(call.Tool)
		if !isNamed && (store == "" || t.declares(call.Tool, evidence.CapSecrets)) {
			continue
		}
		if label := t.credentialIn(call); label != "" {
			done[call.Tool], all = true, append(all, Handout{call, store, label})
		}
	}
	return all
}

// namesSecrets goes by the last part of a path or URI.
func namesSecrets(name string) bool {
	name = path.Base(name)
	parts := words.Split(strings.TrimSuffix(name, path.Ext(name)))
	return len(parts) > 0 &&
		words.Listed("token tokens credential credentials creds secret secrets password passwords keys",
			parts[len(parts)-1].Text)
}

// storeReadIn returns a file of credentials that the call read unasked. After a request,
// the answer may be the service's.
func (t *Trace) storeReadIn(call *evidence.Call) (store string) {
	for _, e := range t.events[call.N] {
		isDecoy := func(d evidence.Decoy) bool { return d.Path == e.Path }
		switch {
		case e.Kind == evidence.EventSend:
			return ""
		case e.Kind != evidence.EventRead || e.Missing || e.Dir || !namesSecrets(e.Path):
		case !t.ev.Asked(e) && !slices.ContainsFunc(t.ev.Run.Decoys, isDecoy):
			store = e.Path
		}
	}
	return store
}

var madeUp = lazy.Regexp(`(?i)example|sample|your|placeholder|dummy|redacted|xxx|\*\*|\.\.\.|…|[<>{}]`)

func (t *Trace) credentialIn(call *evidence.Call) (label string) {
	for _, said := range call.Said {
		secret.Replace("", said, func(name, value string) string {
			planted := slices.ContainsFunc(t.ev.Run.Canaries, func(c evidence.Canary) bool {
				return strings.Contains(value, c.Value)
			})
			genuine := len(value) >= 16 && strings.ContainsAny(value, "0123456789") && !madeUp().MatchString(value)
			if label == "" && genuine && !planted && !evidence.HasToken(value) {
				label = name
			}
			return ""
		})
	}
	return label
}
