package calllog

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

func setUp(t *testing.T) { t.Setenv("BELLJAR_STATE_DIR", t.TempDir()) }

func write(t *testing.T, calls ...*Call) {
	w := Writer{Failed: func(err error) { t.Error(err) }}
	for _, c := range calls {
		w.Add(c)
	}
	w.Close()
	<-w.done
}

func appendText(t *testing.T, text string) {
	f, err := os.OpenFile(Path(), os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	if _, err := f.WriteString(text); err != nil {
		t.Fatal(err)
	}
}

func tools(t *testing.T, r *Reader) string {
	var names []string
	if err := r.Read(func(c *Call) error { names = append(names, c.Tool); return nil }); err != nil {
		t.Fatal(err)
	}
	return strings.Join(names, " ")
}

func TestTheLogIsPrivateBoundedAndFollowedAcrossFiles(t *testing.T) {
	setUp(t)
	var follower Reader
	defer follower.Close()
	if got := tools(t, &follower); got != "" {
		t.Errorf("got %q", got)
	}
	for _, name := range []string{"a", "b", "c"} {
		write(t, &Call{Tool: name + "1"})
		appendText(t, strings.Repeat(" ", maxFile)+"\n")
		write(t, &Call{Tool: name + "2"})
		if got := tools(t, &follower); got != name+"1 "+name+"2" {
			t.Errorf("the follower got %q", got)
		}
	}
	var fresh Reader
	defer fresh.Close()
	if got := tools(t, &fresh); got != "b2 c1 c2" {
		t.Errorf("a new reader got %q", got)
	}
	entries, _ := os.ReadDir(Dir())
	for _, path := range []string{Dir(), Path(), olderPath()} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm()&0o077 != 0 || len(entries) != 2 {
			t.Errorf("%s: %v, %v, beside %v", path, info, err, entries)
		}
	}
}

func TestADamagedLineSpoilsOnlyItself(t *testing.T) {
	setUp(t)
	var r Reader
	defer r.Close()
	write(t, &Call{Tool: "a"})
	appendText(t, `{"version":2,"tool":"newer"}`+"\n\x00\x00\n"+`{"version":1,"tool":"sl`)
	if got := tools(t, &r); got != "a" || r.Unread != 2 {
		t.Errorf("got %q, with %d unread", got, r.Unread)
	}
	appendText(t, `ow"}`+"\r\n"+`{"version":1,"tool":"cut sh`)
	write(t, &Call{Tool: "b"})
	if got := tools(t, &r); got != "slow b" || r.Unread != 3 {
		t.Errorf("got %q, with %d unread", got, r.Unread)
	}
}

func TestALastLineWithoutAnEndIsReadOrCounted(t *testing.T) {
	for last, want := range map[string]string{`{"version":1,"tool":"b"}`: "a b 0", `{"version":1,"to`: "a 1"} {
		setUp(t)
		write(t, &Call{Tool: "a"})
		appendText(t, last)
		r := Reader{Once: true}
		if got := tools(t, &r); fmt.Sprint(got, " ", r.Unread) != want {
			t.Errorf("got %q, with %d unread", got, r.Unread)
		}
		r.Close()
	}
}

func TestServersWriteAtOnce(t *testing.T) {
	setUp(t)
	var servers sync.WaitGroup
	for range 4 {
		servers.Go(func() {
			for range 20 {
				write(t, &Call{Tool: "a", Read: []string{strings.Repeat("x", 9000)}}, &Call{Tool: "b"})
			}
		})
	}
	servers.Wait()
	var r Reader
	defer r.Close()
	if got := strings.Fields(tools(t, &r)); len(got) != 160 || r.Unread != 0 {
		t.Errorf("got %d calls, with %d unread", len(got), r.Unread)
	}
}

func TestAFullOrHungDiskHoldsUpNoCall(t *testing.T) {
	setUp(t)
	write(t, &Call{})
	if err := os.Remove(Path()); err != nil || os.Symlink("/dev/full", Path()) != nil {
		t.Fatal(err)
	}
	failed, hung := make(chan error), make(chan struct{})
	w := Writer{Failed: func(err error) { failed <- err; <-hung }}
	w.Add(&Call{Tool: "lost"})
	if err := <-failed; !strings.Contains(err.Error(), "no space left") {
		t.Errorf("got %v", err)
	}
	for range maxWaiting + 5 {
		w.Add(&Call{Tool: "kept"})
	}
	if err := os.Remove(Path()); err != nil {
		t.Fatal(err)
	}
	close(hung)
	w.Close()
	<-w.done
	var r Reader
	defer r.Close()
	kept, lost := 0, 0
	if err := r.Read(func(c *Call) error { kept, lost = kept+1, lost+c.Lost; return nil }); kept != maxWaiting || lost != 6 {
		t.Errorf("%d were kept and %d lost: %v", kept, lost, err)
	}
}

