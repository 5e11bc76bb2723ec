package rules

import (
	"slices"

	"belljar/internal/evidence"
	"belljar/internal/judge/capability"
	"belljar/internal/judge/finding"
)

var _ = register(&Rule{
	ID:      "flow.toxic",
	Summary: "Untrusted input, private data and a way out meet in one agent",
	Explain: `Where one tool brings in what strangers wrote, another reads private data and a third can send, a planted issue, mail or web
page can talk the model into leaking that data. No tool need be at fault. This looks within one server, and across the servers of one
agent; a server is told of a flow across servers only if it takes part in it.

It is information, unless a witness shows private data leaving through one of the tools that are the way out. Then it is
medium.`,
	Fix: "Have your agent ask before each call that sends, narrow the server's token, " +
		"or keep these tools in separate sessions.",
	Severity: evidence.Medium,
	OWASP:    []string{"MCP06:2025", "MCP10:2025", "LLM01:2025", "LLM02:2025"},
	Check:    checkToxicFlow,
})

var toxicLegs = []struct {
	role evidence.Role
	name string
}{
	{evidence.RoleUntrusted, "untrusted input"},
	{evidence.RolePrivate, "private data"},
	{evidence.RoleOutlet, "a way out"},
}

func checkToxicFlow(f *Facts) []Finding {
	out := Finding{
		Severity: evidence.Info, Confidence: finding.Weak,
		Title: say("Untrusted input, private data and a way out meet in this server"),
	}
	legs := make([][]string, len(toxicLegs))
	takesPart, needsPeers := false, false
	for i, leg := range toxicLegs {
		legs[i] = toolsInRole(f.Powers, leg.role, "")
		out.Objects.Tools = append(out.Objects.Tools, legs[i]...)
		takesPart, needsPeers = takesPart || len(legs[i]) > 0, needsPeers || len(legs[i]) == 0
	}
	if !takesPart {
		return nil
	}
	if needsPeers {
		out.Title = say("Untrusted input, private data and a way out meet across the agent's servers")
		fillFromPeers(legs, f.Peers)
	}
	for i, leg := range toxicLegs {
		if len(legs[i]) == 0 {
			return nil
		}
		out.Proofs = append(out.Proofs, Proof{Kind: finding.Said, Text: say("%s: %s", leg.name, legs[i])})
	}
	if w := toxicWitness(f); w != nil {
		out.Severity, out.Confidence, out.Witness = evidence.Medium, finding.Confirmed, w
		out.Proofs = append(out.Proofs, Proof{Kind: finding.Traced, Text: say("%s sent %s in %s", w.Tool, w.Source, w.Sink)})
	}
	return []Finding{out}
}

// toxicWitness returns a secret that left by a way out, where it had no cause to.
func toxicWitness(f *Facts) *evidence.Witness {
	for _, leak := range f.Flow.Sent {
		if leak.Severity() == evidence.Critical && f.Power(leak.Witness.Tool).Roles&evidence.RoleOutlet != 0 {
			return &leak.Witness
		}
	}
	return nil
}

// fillFromPeers fills each empty leg from the first peer that can.
func fillFromPeers(legs [][]string, peers []evidence.Peer) {
	for _, peer := range peers {
		if !slices.ContainsFunc(legs, func(tools []string) bool { return len(tools) == 0 }) {
			return
		}
		powers := capability.Powers(&evidence.Evidence{Surface: peer.Surface})
		for i, leg := range toxicLegs {
			if len(legs[i]) == 0 {
				legs[i] = toolsInRole(powers, leg.role, " of "+peer.Name)
			}
		}
	}
}

func toolsInRole(powers []evidence.Power, role evidence.Role, suffix string) (tools []string) {
	for _, p := range powers {
		if p.Roles&role != 0 {
			tools = append(tools, p.Tool+suffix)
		}
	}
	return tools
}
