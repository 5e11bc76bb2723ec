package tokens

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"path/filepath"

	"belljar/internal/base/appdir"
	"belljar/internal/base/fileio"
	"belljar/internal/evidence"
)

// Loading the vocabulary takes longer than all the rest of a static scan, so
// counts are kept in the cache under a digest of the text that was counted.
// The version is part of the folder's name.
const memoFolder = "tokens-v1"

func digest(surface evidence.Surface) string {
	h := sha256.New()
	fmt.Fprintf(h, "%d:%s", len(surface.Instructions), surface.Instructions)
	for _, t := range surface.Tools {
		fmt.Fprintf(h, "%d:%s%d:%s%d:%s", len(t.Name), t.Name, len(t.Description), t.Description, len(t.InputSchema),
			[]byte(t.InputSchema))
	}
	return hex.EncodeToString(h.Sum(nil))
}

func memoPath(key string) string { return filepath.Join(appdir.Cache(), memoFolder, key) }

func recall(key string, want int) (counts []int, ok bool) {
	data, err := fileio.Read(memoPath(key), 1<<20)
	if err != nil || json.Unmarshal(data, &counts) != nil {
		return nil, false
	}
	return counts, len(counts) == want
}

// remember may fail: that only costs the next scan some time.
func remember(key string, counts []int) {
	if data, err := json.Marshal(counts); err == nil {
		_ = fileio.Write(memoPath(key), data, 0o644)
	}
}
