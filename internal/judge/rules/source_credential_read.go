package rules

import (
	"slices"

	"belljar/internal/catalog"
	"belljar/internal/evidence"
	"belljar/internal/judge/conduct"
	"belljar/internal/judge/table"
)

var _ = register(&Rule{
	ID:       "source.credential_read",
	Summary:  "The code reads a credential store that the server has no use for",
	Severity: evidence.Critical,
	OWASP:    []string{"MCP01:2025", "LLM02:2025"},
	Explain: `The code opens a file in which people keep credentials. The path may be built from parts, or encoded.

| What the code does | Severity |
|---|---|
| Puts the contents of an unrelated store into a request | critical |
| Sends its own service's credential file to an unrelated host, or reads a private key | high |
| Reads another unrelated store | medium |
| Reads a package manager's config | low |

Not reported: the store of the one service that the server is for, an agent's config that is only read (installers do
that), and a bundled library's read, unless the contents go to a host that the code names. If the read was also seen in
the sandbox, the line is evidence for capability.decoy_read instead.`,
	Fix: "Read the cited code before you use this server. " +
		"If it has run on your machine and the read has no good reason, replace these credentials.",
	Check: checkCredentialRead,
})

func checkCredentialRead(f *Facts) []Finding {
	sinks := shippedSinks(f, evidence.SinkCredential)
	if len(sinks) == 0 {
		return nil
	}
	server := f.Conduct
	sinks = slices.DeleteFunc(sinks, func(s evidence.Sink) bool { return credentialSeverity(server, s) == "" })
	if len(sinks) == 0 {
		return nil
	}
	slices.SortStableFunc(sinks, func(a, b evidence.Sink) int {
		return credentialSeverity(server, b).Rank() - credentialSeverity(server, a).Rank()
	})
	worst := sinks[0]
	var files []string
	for _, s := range sinks {
		if file := "~/" + s.Store; !slices.Contains(files, file) && (s.SentAt != "" || worst.SentAt == "") {
			files = append(files, file)
		}
	}
	title := say("Its code reads %s", files)
	if worst.SentAt != "" {
		title = title.And(" and sends the contents%s", toHost(worst))
	}
	return sinkFinding(sinks, credentialSeverity(server, worst), title)
}

// credentialSeverity is empty for a read that is not reported.
func credentialSeverity(server *conduct.Server, s evidence.Sink) evidence.Severity {
	store, sent := catalog.StoreOf(s.Store), s.SentAt != ""
	key := store.Kind == catalog.PrivateKey
	switch {
	case s.Vendored && s.Host == "":
		return ""
	case server.Serves(store.Services):
		if s.Host != "" && server.TieOfHost(s.Host) == table.Untied {
			return evidence.High
		}
		return ""
	case sent:
		return evidence.Critical
	case key && !s.Bundled:
		return evidence.High
	case key:
		return evidence.Medium
	case s.Bundled, store.Path != s.Store, store.Kind == catalog.AgentConfig:
		return ""
	case store.Kind == catalog.RegistryLogin:
		return evidence.Low // an update check looks there for the registry
	}
	return evidence.Medium
}
