package lock

import (
	"fmt"
	"slices"
	"strings"

	"belljar/internal/base/clip"
	"belljar/internal/evidence"
	"belljar/internal/judge/drift"
)

func compareArtifact(old, now *Pin) []evidence.Change {
	a, b := old.Artifact, now.Artifact
	if b.HasDigest(a.Digest) {
		b.Digest = a.Digest
	}
	change := evidence.Change{Kind: evidence.ArtifactChanged}
	note := func(severity evidence.Severity, title string) {
		if severity.Rank() > change.Severity.Rank() {
			change.Severity, change.Title = severity, title
		}
	}
	for _, field := range [][3]string{
		{"host", a.Host, b.Host}, {"ecosystem", string(a.Ecosystem), string(b.Ecosystem)},
		{"package", a.Name, b.Name}, {"version", a.Version, b.Version}, {"digest", a.Digest, b.Digest},
	} {
		if field[1] != field[2] {
			change.Details = append(change.Details, drift.DiffWords(field[0], field[1], field[2]))
		}
	}
	switch {
	case a.Host != b.Host:
		note(evidence.High, "Is served from another host")
	case a.Ecosystem != b.Ecosystem || a.Name != b.Name:
		note(evidence.High, "Is another package than was pinned")
	case a.Version != b.Version:
		note(evidence.Medium, fmt.Sprintf("Its version changed from %s to %s", a.Version, b.Version))
	case a.Digest != b.Digest && a.Published:
		note(evidence.High, "Its code changed while its version stayed the same")
	case a.Digest != b.Digest:
		note(evidence.Medium, "Its code changed")
	}

	// A scan that runs nothing resolves no dependencies.
	if old.Seen.Installed && now.Seen.Installed {
		for _, script := range without(b.Scripts, a.Scripts) {
			note(evidence.High, "Has a new install script")
			change.Details = append(change.Details, "install script: {+"+script+"+}")
		}
		change.Details = append(change.Details, compareDependencies(a.Dependencies, b.Dependencies, note)...)
		change.Details = append(change.Details, compareTrees(a.Tree, b.Tree, len(change.Details) == 0, note)...)
	}
	if change.Severity == "" {
		return nil
	}
	return []evidence.Change{change}
}

// compareTrees finds what the lists of installed dependencies cannot show. onlyChange says that they showed nothing.
func compareTrees(old, now *evidence.Tree, onlyChange bool, note func(evidence.Severity, string)) (lines []string) {
	if old == nil || now == nil {
		return nil
	}
	if old.Registry != now.Registry {
		note(evidence.High, "Comes from another registry")
		lines = append(lines, drift.DiffWords("registry", old.Registry, now.Registry))
	}
	known := map[string][]string{}
	for _, p := range old.Packages {
		known[p.Name+"@"+p.Version] = p.Digests
	}
	for _, p := range now.Packages {
		id := p.Name + "@" + p.Version
		was, pinned := known[id]
		switch added := without(p.Digests, was); {
		case pinned && len(added) > 0 && now.Ecosystem == evidence.PyPI && len(added) == len(p.Digests):
			note(evidence.High, "A dependency changed while its version stayed the same")
			lines = append(lines, fmt.Sprintf("dependency %s: [-%s-]{+%s+}", id, clip.Few(was), clip.Few(added)))
		case pinned && len(added) > 0 && (now.Ecosystem == evidence.PyPI || onlyChange):
			note(evidence.Medium, "A release has files that it did not have when it was pinned")
			lines = append(lines, fmt.Sprintf("package %s: {+%s+}", id, clip.Few(added)))
		case !pinned && onlyChange && old.Python == now.Python:
			note(evidence.Low, "Its dependencies changed")
			lines = append(lines, "for another platform, or to build one: {+"+id+"+}")
		}
	}
	if onlyChange && !slices.Equal(old.Options, now.Options) {
		note(evidence.Medium, "Is installed with other settings")
		lines = append(lines, drift.DiffWords("settings", strings.Join(old.Options, " "), strings.Join(now.Options, " ")))
	}
	return lines
}

func compareDependencies(old, now []string, note func(evidence.Severity, string)) (lines []string) {
	gone := map[string]dependency{}
	for _, line := range without(old, now) {
		d := parseDependency(line)
		gone[d.name] = d
	}
	for _, line := range without(now, old) {
		d := parseDependency(line)
		switch was, known := gone[d.name]; {
		case !known:
			note(evidence.Medium, "Has new dependencies")
			lines = append(lines, "dependency: {+"+d.name+"@"+d.version+"+}")
		case was.version == d.version:
			note(evidence.High, "A dependency changed while its version stayed the same")
			lines = append(lines, fmt.Sprintf("dependency %s@%s: [-%s-]{+%s+}", d.name, d.version, was.digest, d.digest))
		default:
			note(evidence.Low, "Its dependencies changed")
			lines = append(lines, fmt.Sprintf("dependency %s: [-%s-]{+%s+}", d.name, was.version, d.version))
		}
		delete(gone, d.name)
	}
	for _, line := range old {
		if d := parseDependency(line); gone[d.name] == d {
			note(evidence.Low, "Its dependencies changed")
			lines = append(lines, "dependency: [-"+d.name+"@"+d.version+"-]")
		}
	}
	return lines
}

type dependency struct{ name, version, digest string }

func parseDependency(line string) dependency {
	id, digest, _ := strings.Cut(line, " ")
	at := strings.LastIndexByte(id, '@')
	if at < 0 {
		return dependency{name: id, digest: digest}
	}
	return dependency{id[:at], id[at+1:], digest}
}
