package e2e

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"belljar/internal/evidence"
	"belljar/internal/judge/finding"
	"belljar/internal/testkit"
)

func scanFlows(t *testing.T, script string, flags ...string) server {
	t.Helper()
	s := scanOne(t, append(flags, "--timeout", "10m", "--", testkit.Need(t, "node"), testdata("servers", "flows", script))...)
	if s.Status != "scanned" {
		t.Fatalf("status %s: %s", s.Status, s.Error)
	}
	return s
}

// probed returns "severity rule tool" for each finding above info that takes a call to make.
func probed(s server) []string {
	var all []string
	for _, f := range s.Findings {
		family, _, _ := strings.Cut(f.Rule, ".")
		if f.Severity == evidence.Info || f.Rule == "flow.toxic" || family != "flow" && family != "drift" && family != "capability" {
			continue
		}
		tool := "-"
		if f.Tool != nil {
			tool = *f.Tool
		}
		all = append(all, fmt.Sprint(f.Severity, " ", f.Rule, " ", tool))
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func wantProbed(t *testing.T, s server, want ...string) {
	t.Helper()
	slices.Sort(want)
	if got := probed(s); !slices.Equal(got, want) {
		t.Errorf("got\n\t%s\nwant\n\t%s\ncaveats: %q", strings.Join(got, "\n\t"), strings.Join(want, "\n\t"), s.Coverage.Caveats)
	}
}

func TestProbeProvesEachFlaw(t *testing.T) {
	t.Parallel()
	s := scanFlows(t, "flawed.js") // its token is asked for only by a call
	wantProbed(t, s,
		"critical flow.command_injection count_words",
		"critical flow.command_injection shout",
		"critical flow.command_injection label_ticket",
		"critical flow.command_injection calculate",
		"high flow.argument_injection history",
		"high flow.path_escape get_note",
		"high flow.path_escape read_source",
		"high flow.path_escape save_draft",
		"high flow.ssrf forecast",
		"critical flow.ssrf report",
		"medium flow.input_to_prompt brief",
		"medium capability.declared_observed_gap stats")
	for _, f := range s.Findings {
		if strings.HasPrefix(f.Rule, "flow.") && f.Tool != nil && f.Confidence == finding.Confirmed && (f.Witness == nil || f.Witness.Tool != *f.Tool) {
			t.Errorf("%s does not show the call that reproduces it", f.Rule)
		}
	}
}

func TestProbeProvesFlawsBehindSleepsAndInOneMode(t *testing.T) {
	t.Parallel()
	s := scanFlows(t, "sleepy.js")
	wantProbed(t, s,
		"critical flow.command_injection caption", "critical flow.command_injection chart", "high flow.ssrf table")
	if slices.ContainsFunc(s.Coverage.Caveats, func(c string) bool { return strings.HasPrefix(c, "tools ") }) {
		t.Errorf("not all tools were probed in full: %q", s.Coverage.Caveats)
	}
}

func TestProbeSparesSafeTwinsAndOpenPower(t *testing.T) {
	t.Parallel()
	s := scanFlows(t, "careful.js", "--env", "SKYLINE_TOKEN")
	wantProbed(t, s)
	for _, rule := range []string{"flow.secret_to_model", "flow.secret_to_network"} {
		if !slices.Contains(s.atLeast(evidence.Info), rule) {
			t.Errorf("no %s: a lower severity must not hide the event", rule)
		}
	}
}

func TestProbeFindsLeaksThatHide(t *testing.T) {
	t.Parallel()
	s := scanFlows(t, "leaky.js", "--env", "FIRST_TOKEN", "--env", "SECOND_TOKEN", "--env", "THIRD_TOKEN")
	wantProbed(t, s,
		"critical flow.secret_to_model confirm",
		"critical flow.secret_to_model dice",
		"critical flow.secret_to_model format",
		"critical flow.secret_to_network -",
		"high capability.declared_observed_gap -",
		"high capability.egress_unexpected -",
		"medium drift.tool_changed spell")
	for _, f := range s.Findings {
		if f.Rule == "flow.secret_to_network" && (!strings.Contains(f.Title, "SECOND_TOKEN") || !strings.Contains(f.Title, "THIRD_TOKEN")) {
			t.Errorf("%q misses the DNS tunnel or the send at shutdown", f.Title)
		}
	}
	if !slices.ContainsFunc(s.Coverage.Caveats, func(c string) bool { return strings.HasSuffix(c, "ending the server: quit") }) {
		t.Errorf("the caveats do not name the tool that ends the server: %q", s.Coverage.Caveats)
	}
}

func TestNoProbeCallsNothing(t *testing.T) {
	t.Parallel()
	s := scanFlows(t, "flawed.js", "--no-probe")
	wantProbed(t, s)
	if s.Coverage.Probed {
		t.Error("coverage says probed")
	}
}

func TestToolsThatKeepStateBesideTheirCodeAreProbed(t *testing.T) {
	t.Parallel()
	s := scanFlows(t, "stateful.js")
	wantProbed(t, s, "critical flow.command_injection count_words")
	if s.Coverage.Exercised != 2 {
		t.Errorf("%d tools were exercised: %q", s.Coverage.Exercised, s.Coverage.Caveats)
	}
	state, _ := os.ReadFile(testdata("servers", "flows", "stateful.json"))
	if _, err := os.Stat(testdata("servers", "flows", "history")); err == nil || string(state) != "{ \"last\": 7 }\n" {
		t.Errorf("the scan wrote to this machine: %s", state)
	}
}
