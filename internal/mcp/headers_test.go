package mcp

import "testing"

func TestAStatelessRequestNamesItsSubject(t *testing.T) {
	const params = `"params": {"name": "prompt", "uri": "file:///a", "taskId": "task 7"}`
	for method, want := range map[string]string{
		"tasks/get": "task 7", "tasks/update": "task 7", "tasks/cancel": "task 7",
		"prompts/get": "prompt", "resources/read": "file:///a", "tools/list": "",
	} {
		p := newOutbound([]byte(`{"id": 1, "method": "` + method + `", ` + params + `}`))
		p.ownVersion = "2026-07-28"
		if got := new(HTTP).headerFor(p).Get("Mcp-Name"); got != want {
			t.Errorf("%s has Mcp-Name %q, want %q", method, got, want)
		}
	}
}