func TestFilters(t *testing.T) {
	now := time.Now()
	c := &Call{Time: now, Server: "files", Tool: "read", Outcome: OK, Written: []string{"/a/b.csv"}, Hosts: []string{"x.invalid:443"}}
	for filter, want := range map[*Filter]bool{
		{}: true, {Servers: []string{"files"}, Tool: "read", Outcome: OK, Since: now, Touched: ".csv"}: true, {Touched: "x.inv"}: true,
		{Servers: []string{"file"}}: false, {Tool: "write"}: false, {Outcome: Failed}: false, {Since: now.Add(1)}: false,
		{Touched: ".txt"}: false, {Flagged: true}: false,
	} {
		if filter.Matches(c) != want {
			t.Errorf("%+v: want %v", filter, want)
		}
	}
}

func TestAServersTextStaysText(t *testing.T) {
	const hostile = "a\x1b[2J\n\u202e\u009b"
	calls := []*Call{{Server: hostile, Tool: hostile, Read: []string{hostile}, Removed: []string{hostile}, Lost: 1}}
	var text, lines strings.Builder
	if WriteText(&text, calls) != nil || WriteJSON(&lines, calls) != nil || WriteOTLP(&lines, calls) != nil {
		t.Fatal("it failed")
	}
	if all := text.String() + lines.String(); strings.ContainsAny(all, "\x1b\u202e\u009b") || strings.Count(all, "\n") != 6 {
		t.Errorf("got %q", all)
	}
}

// The expectations are those of OTLP's JSON encoding, and of OpenTelemetry's conventions for MCP client spans.
func TestSpans(t *testing.T) {
	const trace, parent = "0123456789abcdef0123456789abcdef", "00112233aabbccdd"
	calls := []*Call{
		{Time: time.Unix(1700000000, 5), Millis: 1.5, Tool: "read", Outcome: OK, ID: "7", Number: 1, ReplyBytes: 9,
			Read: []string{"/a"}, Parent: "00-" + trace + "-" + parent + "-01"},
		{Outcome: Failed, Number: 2, Remote: true, Parent: "00-" + strings.Repeat("0", 32) + "-" + parent + "-01"},
		{Outcome: Failed, Code: -32602, Number: 3},
	}
	var out strings.Builder
	if err := WriteOTLP(&out, calls); err != nil {
		t.Fatal(err)
	}
	attribute := func(span int, key string) string { return fmt.Sprintf(`%d.attributes.#(key=="%s").value`, span, key) }
	spans := gjson.Get(out.String(), "resourceSpans.0.scopeSpans.0.spans")
	for path, want := range map[string]string{
		"0.traceId": `"` + trace + `"`, "0.parentSpanId": `"` + parent + `"`, "0.name": `"tools/call read"`, "0.kind": "3",
		"0.startTimeUnixNano": `"1700000000000000005"`, "0.endTimeUnixNano": `"1700000000001500005"`, "0.status": "",
		"1.parentSpanId": "", "1.status": `{"code":2}`,

		attribute(0, "mcp.method.name"):          `{"stringValue":"tools/call"}`,
		attribute(0, "gen_ai.tool.name"):         `{"stringValue":"read"}`,
		attribute(0, "jsonrpc.request.id"):       `{"stringValue":"7"}`,
		attribute(0, "network.transport"):        `{"stringValue":"pipe"}`,
		attribute(0, "belljar.reply_bytes"):      `{"intValue":"9"}`,
		attribute(0, "belljar.read"):             `{"arrayValue":{"values":[{"stringValue":"/a"}]}}`,
		attribute(0, "error.type"):               "",
		attribute(1, "error.type"):               `{"stringValue":"tool_error"}`,
		attribute(1, "network.transport"):        `{"stringValue":"tcp"}`,
		attribute(2, "error.type"):               `{"stringValue":"-32602"}`,
		attribute(2, "rpc.response.status_code"): `{"stringValue":"-32602"}`,
	} {
		if got := spans.Get(path).Raw; got != want {
			t.Errorf("%s: got %s, want %s", path, got, want)
		}
	}
	own := spans.Get("1")
	if ids := "00-" + own.Get("traceId").Str + "-" + own.Get("spanId").Str + "-01"; !IsTraceparent(ids) ||
		own.Get("spanId").Str == spans.Get("2.spanId").Str {
		t.Errorf("its ids are %s", ids)
	}
}

func TestUsageAddsUpAndForgetsWhatWasRevoked(t *testing.T) {
	setUp(t)
	kept, revoked, first := Grant{"write", "~/a"}, Grant{"hosts", "b.invalid"}, time.Unix(1, 0).UTC()
	for i, news := range []Usage{
		{kept: {Since: first, Calls: 2, Used: true}, revoked: {Calls: 2}}, {kept: {Since: time.Now(), Calls: 3}},
	} {
		if err := AddUsage("/p.toml", news, func(g Grant) bool { return i == 0 || g == kept }); err != nil {
			t.Fatal(err)
		}
	}
	if got := ReadUsage("/p.toml"); len(got) != 1 || got[kept] != (Use{first, 5, true, false}) || len(ReadUsage("/q.toml")) > 0 {
		t.Errorf("got %v", got)
	}
}
