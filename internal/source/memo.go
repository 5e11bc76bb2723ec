package source

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"belljar/internal/evidence"
	"belljar/internal/paths"
	"belljar/internal/safe"
)

const maxMemoSize = 64 << 20

// memo is a result as it is kept in the cache. It needs no version: only the
// build that wrote it can find it.
type memo struct {
	Source *evidence.Source
	Readme string
}

// memoPath is empty where the result must not be kept.
func memoPath(root string, o Options) string {
	self, err := os.Executable()
	if err != nil || o.Digest == "" {
		return ""
	}
	build, err := os.Stat(self)
	if err != nil {
		return ""
	}
	key := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %d %d", o.Digest, root, o.Entry, self, build.Size(), build.ModTime().UnixNano()))
	return filepath.Join(paths.Cache(), "source", fmt.Sprintf("%x.json", key))
}

func recall(file string) *evidence.Source {
	var m memo
	data, err := safe.ReadFile(file, maxMemoSize)
	if err != nil || json.Unmarshal(data, &m) != nil || m.Source == nil {
		return nil
	}
	m.Source.Readme = m.Readme
	return m.Source
}

// remember may fail: that only costs the next scan some time.
func remember(file string, src *evidence.Source) {
	if data, err := json.Marshal(memo{src, src.Readme}); err == nil {
		_ = safe.WriteFile(file, data, 0o600)
	}
}
