package target

import (
	"fmt"
	"strings"
)

// PyPI is a package in a Python index.
const PyPI Kind = "uvx"

type pypiKind struct{ defaults }

func (pypiKind) traits() Traits {
	return Traits{
		kind: PyPI, usage: "uvx:PACKAGE", schemes: "uvx", wrongSchemes: "pypi pip pipx uv",
		NeedsWall: true, Package: true, Python: true,
	}
}

func (pypiKind) accept(v Visitor) { v.PyPI() }

func (pypiKind) parse(_, rest, dir string) (Target, error) { return pypiSpec(rest, dir) }

func (pypiKind) name(t *Target) string { return t.Package }

func (k pypiKind) format(t *Target) string {
	if k.pinned(t) {
		return "uvx:" + t.Package + "==" + t.Version
	}
	return "uvx:" + t.Package + t.Version
}

func (pypiKind) pinned(t *Target) bool { return isName(t.Version, ".+!-_") }

// pypiSpec reads a Python requirement, or uv's NAME@VERSION.
func pypiSpec(spec, dir string) (Target, error) {
	if t, ok, err := pathOrRepository(spec, dir); ok {
		return t, err
	}
	end := strings.IndexAny(spec+" ", "[=<>!~@ ")
	t := Target{Kind: PyPI, Package: spec[:end]}
	rest := strings.TrimSpace(spec[end:])
	valid := isName(t.Package, "-._")
	if list, ok := strings.CutPrefix(rest, "["); ok {
		list, rest, ok = strings.Cut(list, "]")
		for extra := range strings.SplitSeq(list, ",") {
			extra = strings.TrimSpace(extra)
			t.Extras = append(t.Extras, extra)
			valid = valid && ok && isName(extra, "-._")
		}
	}
	if !valid {
		return Target{}, fmt.Errorf("%s is not the name of a PyPI package; write uvx:NAME, with ==VERSION if you like",
			quote(spec))
	}
	rest = strings.TrimSpace(rest)
	if after, ok := strings.CutPrefix(rest, "@"); ok {
		after = strings.TrimSpace(after)
		if other, ok, err := pathOrRepository(after, dir); ok {
			other.Extras = t.Extras
			return other, err
		}
		if after == "latest" {
			return t, nil
		}
		rest = "==" + after
	}
	t.Version = strings.ReplaceAll(rest, " ", "")
	if exact, ok := strings.CutPrefix(t.Version, "=="); ok && isName(exact, ".+!-_") {
		t.Version = exact
	} else if rest != "" && !isRange(t.Version) {
		return Target{}, fmt.Errorf("%s is not a version of a PyPI package; write it as in uvx:%s==1.2.3",
			quote(rest), t.Package)
	}
	return t, nil
}

func isRange(text string) bool {
	for clause := range strings.SplitSeq(text, ",") {
		version := strings.TrimLeft(clause, "=<>!~")
		if operator := clause[:len(clause)-len(version)]; operator == "" || operator == "=" || !isName(version, ".+!-_*") {
			return false
		}
	}
	return true
}
