package harden

import (
	"strings"
	"testing"

	"belljar/internal/evidence"
	"belljar/internal/judge"
	"belljar/internal/judge/finding"
	"belljar/internal/report/term"
)

func TestAFindingOfManyToolsIsOneLine(t *testing.T) {
	sub := &subject{scan: &judge.Assessment{Evidence: &evidence.Evidence{}}}
	for _, f := range [][2]string{{"escape", "a"}, {"inject", "a"}, {"escape", "b"}, {"escape", "c"}, {"escape", "d"}} {
		sub.scan.Findings = append(sub.scan.Findings, finding.Finding{Severity: evidence.High, Rule: f[0], Tool: f[1]})
	}
	var text strings.Builder
	page := term.For(&text)
	writeFindings(page, sub)
	if _, err := page.WriteTo(&text); err != nil {
		t.Fatal(err)
	}
	want := "high escape, tools a, b, c and 1 more high inject, tool a"
	if got := strings.Join(strings.Fields(text.String()), " "); got != want {
		t.Errorf("got %q", got)
	}
}

func TestSavesAndUsesAreShown(t *testing.T) {
	sub := &subject{scan: &judge.Assessment{Evidence: &evidence.Evidence{}}}
	sub.policy.Save.Add("${project}", "")
	sub.policy.Use.Add("git", "")
	var text strings.Builder
	page := term.For(&text)
	writeGrants(page, sub)
	if _, err := page.WriteTo(&text); err != nil {
		t.Fatal(err)
	}
	if got := strings.Join(strings.Fields(text.String()), " "); got != "saves ${project} uses git" {
		t.Errorf("got %q", got)
	}
}
