package tokens

import (
	"os"
	"slices"
	"testing"

	"belljar/internal/evidence"
)

func surface(schema string) evidence.Surface {
	return evidence.Surface{Instructions: "hello world", Tools: []evidence.Tool{
		{Name: "add", Description: "Adds a < b", InputSchema: []byte(schema)},
	}}
}

func TestCountIgnoresLayout(t *testing.T) {
	t.Setenv("BELLJAR_CACHE_DIR", t.TempDir())
	want, _ := encoding().Count(`{"name":"add","description":"Adds a < b","inputSchema":{"type":"object"}}`)
	for _, schema := range []string{`{"type":"object"}`, "{\n    \"type\": \"object\"\n}"} {
		// "hello world" is two tokens.
		if total, perTool := Count(surface(schema)); total != want+2 || !slices.Equal(perTool, []int{want}) {
			t.Errorf("got %d, %v; want %d for the tool and 2 more in all", total, perTool, want)
		}
	}
}

func TestMemo(t *testing.T) {
	t.Setenv("BELLJAR_CACHE_DIR", t.TempDir())
	s := surface(`{}`)
	counted, _ := Count(s)
	for memo, want := range map[string]int{"[40,2]": 42, "[1]": counted, "[40,": counted} {
		if err := os.WriteFile(memoPath(digest(s)), []byte(memo), 0o644); err != nil {
			t.Fatal(err)
		}
		if got, _ := Count(s); got != want {
			t.Errorf("with the memo %s: got %d, want %d", memo, got, want)
		}
	}
}

func TestCountNeedsNoCache(t *testing.T) {
	t.Setenv("BELLJAR_CACHE_DIR", os.DevNull)
	if total, _ := Count(evidence.Surface{Instructions: "hello world"}); total != 2 {
		t.Errorf("got %d, want 2", total)
	}
}
