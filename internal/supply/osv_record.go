package supply

import (
	"cmp"
	"strings"

	gocvss30 "github.com/pandatix/go-cvss/30"
	gocvss31 "github.com/pandatix/go-cvss/31"
	gocvss40 "github.com/pandatix/go-cvss/40"

	"belljar/internal/evidence"
	"belljar/internal/safe"
)

// osvRecord is what belljar uses of the OSV schema.
type osvRecord struct {
	Aliases   []string
	Summary   string
	Details   string
	Withdrawn string
	Severity  []struct{ Score string }
	Specific  struct{ Severity any } `json:"database_specific"`
	Affected  []struct {
		Package osvPackage
		Ranges  []struct {
			Type   string
			Events []struct {
				Introduced, Fixed string
			}
		}
	}
}

func (r osvRecord) advisory(h hit) evidence.Advisory {
	summary, _, _ := strings.Cut(strings.TrimSpace(cmp.Or(r.Summary, r.Details)), "\n")
	a := evidence.Advisory{
		IDs: append([]string{h.id}, r.Aliases...), Package: h.in.Name, Version: h.in.Version,
		Summary: safe.Head(summary, 160), Severity: r.severity(), Fixed: r.fixed(h.in),
	}
	if strings.HasPrefix(h.id, "MAL-") {
		a.Malware, a.Severity = true, evidence.Critical
	}
	return a
}

// fixed returns the end of the run of affected versions that holds the package's.
func (r osvRecord) fixed(p evidence.Dependency) string {
	for _, affected := range r.Affected {
		if !samePackage(p, affected.Package.Ecosystem, affected.Package.Name) {
			continue
		}
		for _, versions := range affected.Ranges {
			var s span
			for _, e := range versions.Events {
				s = span{introduced: cmp.Or(e.Introduced, s.introduced), fixed: e.Fixed}
				if versions.Type != "GIT" && s.fixed != "" && s.holds(p) {
					return s.fixed
				}
			}
		}
	}
	return ""
}

// severity takes the database's own word, or else rates the CVSS vector. It is
// empty where the record has neither.
func (r osvRecord) severity() evidence.Severity {
	word, _ := r.Specific.Severity.(string)
	if s := evidence.Severity(strings.Replace(strings.ToLower(word), "moderate", "medium", 1)); s.Rank() > 0 {
		return s
	}
	for _, s := range r.Severity {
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
