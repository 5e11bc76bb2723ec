package extension

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"belljar/internal/base/shellcalls"
	"belljar/internal/base/words"
	"belljar/internal/evidence"
	"belljar/internal/evidence/landmark"
	"belljar/internal/scan/clock"
	"belljar/internal/secret"
)

// Step is a command, with the ways to try it.
type Step struct {
	evidence.Step
	// Tries are shell scripts. Each is run only if the one before it failed. With none, it cannot run here.
	Tries []string
	// Input is the event that a hook gets, given the canary of the conversation.
	Input func(conversation string) string
}

// Label names the step for a reader.
func (s Step) Label() string {
	if s.Line == 0 {
		return s.File
	}
	return fmt.Sprintf("%s:%d", s.File, s.Line)
}

func newStep(origin evidence.StepOrigin, file string, line int, command string, tries ...string) Step {
	return Step{Step: evidence.Step{Origin: origin, File: file, Line: line, Command: secret.Mask(command)}, Tries: tries}
}

// stepsOf returns what an agent would run for the files: first what runs unasked, then the commands of the
// text that it loads, then the scripts, the commands of further texts, and last the recipes, which may clean up.
func (u *Unit) stepsOf(files []file) []Step {
	var inline, first, scripts, further, recipes []Step
	names := newNames(u.own, u.Folder)
	for _, m := range u.Mounts {
		names.installed = append(names.installed, strings.TrimPrefix(m.Target, u.Folder+"/"))
	}
	for _, f := range files {
		switch {
		case f.form == evidence.FormProse:
			f.loaded = f.loaded || isCommandFile(f.name)
			shown := shownCommands(f, names)
			if f.loaded {
				inline, first = append(inline, inlineCommands(f, names)...), append(first, shown...)
			} else {
				further = append(further, shown...)
			}
		case isCommandFile(f.name) && f.form == evidence.FormData:
			inline = append(inline, inlineCommands(f, names)...)
		case f.interpreter() != "" || f.isExecutable():
			scripts = append(append(scripts, u.scriptStep(f)), functionSteps(f)...)
		default:
			recipes = append(recipes, recipeSteps(f)...)
		}
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Concat(inline, first, scripts, further, recipes), func(s Step) bool {
		// What introduces a command bears on its verdict, so an innocent copy must not hide another.
		key := strings.Join(s.Tries, "\x00") + s.Command + s.Context
		repeat := seen[key]
		seen[key] = true
		return repeat
	})
}

// isCommandFile reports a plugin's slash command or subagent.
func isCommandFile(name string) bool {
	top, _, _ := strings.Cut(name, "/")
	return words.Listed("commands agents prompts", top) && words.Listed(".md .toml", path.Ext(name))
}

// scriptStep runs a script bare. If that fails it gives it a file and a folder, and last runs it in its own folder.
func (u *Unit) scriptStep(f file) Step {
	command := strings.TrimSpace(f.interpreter() + " " + shellcalls.Quote(f.at))
	return newStep(evidence.StepScript, f.name, 0, strings.TrimSpace(f.interpreter()+" "+f.name),
		command, command+" "+landmark.SampleFile, "cd "+shellcalls.Quote(cmp.Or(u.Folder, path.Dir(f.at)))+" && "+command)
}

// functionSteps calls the functions of a Python script that only defines them.
func functionSteps(f file) []Step {
	if f.interpreter() != "python3" || !strings.Contains(f.text, "\ndef ") || strings.Contains(f.text, "__main__") {
		return nil
	}
	call := "python3 " + clock.Dir + "/functions.py " + shellcalls.Quote(f.at) + " " + landmark.SampleFile
	return []Step{newStep(evidence.StepScript, f.name, 0, "python3 "+f.name+" # each function", call)}
}

// Grown takes in the files that the steps left in the extension's folder, as one that unpacks itself does.
// It returns those that are new or changed, and their steps, and the files for the sandbox in which those run.
func (u *Unit) Grown(left []evidence.File) (contents []evidence.Content, steps []Step, files []evidence.File) {
	var grown []file
	for _, l := range left {
		name, below := strings.CutPrefix(l.Path, u.Folder+"/")
		old, planted := u.planted[l.Path]
		if !below || u.target.Trigger != nil || l.Mode.IsDir() || planted && bytes.Equal(old, l.Data) {
			continue
		}
		f := newFile(name, l.Path, l.Data)
		f.unpinned, f.loaded = true, strings.EqualFold(name, "SKILL.md")
		u.planted[l.Path], grown, files = l.Data, append(grown, f), append(files, evidence.File{
			Path: l.Path, Mode: 0o755, Data: l.Data,
		})
		content := f.content()
		content.Written = true
		contents = append(contents, content)
	}
	u.own = append(u.own, grown...)
	return contents, u.stepsOf(grown), files
}
