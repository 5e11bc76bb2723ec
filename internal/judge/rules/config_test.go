package rules

import (
	"regexp"
	"strings"
	"testing"

	"belljar/internal/evidence"
)

func TestAutoApprovalIsJudgedByTheRealTools(t *testing.T) {
	reads := evidence.Power{Tool: "list"}
	wipes := evidence.Power{Tool: "tidy", Declared: evidence.Tags{{Capability: evidence.CapDestructive}}}
	for _, c := range []struct {
		name, approved string
		asked          []string
		powers         []evidence.Power
		want           evidence.Severity
	}{
		{"all tools, not yet seen", "*", nil, nil, evidence.Low},
		{"a tool that its name gives away", "delete_file", nil, nil, evidence.Medium},
		{"a harmless name", "list_files", nil, nil, ""},
		{"all tools, all harmless", "*", nil, []evidence.Power{reads}, ""},
		{"all tools, one destructive", "*", nil, []evidence.Power{reads, wipes}, evidence.Medium},
		{"that one is asked about", "*", []string{"tidy"}, []evidence.Power{reads, wipes}, ""},
	} {
		setup := &evidence.Setup{Approved: []evidence.Mention{{Text: c.approved}}, Asked: c.asked}
		var got evidence.Severity
		for _, f := range checkAutoApprove(&Facts{Evidence: &evidence.Evidence{Entries: []evidence.Entry{{Setup: setup}}}, Powers: c.powers}) {
			got = f.Severity
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestSeveralEntriesGiveOneFinding(t *testing.T) {
	entry := func(file, confinedBy string) evidence.Entry {
		return evidence.Entry{File: file, Line: 3, Transport: "stdio", ConfinedBy: confinedBy, Setup: &evidence.Setup{}}
	}
	found := checkUnconfined(&Facts{Evidence: &evidence.Evidence{Entries: []evidence.Entry{entry("a", ""), entry("b", "belljar"), entry("c", "")}}})
	if len(found) != 1 || len(found[0].Proofs) != 2 || found[0].Proofs[1].File != "c" {
		t.Errorf("got %+v", found)
	}
}

func TestNoFixAdvisesConfiningAConfinedServer(t *testing.T) {
	advice := regexp.MustCompile(`(?i)\bconfine\b`)
	entry := func(by string) evidence.Entry { return evidence.Entry{ConfinedBy: by, Setup: &evidence.Setup{}} }
	for _, rule := range All() {
		if !advice.MatchString(rule.Fix) || rule.ID == "config.unconfined" {
			continue
		}
		firing := *rule
		firing.Check = func(*Facts) []Finding { return []Finding{{}} }
		fix := func(entries ...evidence.Entry) string {
			return firing.Run(&Facts{Evidence: &scan{Entries: entries}})[0].Fix
		}
		_, forAuthor, _ := strings.Cut(rule.Fix, "Its author")
		if got := fix(entry("belljar"), entry("container")); advice.MatchString(got) || !strings.HasSuffix(got, forAuthor) {
			t.Errorf("%s tells a confined server: %s", rule.ID, got)
		}
		if got := fix(evidence.Entry{ConfinedBy: "belljar"}); advice.MatchString(got) {
			t.Errorf("%s tells a confined hook: %s", rule.ID, got)
		}
		if fix() != rule.Fix || fix(entry(""), entry("belljar")) != rule.Fix {
			t.Errorf("%s no longer advises confining a server that needs it", rule.ID)
		}
	}
}
