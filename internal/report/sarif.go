package report

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"belljar/internal/base/clip"
	"belljar/internal/base/escape"
	"belljar/internal/evidence"
	"belljar/internal/judge/finding"
	"belljar/internal/judge/rules"
)

// object is a SARIF object. Maps are encoded with sorted keys, so the log is repeatable.
type object = map[string]any

const (
	sarifSchema    = "https://json.schemastore.org/sarif-2.1.0.json"
	maxSARIFProofs = 20
)

func sarifOf(r *Report) object {
	descriptors, index := []object{}, map[string]int{}
	results, accepted, notices := []object{}, []object{}, []object{}
	successful, servers := true, withHomes(r.Servers)
	for i := range servers {
		s := &servers[i]
		for _, f := range s.Findings {
			at, known := index[f.Rule]
			if !known {
				at, index[f.Rule] = len(descriptors), len(descriptors)
				descriptors = append(descriptors, sarifRule(f, worstOfRule(r, f.Rule), wordingOfRule(r, f.Rule)))
			}
			// GitHub ignores suppressions, and closes an alert only once its result is gone.
			if f.Suppressed != nil {
				accepted = append(accepted, sarifResult(s, f, at))
			} else {
				results = append(results, sarifResult(s, f, at))
			}
		}
		if s.Status != evidence.Scanned {
			notices = append(notices, sarifNotice(s))
		}
		successful = successful && !s.unfinished()
	}
	return object{
		"$schema": sarifSchema,
		"version": "2.1.0",
		"runs": []object{{
			"tool":        object{"driver": object{"name": "belljar", "version": r.Belljar, "rules": descriptors}},
			"invocations": []object{{"executionSuccessful": successful, "toolExecutionNotifications": notices}},
			"results":     results,
			"properties":  object{"accepted": accepted},
		}},
	}
}

// withHomes places a part with no file in the repository, such as a plugin's hook or server, at its plugin's.
func withHomes(servers []Server) []Server {
	servers = slices.Clone(servers)
	parts := partsByWhole(servers)
	for i := range servers {
		for _, part := range parts[&servers[i]] {
			part.Detail.Home = cmp.Or(part.Detail.Home, servers[i].Detail.Home)
		}
	}
	return servers
}

// worstOfRule is the severity that GitHub shows for all results of a rule. The
// worst that the rule could report would turn an honest server's notes critical.
func worstOfRule(r *Report, rule string) evidence.Severity {
	worst := evidence.Info
	for i := range r.Servers {
		for _, f := range r.Servers[i].Findings {
			if f.Rule == rule && f.Suppressed == nil && f.Severity.Rank() > worst.Rank() {
				worst = f.Severity
			}
		}
	}
	return worst
}

// wordingOfRule fits a rule's description to the kinds of target that have its findings.
func wordingOfRule(r *Report, rule string) func(string) string {
	var kind evidence.Kind
	for i := range r.Servers {
		if s := &r.Servers[i]; slices.ContainsFunc(s.Findings, func(f Finding) bool { return f.Rule == rule }) {
			if kind != "" && kind != s.Kind {
				return wording("target")
			}
			kind = s.Kind
		}
	}
	return wording(kind)
}

func sarifRule(f Finding, severity evidence.Severity, fit func(string) string) object {
	// A stored result may name a rule that this version does not have.
	rule := cmp.Or(rules.Lookup(f.Rule), &rules.Rule{Summary: f.Rule, Fix: f.Fix})
	help := cmp.Or(rule.Explain, rule.Summary) + "\n\nFix: " + fit(rule.Fix)
	level, rating := sarifLevel(severity)
	return object{
		"id":                   f.Rule,
		"shortDescription":     object{"text": fit(rule.Summary)},
		"fullDescription":      object{"text": clip.Head(cmp.Or(rule.Explain, rule.Summary), 1000)},
		"help":                 object{"text": help, "markdown": help},
		"defaultConfiguration": object{"level": level},
		"properties": object{
			"tags":              distinct(append([]string{"security", finding.Family(f.Rule)}, rule.OWASP...)),
			"security-severity": rating,
		},
	}
}

