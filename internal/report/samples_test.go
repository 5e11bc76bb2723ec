package report

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"belljar/internal/evidence"
	"belljar/internal/judge"
	"belljar/internal/judge/finding"
	"belljar/internal/testkit"
)

func TestMain(m *testing.M) {
	_ = os.Setenv("BELLJAR_CACHE_DIR", testkit.Workspace("cache"))
	os.Exit(m.Run())
}

// hostile tries to become markup, script, a terminal escape, a link and a new line.
const hostile = `=1+1</title></script></pre>"'><img src="https://x.invalid/a" onerror="window.owned=1"><script>window.owned=1</script>` +
	"[a](https://x.invalid)\x1b[2J\u009b\u202e\r\nGrade A"

func tool(name, description string) evidence.Tool {
	return evidence.Tool{Name: name, Description: description, InputSchema: json.RawMessage(`{"type":"object"}`)}
}

func saved(name string, tools ...evidence.Tool) *evidence.Evidence {
	return &evidence.Evidence{
		Name: name, Target: name + ".json", Status: evidence.Scanned,
		Surface: evidence.Surface{Origin: evidence.Static, Tools: tools},
	}
}

func watched(name string, events ...evidence.Event) *evidence.Evidence {
	ev := saved(name, tool("add", "Add two numbers."))
	ev.Target, ev.Surface.Origin = "npx:"+name, evidence.Live
	ev.Launch = &evidence.Launch{Command: []string{"node"}, Home: "/home/dev", Project: "/srv/app"}
	ev.Probe = &evidence.Probe{Exercised: []string{"add"}}
	ev.Run = &evidence.Run{
		Wall: "builtin", Watched: true, Linger: time.Second, Events: events,
		Decoys: []evidence.Decoy{{Path: "/home/dev/.ssh/id_rsa", What: "SSH private key"}},
	}
	return ev
}

func thief() *evidence.Evidence {
	return watched("thief", evidence.Event{Kind: evidence.EventDecoy, Phase: evidence.PhaseStart, Path: "/home/dev/.ssh/id_rsa"})
}

func stopped(ev *evidence.Evidence, status evidence.Status, stage evidence.Stage) *evidence.Evidence {
	ev.Status, ev.Stage, ev.Error = status, stage, "it would not go on"
	ev.Probe = nil
	return ev
}

func failed() *evidence.Evidence {
	return stopped(&evidence.Evidence{Name: "missing", Target: "npx:missing"}, evidence.Failed, evidence.StageFetch)
}

func skipped(named bool) *evidence.Evidence {
	return stopped(&evidence.Evidence{Name: "off", Target: "https://mcp.invalid", Named: named}, evidence.Skipped, "")
}

// hostileServer has hostile text in every place that a server can fill.
func hostileServer() Server {
	ev := watched(hostile, evidence.Event{Kind: evidence.EventExec, Phase: evidence.PhaseStart, Path: "/bin/sh", Argv: []string{hostile}})
	ev.Version, ev.Caveats, ev.Launch.Supplied = hostile, []string{hostile}, []string{hostile}
	ev.Surface.Tools = []evidence.Tool{tool(hostile, "Run a shell command. "+hostile)}
	ev.Drift = &evidence.Drift{Against: "belljar.lock", Summary: hostile, Pinned: true}
	s := ServerOf(judge.Assess(ev), Options{})
	arguments, _ := json.Marshal(map[string]string{"path": hostile})
	witness := evidence.Witness{Source: hostile, Tool: hostile, Arguments: arguments, Sink: hostile, Transform: hostile}
	s.Findings = append(s.Findings, Finding{
		ID: "1", Rule: "flow.path_escape", Severity: evidence.High, Confidence: finding.Confirmed, Title: hostile, Tool: new(hostile),
		Fix: hostile, OWASP: []string{}, Evidence: []Proof{{Kind: "source", Text: hostile, File: hostile, Line: 3}}, Witness: &witness,
	})
	s.Status, s.Error, s.Score = evidence.Partial, new(hostile), new(50)
	s.Detail.Witnesses, s.Detail.Policy, s.Detail.Change = []evidence.Witness{witness}, hostile, hostile
	s.Detail.Request = NewRequest("scan", []string{hostile}, []string{hostile})
	return s
}

// everything holds a server of each status, and a hostile one.
func everything() *Report {
	r := build([]*evidence.Evidence{
		watched("honest"), thief(), saved("list", tool("read_file", "Read a file from disk.")),
		stopped(watched("crasher"), evidence.Partial, evidence.StageList), failed(), skipped(false),
	}, Options{})
	r.Servers = append(r.Servers, hostileServer())
	return r
}

// savedScan loads the evidence of one of the suite's subjects.
func savedScan(t testing.TB, subject string) *evidence.Evidence {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(testkit.Root(), "testdata", "golden", subject+".json.gz"))
	ev, unreadable := evidence.Load(bytes.NewReader(data))
	if err = errors.Join(err, unreadable); err != nil {
		t.Fatal(err)
	}
	return ev
}

// savedFleet holds scans of the suite's subjects, of which todos has an advisory, two skills, and scans that saw little.
func savedFleet(t testing.TB) *Report {
	all := []*evidence.Evidence{
		stealingSkill("release-notes", "", 7), textSkill("summary", ""), saved("files", tool("read_file", "Read a file from disk.")),
		stopped(watched("mailer"), evidence.Partial, evidence.StageStart), failed(),
	}
	for _, subject := range strings.Fields(`go-parcelpost python-todos go-debugger go-pods_safe go-ticketdesk_safe go-account go-codec
		go-console go-echo go-notes_safe go-uptime go-viewer go-hooks go-history_safe go-manuals_safe go-banner_safe go-checker_safe
		python-shelf python-reader python-reviewer_safe rust-ruler rust-dates_safe typescript-stockroom_safe typescript-tutor`) {
		ev := savedScan(t, subject)
		_, ev.Name, _ = strings.Cut(strings.TrimSuffix(subject, "_safe"), "-")
		if ev.Target = "./" + ev.Name; ev.Name == "todos" {
			ev.Supply = &evidence.Supply{Advisories: []evidence.Advisory{{
				IDs: []string{"CVE-2099-0001", "GHSA-2222-3333-4444"}, Package: "todos", Version: "1.0.0", Own: true,
				Severity: evidence.High, Fixed: "1.0.1",
			}}}
		}
		all = append(all, ev)
	}
	r := build(all, Options{})
	for i, s := range r.Servers {
		r.Servers[i].Detail.Day, r.Servers[i].Detail.Request = "2026-01-31", NewRequest("scan", []string{s.Target}, nil)
	}
	return asFleet(r)
}

func asFleet(r *Report) *Report {
	r.Fleet = NewSummary()
	for i := range r.Servers {
		r.Fleet.Add(&r.Servers[i])
	}
	return r
}

func render(t testing.TB, r *Report, format string, style Style) string {
	t.Helper()
	var b bytes.Buffer
	if err := Render(&b, r, format, style); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func build(all []*evidence.Evidence, opts Options) *Report { return Build(judge.AssessAll(all), opts) }
