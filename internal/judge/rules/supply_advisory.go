package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"belljar/internal/evidence"
	"belljar/internal/judge/act"
	"belljar/internal/judge/finding"
)

var _ = register(&Rule{
	ID:      "supply.advisory",
	Summary: "The server, or one of its dependencies, has a published flaw",
	Explain: `Looks up the server's package and its resolved dependencies at OSV, and in a built-in list for MCP servers and SDKs.
For a folder, the dependencies are those in its lock files. ` + "`BELLJAR_OSV_URL`" +
		` names a mirror, or ` + "`off`" + `.

There is one finding for each package. A flaw in the server itself has its advisory's severity, at most high. In a dependency, where
nothing shows that it can be reached, a high or critical flaw is medium and any other is low. Known malware is critical in the
server itself, and in a dependency that was seen to load or has an install script.`,
	Fix:      "No fixed version is published: use another server, or confine this one with `belljar run`.",
	Severity: evidence.Critical,
	OWASP:    []string{"MCP04:2025", "LLM03:2025"},
	Check:    checkAdvisories,

	IfConfined: "No fixed version is published: use another server, or keep this one's grants few.",
})

func checkAdvisories(f *Facts) (findings []Finding) {
	if f.Supply == nil {
		return nil
	}
	for rest := f.Supply.Advisories; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].Package == rest[0].Package {
			n++
		}
		findings, rest = append(findings, advisoryFinding(f, rest[:n])), rest[n:]
	}
	return findings
}

// advisoryFinding sums up the advisories of one package, which come worst first.
func advisoryFinding(f *Facts, advisories []evidence.Advisory) Finding {
	worst := advisories[0]
	out := Finding{
		Severity: advisorySeverity(f, worst), Confidence: finding.Strong, Subject: worst.Package,
		Title: say("%s %s is affected by %s", worst.Package, worst.Version, worst.IDs[0]),
	}
	if !worst.Own {
		out.Title = say("Its dependency %s", out.Title)
	}
	if len(advisories) > 1 {
		out.Title = out.Title.And(" and %d more", len(advisories)-1)
	}
	switch fixed := evidence.LatestFix(advisories); {
	case worst.Malware:
		out.Fix = "This is known malware. Remove the server and, if it has ever run, replace your credentials."
	case fixed != "" && worst.Own:
		out.Fix = fmt.Sprintf("Upgrade %s to %s or later.", worst.Package, fixed)
	case fixed != "":
		out.Fix = fmt.Sprintf("Use a release of the server that resolves %s to %s or later.", worst.Package, fixed)
	}
	for _, a := range advisories {
		fixed := "no fixed version"
		if a.Fixed != "" {
			fixed = "fixed in " + a.Fixed
		}
		summary := finding.Aside(cmp.Or(a.Summary, "a published flaw"))
		text := say("%s in %s: %s; %s", strings.Join(a.IDs, ", "), a.Version, summary, fixed)
		out.Proofs = append(out.Proofs, Proof{Kind: finding.Package, Text: text})
	}
	return out
}

// upgradeFirst opens the fix of a flaw, if a later release of the server mends its published ones.
func upgradeFirst(f *Facts) string {
	if f.Supply == nil {
		return ""
	}
	own := slices.DeleteFunc(slices.Clone(f.Supply.Advisories), func(a evidence.Advisory) bool { return !a.Own })
	fixed := evidence.LatestFix(own)
	if fixed == "" || slices.ContainsFunc(own, func(a evidence.Advisory) bool { return a.Malware }) {
		return ""
	}
	return fmt.Sprintf("Upgrade %s to %s or later, which mends published flaws, and scan it again. ",
		own[0].Package, fixed)
}

func advisorySeverity(f *Facts, a evidence.Advisory) evidence.Severity {
	grave := a.Severity.Rank() >= evidence.High.Rank()
	switch {
	case a.Malware && (a.Own || dependencyRuns(f, a.Package)):
		return evidence.Critical
	case a.Own && grave:
		return evidence.High
	case a.Own:
		return a.Severity
	case grave:
		return evidence.Medium
	}
	return evidence.Low
}

func dependencyRuns(f *Facts, name string) bool {
	if f.Artifact != nil &&
		slices.ContainsFunc(f.Artifact.Scripts, func(s evidence.InstallScript) bool { return s.Package == name }) {
		return true
	}
	node, python := "/node_modules/"+name+"/", "/site-packages/"+strings.ReplaceAll(name, "-", "_")+"/"
	return f.Acts.Any(func(a act.Act) bool {
		return a.Verb == act.Read && !a.Missing && (strings.Contains(a.Path, node) || strings.Contains(a.Path, python))
	})
}
