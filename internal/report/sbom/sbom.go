// Package sbom describes the code of scanned servers as a CycloneDX 1.6 bill of materials.
package sbom

import (
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"deps.dev/util/pypi"

	"belljar/internal/base/version"
	"belljar/internal/evidence"
)

// BOM is a CycloneDX document. It has no time or serial number, so the same code gives the same one.
type BOM struct {
	Format   string `json:"bomFormat"`
	Spec     string `json:"specVersion"`
	Version  int    `json:"version"`
	Metadata struct {
		Tools struct {
			Components []component `json:"components"`
		} `json:"tools"`
		Component *component `json:"component,omitempty"`
	} `json:"metadata"`
	Components   []component   `json:"components"`
	Dependencies []dependency  `json:"dependencies,omitempty"`
	Compositions []composition `json:"compositions,omitempty"`
}

type component struct {
	Type       string     `json:"type"`
	Ref        string     `json:"bom-ref,omitempty"`
	Name       string     `json:"name"`
	Version    string     `json:"version,omitempty"`
	Scope      string     `json:"scope,omitempty"`
	Hashes     []hash     `json:"hashes,omitempty"`
	PURL       string     `json:"purl,omitempty"`
	Properties []property `json:"properties,omitempty"`
}

type hash struct {
	Algorithm string `json:"alg"`
	Content   string `json:"content"`
}

type property struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

type dependency struct {
	Ref       string   `json:"ref"`
	DependsOn []string `json:"dependsOn"`
}

// composition says whether the dependencies of a server are all known.
type composition struct {
	Aggregate    string   `json:"aggregate"`
	Dependencies []string `json:"dependencies"`
}

// New returns the bill of the servers whose code was seen. A lone server is its subject.
func New(all []*evidence.Evidence) *BOM {
	b := &BOM{Format: "CycloneDX", Spec: "1.6", Version: 1, Components: []component{}}
	b.Metadata.Tools.Components = []component{{Type: "application", Name: "belljar", Version: version.String()}}
	all = slices.DeleteFunc(slices.Clone(all), func(ev *evidence.Evidence) bool { return ev.Artifact == nil })
	for i, ev := range all {
		s := server{
			prefix: fmt.Sprintf("server-%d", i+1), artifact: ev.Artifact, needs: map[string][]string{}, at: map[string]int{},
		}
		own, aggregate := s.own(ev.Name), "unknown"
		if ev.Artifact.Tree != nil {
			s.addTree(ev.Artifact.Tree)
			aggregate = "complete"
		} else {
			s.addList()
		}
		if len(all) == 1 {
			b.Metadata.Component = &own
		} else {
			b.Components = append(b.Components, own)
		}
		b.Components = append(b.Components, s.components...)
		for _, ref := range slices.Sorted(maps.Keys(s.needs)) {
			needs := slices.Compact(slices.Sorted(slices.Values(s.needs[ref])))
			b.Dependencies = append(b.Dependencies, dependency{ref, append([]string{}, needs...)})
		}
		b.Compositions = append(b.Compositions, composition{aggregate, []string{own.Ref}})
	}
	return b
}

// server collects the components of one server. Its references all start with prefix.
type server struct {
	prefix     string
	artifact   *evidence.Artifact
	components []component
	at         map[string]int // the index of each in components, by reference
	needs      map[string][]string
}

func (s *server) own(name string) component {
	a := s.artifact
	c := component{
		Type: "application", Ref: s.prefix, Name: cmp.Or(a.Name, name), Version: a.Version, Hashes: hashes(a.Digest),
	}
	if a.Image {
		c.Type = "container"
	} else if a.Published {
		c.PURL = purl(a.Ecosystem, a.Name, a.Version)
	}
	if a.Tree != nil {
		c.Properties = []property{{"belljar:tree-digest", a.Tree.Digest()}}
	}
	return c
}

// scopes are CycloneDX's, from the least needed.
var scopes = []string{"excluded", "optional", "required"}

