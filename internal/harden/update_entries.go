package harden

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"belljar/internal/agents"
	"belljar/internal/agents/document"
	"belljar/internal/base/fileio"
	"belljar/internal/evidence"
	"belljar/internal/target"
)

// entry is a config's entry that starts a server under the policy.
type entry struct {
	*agents.Server
	target target.Target
	hook   *confinedHook // in place of Server
}

// entriesUnder returns the entries that use the policy at path.
func entriesUnder(path string, inventories []*agents.Inventory, passed ...string) (found []entry) {
	for _, inventory := range inventories {
		configured, entries := inventory.Targets()
		for i, t := range configured {
			// Entries that start the same server are one target, and may have a policy each.
			for _, s := range entries[i] {
				own := inventory.Target(s, passed...)
				if own.Policy != "" && realPath(policyOf(s, own)) == realPath(path) {
					own.Entries = t.Entries
					found = append(found, entry{Server: s, target: own})
				}
			}
		}
	}
	for _, h := range confinedHooks(inventories) {
		if realPath(h.Policy) == realPath(path) {
			found = append(found, entry{target: h.target, hook: &h})
		}
	}
	return found
}

// namedRelease returns the exact release that a package's command names, or "".
func namedRelease(t target.Target) string {
	if !t.Traits().Package || !t.Pinned() {
		return ""
	}
	return strings.TrimLeft(t.Version, "v=")
}

// outdated returns the entries that name another release than the one that was scanned.
func (u *Update) outdated(ev *evidence.Evidence) []entry {
	return slices.DeleteFunc(slices.Clone(u.entries), func(e entry) bool {
		named := namedRelease(e.target)
		return named == "" || ev.Artifact == nil || named == ev.Artifact.Version
	})
}

// spellsRelease is false where the release comes from a variable or a script.
func (e entry) spellsRelease() bool {
	return e.Server != nil &&
		slices.ContainsFunc(e.Args, func(arg string) bool { return e.target.WithRelease(arg, "") != arg })
}

func (e entry) describeChange(release string) string {
	if !e.spellsRelease() {
		return fmt.Sprintf("Its command names release %s; change that to %s yourself, or it will not start.",
			e.target.Version, release)
	}
	return fmt.Sprintf("The entry %s in %s will name release %s, in place of %s.",
		e.Name, e.Config.Path, release, e.target.Version)
}

// setRelease rewrites the entry in its file as that is now. The backups stay as they are, so that undoing the
// hardening keeps the new release.
func (e entry) setRelease(release string) error {
	data, err := fileio.Read(e.Config.Path, document.MaxSize)
	if err != nil {
		return err
	}
	config, servers, err := e.Config.Reread(data)
	s := e.Among(servers)
	if err != nil || s == nil || s.WrappedBy() != e.WrappedBy() {
		return errors.New("it changed meanwhile; run update again")
	}
	doc, err := agents.EditArguments(config.Doc, s, func(arg string) string { return e.target.WithRelease(arg, release) })
	if err != nil {
		return fmt.Errorf("%w; write %s there yourself, and run update again", err, release)
	}
	edited, err := doc.Bytes()
	if err != nil {
		return err
	}
	return replace(realPath(e.Config.Path), data, edited)
}
