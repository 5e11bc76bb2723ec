package target

import (
	"fmt"
	"path"
	"strings"

	"belljar/internal/base/fileio"
)

// Image is a container image.
const Image Kind = "docker"

type imageKind struct{ defaults }

func (imageKind) traits() Traits {
	return Traits{
		kind: Image, usage: "docker:IMAGE", schemes: "docker", wrongSchemes: "oci podman",
		NeedsWall: true, Container: true,
	}
}

func (imageKind) accept(v Visitor) { v.Image() }

func (imageKind) parse(_, rest, _ string) (Target, error) {
	return imageSpec(strings.TrimPrefix(rest, "//"))
}

func (imageKind) name(t *Target) string {
	name := path.Base(t.Package[:strings.IndexByte(t.Package+"@", '@')])
	return name[:strings.IndexByte(name+":", ':')]
}

func (imageKind) format(t *Target) string { return "docker:" + t.Package }

func (imageKind) pinned(t *Target) bool { return strings.Contains(t.Package, "@sha256:") }

func (imageKind) unversioned(t *Target) string {
	name := strings.LastIndex(t.Package, "/") + 1
	if end := strings.IndexAny(t.Package[name:], ":@"); end >= 0 {
		return t.Package[:name+end]
	}
	return t.Package
}

func imageSpec(reference string) (Target, error) {
	if !isName(reference, "-._/:@") && (!isLocal(reference) || !fileio.Exists(reference)) {
		return Target{}, fmt.Errorf("%s is not an image; write docker:NAME, with :TAG or @DIGEST if you like",
			quote(reference))
	}
	return Target{Kind: Image, Package: reference}, nil
}
