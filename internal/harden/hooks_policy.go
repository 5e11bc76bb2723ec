package harden

import (
	"cmp"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/acquire/toolchain"
	"belljar/internal/approval/lock"
	"belljar/internal/approval/policy"
	"belljar/internal/base/appdir"
	"belljar/internal/base/fileio"
	"belljar/internal/base/homedir"
	"belljar/internal/base/paths"
	"belljar/internal/catalog"
	"belljar/internal/run"
	"belljar/internal/run/scripts"
	"belljar/internal/secret"
)

func (p *Plan) deriveHook(sub *subject) {
	pol := policy.Least(sub.scan)
	pol.Grade = policy.GradeOf(sub.scan)
	p.grantWhatIsHere(&pol, sub)
	for _, item := range p.hooks {
		if item.subject == sub {
			_ = pol.Grant("configs", absolute(item.File))
		}
	}
	if appdir.Current() != appdir.Usual() {
		pol.Folders = appdir.Current()
	}
	sub.record = record{policy: pol, pin: lock.NewPin(sub.scan.Evidence, policy.Dir())}
	if sub.repairs != "" {
		sub.record = sub.inPlaceOf(sub.repairs)
	} else {
		sub.findName(fileName(sub.target.Name), p.taken)
	}
	if !sub.stored {
		sub.policy.Name = sub.target.Name // the log then calls it what list does
	}
	p.withhold(sub)
}

// grantWhatIsHere adds what only this machine can tell: where the hook's code and programs
// lie, and which of its files exist.
func (p *Plan) grantWhatIsHere(pol *policy.Policy, sub *subject) {
	t, needs, home := sub.target, sub.scan.Needs.Hook, p.inventory.Machine.Home
	read := func(path, why string) {
		if !toolchain.IsSystem(fileio.Real(path)) && !slices.ContainsFunc(pol.Read.Values(), func(dir string) bool {
			return paths.Within(path, policy.Expand(dir, "/nowhere", home))
		}) {
			pol.Read.Add(homedir.Short(path), why)
		}
	}
	if t.Root != "" {
		read(t.Root, "the plugin that brings it")
	}
	variable := func(name string) string { return cmp.Or(t.Env[name], p.inventory.Machine.Env[name]) }
	for _, file := range scripts.Named(t.Trigger.Command, cmp.Or(t.Trigger.In, t.Dir), variable) {
		switch dir := filepath.Dir(file); {
		case paths.Within(file, t.Dir) && !homedir.IsIn(t.Dir) && !strings.Contains(t.Trigger.Command, t.Dir):
			// It is the script of whichever project the agent is in.
		case catalog.StoreOf(strings.TrimPrefix(fileio.Real(file), home+"/")).What != "":
		case homedir.IsShared(dir) || homedir.IsIn(filepath.Dir(dir)):
			read(file, "its script")
		default:
			read(dir, "its script, and what lies beside that")
		}
	}
	for _, name := range needs.Programs {
		if file, err := exec.LookPath(name); err == nil && !isManaged(file) {
			read(file, "it runs this")
		}
	}
	for _, path := range needs.Sought {
		if file := policy.Expand(path, "", home); fileio.Exists(file) {
			read(file, "it reads this")
		}
	}
	if t.Root == "" && len(pol.Hosts.Values()) == 0 {
		for _, path := range p.refusedFiles(*pol) {
			read(policy.Expand(path, "", home), "your hook reads this, and has no host to send it to")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(t.Env)) {
		if !secret.IsName(name) || !slices.Contains(needs.Withheld, name) || t.Env[name] != "" {
			_ = pol.Grant("env", name)
		}
	}
}

// refusedFiles returns the files that a hook reads, that exist, and that its policy only suggests.
func (p *Plan) refusedFiles(pol policy.Policy) (files []string) {
	for _, g := range pol.Read {
		granted := slices.ContainsFunc(pol.Read.Values(), func(dir string) bool { return paths.Within(g.Value, dir) })
		if home := p.inventory.Machine.Home; g.Off && !granted && run.IsHookInput(policy.Expand(g.Value, "", home), home) {
			files = append(files, g.Value)
		}
	}
	return files
}

// isManaged reports whether `run` shows a program by itself, as it does those of package and version managers.
func isManaged(file string) bool {
	managed := toolchain.NewManaged()
	dirs := managed.AddFolder(filepath.Dir(file))
	info, err := os.Lstat(file)
	onlyLinks := len(dirs) == 1 && strings.HasPrefix(dirs[0], "/run/")
	return len(dirs) > 0 && (!onlyLinks || err == nil && info.Mode()&os.ModeSymlink != 0)
}
