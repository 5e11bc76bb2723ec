package report

import (
	"cmp"
	"slices"
	"strings"

	"belljar/internal/base/clip"
	"belljar/internal/evidence"
)

// Summary counts the results of many servers. It holds none of them, so it
// stays small for a fleet of any size.
type Summary struct {
	Servers int `json:"servers"`
	Pending int `json:"pending"` // scans queued or running, which the rest leaves out
	Reused  int `json:"reused"`  // results for which unchanged code was not run again
	// OtherRubric counts the results that could not be judged anew, since they have no stored evidence.
	OtherRubric int `json:"other_rubric,omitempty"`

	Kinds         []Count         `json:"kinds"`
	Funnel        []Count         `json:"funnel"` // of servers alone
	Statuses      []Count         `json:"statuses"`
	Causes        []Count         `json:"causes"` // of partial, failed and skipped scans
	Grades        []Count         `json:"grades"` // of finished scans
	PartialGrades []Count         `json:"partial_grades"`
	NotRun        int             `json:"not_run"` // partial scans whose server never started; in neither list of grades
	Levels        []Count         `json:"levels"`
	Capabilities  []CapabilityUse `json:"capabilities"`
	Findings      []RuleUse       `json:"findings"` // most common first
	Changes       []Change        `json:"changes"`
}

// Count is a number of servers.
type Count struct {
	Label   string `json:"label"`
	Servers int    `json:"servers"`
	Example string `json:"example,omitempty"`
}

// CapabilityUse counts the servers with a capability.
type CapabilityUse struct {
	Capability evidence.Capability `json:"capability"`
	Declared   int                 `json:"declared"`
	Observed   int                 `json:"observed"`
	Undeclared int                 `json:"undeclared"` // observed in a tool that does not declare it
}

// RuleUse counts the servers with a finding of one rule.
type RuleUse struct {
	Rule      string            `json:"rule"`
	Worst     evidence.Severity `json:"worst"`
	Servers   int               `json:"servers"`
	AboveInfo int               `json:"above_info"` // those of them in which it is more than information
}

// Change is how a server differs from its last round.
type Change struct {
	Name string `json:"name"`
	What string `json:"what"`
}

// NewSummary returns a summary of no servers.
func NewSummary() *Summary {
	counts := func(labels string) []Count {
		return mapped(strings.Split(labels, ","), func(label string) Count { return Count{Label: label} })
	}
	return &Summary{
		Kinds:         []Count{},
		Funnel:        counts("targets,resolved,built,started,probed,with witnesses"),
		Statuses:      counts("scanned,partial,failed,skipped"),
		Causes:        []Count{},
		Grades:        counts("A,B,C,D,F"),
		PartialGrades: counts("A,B,C,D,F"),
		Levels:        counts("minimal,moderate,high,critical"),
		Capabilities:  mapped(Capabilities, func(c evidence.Capability) CapabilityUse { return CapabilityUse{Capability: c} }),
		Findings:      []RuleUse{},
		Changes:       []Change{},
	}
}

// Add counts one server.
func (m *Summary) Add(s *Server) {
	m.Servers++
	if s.Detail.Reused {
		m.Reused++
	}
	if s.Rubric != 0 {
		m.OtherRubric++
	}
	count(&m.Kinds, string(s.Kind))
	place := func(c Count) int { return slices.Index(kinds, evidence.Kind(c.Label)) }
	slices.SortFunc(m.Kinds, func(a, b Count) int { return place(a) - place(b) })
	for step := 0; s.IsServer() && step <= s.depth(); step++ {
		m.Funnel[step].Servers++
	}
	count(&m.Statuses, string(s.Status))
	switch {
	case s.NotRun:
		m.NotRun++
	case s.Status == evidence.Scanned:
		count(&m.Grades, *s.Grade)
	case s.Status == evidence.Partial:
		count(&m.PartialGrades, *s.Grade)
	}
	if s.Status != evidence.Scanned {
		cause := count(&m.Causes, s.cause())
		line, _, _ := strings.Cut(s.Trouble(), "\n")
		cause.Example = cmp.Or(cause.Example, clip.Head(s.Name, maxName)+": "+clip.Head(line, 160))
		slices.SortFunc(m.Causes, func(a, b Count) int { return cmp.Or(b.Servers-a.Servers, cmp.Compare(a.Label, b.Label)) })
	}
	if s.knownLevel() != "" {
		count(&m.Levels, string(s.Level))
	}
	m.addCapabilities(s)
	m.addFindings(s)
	if s.Detail.Change != "" {
		m.Changes = append(m.Changes, Change{s.Name, s.Detail.Change})
	}
}

