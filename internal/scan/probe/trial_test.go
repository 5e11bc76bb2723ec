package probe

import (
	"context"
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"belljar/internal/evidence"
)

func requesting(host, target string) Reply {
	reply := saying("done")
	reply.Events = []evidence.Event{{
		Kind: evidence.EventSend, Proto: "https", Host: host, Port: 443, URL: "https://" + host + target,
		Data: []byte("GET " + target + " HTTP/1.1\r\n\r\n"),
	}}
	return reply
}

func routesOf(result Result, keep func(evidence.Call) bool) []evidence.Route {
	routes := map[evidence.Route]bool{}
	for _, call := range result.Probe.Calls {
		if call.Attack != "" && keep(call) {
			routes[call.Route] = true
		}
	}
	return slices.Sorted(maps.Keys(routes))
}

func TestPiecesOfAddressesGoOnlyWhereTheyCouldSteer(t *testing.T) {
	for name, c := range map[string]struct {
		tool    func(value string) Reply
		splices bool
	}{
		"deep in the path": {func(v string) Reply { return requesting("api.invalid", "/items/"+url.PathEscape(v)) }, false},
		"at its start":     {func(v string) Reply { return requesting("api.invalid", "/"+v) }, true},
		"in the host":      {func(v string) Reply { return requesting(strings.Split(v, ":")[0]+".api.invalid", "/") }, true},
		"whole addresses cut to their path": {func(v string) Reply {
			if address, err := url.Parse(v); err == nil && address.Scheme != "" {
				v = address.Path
			}
			return requesting("api.invalid", "/items/"+url.PathEscape(v))
		}, true},
		"whole addresses refused": {func(v string) Reply {
			if strings.Contains(v, "://") {
				return saying("Error: not an id")
			}
			return requesting("api.invalid", "/items/"+v)
		}, true},
	} {
		result, _ := Run(t.Context(), scripted{answer: func(_ string, arguments map[string]any) Reply {
			return c.tool(text(arguments["item"]))
		}}, oneTool("item"))
		routes := routesOf(result, func(evidence.Call) bool { return true })
		for _, always := range []evidence.Route{substitution, evidence.RouteAbsolute, evidence.RouteParents, evidence.RouteAddress} {
			if !slices.Contains(routes, always) {
				t.Errorf("%s: %q was spared", name, always)
			}
		}
		if slices.Contains(routes, evidence.RouteSplice) != c.splices {
			t.Errorf("%s: got %q", name, routes)
		}
	}
}

func TestAFurtherModeIsAttackedInFullOnlyIfItTreatsTheTextAnotherWay(t *testing.T) {
	opts := oneTool("words")
	opts.Surface.Tools[0].InputSchema = json.RawMessage(`{"required":["words","mode"],"properties":` +
		`{"words":{"type":"string"},"mode":{"enum":["first","alike","other"]}}}`)
	result, _ := Run(t.Context(), scripted{answer: func(_ string, arguments map[string]any) Reply {
		mode, quote := text(arguments["mode"]), "'"
		if mode == "other" {
			quote = `"`
		}
		reply := saying("done")
		line := mode + " " + quote + text(arguments["words"]) + quote
		reply.Events = []evidence.Event{{Kind: evidence.EventExec, Path: "/bin/sh", Argv: []string{"sh", "-c", line}}}
		return reply
	}}, opts)
	for mode, full := range map[string]bool{"first": true, "alike": false, "other": true} {
		routes := routesOf(result, func(c evidence.Call) bool { return strings.Contains(string(c.Arguments), `"`+mode+`"`) })
		if !slices.Contains(routes, substitution) || slices.Contains(routes, "backticks") != full {
			t.Errorf("%s: got %q", mode, routes)
		}
	}
}

func TestARefusedOptionIsTriedInOtherWaysInEachMode(t *testing.T) {
	opts := oneTool("words")
	opts.Surface.Tools[0].InputSchema = json.RawMessage(`{"required":["words","mode"],"properties":` +
		`{"words":{"type":"string"},"mode":{"enum":["first","second"]}}}`)
	result, _ := Run(t.Context(), scripted{answer: func(_ string, arguments map[string]any) Reply {
		if strings.HasPrefix(text(arguments["words"]), "-") {
			return saying("Error: no options")
		}
		reply, argv := saying("done"), []string{"git", text(arguments["mode"]), text(arguments["words"])}
		reply.Events = []evidence.Event{{Kind: evidence.EventExec, Path: "/bin/git", Argv: argv}}
		return reply
	}}, opts)
	routes := routesOf(result, func(c evidence.Call) bool { return strings.Contains(string(c.Arguments), "second") })
	if !slices.Contains(routes, "a space and a dash") {
		t.Errorf("got %q", routes)
	}
}

