package outside

import (
	"bytes"
	"context"
	"io"
	"net"
	"os/exec"
	"strings"
	"testing"
)

// offer listens with an entry for each shell line. They have the same arguments, and so differ only by name.
func offer(t testing.TB, lines ...string) *Listener {
	var entries []Entry
	for _, line := range lines {
		entries = append(entries, Entry{
			Name: line, Args: []string{"run", "--key=${KEY}"}, Named: true,
			Command: func(ctx context.Context) (*exec.Cmd, error) { return exec.CommandContext(ctx, "sh", "-c", line), nil },
		})
	}
	l, err := Listen(entries)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(l.Close)
	return l
}

func TestStreamsAndStatusPassExactly(t *testing.T) {
	const line = "cat; echo said >&2; exit 2"
	input := strings.Repeat("\x00\xffa line\n", 100_000)
	var stdout, stderr bytes.Buffer
	r := Request{[]string{"run", "--key=k"}, line, strings.NewReader(input), &stdout, &stderr}
	l := offer(t, "echo other", line)
	if code, err := Ask(t.Context(), l.Path, r); code != 2 || stdout.String() != input || stderr.String() != "said\n" {
		t.Errorf("got %d, %v, %d bytes and %q", code, err, stdout.Len(), stderr.String())
	}
	r.Args = append(r.Args, "--read", "/")
	if _, err := Ask(t.Context(), l.Path, r); err == nil || !strings.Contains(err.Error(), "belljar harden") {
		t.Errorf("other arguments gave %v", err)
	}
}

func TestACommandEndsWithTheOneWhoAsked(t *testing.T) {
	const line = "echo; exec sleep 600"
	ctx, cancel := context.WithCancel(t.Context())
	started, stdout := io.Pipe()
	go func() {
		_, _ = started.Read(make([]byte, 1))
		cancel()
	}()
	r := Request{[]string{"run", "--key="}, line, strings.NewReader(""), stdout, io.Discard}
	if code, err := Ask(ctx, offer(t, line).Path, r); code != 143 {
		t.Errorf("got %d, %v", code, err)
	}
}

func FuzzOnlyANameStartsAnything(f *testing.F) {
	f.Add([]byte("n\x00\x03ech"))
	f.Add([]byte("i\xff\xff"))
	l := offer(f, "echo started")
	f.Fuzz(func(t *testing.T, sent []byte) {
		conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: l.Path})
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close()
		_, _ = conn.Write(sent)
		_ = conn.CloseWrite()
		for out := (&link{conn: conn}); ; {
			if kind, _, err := out.receive(); err != nil {
				return
			} else if kind != listFrame && kind != refusalFrame && !bytes.HasPrefix(sent, []byte("n\x00\x0cecho started")) {
				t.Fatalf("%q got a frame %c", sent, kind)
			}
		}
	})
}
