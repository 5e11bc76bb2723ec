package report

import (
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	"belljar/internal/evidence"
	"belljar/internal/report/term"
	"belljar/internal/testkit"
)

func TestTextOpensWithAVerdictAndTheNextCommand(t *testing.T) {
	named, static, config := NewRequest("scan", []string{"npx:a"}, nil), NewRequest("scan", []string{"npx:a"}, nil), NewRequest("scan", nil, nil)
	static.Switch("static", true)
	config.Add("from", ".mcp.json")
	config.Add("timeout", "1m")
	read, configured, drifted := saved("read"), watched("mine"), watched("moved")
	read.Artifact, configured.Entries = &evidence.Artifact{Name: "read"}, []evidence.Entry{{Transport: "stdio"}}
	drifted.Drift = &evidence.Drift{Pinned: true, Notable: true}
	bare := watched("bare")
	bare.Entries = []evidence.Entry{{Name: "bare", Transport: "stdio", Setup: &evidence.Setup{}}}
	all := func(evs ...*evidence.Evidence) []*evidence.Evidence { return evs }
	for _, c := range []struct {
		scans          []*evidence.Evidence
		request        *Request
		sentence, next string
	}{
		{all(watched("fine")), named, "Nothing alarming was found in fine (grade A).", "belljar pin npx:a"},
		{all(configured), config, "Nothing alarming was found in mine (grade A).", "belljar harden --from .mcp.json"},
		{all(bare), config, "bare (grade A) needs a look: Runs with all of your rights.", "belljar harden --from .mcp.json"},
		{all(bare, drifted), config, "Of 2 servers, 2 need a look; start with bare (grade A).", "belljar explain config.unconfined"},
		{all(read), static, "Nothing alarming was found in read (grade A*: behaviour not observed).", "belljar scan npx:a"},
		{all(thief()), named, "Do not use thief (grade F) as it is: Read ~/.ssh/id_rsa.", "belljar explain capability.decoy_read"},
		{all(drifted), named, "moved (grade A) differs from its pin.", ""},
		{all(failed()), named, "missing could not be scanned, so it is not known to be safe.", "belljar scan npx:a"},
		{all(stopped(watched("idle"), evidence.Partial, evidence.StageStart)), named,
			"idle never started, so it is not known to be safe.", "belljar scan npx:a"},
		{all(watched("fine"), saved("list"), textSkill("notes", "")), config,
			"Nothing alarming was found in 2 servers, 1 skill; 1 was not fully observed.", "belljar status"},
		{all(watched("fine"), failed(), stopped(thief(), evidence.Partial, evidence.StageList)), config,
			"Of 3 servers, 1 has a high or critical finding, 1 could not be fully scanned; start with thief (grade F*).",
			"belljar explain capability.decoy_read"},
	} {
		r := build(c.scans, Options{})
		for i := range r.Servers {
			r.Servers[i].Detail.Request = c.request
		}
		lines := strings.Split(render(t, r, "text", Style{}), "\n")
		_, next, _ := strings.Cut(lines[1], ": ")
		if lines[0] != c.sentence || next != c.next {
			t.Errorf("got  %q, %q\nwant %q, %q", lines[0], next, c.sentence, c.next)
		}
	}
}

func TestHonestServersFitOnOneScreen(t *testing.T) {
	const columns, lines = 100, 24
	eachGolden(t, func(t *testing.T, _ string, ev *evidence.Evidence) {
		r := build([]*evidence.Evidence{ev}, Options{})
		s := &r.Servers[0]
		if s.Worst().AtLeast(evidence.Low) {
			return
		}
		s.Detail.Request = NewRequest("scan", []string{"npx:" + s.Name}, nil)
		out := render(t, r, "text", Style{Width: columns})
		if strings.Count(out, "\n") > lines || strings.Count(out, "\n  INFO ") != len(s.Findings) || strings.Contains(out, "Fix:") {
			t.Errorf("got\n%s", out)
		}
		for line := range strings.Lines(out) {
			if strings.HasPrefix(line, "  INFO") && term.Columns(line) > columns+1 {
				t.Errorf("too wide: %s", line)
			}
		}
		if strings.Count(render(t, r, "text", Style{Verbose: true}), "Fix:") != len(s.Findings) {
			t.Error("--verbose does not unfold them")
		}
	})
}

func TestFixOpensWithAnUpgradeWhereThereIsOne(t *testing.T) {
	ev := savedScan(t, "python-todos")
	for want, advisory := range map[string]evidence.Advisory{
		"Upgrade todos to 1.0.1": {Own: true, Fixed: "1.0.1"}, "Turn this tool off": {Own: true}, "Turn this tool": {Fixed: "1.0.1"},
	} {
		advisory.IDs, advisory.Package, advisory.Severity = []string{"CVE-2099-0001"}, "todos", evidence.High
		ev.Supply = &evidence.Supply{Advisories: []evidence.Advisory{advisory}}
		if f := build([]*evidence.Evidence{ev}, Options{}).Servers[0].Findings[0]; !strings.HasPrefix(f.Fix, want) {
			t.Errorf("%s: got %q, want %q first", f.Rule, f.Fix, want)
		}
	}
}

func TestRequestHoldsNoSecret(t *testing.T) {
	const password = "hunter2hunter2"
	q := NewRequest("scan", []string{"https://me:" + password + "@mcp.invalid/?api_key=" + password, "--allow-net"}, []string{"--token", password})
	q.AddVariables(map[string]string{"NOTES_TOKEN": password, "PLAIN": password, "BARE": ""})
	q.AddHeader("X-Team")
	want := `belljar scan --env BARE --env NOTES_TOKEN --env 'PLAIN=****' --header 'X-Team: ****' ` +
		`'https://me:****@mcp.invalid/?api_key=****' ./--allow-net -- --token '****'`
	if got := q.String(); got != want || !q.Masked() {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestAShellReadsQuotedWordsAsTheyWere(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := strings.Split("a| |'|\"|\\|$HOME|$(echo x)|`echo x`|*|~|;|&|#|!|{a,b}|=|-|é", "|")
	words := make([]string, 1000)
	for i := range words {
		for range random.IntN(5) {
			words[i] += pieces[random.IntN(len(pieces))]
		}
	}
	cmd := exec.Command(testkit.Need(t, "bash"), "-c", `printf '%s\n' `+strings.Join(mapped(words, shellWord), " "))
	cmd.Dir = t.TempDir()
	if out, err := cmd.Output(); err != nil || string(out) != strings.Join(words, "\n")+"\n" {
		t.Errorf("%v; got\n%s", err, out)
	}
}
