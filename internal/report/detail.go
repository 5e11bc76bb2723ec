package report

import (
	"os"
	"path/filepath"

	"belljar/internal/evidence"
)

func detailOf(ev *evidence.Evidence) Detail {
	d := Detail{Named: ev.Named}
	if a := ev.Artifact; a != nil && !a.Published && a.Dir != "" {
		d.Code = inRepository(a.Dir)
		if file := repositoryFile(a.Dir); file != "" {
			d.Home.File, d.Code = file, filepath.ToSlash(filepath.Dir(file))
		}
	}
	if file := repositoryFile(ev.Target); file != "" {
		d.Home.File = file
	}
	for _, entry := range ev.Entries {
		if file := repositoryFile(entry.File); file != "" {
			d.Home = Place{file, entry.Line}
			break
		}
	}
	return d
}

// inRepository returns a path relative to the working folder, or nothing where it lies outside.
func inRepository(path string) string {
	if filepath.IsAbs(path) {
		dir, err := os.Getwd()
		if err != nil {
			return ""
		}
		path, _ = filepath.Rel(dir, path)
	}
	if !filepath.IsLocal(path) {
		return ""
	}
	return filepath.ToSlash(filepath.Clean(path))
}

// repositoryFile is inRepository for a path that must name a file.
func repositoryFile(path string) string {
	path = inRepository(path)
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	return path
}
