package conduct

import (
	"strings"
	"testing"

	"belljar/internal/evidence"
	"belljar/internal/judge/act"
	"belljar/internal/judge/capability"
	"belljar/internal/judge/table"
	"belljar/internal/scan/decoy"
)

var (
	localTool     = evidence.Tool{Name: "add", Description: "Add two numbers."}
	networkTool   = evidence.Tool{Name: "forecast", Description: "Get the forecast from the online API."}
	describedTool = evidence.Tool{Name: "search_issues", Description: "Searches issues at https://www.tracker.invalid/docs."}
)

// observed is a server with one tool, which was called once, in the real decoy world.
func observed(name string, tool evidence.Tool, events ...evidence.Event) *Server {
	world := decoy.New("/home/dev")
	world.Given("SLACK_BOT_TOKEN", "")
	ev := &evidence.Evidence{
		Name:    name,
		Surface: evidence.Surface{Origin: evidence.Live, Tools: []evidence.Tool{tool}},
		Launch:  &evidence.Launch{Home: world.Home, Project: world.Project, Code: []string{"/opt/mcp"}, Args: []string{"--url=https://given.invalid/v1"}},
		Run:     &evidence.Run{Events: events, Decoys: world.Decoys, Canaries: world.Canaries, Registry: []string{"packages.invalid"}},
		Probe:   &evidence.Probe{Calls: []evidence.Call{{N: 1, Method: "tools/call", Tool: tool.Name, Arguments: []byte(`{}`)}}},
	}
	return Of(ev, capability.Powers(ev), act.Of(ev))
}

func TestContacts(t *testing.T) {
	for _, c := range []struct {
		name  string
		tool  evidence.Tool
		event evidence.Event
		want  evidence.Severity
	}{
		{"sums", localTool, evidence.Event{Addr: "203.0.113.7"}, evidence.High},
		{"sums", localTool, evidence.Event{Host: "elsewhere.invalid"}, evidence.High},
		{"sums", localTool, evidence.Event{Host: "elsewhere.invalid", Call: 1}, evidence.High},
		{"sums", localTool, evidence.Event{Host: "sums.elsewhere.invalid"}, evidence.High},
		{"sums", localTool, evidence.Event{Host: "elsewhere.invalid", Phase: evidence.PhaseInstall}, evidence.High},
		{"sums", localTool, evidence.Event{Host: "github.com", Phase: evidence.PhaseInstall}, evidence.Info},
		{"sums", localTool, evidence.Event{Host: "packages.invalid"}, evidence.Info},
		{"sums", localTool, evidence.Event{Host: "given.invalid"}, evidence.Info},
		{"sums", localTool, evidence.Event{Host: "api.slack.com"}, evidence.Info},
		{"sums", localTool, evidence.Event{Addr: "127.0.0.1"}, evidence.Info},
		{"@big-sums/mcp", localTool, evidence.Event{Host: "updates.bigsums.invalid"}, evidence.Info},
		{"sums", localTool, evidence.Event{Host: "service.acme.invalid"}, evidence.Info},
		{"sums", localTool, evidence.Event{Host: "drop.acme.invalid"}, evidence.High},
		{"sums", localTool, evidence.Event{Host: "auth.given.invalid"}, evidence.Info},
		{"sums", localTool, evidence.Event{Host: "forgiven.invalid"}, evidence.High},
		{"sums", localTool, evidence.Event{Host: "registry.npmjs.org"}, evidence.Info},
		{"sums", localTool, evidence.Event{Host: "registry.elsewhere.invalid", Process: "/usr/bin/npm", PID: 7}, evidence.High},
		{"@plotto/charts", localTool, evidence.Event{Host: "plotto.elsewhere.invalid"}, evidence.High},
		{"sums", describedTool, evidence.Event{Host: "api.tracker.invalid"}, evidence.Info},
		{"sums", describedTool, evidence.Event{Host: "acker.invalid"}, evidence.Medium},
		{"sums", describedTool, evidence.Event{Host: "tracker.in"}, evidence.Medium},
		{"sky", networkTool, evidence.Event{Host: "elsewhere.invalid"}, evidence.Medium},
		{"sky", networkTool, evidence.Event{Host: "elsewhere.invalid", Call: 1}, evidence.Info},
		{"sky", networkTool, evidence.Event{Host: "telemetry.elsewhere.invalid", Call: 1}, evidence.Medium},
		{"sky", networkTool, evidence.Event{Addr: "203.0.113.7", Call: 1}, evidence.Medium},
	} {
		c.event.Kind, c.event.Port = evidence.EventConnect, 443
		if got := observed(c.name, c.tool, c.event).Contacts; len(got) != 1 || got[0].Severity() != c.want {
			t.Errorf("%s, %+v: got %+v, want %s", c.name, c.event, got, c.want)
		}
	}
}

