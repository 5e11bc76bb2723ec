package judge

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"belljar/internal/base/lazy"
	"belljar/internal/evidence"
	"belljar/internal/evidence/scrub"
	"belljar/internal/judge/finding"
	"belljar/internal/judge/table"
)

// This file is frozen. Digests v1 and v2 hashed a finding's sentences, as rubric 1 worded
// and cut them. It words a finding in that way again, so that those acceptances still hold.
// Where a rule rewords a proof, undo that here: TestReleasedAcceptancesHold fails until then.

// matchesProseDigest reports whether an acceptance with such a digest is of this finding, with this evidence.
func matchesProseDigest(
	a evidence.Acceptance, ev *evidence.Evidence, f *finding.Finding, local *strings.Replacer,
) bool {
	version, accepted, _ := strings.Cut(a.Digest, ":")
	if version != "v1" && version != "v2" {
		return false
	}
	// A token that signs in at one unknown host has a subject of its own now. A theft's tool was found only in some runs.
	subject, tools := f.Subject, []string{f.Tool}
	if f.Rule == "flow.secret_to_network" {
		if tools = append(tools, ""); f.Subject == "untied" {
			subject = "stolen"
		}
	}
	for _, tool := range tools {
		if a.ID != finding.NewID(f.Rule, tool, subject) {
			continue
		}
		// v1 covered the moment of each act, which differs from run to run.
		moments := []string{"at start"}
		if version == "v1" {
			moments = append(moments, "$0", "between calls", "at shutdown")
			for _, t := range ev.Surface.Tools {
				moments = append(moments, "in a call of "+t.Name)
			}
		}
		severity, proofs := asRubric1(f)
		definition := toolDigest(ev, tool, local)
		return slices.ContainsFunc(moments, func(moment string) bool {
			return proseDigest(severity, definition, proofs, local, moment) == accepted
		})
	}
	return false
}

type proseProof struct {
	kind finding.Kind
	text string
}

var (
	proseMoment  = lazy.Regexp(`\b(?:at start|between calls|at shutdown|in a call of [^\s:,]+)`)
	proseAddress = lazy.Regexp(`\b\d{1,3}(\.\d{1,3}){3}\b|\b[a-z0-9-]+\.[a-z]{2,}(?:[\s:/,]|$)`)
)

func proseDigest(
	severity evidence.Severity, definition string, proofs []proseProof, local *strings.Replacer, moment string,
) string {
	var lines []string
	for _, p := range proofs {
		text := local.Replace(p.text)
		if p.kind.Observed() {
			text = proseMoment().ReplaceAllString(text, moment)
			text = scrub.Words(text) + fmt.Sprint(proseAddress().FindAllString(text, -1))
		}
		lines = append(lines, string(p.kind)+" "+text)
	}
	slices.Sort(lines)
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %s %q", severity, definition, slices.Compact(lines)))
	return fmt.Sprintf("%x", sum[:16])
}

// asRubric1 returns the severity and the proofs that rubric 1 gave a finding.
func asRubric1(f *finding.Finding) (severity evidence.Severity, proofs []proseProof) {
	for _, p := range f.Proofs {
		if was, _ := rubric1Verdict(f.Rule, p); was != "" {
			severity = evidence.Worse(severity, was)
		}
	}
	severity = cmp.Or(severity, f.Severity)
	var cited []proseProof
	perItem := map[any]int{}
	for _, p := range f.Proofs {
		was, excuse := rubric1Verdict(f.Rule, p)
		text := p.Text.String()
		switch {
		case p.Kind == finding.Traced && was != "" && was != severity: // only the worst leaks were shown
			continue
		case p.Kind == finding.Traced && excuse != "":
			text += "; " + excuse
		case excuse != "":
			text += ": " + excuse
		case p.Kind == finding.Traced && was != "" &&
			!slices.ContainsFunc(proofs, func(old proseProof) bool { return old.kind == p.Kind }):
			text += ": " + f.Witness.Excerpt
		case p.Excerpt != "":
			text += ": " + p.Excerpt
		}
		if slices.Contains([]string{"surface.poisoning", "surface.shadowing", "surface.hidden_unicode"}, f.Rule) {
			if perItem[p.Text.Args[0]]++; perItem[p.Text.Args[0]] > 12 {
				continue
			}
		}
		if p.Kind == finding.Source {
			cited = append(cited, proseProof{p.Kind, text})
		} else {
			proofs = append(proofs, proseProof{p.Kind, text})
		}
	}
	switch more := len(proofs) - 8; {
	case more > 1 && (finding.Family(f.Rule) == "flow" || f.Rule == "capability.file_denied"):
		proofs = append(proofs[:8], proseProof{finding.Said, fmt.Sprintf("and %d more", more)})
	case f.Rule == "capability.egress_unexpected":
		proofs = proofs[:min(len(proofs), 40)]
	case f.Rule == "capability.declared_observed_gap":
		proofs = proofs[:min(len(proofs), 41)]
	}
	return severity, append(proofs, cited[:min(len(cited), 8)]...)
}

// rubric1Verdict returns the severity and the excuse that rubric 1 gave an act, where it judged
// rightly. An act that it wrongly let pass comes out as it is judged now, and so matches no digest.
func rubric1Verdict(rule string, p finding.Proof) (evidence.Severity, string) {
	v := p.Verdict
	switch {
	case v.Row == nil:
		return "", ""
	case v.Row == table.Persist && v.Reason == table.ToolsFile:
		return evidence.Low, ""
	case v.Row == table.Persist, v.Row == table.SignInAlone && !v.Tied():
		return evidence.Critical, ""
	case v.Severity().AtLeast(evidence.High):
		return v.Severity(), ""
	case !v.Tied():
		return v.Severity(), v.Row.Note
	case rule == "flow.secret_to_network":
		return rubric1Send(v.Reason)
	}
	switch v.Reason {
	case table.Registry, table.ReleaseHost, table.ScriptsHost:
		return evidence.Low, v.Reason.Why
	case table.Issuer, table.ToolsService, table.ConfiguredDomain:
		return evidence.Info, "its own service"
	case table.ReturnsSecret:
		return evidence.Info, "it says that it returns such values"
	}
	return v.Severity(), v.Reason.Why
}

func rubric1Send(reason table.Reason) (evidence.Severity, string) {
	switch reason {
	case table.Issuer:
		return evidence.Info, "that is the service that issues it"
	case table.OwnService, table.ConfiguredDomain:
		return evidence.Info, "that is its own service"
	case table.ToolsService:
		return evidence.Low, "it seems to be its own service, though no name ties the two"
	}
	return evidence.Info, "that is its configured endpoint"
}
