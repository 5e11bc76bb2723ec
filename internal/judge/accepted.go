package judge

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"belljar/internal/evidence"
	"belljar/internal/evidence/scrub"
	"belljar/internal/judge/conduct"
	"belljar/internal/judge/drift"
	"belljar/internal/judge/finding"
)

// applyAcceptances gives each finding the digest of its evidence, and marks those that were
// accepted with that digest. A finding whose acceptance has lapsed says so among its proofs.
func applyAcceptances(ev *evidence.Evidence, findings []finding.Finding) {
	if len(findings) == 0 {
		return
	}
	local := scrub.Replacer(ev)
	for i := range findings {
		f := &findings[i]
		f.Digest = digest(ev, f, local)
		var lapsed *finding.Text
		for j, a := range ev.Accepted {
			switch holds := a.ID == f.ID && a.Digest == f.Digest || matchesProseDigest(a, ev, f, local); {
			case holds && !a.Expired:
				f.Accepted = &ev.Accepted[j]
			case holds:
				lapsed = new(finding.Say("it was accepted until %s", a.Expires))
			case a.ID == f.ID:
				lapsed = new(finding.Say("it was accepted, but its evidence has changed since"))
			}
		}
		if lapsed != nil && f.Accepted == nil {
			f.Proofs = append(f.Proofs, finding.Proof{Kind: finding.Acceptance, Text: *lapsed})
		}
	}
}

// digest covers a finding's severity, the facts of all its proofs and the whole of the tool
// that it concerns. It leaves out the wording, line numbers (code moves), and the moment of
// an act, since what a server sets off at start lands earlier or later as the machine is fast or slow.
func digest(ev *evidence.Evidence, f *finding.Finding, local *strings.Replacer) string {
	var proofs []string
	for _, p := range f.Proofs {
		facts := []string{string(p.Kind)}
		for _, fact := range p.Text.Facts() {
			text := local.Replace(fmt.Sprint(fact))
			if host, isHost := fact.(finding.Host); isHost {
				text = steadyHost(string(host))
			} else if p.Kind.Observed() {
				text = scrub.Words(text)
			}
			facts = append(facts, text)
		}
		proofs = append(proofs, fmt.Sprintf("%q", facts))
	}
	slices.Sort(proofs)
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %s %q", f.Severity, toolDigest(ev, f.Tool, local), slices.Compact(proofs)))
	return fmt.Sprintf("v3:%x", sum[:16])
}

// steadyHost keeps a host's domain, or an address, to the letter. The labels before a
// domain may be made up for each run.
func steadyHost(host string) string {
	domain := conduct.Domain(host)
	return scrub.Words(strings.TrimSuffix(host, domain)) + domain
}

func toolDigest(ev *evidence.Evidence, tool string, local *strings.Replacer) string {
	if tool == "" {
		return ""
	}
	return drift.ToolDigest(ev.Surface, tool, local)
}
