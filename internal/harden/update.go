package harden

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/agents"
	"belljar/internal/approval/lock"
	"belljar/internal/approval/pending"
	"belljar/internal/approval/policy"
	"belljar/internal/base/clip"
	"belljar/internal/base/escape"
	"belljar/internal/base/fileio"
	"belljar/internal/evidence"
	"belljar/internal/judge"
	"belljar/internal/judge/drift"
	"belljar/internal/run"
	"belljar/internal/run/homestate"
	"belljar/internal/secret"
	"belljar/internal/secret/binding"
	"belljar/internal/target"
)

// UpdateOptions say what an update is to scan.
type UpdateOptions struct {
	Command []string // how the server is started; else its config entry or its policy says
	From    []string // the configs to look in; none for the agents' own
	Env     map[string]string
	Release string // empty for the newest
}

// Update moves a policy's pins to the server's present state.
type Update struct {
	Target target.Target // what to scan

	entries  []entry // that use the policy; one with no Server stands for a command that was given
	file     *policy.File
	pins     *lock.File // nil where the policy names no lock file
	old      *lock.Pin
	withheld []drift.Key // by run, and not yet approved
}

// NewUpdates prepares the update of each policy that the names stand for or, with no names, of every confined
// server. A policy that cannot be updated is in the error, and does not hold up the others.
func NewUpdates(names []string, opts UpdateOptions) (updates []*Update, err error) {
	inventories, err := Inventories(opts.From)
	if err != nil {
		return nil, err
	}
	var paths []string
	if len(names) == 0 {
		if paths = pinningPolicies(inventories); len(paths) == 0 {
			return nil, errors.New("no confined server has a pin; name a policy, or confine your servers with 'belljar harden'")
		}
	}
	for _, name := range names {
		named := []string{name}
		if name != "" && (len(opts.Command) == 0 || !fileio.Exists(policy.Locate(name))) {
			naming, err := LookUp(name, opts.From)
			if err == nil {
				named, err = naming.Policies()
			}
			if err != nil {
				return nil, err
			}
		}
		paths = append(paths, named...)
	}
	for i, path := range paths {
		if slices.Contains(paths[:i], path) {
			continue
		}
		u, failed := newUpdate(path, inventories, opts)
		if err = errors.Join(err, failed); failed == nil {
			updates = append(updates, u)
		}
	}
	return updates, err
}

// newUpdate reads a policy and its pin, and finds the server that they are for.
func newUpdate(name string, inventories []*agents.Inventory, opts UpdateOptions) (*Update, error) {
	file, err := policy.Open(name)
	if err != nil {
		return nil, err
	}
	if err := file.CheckTrust(); err != nil {
		return nil, err
	}
	if file.Digest == "" && file.Lock == "" && len(entriesUnder(file.Path, inventories)) > 0 {
		// It was confined with --no-pin.
		if err := file.SetLock(strings.TrimSuffix(filepath.Base(file.Path), ".toml") + ".lock"); err != nil {
			return nil, err
		}
	} else if file.Digest == "" && file.Lock == "" {
		return nil, fmt.Errorf("%s pins neither code nor tools, so there is nothing to update; to pin the tools, "+
			"add a line such as: lock = \"server.lock\"", file.Path)
	}
	u := &Update{file: file, entries: entriesUnder(file.Path, inventories)}
	if len(opts.Command) > 0 {
		dir, _ := os.Getwd()
		u.entries = slices.Insert(u.entries, 0, entry{target: target.FromCommand(opts.Command, nil, dir)})
	}
	if u.Target, err = serverOf(&file.Policy, u.entries); err != nil {
		return nil, err
	}
	t := &u.Target
	if path := file.LockPath(); path != "" {
		if u.pins, err = lock.Load(path); errors.Is(err, fs.ErrNotExist) {
			u.pins = &lock.File{}
		} else if err != nil {
			return nil, err
		}
		u.old = u.findPin(u.pins)
	}
	switch {
	case t.Traits().Package:
		// Where the user has written another release into the entry, that is the one to review.
		if named := namedRelease(*t); named != "" && (len(u.entries) == 0 || named == cmp.Or(file.Release, named)) {
			t.Version = ""
		}
		t.Version = cmp.Or(opts.Release, t.Version)
	case opts.Release != "":
		return nil, errors.New("--to is for npm and Python packages; drop it")
	}
	t.Env = maps.Collect(maps.All(t.Env))
	maps.Copy(t.Env, opts.Env)
	t.Name, t.Named, t.Skip = cmp.Or(file.Name, t.Name), true, ""
	return u, t.Err
}

