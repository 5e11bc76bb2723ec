package report

import (
	"fmt"
	"strings"

	"belljar/internal/evidence"
	"belljar/internal/judge/finding"
)

// takesALine reports a finding too slight for a block. What changed since a pin is what the reader came for, however slight.
func (f *Finding) takesALine() bool {
	return f.Severity == evidence.Info && f.Suppressed == nil && finding.Family(f.Rule) != "drift"
}

// foldAlike groups the findings that differ only in their tool, each group where its first one stood.
func (t *textReport) foldAlike(findings []Finding) (groups [][]Finding) {
	places := map[string]int{}
	for _, f := range findings {
		if !t.verbose && f.Tool != nil && f.Suppressed == nil && !f.takesALine() {
			key := f.apartFromTool()
			if at, seen := places[key]; seen {
				groups[at] = append(groups[at], f)
				continue
			}
			places[key] = len(groups)
		}
		groups = append(groups, []Finding{f})
	}
	return groups
}

// apartFromTool spells all that a finding of a tool says, but for that tool. Where a call proved a flaw
// in a parameter, its evidence is that tool's own reply. Any other evidence is the finding itself.
func (f *Finding) apartFromTool() string {
	facts := []string{f.Rule, string(f.Severity), string(f.Confidence), f.Title, f.Subject, f.Fix, f.Command}
	if f.Witness != nil && f.Witness.Kind == evidence.CanaryArgument {
		facts = append(facts, f.Witness.Source)
	} else {
		for _, p := range f.Evidence {
			facts = append(facts, strings.ReplaceAll(proofText(p), *f.Tool, "\x00"))
		}
	}
	return fmt.Sprintf("%q", [][]string{facts, f.Objects.Hosts, f.Objects.Variables, f.Objects.Paths})
}
