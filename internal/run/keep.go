package run

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"belljar/internal/acquire"
	"belljar/internal/base/paths"
	"belljar/internal/run/homestate"
	"belljar/internal/sandbox"
	"belljar/internal/target"
)

// keep lets the server add files to a folder of its own code. They go to its
// private state, in which each entry of the real folder is mounted read-only.
func (s *session) keep(v *view, dir string, plan *acquire.Plan) error {
	source, files, state := "", plan.Sources(), s.stateDir()
	for _, m := range plan.Mounts {
		at := cmp.Or(m.Target, m.Source)
		if m.Mode == sandbox.ReadOnly && paths.Within(dir, at) &&
			paths.Within(files.Real(m.Source+dir[len(at):]), files.Real(m.Source)) {
			source = m.Source + dir[len(at):]
		}
	}
	if source == "" || v.grantFor(dir) != nil {
		return nil // a newer release may be laid out otherwise
	}
	if info, err := files.Stat(source); err == nil && !info.IsDir() {
		return s.keepFile(dir, plan, func(limit int64) ([]byte, error) { return files.Read(source, limit) })
	}
	kept := homestate.KeptDir(state, dir)
	if err := os.MkdirAll(kept, 0o700); err != nil {
		return err
	}
	// Where that is the top of its code, this mount takes the place of the read-only one.
	v.mounts = slices.DeleteFunc(v.mounts, func(m sandbox.Mount) bool {
		return m.Mode == sandbox.ReadOnly && cmp.Or(m.Target, m.Source) == dir
	})
	v.mounts = append(v.mounts, sandbox.Mount{Source: kept, Target: dir, Mode: sandbox.Writable})
	entries, _ := files.ReadDir(source)
	for _, entry := range entries {
		// Links are left out: mounting one would follow it on the host, where it can lead anywhere.
		if (entry.Type().IsRegular() || entry.IsDir()) && !slices.Contains(v.kept, filepath.Join(dir, entry.Name())) {
			v.mounts = append(v.mounts, sandbox.Mount{
				Source: filepath.Join(source, entry.Name()), Target: filepath.Join(dir, entry.Name()),
			})
		}
	}
	return nil
}

// keepFile gives the server its own copy of a file that comes with its code. In a project, the user may edit that too.
func (s *session) keepFile(file string, plan *acquire.Plan, read func(limit int64) ([]byte, error)) error {
	if err := homestate.Seed(s.stateDir(), file, read); err != nil || !plan.BuildsSource() {
		return err
	}
	data, err := read(homestate.MaxSeed)
	if err != nil {
		return err
	}
	bothChanged, err := homestate.Follow(s.stateDir(), file, data)
	if bothChanged {
		s.reporter.notice(filepath.Base(file), "it has changed in the project, but the server goes on with the copy "+
			"that it has changed itself; to get both: "+target.Join([]string{"belljar", "harden", "--undo", s.name}))
	}
	return err
}
