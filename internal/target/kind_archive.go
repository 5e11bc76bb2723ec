package target

import (
	"fmt"
	"os"
)

// Archive is an archive on this machine: of an npm or Python package, of skills or plugins, or a bundle.
const Archive Kind = "archive"

type archiveKind struct{ defaults }

func (archiveKind) traits() Traits {
	return Traits{kind: Archive, usage: "a package archive", NeedsWall: true}
}

func (archiveKind) accept(v Visitor) { v.Archive() }

func (archiveKind) claims(path string, isDir bool) bool {
	return !isDir && (isArchive(path) || hasExtension(path, ".skill") || IsBundleFile(path))
}

// IsBundle reports whether the target is a packed bundle: a server with a manifest that says how it starts.
func (t *Target) IsBundle() bool { return t.Kind == Archive && IsBundleFile(t.Path) }

// IsBundleFile reports whether a file is named like a bundle.
func IsBundleFile(path string) bool { return hasExtension(path, ".mcpb", ".dxt") }

func (archiveKind) name(t *Target) string { return fileStem(t.Path) }

// localPackage reads a path that stands in for a package: a folder or an archive.
func localPackage(path, dir string) (Target, error) {
	t := Target{Kind: Directory, Path: resolve(path, dir)}
	info, err := os.Stat(t.Path)
	switch {
	case err != nil:
		return Target{}, fmt.Errorf("there is no package at %s; check the path", quote(t.Path))
	case info.IsDir():
	case isArchive(path):
		t.Kind = Archive
	default:
		return Target{}, fmt.Errorf("%s is neither a folder nor a package archive; name the package's folder", quote(t.Path))
	}
	return t, nil
}

func isArchive(path string) bool { return hasExtension(path, ".tgz", ".whl", ".zip", ".tar.gz") }
