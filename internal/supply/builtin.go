package supply

import (
	_ "embed"
	"strings"

	"deps.dev/util/semver"

	"belljar/internal/evidence"
)

//go:embed advisories.tsv
var advisoryTable string

// A flaw by which a tool call takes over the machine, or its files, is high.
var severityOfKind = map[string]evidence.Severity{
	"command injection":  evidence.High,
	"argument injection": evidence.High,
	"path escape":        evidence.High,
}

// versionRange holds the affected versions. An empty bound is open.
type versionRange struct{ introduced, last, fixed string }

func builtIn(packages []evidence.Dependency) (found []evidence.Advisory) {
	for row := range rows(advisoryTable) {
		ecosystem, name, ids, kind := evidence.Ecosystem(row[0]), row[1], row[2], row[3]
		s := versionRange{strings.Trim(row[4], "-"), strings.Trim(row[5], "-"), strings.Trim(row[6], "-")}
		for _, p := range packages {
			if !samePackage(p, ecosystem, name) || !s.holds(p) {
				continue
			}
			a := evidence.Advisory{
				IDs: strings.Fields(ids), Package: p.Name, Version: p.Version, Severity: severityOfKind[kind], Fixed: s.fixed,
			}
			if kind != "other" {
				a.Summary = strings.NewReplacer("ssrf", "server-side request forgery", "dos", "denial of service", "dns",
					"DNS").Replace(kind)
			}
			found = append(found, a)
		}
	}
	return found
}

func ordering(ecosystem evidence.Ecosystem) semver.System {
	if ecosystem == evidence.PyPI {
		return semver.PyPI
	}
	return semver.NPM // also orders Go's and Cargo's versions
}

func (s versionRange) holds(p evidence.Dependency) bool {
	system, version := ordering(p.Ecosystem), strings.TrimPrefix(p.Version, "v")
	if _, err := system.Parse(version); err != nil {
		return false
	}
	switch {
	case s.introduced != "" && s.introduced != "0" && system.Compare(version, s.introduced) < 0:
		return false
	case s.last != "":
		return system.Compare(version, s.last) <= 0
	}
	return s.fixed == "" || system.Compare(version, s.fixed) < 0
}
