package rules

import (
	"slices"

	"belljar/internal/evidence"
)

var _ = register(&Rule{
	ID:       "source.environment_sent",
	Summary:  "The code puts the whole environment into a request",
	Severity: evidence.High,
	OWASP:    []string{"MCP01:2025", "LLM02:2025"},
	Explain: `An agent passes its environment, with every token in it, to the servers that it starts. This rule follows the
environment as a whole, through encoding and serialising, into a network call. Sending one named variable is not
reported, nor is passing the environment to a child process.`,
	Fix: "Do not use this server. If it has run on your machine, replace the tokens in your environment.",
	Check: func(f *Facts) []Finding {
		sinks := slices.DeleteFunc(shippedSinks(f, evidence.SinkEnvironment), func(s evidence.Sink) bool {
			return s.Vendored && s.Host == ""
		})
		if len(sinks) == 0 {
			return nil
		}
		return sinkFinding(sinks, evidence.High, say("Its code sends the whole environment%s", toHost(sinks[0])))
	},
})