// Noun is what the summary counts: their kind if they have one, and else "target".
func (m *Summary) Noun() string {
	switch len(m.Kinds) {
	case 0:
		return string(evidence.KindServer)
	case 1:
		return m.Kinds[0].Label
	}
	return "target"
}

// Title is Noun with a capital.
func (m *Summary) Title() string { return strings.ToUpper(m.Noun()[:1]) + m.Noun()[1:] }

// HasServers reports whether any of what it counts has tools and a context cost.
func (m *Summary) HasServers() bool { return len(m.Kinds) == 0 || m.Funnel[0].Servers > 0 }

func count(counts *[]Count, label string) *Count {
	at := slices.IndexFunc(*counts, func(c Count) bool { return c.Label == label })
	if at < 0 {
		at, *counts = len(*counts), append(*counts, Count{Label: label})
	}
	(*counts)[at].Servers++
	return &(*counts)[at]
}

func (m *Summary) addCapabilities(s *Server) {
	for i := range m.Capabilities {
		use := &m.Capabilities[i]
		one := func(of func(Tool) []evidence.Capability) int {
			if slices.ContainsFunc(s.Tools, func(t Tool) bool { return slices.Contains(of(t), use.Capability) }) {
				return 1
			}
			return 0
		}
		if s.declares(use.Capability) {
			use.Declared++
		}
		use.Observed += one(func(t Tool) []evidence.Capability { return t.Observed })
		use.Undeclared += one(func(t Tool) []evidence.Capability { return t.Undeclared })
	}
}

func (m *Summary) addFindings(s *Server) {
	counted := map[string]bool{}
	// Findings come worst first, so the first of a rule has its worst severity.
	for _, f := range s.Findings {
		if f.Suppressed != nil || counted[f.Rule] {
			continue
		}
		counted[f.Rule] = true
		at := slices.IndexFunc(m.Findings, func(u RuleUse) bool { return u.Rule == f.Rule })
		if at < 0 {
			at, m.Findings = len(m.Findings), append(m.Findings, RuleUse{Rule: f.Rule})
		}
		use := &m.Findings[at]
		use.Servers++
		if f.Severity != evidence.Info {
			use.AboveInfo++
		}
		if f.Severity.Rank() > use.Worst.Rank() {
			use.Worst = f.Severity
		}
	}
	slices.SortFunc(m.Findings, func(a, b RuleUse) int {
		return cmp.Or(b.Servers-a.Servers, b.Worst.Rank()-a.Worst.Rank(), b.AboveInfo-a.AboveInfo, cmp.Compare(a.Rule, b.Rule))
	})
}

// depth is the last step of the funnel that a server reached.
func (s *Server) depth() int {
	switch {
	case s.Coverage.Probed && len(s.Detail.Witnesses) > 0:
		return 5
	case s.Coverage.Probed:
		return 4
	case s.Coverage.Surface == string(evidence.Live) || s.Stage == evidence.StageList:
		return 3
	case s.Stage == evidence.StageStart:
		return 2
	case s.Grade != nil || s.Stage == evidence.StageBuild:
		return 1
	}
	return 0
}

func (s *Server) cause() string {
	if s.Status == evidence.Skipped {
		return "skipped"
	}
	switch {
	case !s.IsServer() && s.Stage == evidence.StageFetch:
		return "could not be read"
	case !s.IsServer() && s.Stage == evidence.StageStart:
		return "its commands could not all be run"
	}
	switch s.Stage {
	case evidence.StageResolve:
		return "could not be resolved"
	case evidence.StageFetch:
		return "could not be fetched"
	case evidence.StageBuild:
		return "would not build"
	case evidence.StageStart:
		return "would not start"
	case evidence.StageList:
		return "would not list its tools"
	case evidence.StageProbe:
		return "stopped while probed"
	}
	return "did not finish"
}

// Rank sorts servers for a reader: finished scans from worst to best, then
// partial ones likewise, then those that never ran, then those with no evidence.
func Rank(servers []Server) {
	slices.SortStableFunc(servers, func(a, b Server) int {
		return cmp.Or(a.standing()-b.standing(), cmp.Compare(a.Name, b.Name))
	})
}

func (s *Server) standing() int {
	return s.group()*1000 + *cmp.Or(s.Score, new(0))
}

// groupTitles name the servers that are ranked together.
var groupTitles = []string{"Scanned, worst first", "Partial, ranked apart", "Not run", "Not graded", "Not graded"}

// group is the server's place in groupTitles.
func (s *Server) group() int {
	const notRun = "not run"
	order := []evidence.Status{evidence.Scanned, evidence.Partial, notRun, evidence.Failed, evidence.Skipped}
	if s.NotRun {
		return slices.Index(order, notRun)
	}
	return slices.Index(order, s.Status)
}
