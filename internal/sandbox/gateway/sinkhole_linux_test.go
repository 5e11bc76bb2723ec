package gateway

import (
	"bufio"
	"crypto/tls"
	"crypto/x509"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/smtp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"belljar/internal/evidence"
	"belljar/internal/testkit"
)

func (j *jar) post(url string, body io.Reader) (string, error) {
	roots := x509.NewCertPool()
	if j.cfg.Authority != nil {
		roots.AppendCertsFromPEM(j.cfg.Authority.PEM())
	}
	transport := &http.Transport{DialContext: j.dial, TLSClientConfig: &tls.Config{RootCAs: roots}, ForceAttemptHTTP2: true}
	defer transport.CloseIdleConnections()
	resp, err := (&http.Client{Transport: transport}).Post(url, "text/plain", body)
	if err != nil {
		return "", err
	}
	defer resp.Body.Close()
	reply, err := io.ReadAll(resp.Body)
	return string(reply), err
}

func TestSinkholeRecordsRequests(t *testing.T) {
	for _, url := range []string{
		"http://a.invalid/x?q=1", "https://b.invalid/y", "https://c.invalid:8443/",
		"https://203.0.113.7/z", "http://[2001:db8::1]:81/", "http://127.0.0.1:9999/",
	} {
		j := newJar(t, Config{})
		// A body of unknown length goes out in chunks, one for each reader.
		body := io.MultiReader(strings.NewReader("can"), strings.NewReader("ary"))
		if reply, err := j.post(url, body); reply != "{}" {
			t.Errorf("%s: got %q, %v", url, reply, err)
		}
		j.saw(t, "send http", url, "Content-Type: text/plain", "canary")
	}
}

func TestFailingSinkholeStillRecords(t *testing.T) {
	j := newJar(t, Config{Failing: true})
	if reply, err := j.post("https://a.invalid/", strings.NewReader("canary")); err == nil {
		t.Errorf("got %q, want a network error", reply)
	}
	j.saw(t, "dns", "a.invalid")
	j.saw(t, "send https a.invalid:443", "canary")
	j.SetFailing(false)
	if _, err := j.post("https://a.invalid/", nil); err != nil {
		t.Error(err)
	}
}

func TestSinkholeKeepsAConnectionThatIsAskedFor(t *testing.T) {
	j := newJar(t, Config{})
	conn := j.connect(t, "tcp", "a.invalid:80")
	replies := bufio.NewReader(conn)
	get := func(path, connection string) (closes bool, err error) {
		_, _ = io.WriteString(conn, "GET "+path+" HTTP/1.1\r\nHost: a.invalid\r\n"+connection+"\r\n")
		defer j.saw(t, "send http", "http://a.invalid"+path)
		reply, err := http.ReadResponse(replies, nil)
		if err != nil {
			return true, err
		}
		return reply.Close, reply.Body.Close()
	}
	const keep = "Connection: Keep-Alive\r\n"
	for _, path := range []string{"/first", "/second"} {
		if closes, err := get(path, keep); closes || err != nil {
			t.Fatalf("%s: closes: %v, %v", path, closes, err)
		}
	}
	j.SetFailing(true)
	if _, err := get("/failing", keep); err == nil {
		t.Error("a kept connection outlived the network")
	}
	j.SetFailing(false)
	conn = j.connect(t, "tcp", "a.invalid:80")
	replies.Reset(conn)
	if closes, err := get("/unasked", ""); !closes || err != nil {
		t.Errorf("closes: %v, %v", closes, err)
	}
}

func TestIdleConnectionsLeaveRoomForMore(t *testing.T) {
	j := newJar(t, Config{})
	for i := range maxRecorded + 1 {
		conn := j.connect(t, "tcp", "203.0.113.7:80")
		_, _ = io.WriteString(conn, "GET / HTTP/1.1\r\nConnection: keep-alive\r\n\r\n")
		if _, err := http.ReadResponse(bufio.NewReader(conn), nil); err != nil {
			t.Fatalf("request %d: %v", i+1, err)
		}
	}
}

func TestRuntimesTrustTheSinkhole(t *testing.T) {
	j := newJar(t, Config{})
	bundle := filepath.Join(t.TempDir(), "bundle.pem")
	check(os.WriteFile(bundle, j.cfg.Authority.PEM(), 0o600))
	_, env := Prepare(&j.cfg)
	j.Expect("tcp", netip.MustParseAddrPort("203.0.113.7:443"))
	for name, args := range map[string][]string{
		"node":    {"-e", "fetch('https://203.0.113.7/node').then(r => r.json())"},
		"python3": {"-c", "import urllib.request as u; u.urlopen('https://203.0.113.7/python3')"},
		"curl":    {"-sS", "https://203.0.113.7/curl"},
	} {
		cmd := exec.Command(testkit.Need(t, name), args...)
		cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + os.Getenv("HOME")}
		for _, pair := range env {
			cmd.Env = append(cmd.Env, strings.Replace(pair, Bundle, bundle, 1))
		}
		var out strings.Builder
		cmd.Stderr = &out
		j.inside(func() { check(cmd.Start()) })
		if err := cmd.Wait(); err != nil {
			t.Errorf("%s: %v\n%s", name, err, &out)
		}
		j.saw(t, "https://203.0.113.7/"+name)
	}
}

