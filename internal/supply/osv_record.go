package supply

import (
	"cmp"
	"slices"
	"strings"

	gocvss30 "github.com/pandatix/go-cvss/30"
	gocvss31 "github.com/pandatix/go-cvss/31"
	gocvss40 "github.com/pandatix/go-cvss/40"

	"belljar/internal/base/clip"
	"belljar/internal/evidence"
)

// osvRecord is what belljar uses of the OSV schema.
type osvRecord struct {
	Aliases   []string
	Summary   string
	Details   string
	Withdrawn string
	Severity  []struct{ Score string }
	Affected  []osvAffected
	// Specific is what a database adds, in no fixed form.
	Specific map[string]any `json:"database_specific"`
}

type osvAffected struct {
	Package  osvPackage
	Severity []struct{ Score string } // where it differs between packages
	Ranges   []struct {
		Type   string
		Events []struct{ Fixed string }
	}
	Specific map[string]any `json:"database_specific"`
}

func (r osvRecord) about(p evidence.Dependency) []osvAffected {
	return slices.DeleteFunc(slices.Clone(r.Affected), func(a osvAffected) bool {
		return !samePackage(p, a.Package.Ecosystem, a.Package.Name)
	})
}

// namesAFlaw is false for a withdrawn record, and for RustSec's notes on crates that nobody maintains.
func (r osvRecord) namesAFlaw(p evidence.Dependency) bool {
	return r.Withdrawn == "" &&
		!slices.ContainsFunc(r.about(p), func(a osvAffected) bool { return a.Specific["informational"] == "unmaintained" })
}

func (r osvRecord) advisory(h hit) evidence.Advisory {
	summary, _, _ := strings.Cut(strings.TrimSpace(cmp.Or(r.Summary, r.Details)), "\n")
	a := evidence.Advisory{
		IDs: append([]string{h.id}, r.Aliases...), Package: h.in.Name, Version: h.in.Version,
		Summary: clip.Head(summary, 160), Severity: r.severity(h.in), Fixed: r.fixed(h.in),
	}
	a.Malware = slices.ContainsFunc(a.IDs, func(id string) bool { return strings.HasPrefix(id, "MAL-") })
	return a
}

// fixed returns the first fix after the package's version. A record's events come in any order.
func (r osvRecord) fixed(p evidence.Dependency) (first string) {
	for _, affected := range r.about(p) {
		for _, versions := range affected.Ranges {
			for _, e := range versions.Events {
				if versions.Type != "GIT" && e.Fixed != "" && (versionRange{fixed: e.Fixed}).holds(p) &&
					(first == "" || ordering(p.Ecosystem).Compare(e.Fixed, first) < 0) {
					first = e.Fixed
				}
			}
		}
	}
	return first
}

// severity takes the database's own rating, or else rates the CVSS vector. It is
// empty where the record has neither.
func (r osvRecord) severity(p evidence.Dependency) evidence.Severity {
	word, _ := r.Specific["severity"].(string)
	if s := evidence.Severity(strings.Replace(strings.ToLower(word), "moderate", "medium", 1)); s.Rank() > 0 {
		return s
	}
	vectors := r.Severity
	for _, affected := range r.about(p) {
		vectors = slices.Concat(vectors, affected.Severity)
	}
	for _, s := range vectors {
		if score := cvssScore(s.Score); score > 0 {
			rating, _ := gocvss31.Rating(score)
			return evidence.Severity(strings.ToLower(rating))
		}
	}
	return ""
}

func cvssScore(vector string) float64 {
	if v, err := gocvss40.ParseVector(vector); err == nil {
		return v.Score()
	}
	if v, err := gocvss31.ParseVector(vector); err == nil {
		return v.BaseScore()
	}
	if v, err := gocvss30.ParseVector(vector); err == nil {
		return v.BaseScore()
	}
	return 0
}
