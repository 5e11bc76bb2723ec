package report

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/approval/policy"
	"belljar/internal/base/paths"
	"belljar/internal/evidence"
	"belljar/internal/judge"
	"belljar/internal/judge/finding"
)

const maxWitnesses = 24

func detailOf(assessed *judge.Assessment) Detail {
	ev := assessed.Evidence
	d := Detail{Named: ev.Named, Day: ev.Day, Reused: ev.Reused, Witnesses: witnessesOf(ev, assessed.Findings)}
	if ev.Run != nil {
		d.Timeline = timelineOf(ev)
		if ev.Status == evidence.Scanned && (ev.Extension == nil || ev.Kind == evidence.KindHook) {
			d.Policy = string(policy.Least(assessed).TOML())
		}
	}
	if a := ev.Artifact; a != nil && !a.Published && a.Dir != "" {
		d.Code = inRepository(a.Dir)
		if file := repositoryFile(a.Dir); file != "" {
			d.Home.File, d.Code = file, filepath.ToSlash(filepath.Dir(file))
		} else if d.Code != "" {
			d.Home.File = mainFile(a.Dir, ev.Launch)
		}
	}
	if ev.Extension != nil {
		d.Home = Place{}
		d.locateExtension(ev)
	} else {
		d.locateServer(ev)
	}
	if d.Home.File == "" {
		d.Home.File = archiveIn(ev.Within)
	}
	return d
}

// locateServer finds the file that names a server, or the archive that holds it.
func (d *Detail) locateServer(ev *evidence.Evidence) {
	if d.Home.File = cmp.Or(repositoryFile(ev.Target), d.Home.File); d.Home.File == "" && ev.Within == "" {
		packed, _, _ := strings.Cut(ev.Target, " -- ")
		d.Home.File = archiveIn(packed)
	}
	for _, entry := range ev.Entries {
		if file := repositoryFile(entry.File); file != "" {
			d.Home = Place{file, entry.Line}
			break
		}
	}
}

// mainFile picks the file that stands for a folder of code. A manifest comes
// before the script that is started, which may be built and not committed.
func mainFile(dir string, launch *evidence.Launch) string {
	var candidates []string
	for _, manifest := range []string{"package.json", "pyproject.toml", "setup.py", "go.mod", "Cargo.toml"} {
		candidates = append(candidates, filepath.Join(dir, manifest))
	}
	if launch != nil {
		candidates = append(candidates, launch.Command...)
	}
	for _, candidate := range candidates {
		if file := repositoryFile(candidate); file != "" && paths.Within(candidate, dir) {
			return file
		}
	}
	return ""
}

// witnessesOf returns each distinct flow, those behind findings first.
func witnessesOf(ev *evidence.Evidence, findings []finding.Finding) []evidence.Witness {
	var all, kept []evidence.Witness
	for _, f := range findings {
		if f.Witness != nil {
			all = append(all, *f.Witness)
		}
	}
	behindFindings := len(all)
	if ev.Probe != nil {
		all = append(all, ev.Probe.Witnesses...)
	}
	for i, w := range all {
		same := func(k evidence.Witness) bool { return k.Source == w.Source && k.Tool == w.Tool && k.Sink == w.Sink }
		// Most tools echo their arguments, which is worth drawing only where it made a finding.
		echo := i >= behindFindings && w.Kind == evidence.CanaryArgument
		if !echo && len(kept) < maxWitnesses && !slices.ContainsFunc(kept, same) {
			kept = append(kept, w)
		}
	}
	return kept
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
