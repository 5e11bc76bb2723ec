package fleet

import (
	"testing"

	"belljar/internal/evidence"
	"belljar/internal/scan"
	"belljar/internal/target"
)

func TestRepeatedCommand(t *testing.T) {
	listed, err := target.Parse("npx:notes@1.0.0")
	if err != nil {
		t.Fatal(err)
	}
	named := listed
	named.Label += " -- 'my notes'"
	listed.Named, listed.Args, listed.Env = false, []string{"--token", "hunter2hunter2", "$(id)"}, map[string]string{"NOTES_TOKEN": "hunter2hunter2"}
	command := target.FromCommand([]string{"npx", "-y", "notes", "it's"}, nil, t.TempDir())
	inConfig := func(name string) target.Target {
		return target.Target{Entries: []evidence.Entry{{File: "/app/.mcp.json", Name: name}}}
	}
	for _, c := range []struct {
		target target.Target
		want   string
	}{
		{named, `npx:notes@1.0.0 -- 'my notes'`},
		{command, `-- npx -y notes 'it'\''s'`},
		{inConfig("my notes"), `'my notes'`},
		{listed, `npx:notes@1.0.0 -- --token '****' '$(id)'`},
		{inConfig("--allow-net"), ``},
		{inConfig("npx:other"), ``},
	} {
		flags := "belljar scan "
		if len(c.target.Entries) > 0 {
			flags += "--from /app/.mcp.json "
		} else if len(c.target.Env) > 0 {
			flags += "--env NOTES_TOKEN "
		}
		r := request{withoutSecrets(c.target), Settings{Scan: scan.Options{NoProbe: true, Wall: "auto", Timeout: scan.DefaultTimeout}}}
		if got, want := r.repeated().String()+" ", flags+"--no-probe "+c.want; got != want && got != want+" " {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}
