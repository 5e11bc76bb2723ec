package target

import (
	"fmt"
	"strings"
)

// NPM is a package in an npm registry.
const NPM Kind = "npx"

type npmKind struct{ defaults }

func (npmKind) traits() Traits {
	return Traits{
		kind: NPM, usage: "npx:PACKAGE", schemes: "npx", wrongSchemes: "npm",
		NeedsWall: true, Package: true,
	}
}

func (npmKind) accept(v Visitor) { v.NPM() }

func (npmKind) parse(_, rest, dir string) (Target, error) { return npmSpec(rest, dir) }

func (npmKind) name(t *Target) string { return t.Package }

func (npmKind) format(t *Target) string { return "npx:" + t.Package + prefixed("@", t.Version) }

func (npmKind) pinned(t *Target) bool {
	release := strings.TrimLeft(t.Version, "=v")
	release = release[:strings.IndexAny(release+"-", "-+")]
	return strings.Count(release, ".") == 2 && strings.Trim(release, "0123456789.") == "" &&
		!strings.Contains(t.Version, " ")
}

// npmSpec reads what npm accepts as a package: a name, a repository or a path.
func npmSpec(spec, dir string) (Target, error) {
	if t, ok, err := pathOrRepository(spec, dir); ok {
		return t, err
	}
	if owner, repo, ok := strings.Cut(spec, "/"); ok && isName(owner, "-") && repo != "" {
		return gitSpec("github:"+spec, dir)
	}
	name, version := cutVersion(spec)
	if !isNPMName(name) {
		return Target{}, fmt.Errorf("%s is not the name of an npm package; write npx:NAME or npx:@SCOPE/NAME, "+
			"with @VERSION if you like", quote(spec))
	}
	if aliased, ok := strings.CutPrefix(version, "npm:"); ok && !strings.Contains(aliased, ":") {
		// An alias names only the folder that the package is put in.
		if other, _ := cutVersion(aliased); isNPMName(other) {
			return npmSpec(aliased, dir)
		}
	}
	if t, ok, err := pathOrRepository(version, dir); ok {
		return t, err
	}
	if strings.HasPrefix(version, "-") || !consistsOf(version, ".+-_^~<>=*| ") {
		return Target{}, fmt.Errorf("%s is not a version of an npm package; write a version, range or tag, "+
			"as in npx:%s@1.2.3", quote(version), name)
	}
	return Target{Kind: NPM, Package: name, Version: version}, nil
}

func cutVersion(spec string) (name, version string) {
	if at := strings.IndexByte(spec[min(1, len(spec)):], '@'); at >= 0 {
		return spec[:at+1], spec[at+2:]
	}
	return spec, ""
}

func isNPMName(name string) bool {
	if scoped, ok := strings.CutPrefix(name, "@"); ok {
		scope, rest, _ := strings.Cut(scoped, "/")
		return isName(scope, "-._") && isName(strings.TrimLeft(rest, "_"), "-._")
	}
	return isName(name, "-._")
}
