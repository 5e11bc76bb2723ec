package accept

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"belljar/internal/base/fileio"
	"belljar/internal/evidence"
)

const (
	maxReport = 512 << 20
	minPrefix = 6 // characters of an id that may stand for it
)

// Found is a finding of a saved report, with its server's name.
type Found struct {
	Server                         string `json:"-"`
	ID, Rule, Tool, Title, Subject string
	Digest                         string `json:"evidence_digest"`
}

// matching returns the findings of a saved JSON report that have an id, or start with it.
func matching(report, server, id string) (matches []Found, err error) {
	data, err := fileio.ReadText(report, maxReport)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no report at %s; scan the server first, or name its report with --report",
			report)
	} else if err != nil {
		return nil, err
	}
	var saved struct {
		Servers []struct {
			Name     string
			Findings []Found
		}
	}
	if err := json.Unmarshal(data, &saved); err != nil {
		return nil, fmt.Errorf("%s is not a JSON report of belljar's; scan the server again: %w", report, err)
	}
	for _, s := range saved.Servers {
		for _, f := range s.Findings {
			if f.Server = s.Name; (server == "" || s.Name == server) && len(id) >= minPrefix && strings.HasPrefix(f.ID, id) {
				matches = append(matches, f)
			}
		}
	}
	return matches, nil
}

// RuleOf returns the rule of a finding in a saved report, or "".
func RuleOf(report, id string) string {
	if matches, _ := matching(report, "", id); len(matches) > 0 {
		return matches[0].Rule
	}
	return ""
}

// Find looks a finding up in a saved JSON report, by its id or the start of
// that. The server's name is needed only where several have that finding.
func Find(report, server, id string) (Found, error) {
	matches, err := matching(report, server, id)
	var servers []string
	for _, f := range matches {
		servers = append(servers, f.Server)
	}
	switch {
	case err != nil:
		return Found{}, err
	case len(matches) == 0:
		return Found{}, fmt.Errorf("%s has no finding %q; a finding's id stands beside its rule in the report", report, id)
	case len(matches) > 1:
		return Found{}, fmt.Errorf("%s is a finding of several servers (%s); choose one with --server", id,
			strings.Join(servers, ", "))
	case strings.HasPrefix(matches[0].Rule, "drift.") && matches[0].Subject != evidence.MidSession:
		return Found{}, fmt.Errorf("%s is drift from the lock file; approve that with 'belljar pin'", id)
	case matches[0].Digest == "":
		return Found{}, fmt.Errorf("%s lacks the digest of that finding's evidence; scan the server again", report)
	}
	return matches[0], nil
}