// findPin returns the server's pin in a reading of its lock file, or nil.
func (u *Update) findPin(pins *lock.File) *lock.Pin {
	pin := run.MatchPin(pins, filepath.Dir(u.file.LockPath()), u.file.Name, u.Target)
	// A lone pin is this server's under any name, unless another belljar has just put it there.
	if pin == nil && len(pins.Servers) == 1 && len(u.pins.Servers) == 1 {
		return &pins.Servers[0]
	}
	return pin
}

// serverOf returns the server that a policy is for, as its first entry or else the policy itself says.
func serverOf(p *policy.Policy, entries []entry) (target.Target, error) {
	if len(entries) > 0 {
		return entries[0].target, nil
	}
	if p.Target == "" {
		return target.Target{}, fmt.Errorf("%s does not say which server it is for; give the server's command after --",
			p.Path)
	}
	line := "belljar run " + run.AsArguments(strings.ReplaceAll(p.Target, secret.Masked, secret.Placeholder("TOKEN")))
	t := run.Command([]string{"sh", "-c", line}, policy.Policy{})
	if !t.Confined { // so the line was not seen through
		return t, fmt.Errorf("no config uses %s, and its target needs an agent's variables; "+
			"give the server's command after --", p.Path)
	}
	t.Label, t.Confined = p.Target, false
	return t, nil
}

// Compare describes, for a terminal, how a scan differs from what is pinned. It is empty where nothing does.
func (u *Update) Compare(ev *evidence.Evidence) string {
	parts := u.describeWithheld()
	if a := ev.Artifact; u.file.Digest != "" && a != nil && a.Digest != u.file.Digest {
		parts = append(parts, escape.Line(fmt.Sprintf("%s: %s (%s) → %s (%s)", ev.Name, u.file.Release,
			clip.Head(u.file.Digest, 20), a.Version, clip.Head(a.Digest, 20))))
	}
	switch {
	case u.old != nil:
		old := *u.old
		if old.Variants == nil { // all that other agents are shown is new to it
			old.Variants = &lock.Variants{}
		}
		if changes := lock.Compare(old, u.newPin(ev)); len(changes) > 0 {
			parts = append(parts, strings.TrimRight(lock.Describe(changes), "\n"))
		}
		if ev.Artifact != nil && ev.Artifact.Tree != nil && u.old.Artifact.Tree == nil {
			parts = append(parts, "Its pin does not yet hold every dependency by digest, for every platform. The new one does.")
		}
		if ev.Artifact != nil && ev.Artifact.DigestV1 != "" && ev.Artifact.DigestV1 == old.Artifact.Digest {
			parts = append(parts, "Its pin does not yet cover all of its code, such as helper programs. The new one does.")
		}
	case u.pins != nil:
		parts = append(parts, "Its tools have no pin yet.")
	case len(parts) > 0:
		parts = append(parts, "The policy names no lock file, so its tools cannot be compared with the earlier ones.")
	}
	for _, e := range u.outdated(ev) {
		parts = append(parts, escape.Line(e.describeChange(ev.Artifact.Version)))
	}
	return strings.Join(parts, "\n")
}

// AddWithheld adds to a scan what `run` has withheld, so that it is judged and can be pinned.
func (u *Update) AddWithheld(ev *evidence.Evidence) {
	if u.old != nil {
		u.withheld = pending.Of(u.file.LockPath(), u.old).Review(ev)
	}
}

func (u *Update) describeWithheld() []string {
	var names []string
	for _, key := range u.withheld {
		names = append(names, key.String())
	}
	if len(names) == 0 {
		return nil
	}
	return []string{escape.Line(fmt.Sprintf("Withheld from your agent: %s. To pin none of that, first delete %s",
		clip.Few(names), pending.Of(u.file.LockPath(), u.old).Path))}
}

// NeedsRestart reports whether the agent holds a command that no longer fits the pin.
func (u *Update) NeedsRestart(ev *evidence.Evidence) bool { return len(u.outdated(ev)) > 0 }

// atRelease returns a label with the release that was scanned, in place of the one that was pinned or named.
func (u *Update) atRelease(label string, ev *evidence.Evidence) string {
	if ev.Artifact == nil || !u.Target.Traits().Package {
		return label
	}
	was := u.Target
	was.Version = u.file.Release
	label = was.WithRelease(label, ev.Artifact.Version)
	for _, e := range u.outdated(ev) {
		label = e.target.WithRelease(label, ev.Artifact.Version)
	}
	return label
}

