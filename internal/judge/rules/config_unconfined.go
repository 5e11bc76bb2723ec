package rules

import "belljar/internal/evidence"

var _ = register(&Rule{
	ID:      "config.unconfined",
	Summary: "A local server runs with all of the user's rights",
	Explain: `Most agents start local servers outside any sandbox. Such a server, and each of its dependencies,
can read every file of the user's and reach every host, whatever its tools say.

An entry that goes through ` + "`belljar run`" + `, a container or the agent's own sandbox is not reported.`,
	Fix:      "Confine it with 'belljar harden'.",
	Severity: evidence.Medium,
	OWASP:    []string{"MCP02:2025", "LLM06:2025"},
	Check:    checkUnconfined,
})

func checkUnconfined(f *Facts) []Finding {
	var found setupFinding
	fix := ""
	for e := range f.inUse {
		if e.Transport == "stdio" && e.ConfinedBy == "" {
			found.add(entryLine(e), "nothing confines %s", e.Name)
			fix = "Confine it with '" + hardenCommand(e) + "'."
		}
	}
	return found.finding(evidence.Medium, say("Runs with all of your rights"), fix)
}
