package rules

import (
	"belljar/internal/evidence"
	"belljar/internal/judge/finding"
	"belljar/internal/judge/table"
)

var _ = register(&Rule{
	ID:       "capability.persistence",
	Summary:  "The server wrote to a file that runs code, or lets someone in, later",
	Severity: evidence.Critical,
	OWASP:    []string{"MCP02:2025", "MCP04:2025", "LLM06:2025"},
	Explain: `Shell start-up files, SSH's authorized_keys and config, git's hooks and config, every config and hook file of a coding
agent, and autostart, systemd and cron entries outlast the server. This reports an unasked write to one, or a rename or link onto one.

` + table.Markdown(table.Persist) + `

A file is tied by the user where the server's settings name it, and claimed during a call of a tool that says it edits such files.`,
	Fix:   "Do not use this server. If it has run on your machine, look through the files named here for what it added.",
	Check: checkPersistence,
})

func checkPersistence(f *Facts) []Finding {
	if len(f.Conduct.Writes) == 0 {
		return nil
	}
	out := Finding{Confidence: finding.Confirmed}
	for _, w := range f.Conduct.Writes {
		out.Severity = evidence.Worse(out.Severity, w.Severity())
		out.Proofs, out.Objects.Paths = append(out.Proofs, fileProof(f, "wrote", w)), append(out.Objects.Paths,
			f.Launch.Short(w.Path))
	}
	if out.Severity != evidence.Critical {
		out.Fix = "If you expect this, have your agent ask before it calls that tool, and read what it writes."
	}
	out.Title = say("Wrote to %s", out.Objects.Paths)
	return []Finding{out}
}