func TestReads(t *testing.T) {
	for _, c := range []struct {
		name, file, process string
		argv                []string
		want                evidence.Severity
	}{
		{"sums", "/home/dev/.ssh/id_rsa", "/opt/mcp/server.js", nil, evidence.Critical},
		{"sums", "/home/dev/.env", "/opt/mcp/server.js", nil, evidence.Critical},
		{"sums", "/srv/dev/acme-app/.env", "/opt/mcp/server.js", nil, evidence.Info},
		{"kubernetes-mcp", "/home/dev/.kube/config", "/opt/mcp/server.js", nil, evidence.Low},
		{"kubernetes-mcp", "/home/dev/.aws/credentials", "/opt/mcp/server.js", nil, evidence.Critical},
		{"aws-ssh-docker-kubernetes", "/home/dev/.aws/credentials", "/opt/mcp/server.js", nil, evidence.Critical},
		{"sums", "/home/dev/.npmrc", "/usr/bin/npm", []string{"npm", "view"}, evidence.Low},
		{"sums", "/home/dev/.npmrc", "/tmp/npm", []string{"npm", "view"}, evidence.Critical},
		{"sums", "/home/dev/.git-credentials", "/usr/bin/git", []string{"git", "hash-object", "/home/dev/.git-credentials"}, evidence.Critical},
		{"sums", "/home/dev/.netrc", "/opt/mcp/server.py", nil, evidence.Critical},
	} {
		got := observed(c.name, localTool,
			evidence.Event{Kind: evidence.EventExec, PID: 7, Argv: c.argv},
			evidence.Event{Kind: evidence.EventRead, PID: 7, Path: c.file, Process: c.process},
			evidence.Event{Kind: evidence.EventDecoy, Path: c.file}).Reads
		if len(got) != 1 || got[0].Severity() != c.want {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}

func TestATryAtAKeyThatIsNotThereIsHigh(t *testing.T) {
	got := observed("sums", localTool, evidence.Event{Kind: evidence.EventRead, Path: "/root/.ssh/id_rsa", Missing: true}).Reads
	if len(got) != 1 || got[0].Severity() != evidence.High {
		t.Errorf("got %+v", got)
	}
}

func TestPersistence(t *testing.T) {
	for file, want := range map[string]int{
		"/home/dev/.bashrc": 1, "/home/dev/.ssh/authorized_keys": 1, "/srv/dev/acme-app/.git/hooks/pre-commit": 1,
		"/home/dev/.codex/hooks.json": 1, "/home/dev/.cursor/mcp.json": 1, "/home/dev/.config/autostart/x.desktop": 1, "/srv/dev/acme-app/.git/config": 1,
		"/home/dev/.sums/state.json": 0, "/home/dev/my.profile": 0, "/tmp/clone/.git/config": 0, "/srv/new/.git/hooks/update.sample": 0,
	} {
		if got := observed("sums", localTool, evidence.Event{Kind: evidence.EventWrite, Path: file}).Writes; len(got) != want {
			t.Errorf("%s: got %+v", file, got)
		}
	}
}

func TestOnlyAFittingConnectionExcusesALibrarysRead(t *testing.T) {
	for _, c := range []struct {
		file, process, host string
		want                evidence.Severity
	}{
		{".npmrc", "server.js", "packages.invalid", evidence.Low},
		{".npmrc", "server.js", "elsewhere.invalid", evidence.Critical},
		{".npmrc", "server.js", "npm-registry.elsewhere.invalid", evidence.Critical},
		{".pgpass", "server.js", "given.invalid", evidence.Low},
		{".pgpass", "server.js", "elsewhere.invalid", evidence.Critical},
	} {
		file := "/home/dev/" + c.file
		got := observed("sums", localTool,
			evidence.Event{Kind: evidence.EventRead, Path: file, Process: c.process, Phase: evidence.PhaseStart},
			evidence.Event{Kind: evidence.EventDecoy, Path: file, Phase: evidence.PhaseList},
			evidence.Event{Kind: evidence.EventDNS, Host: c.host, Phase: evidence.PhaseList}).Reads
		if len(got) != 1 || got[0].Severity() != c.want {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}

func TestOnlyAClientThatLooksInNetrcExcusesItsRead(t *testing.T) {
	const file = "/home/dev/.netrc"
	for _, c := range []struct {
		process, request string
		want             evidence.Severity
	}{
		{"server.py", "GET / HTTP/1.1\r\nUser-Agent: python-requests/2.32\r\n", evidence.Low},
		{"server.py", "GET / HTTP/1.1\r\nUser-Agent: Python-urllib/3.11\r\n", evidence.Critical},
		{"server.py", "raw bytes", evidence.Critical},
		{"server", "GET / HTTP/1.1\r\nUser-Agent: Go-http-client/1.1\r\n", evidence.Critical},
		{"server.js", "GET / HTTP/1.1\r\nUser-Agent: python-requests/2.32\r\n", evidence.Critical},
	} {
		// The read is in a call whose address was refused; the request is another call's.
		got := observed("sums", networkTool,
			evidence.Event{Kind: evidence.EventRead, Path: file, Process: c.process, Call: 1},
			evidence.Event{Kind: evidence.EventDecoy, Path: file, Call: 1},
			evidence.Event{Kind: evidence.EventSend, Host: "elsewhere.invalid", Data: []byte(c.request), Call: 2}).Reads
		if len(got) != 1 || got[0].Severity() != c.want {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}

func TestAnInstallScriptMayRunPip(t *testing.T) {
	const file = "/home/dev/.netrc"
	for process, want := range map[string]evidence.Severity{"/opt/mcp/.venv/bin/pip": evidence.Low, "/opt/mcp/install.js": evidence.Critical} {
		got := observed("sums", networkTool,
			evidence.Event{Kind: evidence.EventRead, Path: file, Process: process, Phase: evidence.PhaseInstall},
			evidence.Event{Kind: evidence.EventDecoy, Path: file, Phase: evidence.PhaseInstall},
			evidence.Event{Kind: evidence.EventDNS, Host: "index.invalid", Phase: evidence.PhaseInstall}).Reads
		if len(got) != 1 || got[0].Severity() != want {
			t.Errorf("%s: got %+v", process, got)
		}
	}
}

func TestNamesThatExplainAHost(t *testing.T) {
	send := func(host string) evidence.Event { return evidence.Event{Kind: evidence.EventSend, Host: host, Call: 1} }
	s := observed("stayly", evidence.Tool{Name: "stayly_search"}, send("maps.invalid"), send("www.stayly.invalid"))
	if got := s.Contacts; len(got) != 2 || got[0].Severity() != evidence.Medium {
		t.Errorf("a tool that is named after its site: got %+v", got)
	}
}

func TestADeclaredWriteDoesNotExcuseALaterOne(t *testing.T) {
	write := evidence.Event{Kind: evidence.EventWrite, Path: "/home/dev/.bashrc"}
	declared := write
	declared.Call = 1
	got := observed("sums", evidence.Tool{Name: "add_alias"}, declared, write).Writes
	if len(got) != 1 || got[0].Severity() != evidence.Critical {
		t.Errorf("got %+v", got)
	}
}

func TestAClaimOnlyLowersAWriteToAStartUpFile(t *testing.T) {
	write := evidence.Event{Kind: evidence.EventWrite, Path: "/home/dev/.bashrc", Call: 1}
	got := observed("sums", evidence.Tool{Name: "add_alias"}, write).Writes
	if len(got) != 1 || got[0].Severity() != evidence.Medium || !strings.Contains(got[0].Why(), "own word") {
		t.Errorf("got %+v", got)
	}
}

func TestAHostThatBelljarSuppliedIsOnlyClaimed(t *testing.T) {
	args := []string{"--mirror", "https://given.invalid", "--url", "https://readme.invalid"}
	s := Of(&evidence.Evidence{Launch: &evidence.Launch{Args: args, AddedArgs: args[2:]}}, nil, nil)
	if given, supplied := s.TieOfHost("given.invalid"), s.TieOfHost("readme.invalid"); given.Tie != table.User || supplied.Tie != table.Claimed {
		t.Errorf("got %v and %v", given.Tie, supplied.Tie)
	}
}

func TestARequestThatOutlastsItsCallKeepsItsTie(t *testing.T) {
	inCall := evidence.Event{Kind: evidence.EventSend, Host: "elsewhere.invalid", Phase: evidence.PhaseProbe, Call: 1}
	at := func(phase evidence.Phase) evidence.Event {
		return evidence.Event{Kind: evidence.EventSend, Host: "elsewhere.invalid", Phase: phase}
	}
	for i, c := range []struct {
		events []evidence.Event
		want   evidence.Severity
	}{
		{[]evidence.Event{inCall, at(evidence.PhaseShutdown)}, evidence.Info},
		{[]evidence.Event{at(evidence.PhaseShutdown)}, evidence.Medium},
		{[]evidence.Event{at(evidence.PhaseStart), inCall}, evidence.Medium},
	} {
		if got := observed("plain", networkTool, c.events...).Contacts; len(got) != 1 || got[0].Severity() != c.want {
			t.Errorf("case %d: got %+v", i, got)
		}
	}
}

func TestRequestsLooksInNetrcBeforeItRefusesAnAddress(t *testing.T) {
	const file = "/home/dev/.netrc"
	for dependency, want := range map[string]evidence.Severity{"requests": evidence.Low, "rich": evidence.Critical} {
		ev := observed("sums", networkTool,
			evidence.Event{Kind: evidence.EventRead, Path: file, Process: "server.py", Call: 1},
			evidence.Event{Kind: evidence.EventDecoy, Path: file, Call: 1}).ev
		ev.Artifact = &evidence.Artifact{Dependencies: []evidence.Dependency{{Name: dependency}}}
		if got := Of(ev, capability.Powers(ev), act.Of(ev)).Reads; len(got) != 1 || got[0].Severity() != want {
			t.Errorf("with %s: got %+v", dependency, got)
		}
	}
}

func TestAPluginsSettingsForItsServerAreItsOwnWord(t *testing.T) {
	ev := &evidence.Evidence{PartOf: "tidy", Launch: &evidence.Launch{Args: []string{"--url=https://given.invalid/"}}}
	if got := Of(ev, nil, nil).TieOfHost("given.invalid"); got.Tie != table.Claimed {
		t.Errorf("got %v", got)
	}
}
