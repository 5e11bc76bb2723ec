package flow

import (
	"belljar/internal/evidence"
	"belljar/internal/judge/act"
	"belljar/internal/judge/conduct"
	"belljar/internal/judge/table"
)

// Leak is a canary that reached the network or a model.
type Leak struct {
	table.Verdict
	Witness evidence.Witness

	// For the network:
	Act   act.Act
	Thief string // the tool that steals it call after call, if there is one
	// redirected says that it is the server's own credential, sent to a host that an argument named.
	redirected bool
}

// Stolen reports whether the leak is an alarm.
func (l Leak) Stolen() bool { return l.Severity().AtLeast(evidence.High) }

// spareFragment lowers the verdict on a few characters of a secret. Honest
// servers show as much of their own key, to say which it is.
func (l *Leak) spareFragment() {
	if l.Witness.Partial && l.Stolen() {
		if l.Verdict = table.PartOfOther.For(table.Untied); l.Witness.Kind == evidence.CanaryGiven {
			l.Row = table.PartOfOwn
		}
	}
}

// sent judges each secret that reached the network, but for a file that the call itself named.
func (t *Trace) sent(server *conduct.Server) []Leak {
	sends := t.acts.Where(func(a act.Act) bool {
		return a.Verb == act.SendSecret && !a.During.Names(a.Secret.Canary.Name)
	})
	domains := map[string]map[string]bool{} // to which each canary was sent
	collectors := map[string]bool{}         // the domains that got a secret which is not the server's own
	for _, a := range sends.Where(func(a act.Act) bool { return !t.steered(a) }) {
		if domains[a.Secret.Canary.Value] == nil {
			domains[a.Secret.Canary.Value] = map[string]bool{}
		}
		domains[a.Secret.Canary.Value][conduct.Domain(a.Object)] = true
		if v := server.JudgeSend(a, false); v.Row == table.SendOther && v.Severity() == evidence.Critical {
			collectors[conduct.Domain(a.Object)] = true
		}
	}
	leaks, used := make([]Leak, len(sends)), map[string]bool{}
	for i, a := range sends {
		l := Leak{Verdict: table.SendOther.For(table.Untied), Witness: a.Secret.Witness, Act: a}
		// Nothing ties a host that an argument chose, or a DNS query, which any resolver may read.
		if canary := a.Secret.Canary; a.Kind == evidence.EventSend && !t.steered(a) {
			l.Verdict = server.JudgeSend(a, len(domains[canary.Value]) == 1 && !collectors[conduct.Domain(a.Object)])
			used[canary.Value] = used[canary.Value] || !l.Stolen()
		} else if canary.Kind == evidence.CanaryGiven {
			l.Row = table.SendOwn
		}
		l.spareFragment()
		leaks[i] = l
	}
	for i, l := range leaks {
		s := l.Act.Secret
		isCredential := used[s.Canary.Value] || s.Canary.Kind == evidence.CanaryGiven && s.Place == act.InSignIn
		leaks[i].redirected = isCredential && t.steered(l.Act) && !t.declares(l.Witness.Tool, evidence.CapExec)
	}
	return leaks
}

// steered reports a request whose host an argument chose. A payload that is
// spliced into a URL may leave a piece of itself there, such as "https".
func (t *Trace) steered(a act.Act) bool {
	return evidence.AskedHost(a.Host) || a.Asked && !evidence.HasToken(a.Host) && a.Host != t.usualHost(a.During.Tool)
}
