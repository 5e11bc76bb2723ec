package harden

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"

	"belljar/internal/agents"
	"belljar/internal/agents/document"
	"belljar/internal/base/clip"
	"belljar/internal/base/fileio"
	"belljar/internal/base/homedir"
	"belljar/internal/catalog"
)

// applyHooks saves the hooks' policies, tries each, and rewrites their entries.
func (p *Plan) applyHooks(ctx context.Context) {
	failures, byFile := map[string]error{}, map[string][]*hookItem{}
	for _, item := range p.hooksWith(Planned) {
		w := p.wrapperFor(item)
		if _, done := failures[w.Policy]; !done {
			if failures[w.Policy] = saveHookPolicy(item.subject); failures[w.Policy] == nil {
				failures[w.Policy] = tryHookPolicy(ctx, w, item.Config().Dir)
			}
		}
		if item.tried = true; failures[w.Policy] != nil {
			item.outcome, item.reason = Failed, failures[w.Policy].Error()
		} else {
			byFile[realPath(item.File)] = append(byFile[realPath(item.File)], item)
		}
	}
	for _, file := range slices.Sorted(maps.Keys(byFile)) {
		items := byFile[file]
		err := fileio.Locked(func() error { return p.rewriteHooks(file, items) }, items[0].File)
		for _, item := range items {
			switch {
			case item.outcome != Planned:
			case err != nil:
				item.outcome, item.reason = Failed, err.Error()
			case item.fault != nil:
				item.outcome = Repaired
			default:
				item.outcome = Confined
			}
		}
		if c := items[0].Config(); err == nil && c.Level == agents.Project && !strings.Contains(c.Path, ".local.") {
			p.notes = append(p.notes,
				"The hooks in "+homedir.Short(c.Path)+" now name paths of this machine, so do not commit that change.")
		}
	}
}

func saveHookPolicy(sub *subject) error {
	if sub == nil {
		return nil
	}
	if err := os.MkdirAll(sub.dir(), 0o700); err != nil {
		return err
	}
	err := fileio.Locked(func() error {
		if !sub.stored && sub.repairs == "" && fileio.Exists(sub.path) {
			return fmt.Errorf("another belljar has just written %s; run harden again", sub.path)
		}
		return sub.create()
	}, sub.path)
	if err != nil {
		return fmt.Errorf("cannot save its policy: %w", err)
	}
	return sub.complete()
}

// tryHookPolicy starts a shell under a hook's policy. The hook itself is not started, since it would have real effects.
func tryHookPolicy(ctx context.Context, w agents.HookWrapper, dir string) error {
	cmd := exec.CommandContext(ctx, w.Belljar, append(w.Argv()[1:], "/bin/sh", "-c", ":")...)
	if cmd.Dir = dir; !fileio.IsDir(dir) || homedir.IsIn(dir) { // a guard does not start without a project
		empty, err := os.MkdirTemp("", "belljar-trial-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(empty)
		cmd.Dir = empty
	}
	cmd.Env = cmd.Environ()
	for _, name := range catalog.Words("hooks", "project-variables") {
		cmd.Env = append(cmd.Env, name+"="+cmd.Dir)
	}
	if said, err := cmd.CombinedOutput(); err != nil {
		first, _, _ := strings.Cut(string(said), "\n")
		return fmt.Errorf("a trial of its policy failed (%w): %s", err, clip.Head(first, 500))
	}
	return nil
}

// rewriteHooks wraps the hooks of one file, as that is now.
func (p *Plan) rewriteHooks(file string, items []*hookItem) error {
	name := items[0].File
	data, err := fileio.Read(file, document.MaxSize)
	if err != nil {
		return err
	}
	doc, err := document.Parse(name, data)
	if err != nil {
		return fmt.Errorf("the file changed meanwhile: %w", err)
	}
	var entries []wrappedEntry
	for _, item := range items {
		w := p.wrapperFor(item)
		edited, err := agents.WrapHook(doc, item.Hook, w)
		if err != nil {
			item.outcome, item.reason = Failed, err.Error()
			continue
		}
		if doc = edited; item.fault == nil {
			entries = append(entries, wrappedEntry{Name: item.Name, Policy: w.Policy})
		}
	}
	edited, err := doc.Bytes()
	if err != nil || bytes.Equal(edited, data) {
		return err
	}
	if len(entries) == 0 {
		err = amendLastStep(file, data, edited)
	} else {
		err = backUp(file, name, data, edited, entries)
	}
	if err != nil {
		return fmt.Errorf("cannot back up %s: %w", name, err)
	}
	return replace(file, data, edited)
}

// wrappedHooks returns the hooks of a config's content that still start under a policy that harden gave them.
// Each has the name by which list knows it now.
func (h *history) wrappedHooks(data []byte) (hooks []wrappedEntry) {
	doc, err := document.Parse(h.Name, data)
	if err != nil {
		return nil
	}
	policies := agents.HookPolicies(doc)
	for _, s := range h.Steps {
		for _, e := range s.Entries {
			if at := slices.Index(policies, e.Policy); at >= 0 {
				hooks, policies = append(hooks, e), slices.Delete(policies, at, at+1)
			}
		}
	}
	if len(hooks) == 0 {
		return nil
	}
	inventories, _ := Inventories(nil)
	for _, now := range confinedHooks(inventories) {
		if at := slices.IndexFunc(hooks, func(e wrappedEntry) bool { return e.Policy == now.Policy }); at >= 0 {
			hooks[at].Name = now.Name
		}
	}
	return hooks
}

// unwrapHooks takes the wrappers off some hooks, in a config's content.
func unwrapHooks(name string, data []byte, hooks []wrappedEntry) ([]byte, error) {
	if len(hooks) == 0 {
		return data, nil
	}
	doc, err := document.Parse(name, data)
	for i := 0; err == nil && i < len(hooks); i++ {
		doc, err = agents.UnwrapHooks(doc, hooks[i].Policy)
	}
	if err != nil {
		return nil, fmt.Errorf("%s was edited since, and was left as it is: %w", name, err)
	}
	return doc.Bytes()
}