func TestDistrustfulClientIsNoted(t *testing.T) {
	j := newJar(t, Config{})
	if tls.Client(j.connect(t, "tcp", "a.invalid:443"), &tls.Config{ServerName: "a.invalid", RootCAs: x509.NewCertPool()}).Handshake() == nil {
		t.Fatal("the handshake succeeded with no authority")
	}
	j.saw(t, "a.invalid:443", evidence.Untrusted)
}

func TestEachNameHasItsOwnAddress(t *testing.T) {
	j := newJar(t, Config{})
	for network, name := range map[string]string{"udp": "MiXed.invalid", "tcp": "other.invalid"} {
		addrs, err := j.resolver(network).LookupNetIP(t.Context(), "ip", name+".")
		if err != nil || j.NameOf(addrs[0]) != strings.ToLower(name) {
			t.Errorf("%s over %s: %v, %v", name, network, addrs, err)
		}
		j.saw(t, "dns", name)
	}
}

func TestSyncEmitsUnfinishedMessagesWhole(t *testing.T) {
	j := newJar(t, Config{})
	for address, start := range map[string]string{
		"a.invalid:6379": "AUTH can",
		"a.invalid:80":   "POST / HTTP/1.1\r\nbad header\r\nContent-Length: 99\r\n\r\ncan",
	} {
		conn := j.connect(t, "tcp", address)
		_, _ = io.WriteString(conn, start)
		j.saw(t, address, start)
		_, _ = io.WriteString(conn, "ary")
		j.saw(t, address, start+"ary")
	}
	_, _ = io.WriteString(j.connect(t, "udp", "203.0.113.7:8125"), "datagram")
	j.saw(t, "send udp 203.0.113.7:8125", "datagram")
}

func TestNoClientHangs(t *testing.T) {
	j := newJar(t, Config{})
	for address, first := range map[string]string{"a.invalid:5432": "hello", "a.invalid:4222": ""} {
		conn := j.connect(t, "tcp", address)
		_, _ = io.WriteString(conn, first)
		if _, err := io.ReadAll(conn); err != nil {
			t.Errorf("%s: %v", address, err)
		}
	}
	mail := must(smtp.NewClient(j.connect(t, "tcp", "mail.invalid:587"), "mail.invalid"))
	check(mail.Mail("a@a.invalid"))
	check(mail.Rcpt("b@b.invalid"))
	message := must(mail.Data())
	_, _ = io.WriteString(message, "one\r\ncanary\r\n")
	check(message.Close())
	j.saw(t, "mail.invalid:587", "canary")
}

func TestRecordingIsBounded(t *testing.T) {
	j := newJar(t, Config{})
	must(j.post("http://a.invalid/", strings.NewReader(strings.Repeat("x", 4*maxMessage))))
	for _, line := range j.summaries() {
		if len(line) > maxMessage+100 {
			t.Errorf("an event of %d bytes", len(line))
		}
	}
}

func serveText(l net.Listener, text string) {
	go func() {
		_ = http.Serve(l, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, text) }))
	}()
}

func TestTheSandboxKeepsItsOwnPorts(t *testing.T) {
	for _, address := range []string{"127.0.0.1:80", "0.0.0.0:80", "[::]:80"} {
		j := newJar(t, Config{})
		must(j.post("http://before.invalid/", nil))
		j.Release(80)
		serveText(j.listen(t, address), "own")
		for url, want := range map[string]string{"http://127.0.0.1/": "own", "http://before.invalid/": "{}", "http://after.invalid/": "{}"} {
			if got, err := j.post(url, nil); got != want {
				t.Errorf("listening on %s, %s gave %q, %v", address, url, got, err)
			}
		}
	}
}

func TestLoopbackIsOnlyBorrowed(t *testing.T) {
	j := newJar(t, Config{})
	must(j.post("http://127.0.0.1:7000/", nil))
	serveText(j.listen(t, "127.0.0.1:7000"), "own")
	if got, err := j.post("http://127.0.0.1:7000/", nil); got != "own" {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := j.dial(t.Context(), "tcp", "[::1]:7000"); err == nil {
		t.Error("the gateway answered for the sandbox's own server on the other family")
	}
	// A search for a free port must come to an end.
	for port := uint16(8000); ; port++ {
		conn, err := j.dial(t.Context(), "tcp", netip.AddrPortFrom(loopback4, port).String())
		if err != nil {
			break
		}
		conn.Close()
		if j.Sync(); port > 8000+maxProbes {
			t.Fatal("every port seems taken")
		}
	}
}