// sarifLevel returns SARIF's level, and a rating in the band that GitHub gives the same name.
func sarifLevel(s evidence.Severity) (level, rating string) {
	switch s {
	case evidence.Critical:
		return "error", "9.5"
	case evidence.High:
		return "error", "8.0"
	case evidence.Medium:
		return "warning", "5.5"
	case evidence.Low:
		return "note", "2.0"
	}
	return "note", "0.0"
}

func sarifResult(s *Server, f Finding, ruleIndex int) object {
	lines := []string{s.Name + ": " + f.Title}
	for _, p := range f.Evidence[:min(len(f.Evidence), maxSARIFProofs)] {
		lines = append(lines, "- "+clip.Head(proofText(p), 1000))
	}
	if call := reproduction(f); call != "" {
		lines = append(lines, "Reproduce: "+clip.Head(call, 2000))
	}
	if f.Command != "" {
		lines = append(lines, "Command: "+clip.Head(f.Command, 2000))
	}
	lines = append(lines, "Fix: "+f.Fix)

	// A finding's id is the same for every server that has it.
	sum := sha256.Sum256([]byte(s.Name + "\x00" + s.Detail.Home.File + "\x00" + f.ID))
	fingerprint := hex.EncodeToString(sum[:8])
	level, _ := sarifLevel(f.Severity)
	place := placeOf(s, f)
	result := object{
		"ruleId":    f.Rule,
		"ruleIndex": ruleIndex,
		"level":     level,
		"message":   sarifMessage(lines...),
		"locations": []object{{"physicalLocation": object{
			"artifactLocation": object{"uri": (&url.URL{Path: place.File}).String()},
			"region":           object{"startLine": max(place.Line, 1)},
		}}},
		"partialFingerprints": object{"primaryLocationLineHash": fingerprint + ":1", "belljar/v1": fingerprint},
		"properties": object{
			"id": f.ID, "server": s.Name, "kind": s.Kind, "part_of": s.PartOf, "target": s.Target, "tool": f.Tool,
			"severity": f.Severity, "confidence": f.Confidence,
		},
	}
	if f.Suppressed != nil {
		result["suppressions"] = []object{{"kind": "external", "status": "accepted", "justification": f.Suppressed.Reason}}
	}
	return result
}

func sarifNotice(s *Server) object {
	level := "note"
	if s.unfinished() {
		level = "error"
	}
	return object{"level": level, "message": sarifMessage(fmt.Sprintf("%s: %s: %s", s.Name, s.Status, s.Trouble()))}
}

// sarifMessage keeps a server's text from forming one of SARIF's embedded links or placeholders.
func sarifMessage(lines ...string) object {
	literal := strings.NewReplacer("](", `]\(`, "{", "{{", "}", "}}")
	return object{"text": literal.Replace(strings.Join(mapped(lines, escape.Line), "\n"))}
}

// placeOf finds a repository-relative place for a finding: the line that proves
// it, else the file that names the server, else a path made from its name.
func placeOf(s *Server, f Finding) Place {
	for _, p := range f.Evidence {
		switch {
		case p.Kind == "config" && inRepository(p.File) != "":
			return Place{inRepository(p.File), p.Line}
		case p.Kind != "config" && !s.IsServer():
			// A packed file is shown at its archive. One that the skill wrote when it ran is not in the repository.
			name, _, packed := strings.Cut(p.File, "!")
			if s.Detail.Code == "" || !filepath.IsLocal(name) {
				continue
			} else if file := repositoryFile(path.Join(s.Detail.Code, p.File)); file != "" {
				return Place{file, p.Line}
			} else if file := repositoryFile(path.Join(s.Detail.Code, name)); file != "" && packed {
				return Place{File: file}
			}
		case p.Kind != "config" && s.Detail.Code != "" && filepath.IsLocal(p.File):
			return Place{path.Join(s.Detail.Code, filepath.ToSlash(p.File)), p.Line}
		}
	}
	if s.Detail.Home.File != "" {
		return s.Detail.Home
	}
	words := strings.FieldsFunc(s.Name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	folder, unnamed := "mcp-servers/", "server"
	if !s.IsServer() {
		folder, unnamed = "agent-"+string(s.Kind)+"s/", string(s.Kind)
	}
	return Place{File: folder + cmp.Or(strings.Join(words, "-"), unnamed)}
}
