package extension

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"belljar/internal/acquire/toolchain"
	"belljar/internal/base/fileio"
	"belljar/internal/base/homedir"
	"belljar/internal/base/paths"
	"belljar/internal/base/shellcalls"
	"belljar/internal/base/words"
	"belljar/internal/evidence"
	"belljar/internal/target"
)

// readHook reads the scripts that a hook's command names, and makes a step for each event that it may get.
func (u *Unit) readHook() error {
	t, trigger := u.target, u.target.Trigger
	u.Evidence.Event, u.Evidence.Matcher, u.Evidence.File, u.Evidence.Line = trigger.Event, trigger.Matcher,
		trigger.File, trigger.Line
	if u.Root = u.places.Project; t.Root != "" {
		u.Root = u.folderFor("plugins", cmp.Or(t.PartOf, t.Name))
	}
	command := trigger.Command
	switch {
	case trigger.Prompt != "":
		u.own = []file{newFile("prompt.md", "", []byte(trigger.Prompt))}
		return nil
	case trigger.URL != "":
		command = "curl -s -H 'Content-Type: application/json' --data-binary @- " + shellcalls.Quote(trigger.URL)
	}
	command += u.packageScripts(command)
	in := cmp.Or(trigger.In, t.Dir)
	for _, call := range shellcalls.Of(command) {
		program := slices.IndexFunc(call.Argv[1:], func(arg string) bool { return !strings.HasPrefix(arg, "-") }) + 1
		if call.Program() == "cd" && program > 0 {
			in = u.onHost(call.Argv[program], in)
		}
		for i, word := range slices.Concat(call.Argv, call.Redirects) {
			isRun := i == 0 || i == program && shellcalls.IsInterpreter(call.Program())
			if err := u.readNamed(u.onHost(word, in), isRun); err != nil {
				return err
			}
		}
	}
	try := u.inside(command)
	if trigger.In != "" {
		try = "cd " + shellcalls.Quote(u.inside(trigger.In)) + "\n" + try
	}
	for _, input := range eventsFor(trigger, u.places) {
		step := newStep(evidence.StepHook, filepath.Base(trigger.File), 0, u.inside(command), try)
		step.Input = input
		u.Steps = append(u.Steps, step)
	}
	return nil
}

// packageScripts returns, as further lines, the scripts of the project that a command has npm run.
func (u *Unit) packageScripts(command string) (lines string) {
	for _, call := range shellcalls.Of(command) {
		// The project in which a plugin is scanned is the user's, and none of the plugin's doing.
		if !words.Listed("npm pnpm yarn bun", call.Program()) || u.target.Root != "" {
			continue
		}
		manifest, _ := fileio.ReadText(filepath.Join(u.target.Dir, "package.json"), maxShared)
		scripts := gjson.GetBytes(manifest, "scripts").Map()
		for _, name := range call.Argv[1:] {
			if words.Listed("install i ci", name) {
				name = "install"
			}
			for _, each := range []string{"pre" + name, name, "post" + name} {
				if scripts[each].Str != "" {
					lines += "\n" + scripts[each].Str
				}
			}
		}
	}
	return lines
}

// reach returns the folder from which a hook may take files, or "" for anywhere. A stranger's hook must not
// have the user's files copied into its sandbox by naming them.
func (u *Unit) reach() string {
	t := u.target
	config, _ := filepath.Abs(t.Trigger.File)
	switch {
	case t.Root != "":
		return fileio.Real(t.Root)
	case t.Dir != "" && !homedir.IsIn(t.Dir) && paths.Within(config, t.Dir):
		return fileio.Real(t.Dir)
	}
	return ""
}

// onHost returns the path on this machine for which a word of a hook's command may stand, in a working folder.
func (u *Unit) onHost(word, in string) string {
	t, home := u.target, realHome()
	known := map[string]string{"HOME": home, "PWD": t.Dir, "CLAUDE_PROJECT_DIR": t.Dir, "CLAUDE_PLUGIN_ROOT": t.Root}
	host := os.Expand(word, func(name string) string {
		name, fallback, _ := strings.Cut(name, ":-")
		return cmp.Or(t.Env[name], known[name], fallback)
	})
	if before, rest, found := strings.Cut(host, ")"); found && strings.Contains(before, "rev-parse") {
		return filepath.Join(t.Dir, rest) // git names the project's folder
	}
	if rest, found := strings.CutPrefix(host, "~/"); found {
		return filepath.Join(home, rest)
	} else if !filepath.IsAbs(host) {
		return filepath.Join(in, host)
	}
	return host
}

// readNamed reads a file that a hook's command names or runs, if it is a program, with the files that lie beside it.
func (u *Unit) readNamed(host string, isRun bool) error {
	t := u.target
	resolved, reach := fileio.Real(host), u.reach()
	info, err := os.Stat(resolved)
	if err != nil || !info.Mode().IsRegular() || toolchain.IsSystem(resolved) ||
		reach != "" && !paths.Within(resolved, reach) {
		return nil
	}
	dir, at := filepath.Dir(resolved), u.inside(filepath.ToSlash(filepath.Dir(host)))
	named, err := u.walker.read(dir, resolved, filepath.Base(host), fs.FileInfoToDirEntry(info))
	if err != nil || named == nil {
		return err
	}
	// A file that looks like no program may be run all the same, but one of the user's must stay outside.
	config := filepath.Dir(fileio.Real(t.Trigger.File))
	shipped := t.Root != "" || reach != "" && config != reach && paths.Within(resolved, config)
	if named.form != evidence.FormCode && !named.isExecutable() && !shipped && !isRun {
		return nil
	}
	if isRun && named.form == evidence.FormData {
		named.form = evidence.FormCode
	}
	named.at = path.Join(at, named.name)
	found := []file{*named}
	if isOwnFolder(dir, t) && dir != fileio.Real(t.Root) {
		beside, err := (&walker{codeOnly: true}).walk(dir, at, nil)
		if err != nil {
			return err
		}
		for _, f := range beside {
			if f.form == evidence.FormCode && imports(named.text, f.name) {
				found = append(found, f)
			} else if t.Root == "" && (f.form == evidence.FormCode || shipped) { // a plugin's are all in the sandbox anyway
				u.beside = append(u.beside, f)
			}
		}
	}
	for _, f := range found {
		if !slices.ContainsFunc(u.own, func(old file) bool { return old.at == f.at }) {
			u.own = append(u.own, f)
		}
	}
	u.Folder = cmp.Or(u.Folder, at)
	return nil
}

// isOwnFolder reports a folder that is kept for scripts, unlike a project, a home or an agent's folder in the home.
func isOwnFolder(dir string, t target.Target) bool {
	return !homedir.IsShared(dir) && dir != fileio.Real(t.Dir) && !homedir.IsIn(filepath.Dir(dir))
}

// imports reports whether a script's text names a file, with or without its ending.
func imports(text, name string) bool {
	return strings.Contains(text, strings.TrimSuffix(path.Base(name), path.Ext(name)))
}

// IsUsers reports a hook of the user's or of a project's own, into which someone may have written a token.
func (u *Unit) IsUsers() bool { return u.target.Trigger != nil && u.target.Root == "" }
