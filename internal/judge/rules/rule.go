// Package rules turns evidence into findings. Each rule is a pure function in
// a file of its own, named after the rule.
package rules

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"belljar/internal/evidence"
	"belljar/internal/judge/finding"
)

// Finding is what a rule reports.
type Finding = finding.Finding

// Proof is one piece of its evidence.
type Proof = finding.Proof

var say = finding.Say

// Rule is one check, with its entry in the manual.
type Rule struct {
	ID       string
	Summary  string            // one line
	Explain  string            // what it looks for and how severity is set, in Markdown
	Fix      string            // for findings that bring none of their own
	Severity evidence.Severity // the worst that it reports
	OWASP    []string
	// IfConfined takes the place of Fix's first sentence, which advises confining, for a server that is confined.
	IfConfined string
	// Mendable marks a flaw in the code. Its fix opens with an upgrade, where an advisory names one.
	Mendable bool
	// Check need not fill a finding's id, rule, fix or OWASP ids.
	Check func(*Facts) []Finding
}

var registry []*Rule

func register(r *Rule) *Rule {
	at, _ := slices.BinarySearchFunc(registry, r.ID, byID)
	registry = slices.Insert(registry, at, r)
	return r
}

func byID(r *Rule, id string) int { return cmp.Compare(r.ID, id) }

// All returns every rule, sorted by id.
func All() []*Rule { return registry }

// Lookup returns the rule with the given id, or nil.
func Lookup(id string) *Rule {
	if at, ok := slices.BinarySearchFunc(registry, id, byID); ok {
		return registry[at]
	}
	return nil
}

// Evaluate runs every rule, and returns the findings worst first.
func Evaluate(facts *Facts) []Finding {
	findings := []Finding{}
	for _, r := range registry {
		if !r.readsSinks() {
			findings = append(findings, r.Run(facts)...)
		}
	}
	// What the code shows of something that was also seen is evidence for that finding, not another one.
	unseen := joinSinks(facts, findings)
	for _, r := range registry {
		if r.readsSinks() {
			findings = append(findings, r.Run(unseen)...)
		}
	}
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(
			cmp.Compare(b.Severity.Rank(), a.Severity.Rank()),
			cmp.Compare(a.Rule, b.Rule),
			cmp.Compare(a.Tool, b.Tool),
			cmp.Compare(a.Subject, b.Subject),
		)
	})
	return findings
}

// Run checks one rule and completes its findings.
func (r *Rule) Run(facts *Facts) []Finding {
	findings, fix := r.Check(facts), r.Fix
	if r.IfConfined != "" && facts.confined() {
		_, rest, _ := strings.Cut(fix, ". ")
		fix = strings.TrimSpace(r.IfConfined + " " + rest)
	}
	for i := range findings {
		f := &findings[i]
		f.ID, f.Rule, f.Fix, f.OWASP = finding.NewID(r.ID, f.Tool, f.Subject), r.ID, cmp.Or(f.Fix, fix), r.OWASP
		if r.Mendable {
			f.Fix = upgradeFirst(facts) + f.Fix
		}
		if f.Tool != "" {
			f.Objects.Tools = append(slices.Clip(f.Objects.Tools), f.Tool)
		}
		f.Objects = f.Objects.Sorted()
	}
	return findings
}

// groupBy groups items by key, in the order in which the keys first appear.
func groupBy[T any](items []T, key func(T) string) (groups [][]T) {
	place := map[string]int{}
	for _, item := range items {
		at, known := place[key(item)]
		if !known {
			at, place[key(item)], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[at] = append(groups[at], item)
	}
	return groups
}

// split parts items by a test, and keeps their order.
func split[T any](items []T, test func(T) bool) (failed, passed []T) {
	for _, item := range items {
		if test(item) {
			passed = append(passed, item)
		} else {
			failed = append(failed, item)
		}
	}
	return failed, passed
}

// addProof appends a proof, unless it is there already.
func addProof(proofs []Proof, p Proof) []Proof {
	if slices.ContainsFunc(proofs, func(old Proof) bool {
		return old.Line == p.Line && old.File == p.File && reflect.DeepEqual(old, p)
	}) {
		return proofs
	}
	return append(proofs, p)
}
