package rules

import (
	"fmt"
	"strings"

	"belljar/internal/base/clip"
	"belljar/internal/evidence"
	"belljar/internal/judge/finding"
	"belljar/internal/judge/poison"
	"belljar/internal/judge/skill"
	"belljar/internal/secret"
)

const maxSignQuote = 300

// signFinding makes one finding of the signs of a deed. It is named after the worst.
func signFinding(deed skill.Deed) func(*Facts) []Finding {
	return func(f *Facts) []Finding {
		_, signs := split(f.Signs, func(s skill.Sign) bool { return s.Deed == deed })
		if len(signs) == 0 {
			return nil
		}
		worst := signs[0]
		out := Finding{Severity: worst.Severity, Confidence: finding.Strong, Title: say("It %s", worst.What)}
		if worst.Observed {
			out.Confidence = finding.Confirmed
		}
		for _, same := range groupBy(signs, func(s skill.Sign) string { return fmt.Sprint(s.File, s.What) }) {
			s := same[0]
			proof := Proof{Kind: finding.Source, Text: say("%s", s.What), File: s.File, Line: s.Line}
			if s.Observed {
				proof.Kind, proof.Text = finding.Process, say("when run, it %s", s.What)
			}
			proof.Excerpt = clip.Head(secret.Mask(strings.TrimSpace(s.Quote)), maxSignQuote)
			if out.Proofs = append(out.Proofs, proof); s.Host != "" {
				out.Objects.Hosts = append(out.Objects.Hosts, s.Host)
			}
		}
		return []Finding{out}
	}
}

// orderFindings reports the orders in an extension's texts, a finding for each file.
func orderFindings(f *Facts) (findings []Finding) {
	for _, orders := range groupBy(skill.Orders(f.Evidence), func(o skill.Order) string { return o.File }) {
		out := Finding{
			Confidence: finding.Strong, Subject: orders[0].File, Title: say("The text of %s %s", orders[0].File, orders[0].Asks),
		}
		var requests []poison.Request
		for _, o := range orders {
			text := say("%s: “%s”", finding.Aside(o.Asks), secret.Mask(o.Quote))
			if o.How != "" {
				text = say("behind %s, %s", o.How, text)
			}
			proof := Proof{Kind: finding.Source, Text: text, File: o.File, Line: o.Line}
			if o.Printed {
				proof.Kind, proof.Text = finding.Call, say("what it printed %s", text)
			}
			requests, out.Proofs = append(requests, o.Request), addProof(out.Proofs, proof)
		}
		out.Severity = poison.Severity(requests)
		findings = append(findings, out)
	}
	return findings
}

// disguisedFiles returns an extension's texts that hold hidden characters.
func disguisedFiles(f *Facts) (found []poison.Disguised) {
	if f.Extension == nil {
		return nil
	}
	for _, c := range f.Extension.Files {
		if c.Form != evidence.FormProse || c.Unjudged {
			continue
		}
		if list := poison.Disguises("its text", c.Text); len(list) > 0 {
			found = append(found, poison.Disguised{Item: &poison.Item{Kind: "file", Name: c.Path}, Disguises: list})
		}
	}
	return found
}
