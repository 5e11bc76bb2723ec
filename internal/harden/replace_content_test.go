package harden

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
)

func TestHasContentComparesEveryByte(t *testing.T) {
	file, content := filepath.Join(t.TempDir(), "config"), bytes.Repeat([]byte("0123456789"), 20_000)
	if err := os.WriteFile(file, content, 0o600); err != nil {
		t.Fatal(err)
	}
	if !hasContent(file, content) {
		t.Error("its own content differs")
	}
	last := len(content) - 1
	for name, other := range map[string][]byte{
		"nothing": nil, "less": content[:last], "more": append(bytes.Clone(content), 'x'),
		"another last byte": append(bytes.Clone(content[:last]), 'x'),
	} {
		if hasContent(file, other) {
			t.Errorf("%s passes for its content", name)
		}
	}
	if hasContent(file+".missing", nil) || hasContent(filepath.Dir(file), nil) {
		t.Error("what is no file passes for an empty one")
	}
}
