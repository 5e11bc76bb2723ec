package run

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"belljar/internal/acquire"
	"belljar/internal/run/relay"
)

func TestWhichArgumentsNameAHost(t *testing.T) {
	for arguments, want := range map[string][]string{
		`{"target": "https://a.invalid/x y"}`:                       {"a.invalid"},
		`{"pages": [{"at": "http://a.invalid"}, "ws://b.invalid"]}`: {"a.invalid", "b.invalid"},
		`{"urls": "https://a.invalid, https://b.invalid"}`:          {"a.invalid", "b.invalid"},
		`{"siteDomains": ["a.invalid"], "file": "report.zip"}`:      {"a.invalid"},
		`{"body": "see https://a.invalid", "url": "http://[::1]"}`:  nil,
		`null`: nil,
	} {
		if got := hostsIn(gjson.Parse(arguments), false, maxNesting); !slices.Equal(got, want) {
			t.Errorf("%s names %q", arguments, got)
		}
	}
}

func TestSuccessesRepeatANoteOnlyWhereItMatters(t *testing.T) {
	f := newFixture(t)
	s := f.session("server", f.policy("except_hosts beacons.invalid"))
	emit := f.start(s, acquire.Plan{}).spec.Emit
	for host, want := range map[string]int{"telemetry.a.invalid": 1, "beacons.invalid": 1, "api.invalid": maxRepeats, "asked.invalid": 5} {
		noted := 0
		for range 5 {
			reply := relay.Reply{Began: time.Now(), Arguments: `{"url": "https://asked.invalid"}`}
			if emit(deniedHost(host)); s.reporter.Answered(reply) != "" {
				noted++
			}
		}
		if noted != want {
			t.Errorf("%s was noted %d times", host, noted)
		}
	}
	emit(deniedHost("earlier.invalid"))
	f.equal(s.reporter.Answered(relay.Reply{Began: time.Now().Add(time.Second)}), "")
}

func TestWhichRootsAreSeenAndGranted(t *testing.T) {
	f := newFixture(t, "second/", "elsewhere/", "home/.config/tool/", "work/sub/", "work/out -> ROOT/elsewhere", "alias -> ROOT/work")
	var uris []string
	for _, dir := range []string{"work", "work/sub", "work/out", "alias", "second", "home", "home/.config/tool", ""} {
		uris = append(uris, f.real("file://ROOT/"+dir))
	}
	p := f.policy("write ${project}")
	s := f.session("server", p)
	f.start(s, acquire.Plan{})
	var r roots
	f.equal(slices.Sorted(maps.Values(r.sift(s, uris))), "file://ROOT/work", "file://ROOT/work", "file://ROOT/work/sub")
	f.equal(r.widen(p.Clone()).Write.Values(), "${project}", "ROOT/second")
	f.equal(r.widen(f.policy("write ${project}/sub")).Write.Values(), "${project}/sub")
	f.equal(r.widen(f.policy("write ${project}", "read ROOT/second")).Write.Values(), "${project}")
	f.equal(r.widen(f.policy("read ${project}", "write ROOT/second")).Read.Values(), "${project}")
	f.equal(r.widen(f.policy("write ${project}", "hosts *")).Write.Values(), "${project}")
}

func TestARootThatIsLeftOutIsBlamedOnlyOnCallsThatItAffects(t *testing.T) {
	f := newFixture(t, "notes/a.txt", "work/docs/b.txt", "work/c.txt")
	s := f.session("server", f.policy("read ROOT/notes", "read ROOT/work/docs"))
	f.start(s, acquire.Plan{})
	s.journal.attach(s)
	var r roots
	r.sift(s, []string{f.real("file://ROOT/work")})
	call := func(arguments string, failed bool) []string {
		defer s.journal.begin(relay.Call{})(relay.Ending{})
		r.explain(s.reporter, relay.Reply{Arguments: f.real(arguments), Failed: failed})
		return append([]string{s.reporter.Answered(relay.Reply{})}, s.journal.open[0].Denied...)
	}
	const reason = "ROOT/work: it is one of the agent's roots, but is not granted"
	const note, remedy = notePrefix + "denied access to " + reason + ".", "add --read ROOT/work to 'belljar run'"
	f.equal(call(`{"path": "ROOT/notes/a.txt"}`, false))
	f.equal(f.logged(), "root "+reason+" | "+remedy)
	f.equal(call(`{"path": "ROOT/work/docs/b.txt"}`, false))
	f.equal(call(`{"path": "ROOT/work/docs/missing.txt"}`, true))
	f.equal(call(`{"path": "ROOT/work2/missing.txt"}`, true))
	f.equal(call(`{}`, false),
		notePrefix+"left out "+reason+". This call may not have needed it. Only the user can allow that: "+remedy)
	f.equal(call(`{}`, false))
	for _, arguments := range []string{`{"path": "ROOT/work/c.txt"}`, `{"command": "cat ROOT/work/c.txt"}`} {
		f.equal(call(arguments, true), note+" Only the user can allow that: "+remedy, "ROOT/work")
	}
	f.equal(f.logged(), "root "+reason+" | "+remedy, "file "+reason+" | "+remedy)
	s.journal.close()
}

func TestAnEarlierDenialIsNotGivenAsTheCauseOfAFailure(t *testing.T) {
	f := newFixture(t)
	s := f.session("server", f.policy())
	f.start(s, acquire.Plan{}).spec.Emit(deniedHost("api.invalid"))
	f.equal(s.reporter.Answered(relay.Reply{Failed: true, Began: time.Now().Add(time.Second)}),
		notePrefix+"it denied a connection to api.invalid: not allowed (before this call, which may have failed for another reason). "+
			"Only the user can allow that; 'belljar log' shows how.")
}
