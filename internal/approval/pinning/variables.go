package pinning

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"belljar/internal/approval/lock"
	"belljar/internal/evidence"
	"belljar/internal/secret"
	"belljar/internal/target"
)

// Supply gives each target a canary for the secrets that it was pinned with. Any other variable's value is the
// user's to give: a canary in its place would change what the server does, and look like a leak when it is shown.
func (l *Lock) Supply(targets []target.Target) error {
	named := make([]*evidence.Evidence, len(targets))
	for i, t := range targets {
		named[i] = unscanned(t)
	}
	var servers, flags []string
	for i, pin := range l.matchToVerify(named) {
		if pin == nil {
			continue
		}
		t := &targets[i]
		t.Env = maps.Collect(maps.All(t.Env))
		for _, name := range pin.Start.Env {
			if _, given := t.Env[name]; !given && wasCanary(pin, name) {
				t.Env[name] = ""
			} else if !given {
				servers, flags = append(servers, pin.Name), append(flags, target.Join([]string{"--env", name + "=VALUE"}))
			}
		}
	}
	if slices.Sort(flags); len(flags) > 0 {
		return fmt.Errorf("%s was pinned with settings whose values a lock file does not keep; give them again with: %s",
			strings.Join(slices.Compact(servers), ", "), strings.Join(slices.Compact(flags), " "))
	}
	return nil
}

func wasCanary(pin *lock.Pin, name string) bool {
	if pin.Start.Canaries != nil {
		return slices.Contains(pin.Start.Canaries, name)
	}
	// Pins of the first release do not say.
	return secret.IsName(name) ||
		slices.ContainsFunc(pin.Behaviour, func(line string) bool { return strings.Contains(line, " $"+name+" ") })
}
