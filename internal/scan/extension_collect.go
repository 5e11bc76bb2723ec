package scan

import (
	"context"
	"path/filepath"
	"slices"

	"belljar/internal/base/fileio"
	"belljar/internal/base/paths"
	"belljar/internal/evidence"
	"belljar/internal/scan/decoy"
	"belljar/internal/scan/extension"
	"belljar/internal/source"
	"belljar/internal/target"
)

// collectExtension scans a skill, a plugin or a hook.
func collectExtension(ctx context.Context, t target.Target, opts Options, ev *evidence.Evidence, choose wallChooser) {
	unit, err := extension.Read(t, extension.Places{Home: Home, Project: decoy.Project})
	if err != nil {
		stop(ev, evidence.StageFetch, err)
		return
	}
	ev.Artifact, ev.Extension = &evidence.Artifact{Digest: unit.Digest, Dir: t.SkillRoot()}, &unit.Evidence
	ev.Caveats = append(ev.Caveats, unit.Caveats...)
	readScripts(ctx, t, ev)
	for _, step := range unit.Steps {
		ev.Extension.Steps = append(ev.Extension.Steps, step.Step)
	}
	switch {
	case !slices.ContainsFunc(unit.Steps, func(s extension.Step) bool { return len(s.Tries) > 0 }):
	case opts.Static || opts.NoProbe:
		ev.Caveats = append(ev.Caveats, "its commands were read and not run, so its behaviour was not seen")
	case opts.AllowNet:
		ev.Caveats = append(ev.Caveats, "its commands were not run, because with --allow-net they could have real effects")
	default:
		runOrReuse(ctx, ev, extensionBasis(unit, opts), opts, func() bool {
			opts.enter(ev, evidence.StageProbe)
			wall, err := choose(ctx, opts.Wall)
			if err == nil {
				err = newStepRunner(unit, wall, opts, ev).run(ctx)
			}
			if err != nil {
				stop(ev, evidence.StageStart, err)
			}
			return err == nil
		})
	}
}

// readScripts analyses the code of a skill or a plugin, less the skills of a plugin.
func readScripts(ctx context.Context, t target.Target, ev *evidence.Evidence) {
	if t.Trigger != nil || !slices.ContainsFunc(ev.Extension.Files, func(c evidence.Content) bool { return c.Form == evidence.FormCode }) {
		return
	}
	root := fileio.Real(t.SkillRoot())
	src, err := source.Read(ctx, root, source.Options{})
	if err != nil {
		ev.Caveats = append(ev.Caveats, "its scripts could not be analysed: "+err.Error())
		return
	}
	isOthers := func(file string) bool {
		return slices.ContainsFunc(t.Without, func(dir string) bool { return paths.Within(filepath.Join(root, file), fileio.Real(dir)) })
	}
	src.Sinks = slices.DeleteFunc(src.Sinks, func(s evidence.Sink) bool { return isOthers(s.File) })
	src.Prose = slices.DeleteFunc(src.Prose, func(l evidence.Literal) bool { return isOthers(l.File) })
	// The tools in its code are samples, or those of a server that is scanned by itself.
	src.Tools, src.Optional, src.Readme = nil, nil, ""
	if ev.Caveats = append(ev.Caveats, src.Caveats...); src.Files > 0 {
		ev.Source = src
	}
}