func (u *Update) newPin(ev *evidence.Evidence) lock.Pin {
	scanned := *ev
	// The pin is as harden makes it: of the server's own command, and with none of its values.
	scanned.Target, scanned.Named = u.atRelease(lock.Unwrapped(ev.Target), ev), false
	pin := lock.NewPin(&scanned, filepath.Dir(u.file.LockPath()))
	if u.old != nil {
		pin.Keep(u.old)
		pin.Start = u.old.Start
	}
	return pin
}

// Needs returns the commands that would grant what a freshly derived policy has and this one lacks.
func (u *Update) Needs(derived policy.Policy) (commands []string) {
	have := u.file.Policy
	for _, l := range []struct {
		flag       string
		want, have policy.Grants
	}{
		{"--read", derived.Read, slices.Concat(have.Read, have.Write)}, {"--write", derived.Write, have.Write},
		{"--allow-host", derived.Hosts, have.Hosts}, {"--pass-env", derived.Env, have.Env},
		{"--hosts-by-call", derived.ByCall, have.ByCall}, {"--callback-port", derived.Callbacks, have.Callbacks},
	} {
		for _, value := range l.want.Values() {
			if !l.have.Has(value) {
				commands = append(commands, have.Command("allow", l.flag, value))
			}
		}
	}
	for _, name := range have.Withheld() {
		if derived.Held.Has(name) {
			commands = append(commands, have.Command("allow", "--hold", name))
		}
	}
	for _, b := range binding.All(derived.Secrets.Values()) {
		if slices.Contains(have.Withheld(), b.Name) && !have.Secrets.Has(b.String()) {
			commands = append(commands, have.Command("allow", "--secret", b.String()))
		}
	}
	return commands
}

// Derive returns the policy that harden would write for a scan now, read-only if this one is.
func (u *Update) Derive(a *judge.Assessment) policy.Policy {
	derived := policy.Least(a)
	if u.file.DenyNew.Has(policy.Writing) {
		derived.Deny = append(derived.Deny, a.Needs.ReadOnly.Deny...)
	}
	return derived
}

// Apply pins what was scanned. From the derived policy it takes only what restricts: tools to deny or confirm.
func (u *Update) Apply(ev *evidence.Evidence, derived policy.Policy) error {
	var err error
	if a := ev.Artifact; u.file.Digest != "" && a != nil {
		err = errors.Join(u.file.SetTarget(u.atRelease(u.file.Target, ev)), u.file.Repin(a.Version, a.Digest),
			followKept(u.file, derived, homestate.Dir(u.Target.Name, u.Target)))
	}
	for key, grants := range map[string]policy.Grants{"deny": derived.Deny, "confirm": derived.Confirm} {
		for _, g := range grants {
			// The user has already had their say on a tool that has not changed.
			if !g.Off && !u.unchanged(ev, g.Value) && (key == "deny" || !u.file.Confirmed.Has(g.Value)) {
				err = errors.Join(err, u.file.Add(key, g.Value, g.Why))
			}
		}
	}
	if err != nil {
		return err
	}
	// The entries come first: if the rest is not written, the next update takes the release that they name.
	for _, e := range u.outdated(ev) {
		if !e.spellsRelease() {
			continue
		}
		if err := fileio.Locked(func() error { return e.setRelease(ev.Artifact.Version) }, e.Config.Path); err != nil {
			return fmt.Errorf("nothing was pinned, since the entry %s in %s was not rewritten: %w", e.Name, e.Config.Path, err)
		}
		u.file.EditCommands(func(arg string) string { return e.target.WithRelease(arg, ev.Artifact.Version) })
	}
	if u.pins == nil {
		return u.file.Save()
	}
	if err = u.file.SaveWithPin(u.newPin(ev), u.findPin); err == nil && u.old != nil {
		pending.Of(u.file.LockPath(), u.old).Forget()
	}
	return err
}

func (u *Update) unchanged(ev *evidence.Evidence, name string) bool {
	return u.old != nil && slices.ContainsFunc(ev.WithEveryTool().Surface.Tools, func(tool evidence.Tool) bool {
		if tool.Name != name {
			return false
		}
		_, verdict := u.old.Gate().Check(tool.Raw)
		return verdict == lock.Pinned
	})
}
