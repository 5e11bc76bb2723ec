// Package lock records what the user approved of a server, and says how the
// server has drifted from that.
package lock

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"belljar/internal/evidence"
	"belljar/internal/judge/drift"
	"belljar/internal/target"
)

// Pin is what was approved of one server. It is the same on every machine and
// in every run. Once written, it holds no skill's text, script or hook's command,
// and known secrets are masked.
type Pin struct {
	Name   string        `json:"name"`
	Kind   evidence.Kind `json:"kind,omitempty"` // empty for a server
	PartOf string        `json:"part_of,omitempty"`
	Target string        `json:"target"`
	// TargetDigest identifies the whole command line, where Target leaves out values.
	TargetDigest string `json:"target_digest,omitempty"`
	Version      string `json:"version,omitempty"`
	Start        Start  `json:"start,omitzero"`
	Seen         Seen   `json:"seen"`

	Artifact  Artifact `json:"artifact,omitzero"`
	Behaviour []string `json:"behaviour,omitempty"`

	Extension *Extension `json:"extension,omitempty"`

	SurfaceDigest string             `json:"surface_digest,omitempty"`
	Surface       drift.Surface      `json:"surface"`
	Resources     []drift.Definition `json:"resources,omitempty"`
	Variants      *Variants          `json:"variants,omitempty"`
}

// Seen says how much of a server a scan saw, so that only like is compared with like.
type Seen struct {
	Surface   evidence.Origin `json:"surface,omitempty"`
	Installed bool            `json:"installed"` // its dependencies were resolved
	Observed  bool            `json:"observed"`
	Probed    bool            `json:"probed"`
}

// Artifact identifies a server's code or, for a remote one, its host.
type Artifact struct {
	Ecosystem    evidence.Ecosystem `json:"ecosystem,omitempty"`
	Name         string             `json:"name,omitempty"`
	Version      string             `json:"version,omitempty"`
	Digest       string             `json:"digest,omitempty"`
	Published    bool               `json:"published,omitempty"` // in a registry, where a version never changes
	Host         string             `json:"host,omitempty"`
	Scripts      []string           `json:"install_scripts,omitempty"` // "package hook: command"
	Dependencies []string           `json:"dependencies,omitempty"`    // "name@version digest"

	// Tree is what `run` installs. A pin of version 1, or one made with --static, has none.
	Tree *evidence.Tree `json:"tree,omitempty"`

	digestV1 string // of local code that was just scanned, to compare it with a pin of that form
}

// HasDigest reports whether the code is what a pinned digest of either version names.
func (a Artifact) HasDigest(pinned string) bool {
	return pinned == a.Digest || pinned != "" && pinned == a.digestV1
}

// TreeDigest names all of the code: the server's own, and every dependency that is pinned.
func (a Artifact) TreeDigest() string {
	if a.Tree == nil && len(a.Dependencies) == 0 {
		return a.Digest
	}
	parts := []string{a.Digest, a.Tree.Digest()}
	if a.Tree == nil {
		parts = append(parts, a.Dependencies...)
	}
	return fmt.Sprintf("sha256:v1:%x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))
}

// Registry returns the registry that the server's entry or project names, or "" for the user's own.
func (a Artifact) Registry() string {
	if a.Tree == nil {
		return ""
	}
	return a.Tree.Registry
}

// Hold keeps a target to the pinned dependencies: to the tree or, for a pin that has none, to their list.
func (a Artifact) Hold(t *target.Target) {
	// Such a list does not say which release of a script's runner, such as tsx, it was for.
	if t.Tree, t.Dependencies = a.Tree, nil; a.Tree != nil || t.Traits().Package && t.Script != "" {
		return
	}
	for _, line := range a.Dependencies {
		d := parseDependency(line)
		t.Dependencies = append(t.Dependencies, evidence.Dependency{Name: d.name, Version: d.version, Digest: d.digest})
	}
}

// Identify returns just as much of a server's pin as Match needs.
func Identify(ev *evidence.Evidence, dir string) Pin {
	pin := Pin{Name: ev.Name, Kind: ev.Kind, PartOf: ev.PartOf, Target: portableText(ev.Target, dir)}
	switch ev.Kind {
	case evidence.KindSkill, evidence.KindPlugin:
		pin.Target = portableArg(ev.Target, dir, true) // the same whether its folder was named in full or not
	case evidence.KindHook:
		pin.Target = digestOfText(pin.Target) // it is the hook's command
	}
	return pin
}

// NewPin returns the pin for a finished scan. Paths in it are relative to dir,
// the lock file's folder.
func NewPin(ev *evidence.Evidence, dir string) Pin {
	pin := Identify(ev, dir)
	pin.leaveOutValues(ev, dir)
	pin.Version, pin.Artifact, pin.Behaviour = cmp.Or(ev.Version, ev.Surface.Version), artifactOf(ev), behaviourOf(ev, true)
	pin.Seen = Seen{ev.Surface.Origin, ev.Run != nil, ev.Run != nil && ev.Run.Watched, ev.Probe != nil}
	if pin.Extension = extensionOf(ev); pin.Extension != nil {
		pin.Extension.keepText(maxPinText)
	} else if pin.pinSurface(ev); ev.Surface.Origin != "" {
		pin.SurfaceDigest = pin.Surface.Digest()
	}
	return pin
}

func artifactOf(ev *evidence.Evidence) Artifact {
	if ev.Remote != nil {
		return Artifact{Host: hostOf(ev.Remote.URL)}
	}
	a := ev.Artifact
	if a == nil {
		return Artifact{}
	}
	pinned := Artifact{Ecosystem: a.Ecosystem, Name: a.Name, Version: a.Version, Digest: a.Digest, Published: a.Published}
	pinned.Tree, pinned.digestV1 = a.Tree, a.DigestV1
	for _, d := range a.Dependencies {
		pinned.Dependencies = append(pinned.Dependencies, strings.TrimSpace(d.Name+"@"+d.Version+" "+d.Digest))
	}
	for _, s := range a.Scripts {
		pinned.Scripts = append(pinned.Scripts, s.Package+" "+s.Hook+": "+s.Command)
	}
	pinned.Dependencies, pinned.Scripts = sortedSet(pinned.Dependencies), sortedSet(pinned.Scripts)
	return pinned
}

// Keep carries over what an earlier pin knew and this one could not see again:
// where the code is the same, behaviour that shows in only some runs stays approved.
func (p *Pin) Keep(earlier *Pin) {
	sameCode := p.Artifact.Digest != "" && p.Artifact.HasDigest(earlier.Artifact.Digest) &&
		slices.Equal(p.Artifact.Dependencies, earlier.Artifact.Dependencies)
	if p.keepVariants(earlier.Variants, sameCode); sameCode && p.Seen == earlier.Seen {
		p.Behaviour = sortedSet(slices.Concat(p.Behaviour, earlier.Behaviour))
	}
}

// without returns the items of all that are not among some.
func without(all, some []string) []string {
	known := make(map[string]bool, len(some))
	for _, item := range some {
		known[item] = true
	}
	return slices.DeleteFunc(slices.Clone(all), func(item string) bool { return known[item] })
}

func sortedSet(items []string) []string {
	slices.Sort(items)
	return slices.Compact(items)
}
