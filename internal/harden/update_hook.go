package harden

import (
	"errors"
	"fmt"
	"slices"

	"belljar/internal/approval/ceiling"
	"belljar/internal/approval/policy"
	"belljar/internal/base/escape"
	"belljar/internal/judge"
	"belljar/internal/target"
)

// Rederive gives a changed hook what harden would give it now, and returns the changes, for a terminal.
// Apply saves them. A server is asked what it needs by each denial, but a hook just finds no file, and goes on.
func (u *Update) Rederive(a *judge.Assessment) (changes []string, err error) {
	if len(u.entries) == 0 || u.entries[0].hook == nil || a.Needs.Hook == nil {
		return nil, nil
	}
	h := u.entries[0].hook
	if why := a.Needs.Hook.Unconfinable; why != "" {
		return nil, fmt.Errorf("%s no longer fits a sandbox: %s; to run it unconfined: %s",
			h.Name, why, target.Join([]string{"belljar", "harden", "--undo", h.Name}))
	}
	p, sub := &Plan{inventory: h.inventory}, &subject{target: h.target, scan: a}
	if p.ceiling, err = ceiling.Load(); err != nil {
		return nil, err
	}
	sub.policy = policy.Least(a)
	for _, host := range u.file.Hosts.Values() {
		sub.policy.Hosts.Add(host, "")
	}
	p.grantWhatIsHere(&sub.policy, sub)
	p.withhold(sub)
	// Some files were granted only because it had no host to send them to.
	getsFirstHost := len(u.file.Hosts.Values()) == 0 && len(sub.policy.Hosts.Values()) > 0
	for _, file := range p.refusedFiles(sub.policy) {
		if getsFirstHost && u.file.Read.Has(file) {
			err = errors.Join(err, u.file.Remove("read", file))
		}
		if !u.file.Read.Has(file) {
			changes = append(changes,
				escape.Line("It is refused a file that it could send away: "+u.file.Command("allow", "--read", file)))
		}
	}
	for _, key := range []string{"read", "write", "use", "hosts", "env"} {
		for _, g := range slices.Clone(*sub.policy.List(key)) {
			if !g.Off && !u.file.Has(key, g.Value) {
				err = errors.Join(err, u.file.Add(key, g.Value, g.Why))
				changes = append(changes, escape.Line(fmt.Sprintf("Its policy gains: %s %s", key, g.Value)))
			}
		}
	}
	return changes, err
}
