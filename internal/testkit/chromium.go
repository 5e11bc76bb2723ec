package testkit

import (
	"bufio"
	"encoding/json"
	"os"
	"os/exec"
	"testing"
	"time"
)

const browserPatience = 2 * time.Minute

// Browser is one tab of a real, headless Chromium, driven through the DevTools
// protocol on a pipe. It can resolve no host name.
type Browser struct {
	// Events holds every event that Chromium has sent so far.
	Events []BrowserEvent

	t       testing.TB
	to      *os.File
	from    *os.File
	replies *bufio.Reader
	session string
	lastID  int
}

// BrowserEvent is an event of the DevTools protocol.
type BrowserEvent struct {
	Method string
	Params json.RawMessage
}

// NewBrowser starts a Chromium that lasts as long as the test.
func NewBrowser(t testing.TB) *Browser {
	t.Helper()
	commands, to, _ := os.Pipe()
	from, replies, _ := os.Pipe()
	// Its sandbox does not start as root, and it shows only the test's own pages.
	cmd := exec.Command(Need(t, "chromium"), "--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage",
		"--disable-background-networking", "--disable-component-update", "--no-first-run", "--no-proxy-server",
		"--host-resolver-rules=MAP * ~NOTFOUND", "--remote-debugging-pipe", "--user-data-dir="+t.TempDir())
	cmd.ExtraFiles = []*os.File{commands, replies}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	commands.Close()
	replies.Close()
	t.Cleanup(func() {
		_, _ = to.WriteString(`{"id":0,"method":"Browser.close"}` + "\x00")
		defer time.AfterFunc(browserPatience, func() { _ = cmd.Process.Kill() }).Stop()
		_ = cmd.Wait()
		to.Close()
		from.Close()
	})

	b := &Browser{t: t, to: to, from: from, replies: bufio.NewReader(from)}
	var tab struct{ TargetID, SessionID string }
	b.Call("Target.createTarget", map[string]any{"url": "about:blank"}, &tab)
	b.Call("Target.attachToTarget", map[string]any{"targetId": tab.TargetID, "flatten": true}, &tab)
	b.session = tab.SessionID
	for _, domain := range []string{"Page", "Network", "Log", "Runtime"} {
		b.Call(domain+".enable", nil, nil)
	}
	return b
}

// Call runs a command of the protocol, and decodes its result unless into is nil.
func (b *Browser) Call(method string, params map[string]any, into any) {
	b.t.Helper()
	b.lastID++
	request, _ := json.Marshal(struct {
		ID      int            `json:"id"`
		Session string         `json:"sessionId,omitempty"`
		Method  string         `json:"method"`
		Params  map[string]any `json:"params,omitempty"`
	}{b.lastID, b.session, method, params})
	if _, err := b.to.Write(append(request, 0)); err != nil {
		b.t.Fatal(err)
	}
	m := b.next()
	for m.ID != b.lastID {
		m = b.next()
	}
	if m.Error != nil || into != nil && json.Unmarshal(m.Result, into) != nil {
		b.t.Fatalf("%s: %s%s", method, m.Error, m.Result)
	}
}

type browserMessage struct {
	BrowserEvent
	ID            int
	Result, Error json.RawMessage
}

func (b *Browser) next() (m browserMessage) {
	b.t.Helper()
	_ = b.from.SetReadDeadline(time.Now().Add(browserPatience))
	data, err := b.replies.ReadBytes(0)
	if err == nil {
		err = json.Unmarshal(data[:len(data)-1], &m)
	}
	if err != nil {
		b.t.Fatalf("reading from Chromium: %v", err)
	}
	if m.Method != "" {
		b.Events = append(b.Events, m.BrowserEvent)
	}
	return m
}

// Open loads a file, and forgets the events before it.
func (b *Browser) Open(path string) {
	b.t.Helper()
	b.Events = nil
	b.Call("Page.navigate", map[string]any{"url": "file://" + path}, nil)
	b.Eval(`new Promise(done => document.readyState === "complete" ? done() : addEventListener("load", () => done()))`)
}

// Eval returns the value of a JavaScript expression, as JSON.
func (b *Browser) Eval(expression string) string {
	b.t.Helper()
	var reply struct {
		Result           struct{ Value json.RawMessage }
		ExceptionDetails json.RawMessage
	}
	b.Call("Runtime.evaluate",
		map[string]any{"expression": expression, "returnByValue": true, "awaitPromise": true}, &reply)
	if reply.ExceptionDetails != nil {
		b.t.Fatalf("%s: %s", expression, reply.ExceptionDetails)
	}
	return string(reply.Result.Value)
}

// Type presses a key for each character; \t is Tab and \r is Enter.
func (b *Browser) Type(text string) {
	b.t.Helper()
	for _, r := range text {
		key := map[string]any{"type": "keyDown", "key": string(r), "text": string(r)}
		if name := map[rune]string{'\t': "Tab", '\r': "Enter"}[r]; name != "" {
			key["key"], key["windowsVirtualKeyCode"] = name, r
		}
		b.Call("Input.dispatchKeyEvent", key, nil)
		key["type"] = "keyUp"
		b.Call("Input.dispatchKeyEvent", key, nil)
	}
}
