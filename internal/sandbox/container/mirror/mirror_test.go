//go:build unix

package mirror

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"belljar/internal/base/fileio"
)

type counted struct {
	io.ReadWriter
	sent int
}

func (c *counted) Write(data []byte) (int, error) {
	c.sent += len(data)
	return c.ReadWriter.Write(data)
}

// transfer returns the bytes that were sent.
func transfer(from Source, to Destination) (int, error) {
	here, there := net.Pipe()
	defer here.Close()
	go func() { _ = to.Receive(there) }()
	conn := &counted{ReadWriter: here}
	err := from.Send(conn)
	return conn.sent, err
}

func check(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func TestACopyFollowsAnyChange(t *testing.T) {
	from, to, random := Source{Dir: t.TempDir(), Public: true}, Destination{Dir: t.TempDir()}, rand.New(rand.NewPCG(1, 2))
	for round := range 60 {
		path := from.Dir
		for range 1 + random.IntN(3) {
			if info, err := os.Lstat(path); err != nil || !info.IsDir() {
				check(t, os.RemoveAll(path), os.Mkdir(path, 0o700))
			}
			path = filepath.Join(path, []string{"a", "b c", "é"}[random.IntN(3)])
		}
		switch check(t, os.RemoveAll(path)); random.IntN(4) {
		case 0:
			check(t, os.Symlink("/nowhere", path))
		case 1, 2:
			check(t, os.WriteFile(path, fmt.Append(nil, strings.Repeat("x", round)), fs.FileMode(0o600+0o100*random.IntN(2))))
		}
		_, err := transfer(from, to)
		want, _ := from.list()
		if got, _ := (Source{Dir: to.Dir}).list(); err != nil || !slices.Equal(got, want) {
			t.Fatalf("round %d: got %v, want %v (%v)", round, got, want, err)
		}
	}
}

func TestOnlyWhatIsLackingAndNotSkippedIsSent(t *testing.T) {
	from, to := Source{Dir: t.TempDir(), Public: true}, Destination{Dir: t.TempDir()}
	from.Skip = func(_ string, entry fs.DirEntry) bool { return entry.Name() == "private" }
	check(t, os.WriteFile(from.Dir+"/large", make([]byte, 1<<20), 0o600), fileio.Write(from.Dir+"/private/key", nil, 0o600))
	first, errFirst := transfer(from, to)
	second, errSecond := transfer(from, to)
	if check(t, errFirst, errSecond); first < 1<<20 || second > 4096 || fileio.Exists(to.Dir, "private") {
		t.Errorf("%d bytes were sent, then %d", first, second)
	}
}

func TestASeededFolderKeepsItsOwnChanges(t *testing.T) {
	from, to, outside := Source{Dir: t.TempDir()}, Destination{Dir: t.TempDir(), Seeded: true}, t.TempDir()
	write := func(path, text string) { check(t, fileio.Write(path, []byte(text), 0o600)) }
	for _, name := range []string{"changed", "removed", "renewed", "folder/file"} {
		write(from.Dir+"/"+name, "seed")
	}
	_, err := transfer(from, to)
	check(t, err, os.Remove(to.Dir+"/removed"))
	write(to.Dir+"/changed", "its own")
	write(from.Dir+"/renewed", "newer seed")
	_, err = transfer(from, to)
	for name, want := range map[string]string{"changed": "its own", "removed": "", "renewed": "newer seed"} {
		if got, _ := os.ReadFile(to.Dir + "/" + name); string(got) != want || err != nil {
			t.Errorf("%s holds %q, want %q (%v)", name, got, want, err)
		}
	}

	check(t, os.RemoveAll(to.Dir+"/folder"), os.Symlink(outside, to.Dir+"/folder"))
	write(from.Dir+"/folder/file", "newer seed")
	if _, err := transfer(from, to); err == nil || fileio.Exists(outside, "file") {
		t.Errorf("a link led out of the folder: %v", err)
	}
}
