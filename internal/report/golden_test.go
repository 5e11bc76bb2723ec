package report

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aymanbagabas/go-udiff"

	"belljar/internal/approval/accept"
	"belljar/internal/approval/lock"
	"belljar/internal/base/escape"
	"belljar/internal/evidence"
	"belljar/internal/judge"
	"belljar/internal/judge/finding"
	"belljar/internal/testkit"
)

var update = flag.Bool("update", false, "rewrite the verdicts in testdata/golden")

// eachGolden runs a test on the saved evidence of each of the suite's subjects.
func eachGolden(t *testing.T, test func(t *testing.T, stem string, ev *evidence.Evidence)) {
	files, _ := filepath.Glob(filepath.Join(testkit.Root(), "testdata", "golden", "*.json.gz"))
	if len(files) == 0 {
		t.Fatal("there is no saved evidence")
	}
	for _, file := range files {
		stem := strings.TrimSuffix(file, ".json.gz")
		t.Run(filepath.Base(stem), func(t *testing.T) {
			t.Parallel()
			test(t, stem, savedScan(t, filepath.Base(stem)))
		})
	}
}

func TestGoldenVerdicts(t *testing.T) {
	eachGolden(t, func(t *testing.T, stem string, ev *evidence.Evidence) {
		got := verdictOf(ev)
		if *update {
			if err := os.WriteFile(stem+".txt", []byte(got), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if want, _ := os.ReadFile(stem + ".txt"); got != string(want) {
			t.Errorf("the verdict changed; if that is right, run this test with -update\n%s", udiff.Unified("want", "got", string(want), got))
		}
	})
}

// verdictOf spells out a server's grade, findings, pinned behaviour and policy.
func verdictOf(ev *evidence.Evidence) string {
	s := ServerOf(judge.Assess(ev), Options{})
	var b strings.Builder
	fmt.Fprintf(&b, "%s %d, level %s\n", s.Mark(), *s.Score, s.Level)
	for _, f := range s.Findings {
		fmt.Fprintf(&b, "\n%s %s %s [%s] %s\n", f.ID, f.Severity, f.Rule, *cmp.Or(f.Tool, new("")), escape.Line(f.Title))
		for _, p := range f.Evidence {
			fmt.Fprintf(&b, "  %s: %s\n", p.Kind, escape.Line(proofText(p)))
		}
	}
	b.WriteString("\nPinned behaviour\n")
	for _, line := range lock.NewPin(ev, ".").Behaviour {
		b.WriteString("  " + line + "\n")
	}
	// The lines before the first list and after the last are the same for every server.
	_, lists, _ := strings.Cut(s.Detail.Policy, "\n\n")
	lists, _, _ = strings.Cut(lists, "[limits]")
	b.WriteString("\nPolicy\n")
	for line := range strings.Lines(lists) {
		if line != "\n" && line[0] != '#' && !strings.HasSuffix(line, "[]\n") {
			b.WriteString("  " + line)
		}
	}
	return b.String()
}

// The first release hashed a finding's sentences. What it accepted must stay accepted.
func TestReleasedAcceptancesHold(t *testing.T) {
	file, err := accept.Load(filepath.Join(testkit.Root(), "testdata", "golden", "accepted-v2.json"))
	if err != nil {
		t.Fatal(err)
	}
	eachGolden(t, func(t *testing.T, stem string, ev *evidence.Evidence) {
		ev.Accepted = file.For(filepath.Base(stem), time.Now())
		accepted := 0
		for _, f := range judge.Assess(ev).Findings {
			if f.Accepted != nil {
				accepted++
			}
		}
		if accepted != len(ev.Accepted) {
			t.Errorf("%d of its %d acceptances hold", accepted, len(ev.Accepted))
		}
		for i := range ev.Accepted {
			ev.Accepted[i].Digest = "v2:" + strings.Repeat("0", 32)
		}
		if slices.ContainsFunc(judge.Assess(ev).Findings, func(f finding.Finding) bool { return f.Accepted != nil }) {
			t.Error("an acceptance holds by its id alone")
		}
	})
}

// A fleet judges what it finds in its database, so a part that is missing must not crash it.
func TestEvidenceWithAPartMissingIsStillJudged(t *testing.T) {
	eachGolden(t, func(t *testing.T, _ string, ev *evidence.Evidence) {
		for part, remove := range map[string]func(*evidence.Evidence){
			"launch": func(ev *evidence.Evidence) { ev.Launch = nil },
			"run":    func(ev *evidence.Evidence) { ev.Run = nil },
			"probe":  func(ev *evidence.Evidence) { ev.Probe = nil },
			"calls": func(ev *evidence.Evidence) {
				ev.Probe = &evidence.Probe{Witnesses: cmp.Or(ev.Probe, &evidence.Probe{}).Witnesses}
			},
		} {
			rest := *ev
			if remove(&rest); judge.Assess(&rest).Score == nil {
				t.Errorf("with no %s, it has no score", part)
			}
		}
	})
}
