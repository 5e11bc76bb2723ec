package harden

import (
	"cmp"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"

	"belljar/internal/agents"
	"belljar/internal/approval/policy"
	"belljar/internal/base/clip"
	"belljar/internal/base/fileio"
	"belljar/internal/base/homedir"
	"belljar/internal/catalog"
	"belljar/internal/evidence"
	"belljar/internal/judge"
	"belljar/internal/target"
)

// hookItem is one hook of a config.
type hookItem struct {
	*agents.Hook
	outcome Outcome
	reason  string // why it is not confined, and what to do
	fault   *fault // what is wrong with one that was confined before
	subject *subject
	tried   bool // it was planned when the plan was applied
}

// triageHook says whether a hook is harden's to change, and if not, why.
func triageHook(h *agents.Hook, named bool) (Outcome, string) {
	level := h.Config().Level
	switch reason := h.WhyNotWrappable(); {
	case h.Disabled:
		return Left, "it is disabled; run harden again once you turn it on"
	case h.Policy != "":
		return Already, ""
	case reason != "":
		return Left, reason
	case runtime.GOOS != "linux":
		return Left, "a hook is confined only on Linux, since a container has none of the programs that it starts"
	case !named && level != agents.User:
		return Left, notYours(h.Config())
	}
	return Planned, ""
}

// planHooks sorts out the hooks. Those of one name share a scan and a policy.
func (p *Plan) planHooks() {
	byName := map[string]*subject{}
	for i := range p.inventory.Hooks {
		h := &p.inventory.Hooks[i]
		if len(p.opts.Names) > 0 && !slices.Contains(p.opts.Names, h.Name) {
			continue
		}
		item, t := &hookItem{Hook: h}, p.inventory.HookTarget(h)
		p.hooks = append(p.hooks, item)
		item.outcome, item.reason = triageHook(h, h.Config().Named)
		switch f := p.diagnoseHook(h); {
		case p.opts.ReadOnly || p.opts.NoPin:
			item.outcome, item.reason = Left, "--read-only and --no-pin are for servers' tools; 'belljar revoke' narrows a hook"
		case item.outcome == Already && f != nil && f.plan == "":
			item.outcome, item.reason = Failed, f.what+"; next: "+f.command
		case item.outcome == Already && f != nil:
			item.outcome, item.fault = Planned, f
		}
		if item.outcome != Planned || item.fault != nil && !item.fault.rescan {
			continue
		}
		if byName[h.Name] == nil {
			byName[h.Name] = &subject{target: t, repairs: h.Policy}
			p.hookSubjects = append(p.hookSubjects, byName[h.Name])
		}
		item.subject = byName[h.Name]
	}
}

// diagnoseHook returns what keeps a confined hook from starting, or nil.
func (p *Plan) diagnoseHook(h *agents.Hook) *fault {
	w := h.Wrapper()
	if w.Policy == "" {
		return nil
	}
	pol, err := policy.Load(w.Policy)
	missing := !fileio.Exists(w.Policy) || err == nil && pol.Lock != "" && !fileio.Exists(pol.LockPath())
	switch {
	case missing && filepath.Dir(w.Policy) == policy.Dir():
		return &fault{what: "its policy or its pin is missing", plan: "that is written anew, from a scan", rescan: true}
	case err != nil:
		return &fault{what: err.Error(), command: editCommand(w.Policy)}
	case !fileio.Exists(w.Belljar):
		return &fault{
			what: "belljar is no longer at " + homedir.Short(w.Belljar) + ", so the hook does not run",
			plan: "the entry gets " + homedir.Short(p.belljar),
		}
	}
	if err := p.ceiling.CheckGrade(pol.Grade, "scan it"); err != nil {
		return &fault{what: err.Error(), command: pol.Command("update")}
	}
	return nil
}

// weighHooks takes the scans of the hooks, and works out each policy.
func (p *Plan) weighHooks(scans []*evidence.Evidence) {
	for i, sub := range p.hookSubjects {
		sub.scan = judge.Assess(scans[i])
	}
	for _, h := range p.inventory.Hooks {
		if h.Policy != "" && !fileio.Exists(h.Policy) {
			p.taken[h.Policy] = true
		}
	}
	for _, item := range p.hooksWith(Planned) {
		if sub := item.subject; sub != nil {
			if item.outcome, item.reason = p.hookFitness(item); item.outcome != Planned {
				continue
			} else if sub.path == "" {
				p.deriveHook(sub)
			}
			// Without its list of what to stop, a guard would let everything through, and say nothing.
			if files := p.refusedFiles(sub.policy); catalog.IsGate(item.Event) && len(files) > 0 &&
				item.fault == nil && !sub.stored {
				item.outcome, item.reason = Left, "it decides what goes ahead by "+clip.Few(files)+
					", which it could send away; move that beside its script, and run harden again"
				continue
			}
		}
		if _, err := agents.WrapHook(item.Config().Doc, item.Hook, p.wrapperFor(item)); err != nil {
			item.outcome, item.reason = Left, err.Error()
		}
	}
}

// hookFitness says whether a scan is ground enough to confine its hook on. One that is wrapped stays so.
func (p *Plan) hookFitness(item *hookItem) (Outcome, string) {
	a := item.subject.scan
	switch {
	case a.Worst() == evidence.Critical:
		return Critical, criticalReason
	case a.Status != evidence.Scanned || a.Needs.Hook == nil:
		return Failed, "its scan did not finish: " + a.Error
	case item.fault != nil:
	case a.Needs.Hook.Unconfinable != "":
		return Left, a.Needs.Hook.Unconfinable
	}
	if err := p.ceiling.CheckGrade(policy.GradeOf(a), "its scan did not get that far"); err != nil {
		return Failed, forbidden(err)
	}
	return Planned, ""
}

func (p *Plan) wrapperFor(item *hookItem) agents.HookWrapper {
	w := agents.HookWrapper{Belljar: p.belljar, Policy: item.Policy, Event: item.Event, Wall: item.Wrapper().Wall}
	if item.subject != nil {
		w.Policy = item.subject.path
	}
	if wall := p.wallFlags(); len(wall) > 0 {
		w.Wall = wall[1]
	}
	return w
}

func (p *Plan) hooksWith(outcome Outcome) []*hookItem {
	return slices.DeleteFunc(slices.Clone(p.hooks), func(item *hookItem) bool { return item.outcome != outcome })
}

// notYours says whose file a config is, where it is not the user's own.
func notYours(c *agents.Config) string {
	owner := cmp.Or(map[agents.Level]string{
		agents.Project: "a project's file, which others may share",
		agents.Plugin:  "a plugin's file, which an update replaces",
		agents.Managed: "a file that your administrator manages",
	}[c.Level], "a file that is not your own")
	return fmt.Sprintf("it is in %s; to change it all the same: %s", owner,
		target.Join([]string{"belljar", "harden", "--from", c.Path}))
}