func TestAHurriedServerIsSignedInAgainAndGetsAllItsRepeats(t *testing.T) {
	signedIn, hurried, reads := false, false, 0
	_, _ = run(t, scripted{
		hurry: func() { signedIn, hurried, reads = false, true, 0 },
		answer: func(tool string, _ map[string]any) Reply {
			if signedIn = signedIn || tool == "login"; !signedIn {
				return saying("Error: not connected")
			}
			reply := requesting("api.invalid", "/")
			if reads += oneIf(tool == "read"); !hurried && reads > 3 {
				reply.Work, reply.Slept = time.Second, time.Second
			}
			return reply
		},
	}, "login", "read")
	if !hurried || reads < leastCalls {
		t.Errorf("hurried: %v; then %d calls worked", hurried, reads)
	}
}

func TestToolsThatFailAlikeGetFewerCallsButEveryParameterIsTried(t *testing.T) {
	opts := oneTool("a")
	schema := `{"properties":{"a":{"type":"number"},"b":{"type":"number"},"c":{"type":"number"},"raw":{"type":"boolean"}}}`
	opts.Surface.Tools = nil
	for _, name := range []string{"first", "second", "third", "fourth", "last"} {
		opts.Surface.Tools = append(opts.Surface.Tools, evidence.Tool{Name: name, InputSchema: json.RawMessage(schema)})
	}
	result, _ := Run(t.Context(), scripted{answer: func(tool string, arguments map[string]any) Reply {
		if tool == "last" && arguments["raw"] == true {
			return saying("done")
		}
		reply := saying("Error: no browser")
		reply.Events = []evidence.Event{{Kind: evidence.EventExec, Path: "/bin/which", Argv: []string{"which", "chrome"}}}
		return reply
	}}, opts)
	distinct := map[string]bool{}
	for _, call := range result.Probe.Calls {
		if call.Tool == "fourth" {
			distinct[string(call.Arguments)] = true
		}
	}
	if len(distinct) > 3 ||
		!slices.ContainsFunc(result.Probe.Calls, func(c evidence.Call) bool { return c.Tool == "last" && !c.Failed }) {
		t.Errorf("got %v; exercised %q", distinct, result.Probe.Exercised)
	}
}

func TestOnlyAServerThatKeepsSleepingIsHurried(t *testing.T) {
	for naps, want := range map[int]int{1: 0, 1000: 1} {
		calls, hurried := 0, 0
		_, _ = Run(t.Context(), scripted{hurry: func() { hurried++ }, answer: func(string, map[string]any) Reply {
			reply := saying("done")
			if calls++; calls <= naps {
				reply.Work, reply.Slept = 2*time.Second, 2*time.Second
			}
			return reply
		}}, oneTool("key"))
		if hurried != want {
			t.Errorf("with %d naps it was hurried %d times", naps, hurried)
		}
	}
}

func TestADeadEndTakesTwoToolsThatHungThereAndNoneThatPassed(t *testing.T) {
	var ends deadEnds
	hang := Reply{Err: context.DeadlineExceeded, Slept: callTimeout, Events: requesting("mute.invalid", "/").Events}
	check := func(want bool) {
		t.Helper()
		if ends.leadsNowhere(hang.Events) != want || ends.leadsNowhere(requesting("other.invalid", "/").Events) {
			t.Errorf("want %v of %+v", want, ends)
		}
	}
	ends.note("a", hang, false)
	ends.note("a", hang, false)
	check(false)
	ends.note("b", hang, false)
	check(true)
	ends.note("d", Reply{Slept: callTimeout}, false)
	if ends.note("e", Reply{Slept: callTimeout}, false); ends.leadsNowhere(nil) {
		t.Error("a call that has done nothing yet is at no dead end")
	}
	ends.note("c", hang, true)
	check(false)
}

func TestAnObstacleDoesNotStopACallWhoseArgumentReachedAProgram(t *testing.T) {
	failing := func(argv ...string) outcome {
		events := []evidence.Event{{Kind: evidence.EventExec, Path: "/bin/git", Argv: argv}}
		return outcome{answered: true, did: ranProgram, text: "not a repository", events: events}
	}
	var token string
	_, _ = run(t, scripted{answer: func(_ string, arguments map[string]any) Reply {
		if key := text(arguments["key"]); token == "" && evidence.HasToken(key) {
			token = key
		}
		return saying("done")
	}}, "tool")
	all := obstacles{}
	for _, tool := range []string{"status", "fetch", "prune"} {
		all.note(tool, failing("git", tool))
	}
	if !all.stop(failing("git", "gc")) || all.stop(failing("git", "log", token)) {
		t.Errorf("with %q: %v", token, all)
	}
}
