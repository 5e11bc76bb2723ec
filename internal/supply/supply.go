// Package supply finds out where a server's code comes from, and what has been
// published against it and its dependencies.
package supply

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"

	"deps.dev/util/pypi"

	"belljar/internal/evidence"
)

// Collect reads an artifact's manifest and looks up advisories, in the built-in
// list and, unless offline, at OSV. It returns nil for a nil artifact.
func Collect(
	ctx context.Context, artifact *evidence.Artifact, offline bool,
) (supply *evidence.Supply, caveats []string) {
	if artifact == nil {
		return nil, nil
	}
	m, caveats := readManifest(artifact)
	own := evidence.Dependency{
		Ecosystem: cmp.Or(artifact.Ecosystem, m.ecosystem),
		Name:      cmp.Or(artifact.Name, m.Name),
		Version:   cmp.Or(artifact.Version, m.version),
	}
	supply = &m.Supply
	supply.Name = own.Name
	supply.Lookalike = lookalike(own.Ecosystem, own.Name)

	dependencies := artifact.Dependencies
	if len(dependencies) == 0 && artifact.Ecosystem == "" {
		var unread []string
		dependencies, unread = readLocks(artifact.Dir)
		caveats = append(caveats, unread...)
	}
	dependencies = distinct(dependencies, own)
	found := builtIn(append(dependencies, own))

	// The name of unpublished code is not sent to OSV.
	asked := dependencies
	if artifact.Published {
		asked = append(asked, own)
	}
	switch base := osvURL(); {
	case len(asked) == 0:
	case offline || base == "":
		caveats = append(caveats, "advisories were looked up only in the built-in list")
	default:
		online, err := askOSV(ctx, base, asked)
		if found = append(online, found...); err != nil {
			caveats = append(caveats,
				fmt.Sprintf("advisories may be missing, as OSV %v; %s names a mirror, or off", err, osvVariable))
		}
	}
	supply.Advisories = merge(found, own)
	return supply, caveats
}

// distinct returns the dependencies that can be looked up, each once, in order.
func distinct(all []evidence.Dependency, own evidence.Dependency) []evidence.Dependency {
	list := slices.DeleteFunc(slices.Clone(all), func(d evidence.Dependency) bool {
		return d.Name == "" || d.Version == "" || samePackage(d, own.Ecosystem, own.Name) && d.Version == own.Version
	})
	order := func(a, b evidence.Dependency) int {
		return cmp.Or(cmp.Compare(a.Ecosystem, b.Ecosystem), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Version, b.Version))
	}
	slices.SortFunc(list, order)
	return slices.CompactFunc(list, func(a, b evidence.Dependency) bool { return order(a, b) == 0 })
}

// merge joins the advisories that share an id, directly or through a third. The first one's details win.
func merge(found []evidence.Advisory, own evidence.Dependency) []evidence.Advisory {
	var merged []evidence.Advisory
	for _, a := range found {
		for i := len(merged) - 1; i >= 0; i-- {
			if b := merged[i]; sameFlaw(a, b) {
				b.IDs, b.Malware = slices.Concat(b.IDs, a.IDs), b.Malware || a.Malware
				b.Fixed, b.Summary, b.Severity = cmp.Or(b.Fixed, a.Fixed), cmp.Or(b.Summary,
					a.Summary), cmp.Or(b.Severity, a.Severity)
				a, merged = b, slices.Delete(merged, i, i+1)
			}
		}
		merged = append(merged, a)
	}
	for i := range merged {
		a := &merged[i]
		a.IDs, a.Own = slices.Compact(slices.Sorted(slices.Values(a.IDs))), a.Package == own.Name && a.Version == own.Version
		if a.Severity = cmp.Or(a.Severity, evidence.Medium); a.Malware {
			a.Severity = evidence.Critical
		}
	}
	slices.SortFunc(merged, func(a, b evidence.Advisory) int {
		return cmp.Or(cmp.Compare(a.Package, b.Package), cmp.Compare(urgency(b), urgency(a)),
			cmp.Compare(a.IDs[0], b.IDs[0]), cmp.Compare(a.Version, b.Version))
	})
	return merged
}

func sameFlaw(a, b evidence.Advisory) bool {
	return a.Package == b.Package && a.Version == b.Version &&
		slices.ContainsFunc(a.IDs, func(id string) bool { return slices.Contains(b.IDs, id) })
}

// urgency puts malware before any flaw, since a package's first advisory sets its finding's severity.
func urgency(a evidence.Advisory) int {
	if a.Malware {
		return evidence.Critical.Rank() + 1
	}
	return a.Severity.Rank()
}

func samePackage(d evidence.Dependency, ecosystem evidence.Ecosystem, name string) bool {
	return d.Ecosystem == ecosystem && canonical(ecosystem, d.Name) == canonical(ecosystem, name)
}

// canonical spells a name as its registry compares it.
func canonical(ecosystem evidence.Ecosystem, name string) string {
	if ecosystem != evidence.PyPI {
		return name
	}
	return pypi.CanonPackageName(name)
}

// rows yields the fields of each line of a built-in table.
func rows(table string) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		for line := range strings.Lines(table) {
			if line[0] != '#' && !yield(strings.Split(strings.TrimSpace(line), "\t")) {
				return
			}
		}
	}
}
