package broker

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"path"
	"strings"

	"golang.org/x/sys/unix"

	"belljar/internal/sandbox/filerule"
)

const (
	maxTracked = 16 << 20
	maxIndex   = 512 << 20
)

// trackedContents returns a hidden file's contents if the caller is git, and git's index has those very
// contents. Git reads a file whose times leave a doubt, and would otherwise report it as changed.
// Whatever calls itself git learns nothing by this, as it can read the same in the repository.
func (c *call) trackedContents(p *place) (data []byte, ok bool) {
	if !p.is(unix.S_IFREG) || p.stat.Size > maxTracked || !c.isGit() {
		return nil, false
	}
	data, err := c.contents(p, maxTracked)
	if err != nil {
		return nil, false
	}
	blob := append(fmt.Appendf(nil, "blob %d\x00", len(data)), data...)
	short, long := sha1.Sum(blob), sha256.Sum256(blob)
	index := c.indexFor(p.path)
	return data, bytes.Contains(index, short[:]) || bytes.Contains(index, long[:])
}

// isGit goes by the caller's name, which any program can take. No secret may depend on it.
func (c *call) isGit() bool { return c.procFile("comm") == "git\n" }

// isCheckout reports git making a hidden file of the kind that projects commit, or removing one whose
// contents it has. That loses and reveals nothing, and refusing it would leave a checkout half applied.
func (c *call) isCheckout(p, what *place) bool {
	if v := c.verdict(p, what); !v.Loose || v.Area.Access != filerule.Write || !c.isGit() {
		return false
	}
	_, tracked := c.trackedContents(p)
	return tracked || !p.exists()
}

// indexFor returns the index of the repository that holds a file.
func (c *call) indexFor(file string) []byte {
	for dir := path.Dir(file); dir != "/"; dir = path.Dir(dir) {
		git := dir + "/.git"
		if unix.Access(c.outside(git), unix.F_OK) != nil {
			continue
		}
		if named, ok := strings.CutPrefix(strings.TrimSpace(string(c.readPlain(git, unix.PathMax))), "gitdir: "); ok {
			if git = named; !path.IsAbs(named) {
				git = path.Join(dir, named)
			}
		}
		return c.readPlain(git+"/index", maxIndex)
	}
	return nil
}

// readPlain returns the start of a regular file that is reached through no link, or nil.
func (c *call) readPlain(file string, limit int64) (data []byte) {
	p := &place{}
	var err error
	if p.file, err = c.withoutLinks(c.root, c.outside(file)); err == nil && c.describe(p) == nil && p.is(unix.S_IFREG) {
		data, _ = c.contents(p, limit)
	}
	return data
}
