package harden

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/agents"
	"belljar/internal/agents/document"
	"belljar/internal/approval/lock"
	"belljar/internal/approval/policy"
	"belljar/internal/base/appdir"
	"belljar/internal/base/fileio"
	"belljar/internal/run"
	"belljar/internal/target"
)

// planRepair plans what can be done for an entry that was confined before.
func (p *Plan) planRepair(item *Item) {
	s := item.Server
	switch item.fault = p.diagnose(s, item.target); {
	case item.fault == nil:
	case !s.Config.Named && s.Config.Level != agents.User:
		item.Outcome, item.Reason, item.fault = Left,
			item.fault.what+"; next: "+cmp.Or(item.fault.command, ConfineCommand(s)), nil
	case item.fault.plan == "":
		item.Outcome, item.Reason, item.fault = Failed, item.fault.what+"; next: "+item.fault.command, nil
	case item.fault.rescan:
		item.Outcome, item.subject = Planned, &subject{target: p.asPinned(s), repairs: s.WrappedBy()}
		for name := range p.inventory.Launch(s).Env {
			if item.subject.target.Bridge != nil {
				item.subject.bridgeEnv = append(item.subject.bridgeEnv, name)
			}
		}
		p.subjects = append(p.subjects, item.subject)
	default:
		item.Outcome = Planned
	}
}

// asPinned returns the server that a confined entry starts, at the release that is pinned.
func (p *Plan) asPinned(s *agents.Server) target.Target {
	seen := *s
	if hasLostBelljar(s) {
		seen.Command = p.belljar // under another name it would not be seen through
	}
	t := p.inventory.Target(&seen, p.opts.Passed...)
	path, release := policyOf(s, t), ""
	if path == "" {
		return t
	}
	t.Entries = p.inventory.Entries()[slices.Index(p.inventory.Servers, s):][:1:1]
	lockPath := strings.TrimSuffix(path, ".toml") + ".lock"
	if pol, err := policy.Load(path); err == nil {
		release, lockPath = pol.Release, pol.LockPath()
	}
	if pins, err := lock.Load(lockPath); err == nil {
		pin := run.MatchPin(pins, filepath.Dir(lockPath), s.Name, t)
		if pin == nil && len(pins.Servers) == 1 {
			pin = &pins.Servers[0]
		}
		if pin != nil && (release == "" || release == pin.Artifact.Version) {
			release = pin.Artifact.Version
			pin.Artifact.Hold(&t)
		}
	}
	if t.Traits().Package && t.Script == "" && release != "" {
		t.Version = release
	}
	return t
}

// repair carries out an entry's repair. A policy that was missing has been written and tried by now.
func (p *Plan) repair(item *Item) {
	s := item.Server
	var err error
	switch {
	case item.fault.unwrap:
		u := &undoer{UndoOptions: UndoOptions{From: []string{s.Config.Path}, Names: []string{s.Name}}}
		if err = u.undo(); err == nil {
			p.notes = append(p.notes, u.done...)
		}
	case item.fault.unpin != "":
		err = amend(item.fault.unpin, (*policy.File).Unpin)
	case item.fault.folders:
		err = amend(s.WrappedBy(), func(f *policy.File) error { return f.SetFolders(appdir.Current()) })
	}
	if err == nil && !item.fault.unwrap && hasLostBelljar(s) {
		err = fileio.Locked(func() error { return p.repoint(s) }, s.Config.Path)
	}
	if item.Outcome = Repaired; err != nil {
		item.Outcome, item.Reason = Failed, err.Error()
	}
}

// repoint gives an entry the present path of belljar.
func (p *Plan) repoint(was *agents.Server) error {
	data, err := fileio.Read(was.Config.Path, document.MaxSize)
	if err != nil {
		return err
	}
	config, servers, err := was.Config.Reread(data)
	s := was.Among(servers)
	if err != nil || s == nil || s.WrappedBy() != was.WrappedBy() {
		return errors.New("its entry changed meanwhile; run harden again")
	}
	doc, err := agents.Repoint(config.Doc, s, p.belljar)
	if err != nil {
		return err
	}
	edited, err := doc.Bytes()
	if err != nil {
		return err
	}
	file := realPath(was.Config.Path)
	if err := replace(file, data, edited); err != nil {
		return err
	}
	return amendLastStep(file, data, edited)
}

// ConfineCommand is the command that has harden take up one entry.
func ConfineCommand(s *agents.Server) string { return hardenCommandFor(s.Config, s.Name) }

// hardenCommandFor is the same for any server or hook of a config.
func hardenCommandFor(c *agents.Config, name string) string {
	words := []string{"belljar", "harden"}
	if c.Level != agents.User || c.Named {
		words = append(words, "--from", c.Path)
	}
	if strings.HasPrefix(name, "-") {
		words = append(words, "--")
	}
	return target.Join(append(words, name))
}
