package report

import (
	"cmp"
	"encoding/json"
	"net/url"
	"slices"

	"belljar/internal/base/clip"
	"belljar/internal/base/escape"
	"belljar/internal/base/lazy"
	"belljar/internal/evidence"
	"belljar/internal/judge/finding"
)

// maxSearchedObjects is how many of a finding's hosts, variables and paths the search covers.
const maxSearchedObjects = 20

// filter is one way to narrow the page's table. Its Name is its key in the address.
// The charts count rows by the same values, so a bar leads to as many rows as it says.
type filter struct {
	Name, Label string
	// Minor filters are reached from the charts, and shown only while they are set.
	Minor   bool
	Options []option

	order []string // of its values; any others follow, commonest first
	of    func(*Server) []string
}

type option struct {
	Value, Label string
	Rows         int
}

func labels(counts []Count) []string { return mapped(counts, func(c Count) string { return c.Label }) }

// only returns one value if a condition holds, and else none.
func only(holds bool, value string) []string {
	if !holds {
		return nil
	}
	return []string{value}
}

func newFilters() []*filter {
	blank := NewSummary()
	capabilities := func(has func(*Server, evidence.Capability) bool) func(*Server) []string {
		return func(s *Server) []string {
			return texts(slices.DeleteFunc(slices.Clone(Capabilities), func(c evidence.Capability) bool { return !has(s, c) }))
		}
	}
	return []*filter{
		{Name: "kind", Label: "Kind", order: texts(kinds), of: func(s *Server) []string { return []string{string(s.Kind)} }},
		{Name: "grade", Label: "Grade", order: gradeGroups, of: func(s *Server) []string { return []string{s.gradeGroup()} }},
		{Name: "severity", Label: "Severity", order: texts(Severities), of: func(s *Server) []string {
			if worst := slices.Index(Severities, s.Worst()); worst >= 0 {
				return texts(Severities[worst:])
			}
			return nil
		}},
		{Name: "capability", Label: "Capability", order: texts(Capabilities), of: capabilities((*Server).can)},
		{Name: "run", Label: "Was run", order: []string{"yes", "no"}, of: func(s *Server) []string {
			return append(only(s.wasRun(), "yes"), only(!s.wasRun(), "no")...)
		}},
		{Name: "rule", Label: "Finding", of: (*Server).Rules},
		{Name: "seen", Label: "Seen to use", Minor: true, order: texts(Capabilities), of: capabilities((*Server).wasSeenTo)},
		{Name: "level", Label: "Level", Minor: true, order: labels(blank.Levels), of: func(s *Server) []string {
			return only(s.knownLevel() != "", s.knownLevel())
		}},
		{Name: "reached", Label: "Reached", Minor: true, order: labels(blank.Funnel), of: func(s *Server) []string {
			if !s.IsServer() {
				return nil
			}
			return labels(blank.Funnel[:s.depth()+1])
		}},
		{Name: "scan", Label: "Scan", Minor: true, of: func(s *Server) []string {
			return only(s.Status != evidence.Scanned, "unfinished")
		}},
		{Name: "cause", Label: "Cause", Minor: true, of: func(s *Server) []string { return only(s.Status != evidence.Scanned, s.cause()) }},
	}
}

// gradeGroups keep an A that was earned at work apart from one for what was merely read.
var gradeGroups = []string{"A", "A*", "B", "C", "D", "F", "not run", "no grade"}

func (s *Server) gradeGroup() string {
	switch {
	case s.Grade == nil:
		return "no grade"
	case s.NotRun, *s.Grade == "A":
		return s.Mark()
	}
	return *s.Grade
}

func (s *Server) wasRun() bool { return s.Coverage.Wall != "" && !s.NotRun }

// count gives the filter an option for each value that a row has.
func (f *filter) count(rows []serverView) {
	counts := map[string]int{}
	for _, row := range rows {
		for _, value := range row.values[f.Name] {
			counts[value]++
		}
	}
	for value, n := range counts {
		label := value
		if f.Name == "severity" && value != string(evidence.Critical) {
			label += " or worse"
		}
		f.Options = append(f.Options, option{value, label, n})
	}
	slices.SortFunc(f.Options, func(a, b option) int {
		return cmp.Or(slices.Index(f.order, a.Value)-slices.Index(f.order, b.Value), b.Rows-a.Rows, cmp.Compare(a.Value, b.Value))
	})
	f.Minor = f.Minor || len(f.Options) == 0 || f.Name == "kind" && len(f.Options) == 1
}

// rows returns how many rows have a value.
func (f *filter) rows(value string) int {
	if at := slices.IndexFunc(f.Options, func(o option) bool { return o.Value == value }); at >= 0 {
		return f.Options[at].Rows
	}
	return 0
}

// link returns the address of the rows that have a value, or nothing if there are none.
func (f *filter) link(value string) string {
	if f.rows(value) == 0 {
		return ""
	}
	return "#" + url.Values{f.Name: {value}}.Encode()
}

// advisoryID matches the ids of CVE, GHSA, PYSEC and the other databases that OSV gathers.
var advisoryID = lazy.Regexp(`\b[A-Z]{2,}(?:-[0-9A-Za-z]+){2,}`)

// searchTerms returns what the search covers: what each text is, the text, and the id of its finding.
func (s *Server) searchTerms() (terms [][3]string) {
	add := func(what, finding string, texts ...string) {
		for _, text := range texts {
			if text != "" {
				terms = append(terms, [3]string{what, escape.Line(clip.Head(text, foldBytes)), finding})
			}
		}
	}
	add("name", "", s.Name)
	add("version", "", s.Version)
	for _, f := range s.Findings {
		for _, p := range f.Evidence {
			if p.Kind == finding.Package {
				add("advisory", f.ID, advisoryID().FindAllString(p.Text, -1)...)
			}
		}
		add("rule", f.ID, f.Rule)
		add("finding id", f.ID, f.ID)
		add("finding", f.ID, f.Title)
		objects := slices.Concat(f.Objects.Hosts, f.Objects.Variables, f.Objects.Paths)
		add("finding about", f.ID, objects[:min(len(objects), maxSearchedObjects)]...)
	}
	add("tool", "", toolNames(s, func(*Tool) bool { return true })...)
	add("allowed tools", "", s.allowed())
	add("part of", "", s.PartOf)
	add("target", "", s.Target)
	return terms
}

// Data returns what page.js needs of a row, as JSON.
func (v serverView) Data() (string, error) {
	level := slices.Index([]string{"minimal", "moderate", "high", "critical"}, v.knownLevel())
	data, err := json.Marshal(map[string]any{
		"key": v.key, "values": v.values, "terms": v.searchTerms(),
		"order": map[string]int{
			"grade": v.N, "capability": level, "tools": len(v.Tools), "tokens": v.Context.Tokens,
			"findings": v.Worst().Rank()*1e6 + v.Count(v.Worst()),
		},
	})
	return string(data), err
}
