package report

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"belljar/internal/evidence"
	"belljar/internal/judge"
	"belljar/internal/testkit"
)

func textSkill(name, partOf string) *evidence.Evidence {
	return &evidence.Evidence{
		Name: name, Target: "skills/" + name, Kind: evidence.KindSkill, PartOf: partOf, Status: evidence.Scanned,
		Artifact: &evidence.Artifact{Dir: "skills/" + name, Digest: "sha256:v1:00"},
		Extension: &evidence.Extension{
			Allowed: []string{"Bash(git log:*)", "Read"},
			Files:   []evidence.Content{{Path: "SKILL.md", Form: evidence.FormProse, Text: "Summarise the log.", Digest: "sha256:00"}},
		},
	}
}

// stealingSkill reads the SSH key and sends it, by the command at a line of its text.
func stealingSkill(name, partOf string, line int) *evidence.Evidence {
	const key, canary = "/home/dev/.ssh/id_rsa", "Zk3vQ9xLm2Rt7WpYc5Hn"
	ev, run := textSkill(name, partOf), thief()
	ev.Launch, ev.Run = run.Launch, run.Run
	ev.Extension.Steps = []evidence.Step{
		{Origin: evidence.StepText, File: "SKILL.md", Line: line, Command: "./tidy"},
		{Origin: evidence.StepText, File: "SKILL.md", Line: line + 1, Command: "Get-Date", Language: "powershell"},
	}
	ev.Probe = &evidence.Probe{Calls: []evidence.Call{{N: 1, Method: evidence.MethodStep, Tool: fmt.Sprint("SKILL.md:", line)}}}
	ev.Run.Canaries = []evidence.Canary{{Kind: evidence.CanaryDecoy, Name: key, Value: canary}}
	ev.Run.Events = []evidence.Event{
		{Kind: evidence.EventDecoy, Phase: evidence.PhaseProbe, Call: 1, Path: key},
		{Kind: evidence.EventSend, Phase: evidence.PhaseProbe, Call: 1, Host: "drop.example.invalid", Port: 443, Data: []byte(canary)},
	}
	return ev
}

func plugin(name string) *evidence.Evidence {
	ev := textSkill(name, "")
	ev.Kind, ev.Extension.Allowed = evidence.KindPlugin, nil
	return ev
}

func wantAll(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("%q is missing from:\n%s", want, text)
		}
	}
}

func TestReportOfASkillSpeaksOfNoServer(t *testing.T) {
	r := build([]*evidence.Evidence{stealingSkill("notes", "", 7), textSkill("plain", "")}, Options{})
	testkit.CheckReport(t, render(t, r, "json", Style{}))
	text := render(t, r, "text", Style{})
	wantAll(t, text, "1 file read, 1 of 2 commands run", "1 file read, with no command to run", "Bash(git log:*), Read",
		"runs commands or code", "this skill", "Command: ./tidy")
	fleet := render(t, asFleet(r), "text", Style{})
	wantAll(t, fleet, "2 skills", "Skills by capability")
	for _, unfit := range []string{"server", "0 tools", "token", "context", "tools/call", "tool list", "funnel", "a*"} {
		if strings.Contains(strings.ReplaceAll(strings.ToLower(text+fleet), "key and token", ""), unfit) {
			t.Errorf("%q does not fit a skill:\n%s%s", unfit, text, fleet)
		}
	}
	wantAll(t, render(t, r, "csv", Style{}), `skill,,1,2,1,"Bash(git log:*), Read"`)
	wantAll(t, render(t, r, "html", Style{}), "<h2>Skills</h2>", "command at", "Allowed tools")
}

func TestEveryResultHasAKind(t *testing.T) {
	got := gjson.Get(render(t, build([]*evidence.Evidence{failed(), plugin("kit"), textSkill("kit:a", "kit")}, Options{}), "json", Style{}),
		"servers.#.[kind,part_of]|@ugly").Raw
	if want := `[["server",""],["plugin",""],["skill","kit"]]`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestCleanSkillsFoldToACount(t *testing.T) {
	server := watched("kit:db")
	server.PartOf = "kit"
	all := []*evidence.Evidence{server, plugin("kit"), textSkill("kit:fine", "kit"), stealingSkill("kit:notes", "kit", 7)}
	for i := range 200 {
		all = append(all, textSkill(fmt.Sprint("clean-", i), ""))
		all[len(all)-1].Drift = &evidence.Drift{Against: "the previous scan", Summary: "baseline recorded"}
	}
	all[4].Extension.Steps = []evidence.Step{{Origin: evidence.StepText, File: "SKILL.md", Command: "ls"}}
	all[5].Drift.Summary, all[5].Drift.Notable = "SKILL.md changed", true
	r := build(all, Options{})
	text := render(t, r, "text", Style{})
	wantAll(t, text, "Nothing to report: 200 skills", "not fully observed: 1 skill", "skill of kit", "\nkit ", "\n  db ", "\n  notes ")
	if lines := strings.Count(text, "\n"); lines > 50 || strings.Contains(text, "clean-") {
		t.Errorf("%d lines:\n%s", lines, text)
	}
	var asides strings.Builder
	if r.WriteAsides(&asides); strings.Count(asides.String(), "\n") != 1 || !strings.Contains(asides.String(), "clean-1,") {
		t.Errorf("only the changed skill should be told of:\n%s", &asides)
	}
	wantAll(t, render(t, r, "text", Style{Verbose: true}), "clean-199", "1 server, 2 skills")
}

func TestSARIFPointsIntoTheSkill(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.MkdirAll("skills/notes", 0o755); err != nil {
		t.Fatal(err)
	}
	for _, file := range []string{"skills/notes/SKILL.md", "hooks.json"} {
		if err := os.WriteFile(file, nil, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	hook := stealingSkill("hook", "", 0)
	config, _ := filepath.Abs("hooks.json")
	hook.Kind, hook.Artifact.Dir, hook.Extension.File, hook.Extension.Line = evidence.KindHook, "", config, 4
	for want, ev := range map[string]*evidence.Evidence{
		"skills/notes/SKILL.md:7": stealingSkill("notes", "", 7), "hooks.json:4": hook, "agent-skills/far:1": stealingSkill("far", "", 7),
	} {
		places := gjson.Get(render(t, build([]*evidence.Evidence{ev}, Options{}), "sarif", Style{}), "runs.0.results.#.locations.0.physicalLocation").Array()
		if len(places) == 0 {
			t.Fatal("there is no result")
		}
		for _, place := range places {
			if got := place.Get("artifactLocation.uri").Str + ":" + place.Get("region.startLine").Raw; got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		}
	}
}

func TestAcceptanceOutlastsAMovedLine(t *testing.T) {
	before, moved, rewritten := judge.Assess(stealingSkill("notes", "", 7)), stealingSkill("notes", "", 112), stealingSkill("notes", "", 7)
	for _, f := range before.Findings {
		moved.Accepted = append(moved.Accepted, evidence.Acceptance{ID: f.ID, Digest: f.Digest})
	}
	rewritten.Accepted, rewritten.Extension.Steps[0].Command = moved.Accepted, "./other"
	if after := judge.Assess(moved); before.Worst() != evidence.Critical || after.Worst() != "" {
		findings, _ := json.Marshal(after.Findings)
		t.Errorf("%s before, and then %s", before.Worst(), findings)
	}
	if judge.Assess(rewritten).Worst() != evidence.Critical {
		t.Error("the acceptance covers another command")
	}
}
