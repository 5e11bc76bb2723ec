package relay

import (
	"strings"
	"testing"

	"belljar/internal/base/hostpath"
)

func TestPathsAmongACallsArgumentsAreRespelled(t *testing.T) {
	b := newBench(Rules{})
	b.Respell = func(name, value string) string {
		return hostpath.Style{Windows: name != "content"}.Value(value)
	}
	const call = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"write","arguments":` +
		`{"path":"PATH","content":"C:\\a","more":[{"size":1.50,"paths":["PATH","see C:\\a"]}]}}}`
	if got, _ := b.ask(strings.ReplaceAll(call, "PATH", `C:\\a b`)); strings.TrimSpace(got) != strings.ReplaceAll(call, "PATH", "/mnt/c/a b") {
		t.Errorf("the server got %s", got)
	}
}
