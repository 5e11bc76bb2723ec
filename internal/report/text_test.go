package report

import (
	"strings"
	"testing"

	"belljar/internal/evidence"
	"belljar/internal/judge"
	"belljar/internal/judge/finding"
	"belljar/internal/judge/score"
)

func TestTextReport(t *testing.T) {
	s := ServerOf(judge.Assess(watched("notes")), Options{PricePerMillion: 100})
	s.Version, s.Context = "1.2.0", contextCost(1500, 100)
	s.Coverage.Probed, s.Coverage.Exercised, s.Coverage.Supplied = true, 1, []string{"NOTES_TOKEN"}
	s.Drift = &Drift{Against: "belljar.lock", Summary: "none"}
	read, exec := []evidence.Capability{evidence.CapRead}, []evidence.Capability{evidence.CapExec}
	s.Level = evidence.LevelHigh
	s.Tools = []Tool{{Name: "open", Exercised: true, Declared: read, Unobserved: read, Observed: exec, Undeclared: exec}, {Name: "idle", Declared: read}}
	s.Findings = []Finding{{
		ID: "0123", Rule: "flow.command_injection", Severity: evidence.Critical, Confidence: finding.Confirmed,
		Title: "Runs its argument", Tool: new("open"), Fix: "Use no shell.",
		Evidence: []Proof{{Text: "ran sh"}, {Text: "exec(path)", File: "index.js", Line: 7}},
		Witness:  &evidence.Witness{Tool: "open", Arguments: []byte(`{"path": "a && b"}`)},
	}}
	s.Scoring = new(score.Of([]finding.Finding{{Rule: s.Findings[0].Rule, Severity: s.Findings[0].Severity}}, false))
	s.Score, s.Grade, s.GradeNote = &s.Scoring.Value, new(score.Grade(s.Scoring.Value)), ""
	want := `Do not use notes (grade F) as it is: Runs its argument.
Next, to see what the finding means: belljar explain flow.command_injection

notes 1.2.0  npx:notes
  Grade         F  39/100  100 - 40 (flow); a critical finding caps it at 39
  Wall          builtin, network off, watched for 1 s after its list
  Supplied      NOTES_TOKEN
  Coverage      live tool list, source not read, behaviour observed, 1 of 2 tools exercised
                - not exercised: idle
  Context       2 tools: 1,500 tokens, about $0.1500 a request at $100 per million
  Capabilities  high  runs commands or code, reads files
                exec     seen, not declared  open
                fs:read  declared, not seen  open
                         declared            idle
  Drift         none (against belljar.lock)
  Findings      1 critical

  CRITICAL  Runs its argument
            flow.command_injection · confirmed · tool open · id 0123
            │ ran sh
            │ index.js:7: exec(path)
            Reproduce: tools/call {"name":"open","arguments":{"path":"a && b"}}
            Fix: Use no shell.
`
	if got := render(t, New([]Server{s}), "text", Style{}); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestLongEvidenceIsFoldedUnlessVerbose(t *testing.T) {
	s := ServerOf(judge.Assess(thief()), Options{})
	for i := range 30 {
		s.Findings[0].Evidence = append(s.Findings[0].Evidence, Proof{Text: "proof " + Thousands(i)})
	}
	r := New([]Server{s})
	if out := render(t, r, "text", Style{}); strings.Contains(out, "proof 29") || !strings.Contains(out, "--verbose") {
		t.Errorf("not folded:\n%s", out)
	}
	if out := render(t, r, "text", Style{Verbose: true}); !strings.Contains(out, "proof 29") || strings.Contains(out, "--verbose") {
		t.Errorf("folded:\n%s", out)
	}
}

func TestSeveralServersEndWithOneTable(t *testing.T) {
	out := render(t, build([]*evidence.Evidence{thief(), failed()}, Options{}), "text", Style{})
	_, table, _ := strings.Cut(out, "\nSERVER ")
	if got := strings.Join(strings.Fields(table), " "); !strings.Contains(got, "thief F 39 minimal 1") || !strings.HasSuffix(got, "missing - - - - - failed") {
		t.Errorf("got\n%s", out)
	}
}

func TestServerTextCannotForgeALine(t *testing.T) {
	out := render(t, New([]Server{hostileServer()}), "text", Style{Verbose: true})
	if strings.Contains(out, "\nGrade A") || strings.Contains(out, "\n  Grade A") {
		t.Errorf("got\n%s", out)
	}
}

func TestOneFlawOfSeveralToolsIsOneBlock(t *testing.T) {
	s := ServerOf(judge.Assess(watched("notes")), Options{})
	add := func(tool, rule, proof string, change func(*Finding)) {
		f := Finding{ID: "of-" + tool, Rule: rule, Severity: evidence.High, Title: "A flaw", Tool: &tool, Evidence: []Proof{{Text: proof}}}
		if rule == "flow.path_escape" {
			f.Witness = &evidence.Witness{Tool: tool, Source: "repo", Kind: evidence.CanaryArgument}
		}
		change(&f)
		s.Findings = append(s.Findings, f)
	}
	same := func(*Finding) {}
	s.Findings = nil
	add("log", "flow.path_escape", "read a file", same)
	add("clone", "flow.path_escape", "read a file", func(f *Finding) { f.Witness.Source = "url" })
	add("commit", "flow.path_escape", "wrote a file", same)
	add("reset", "flow.path_escape", "read a file", func(f *Finding) { f.Suppressed = &Suppression{} })
	add("show", "flow.path_escape", "read a file", func(f *Finding) { f.Severity = evidence.Medium })
	add("tag", "flow.path_escape", "read a file", same)
	add("first", "surface.poisoning", "first gives one order", same)
	add("second", "surface.poisoning", "second gives one order", same)
	add("third", "surface.poisoning", "third gives another order", same)
	r := New([]Server{s})
	out := render(t, r, "text", Style{})
	if strings.Count(out, " · tool ") != 6 || !strings.Contains(out, "Also in: commit (id of-commit), tag (id of-tag)\n") ||
		!strings.Contains(out, "Also in: second (id of-second)\n") || !strings.Contains(out, "--verbose") {
		t.Errorf("got\n%s", out)
	}
	if out := render(t, r, "text", Style{Verbose: true}); strings.Count(out, " · tool ") != 9 || strings.Contains(out, "Also in") {
		t.Errorf("with --verbose, got\n%s", out)
	}
}
