package agents

import (
	"reflect"
	"runtime"
	"testing"
	"weak"

	"belljar/internal/agents/document"
)

func TestADetachedEntrySaysTheSameAndLetsItsTextGo(t *testing.T) {
	const config = `{"projects": {"/p": {"mcpServers": {
		"local": {"command": "notes", "args": ["-y"], "env": {"A": "1"}, "env_vars": ["B"],
			"autoApprove": ["read"], "disabledTools": ["write"]},
		"remote": {"type": "sse", "url": "https://a.invalid", "headers": {"K": "v"}}}}}}`
	inv := load(t, machine(t, nil, map[string]string{"home/.claude.json": config}))
	if len(inv.Servers) != 2 {
		t.Fatalf("got %d servers", len(inv.Servers))
	}
	for _, s := range inv.Servers {
		data := []byte(config)
		text := weak.Make(&data[0])
		_, servers, err := s.Config.Reread(data)
		if err != nil {
			t.Fatal(err)
		}
		read := s.Among(servers)
		detached := read.Detached(s.Config)
		if !document.Equal(detached.node, read.node) || detached.Written() != read.Written() || detached.Line() != read.Line() ||
			!reflect.DeepEqual(inv.Launch(detached), inv.Launch(read)) {
			t.Errorf("got %+v, want %+v", detached, read)
		}
		if runtime.GC(); text.Value() != nil {
			t.Errorf("%s keeps the text that it was read from", s.Name)
		}
		runtime.KeepAlive(detached)
	}
}