// add adds a package once, however many folders have it, and returns its reference.
func (s *server) add(d evidence.Dependency, scope string, digests ...string) string {
	ref := s.prefix + "/" + d.Name + "@" + d.Version
	if i, known := s.at[ref]; !known {
		s.at[ref], s.components = len(s.components), append(s.components, component{
			Type: "library", Ref: ref, Name: d.Name, Version: d.Version, Scope: scope,
			Hashes: hashes(digests...), PURL: purl(d.Ecosystem, d.Name, d.Version),
		})
	} else if slices.Index(scopes, scope) > slices.Index(scopes, s.components[i].Scope) {
		s.components[i].Scope = scope
	}
	return ref
}

func (s *server) addList() {
	for _, d := range s.artifact.Dependencies {
		s.add(d, "required", d.Digest)
	}
}

// addTree adds every package of a tree. One that only other platforms install is
// optional, and one that only builds another is excluded.
func (s *server) addTree(tree *evidence.Tree) {
	installed := map[[2]string]bool{}
	for _, d := range s.artifact.Dependencies {
		installed[[2]string{d.Name, d.Version}] = true
	}
	refs, byName := map[*evidence.TreePackage]string{}, map[[2]string][]*evidence.TreePackage{}
	for i := range tree.Packages {
		p, scope := &tree.Packages[i], "optional"
		if tree.Ecosystem == evidence.PyPI && p.Path != "" {
			scope = "excluded"
		} else if installed[[2]string{p.Name, p.Version}] {
			scope = "required"
		}
		switch byName[[2]string{p.Path, p.Name}] = append(byName[[2]string{p.Path, p.Name}], p); {
		case p.Direct && s.artifact.Name != "" &&
			purl(tree.Ecosystem, p.Name, "") == purl(tree.Ecosystem, s.artifact.Name, ""):
			refs[p] = s.prefix
		case p.Name != "" && !p.Link:
			refs[p] = s.add(evidence.Dependency{Ecosystem: tree.Ecosystem, Name: p.Name, Version: p.Version},
				scope, p.Digests...)
		}
	}
	folders := tree.ByPath()
	for p, ref := range refs {
		if s.needs[ref] = slices.Clip(s.needs[ref]); p.Direct && ref != s.prefix {
			s.needs[s.prefix] = append(s.needs[s.prefix], ref)
		}
		for _, names := range []map[string]string{p.Dependencies, p.OptionalDependencies, p.PeerDependencies} {
			for name := range names {
				needed := byName[[2]string{p.Path, name}]
				if tree.Ecosystem == evidence.NPM {
					needed = []*evidence.TreePackage{folders.Imported(p.Path, name)}
				}
				for _, other := range needed {
					if refs[other] != "" && refs[other] != ref {
						s.needs[ref] = append(s.needs[ref], refs[other])
					}
				}
			}
		}
	}
}

// hashes converts npm's integrity, or ALGORITHM:HEX. Any other digest is left out.
func hashes(digests ...string) (all []hash) {
	sizes := map[string]int{"sha1": 20, "sha256": 32, "sha384": 48, "sha512": 64}
	for digest := range strings.FieldsSeq(strings.Join(digests, " ")) {
		name, encoded, _ := strings.Cut(digest, ":")
		sum, err := hex.DecodeString(encoded)
		if encoded == "" {
			name, encoded, _ = strings.Cut(digest, "-")
			sum, err = base64.StdEncoding.DecodeString(encoded)
		}
		if size, known := sizes[name]; known && err == nil && len(sum) == size {
			all = append(all, hash{"SHA-" + name[len("sha"):], hex.EncodeToString(sum)})
		}
	}
	return all
}

// purl returns a package URL, or "" for an unknown ecosystem.
func purl(ecosystem evidence.Ecosystem, name, version string) string {
	kind := map[evidence.Ecosystem]string{
		evidence.NPM: "npm", evidence.PyPI: "pypi", evidence.GoMod: "golang", evidence.Crates: "cargo",
	}[ecosystem]
	if kind == "" {
		return ""
	}
	if ecosystem == evidence.PyPI {
		name = pypi.CanonPackageName(name)
	}
	escape := func(text string) string {
		return strings.NewReplacer("+", "%20", "%2F", "/").Replace(url.QueryEscape(text))
	}
	return strings.TrimSuffix("pkg:"+kind+"/"+escape(name)+"@"+escape(version), "@")
}
