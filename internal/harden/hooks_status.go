package harden

import (
	"cmp"
	"slices"

	"belljar/internal/agents"
	"belljar/internal/approval/policy"
	"belljar/internal/base/fileio"
	"belljar/internal/base/homedir"
	"belljar/internal/catalog"
	"belljar/internal/evidence"
	"belljar/internal/run"
	"belljar/internal/run/denial"
	"belljar/internal/target"
)

// confinedHook is a hook that starts under a policy.
type confinedHook struct {
	*agents.Hook
	target    target.Target
	inventory *agents.Inventory
}

func confinedHooks(inventories []*agents.Inventory) (all []confinedHook) {
	for _, inventory := range inventories {
		for i := range inventory.Hooks {
			if h := &inventory.Hooks[i]; h.Policy != "" {
				all = append(all, confinedHook{h, inventory.HookTarget(h), inventory})
			}
		}
	}
	return all
}

// hookStatuses says how the hooks stand that are confined, or that a bare harden would try.
func (p *Plan) hookStatuses(log []denial.Entry) (all []*ServerStatus) {
	for i := range p.inventory.Hooks {
		h := &p.inventory.Hooks[i]
		status := &ServerStatus{Name: h.Name, Kind: evidence.KindHook, Agent: h.Agent, File: h.File, Policy: h.Policy}
		switch outcome, _ := triageHook(h, h.Config().Named); {
		case outcome == Planned:
			// It asks for no attention, since only its scan can tell whether it can be confined.
			status.Condition = Condition{State: Unconfined, Command: hardenCommandFor(h.Config(), h.Name)}
		case h.Policy == "":
			continue
		case h.Disabled:
			status.State = Disabled
		default:
			conditions := p.hookConditions(h, log)
			status.Condition, status.Also = conditions[0], conditions[1:]
		}
		all = append(all, status)
	}
	return all
}

func (p *Plan) hookConditions(h *agents.Hook, log []denial.Entry) []Condition {
	if f := p.diagnoseHook(h); f != nil {
		return []Condition{{Broken, f.what, cmp.Or(f.command, hardenCommandFor(h.Config(), h.Name)), true}}
	}
	pol, _ := policy.Load(h.Policy)
	if t := p.inventory.HookTarget(h); catalog.IsGate(h.Event) {
		variable := func(name string) string { return cmp.Or(t.Env[name], p.inventory.Machine.Env[name]) }
		code, err := run.ReadGuard(pol, t.Trigger.Command, fileio.Real(t.Dir), variable)
		if err != nil {
			return []Condition{{Broken, err.Error(), editCommand(pol.LockPath()), true}}
		} else if code.Changed != "" {
			detail := homedir.Short(code.Changed) + " has changed, so the guard blocks everything"
			return []Condition{{Broken, detail, target.Join([]string{"belljar", "update", h.Name}), true}}
		}
	}
	log = slices.DeleteFunc(slices.Clone(log), func(e denial.Entry) bool { return e.Reason == run.ScriptChanged })
	if all := fromLog(log, pol.Name, pol); len(all) > 0 {
		return all
	}
	return []Condition{{State: Sound}}
}
