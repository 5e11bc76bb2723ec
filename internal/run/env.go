package run

import (
	"maps"
	"os"
	"slices"
	"strings"

	"belljar/internal/acquire"
	"belljar/internal/approval/policy"
	"belljar/internal/sandbox/gateway"
	"belljar/internal/secret"
	"belljar/internal/target"
)

// commonVariables are passed to every server. They give the locale, terminal and user name, and no secret.
var commonVariables = []string{
	"LANG", "LANGUAGE", "LC_ALL", "LC_CTYPE", "TZ", "TERM", "COLORTERM", "NO_COLOR", "USER", "LOGNAME",
}

// passed returns the variables that the policy names, and those that the command itself sets.
func (s *session) passed() map[string]string {
	values := map[string]string{}
	for _, name := range s.Policy.Env.Values() {
		if value, ok := os.LookupEnv(name); ok {
			values[name] = value
		} else if value, ok := s.lateValues[name]; ok {
			values[name] = value
		}
	}
	maps.Copy(values, s.target.Env)
	return values
}

// locationVariables returns the variables that locate the host's certificates and browsers. An image has its own.
func (s *session) locationVariables() []string {
	switch {
	case s.target.Traits().Container:
		return nil
	case s.Policy.Preset == policy.Browser:
		return slices.Concat(gateway.TrustVariables(), browserVariables)
	}
	return gateway.TrustVariables()
}

func (s *session) environment(plan *acquire.Plan, v *view) []string {
	values := map[string]string{"SHELL": "/bin/sh"}
	for _, name := range slices.Concat(commonVariables, s.locationVariables()) {
		if value, ok := os.LookupEnv(name); ok {
			values[name] = value
		}
	}
	for _, pair := range plan.Env {
		name, value, _ := strings.Cut(pair, "=")
		values[name] = value
	}
	runtimes := values["PATH"]
	maps.Copy(values, s.passed())
	if v.inWorkshop {
		values["PATH"] = runtimes // an entry's folders are this machine's
	} else if values["PATH"] != runtimes {
		// Trimmed, since an empty entry would mean the working folder.
		values["PATH"] = strings.Trim(runtimes+":"+values["PATH"], ":")
	}
	values["HOME"], values["PWD"] = v.home, v.dir
	var env []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		env = append(env, name+"="+values[name])
	}
	return env
}

// Command returns the target that a command line starts. A wrapper in it sees only the variables that the policy names.
func Command(argv []string, p policy.Policy) target.Target {
	dir, _ := os.Getwd()
	t := target.FromInherited(argv, nil, dir, func(name string) (string, bool) {
		if name != "HOME" && !p.Env.Has(name) {
			return "", false
		}
		return os.LookupEnv(name)
	})
	t.Named = true
	return t
}

// findValues looks in the user's own entries for the variables that a policy newly names and the agent did
// not set: it reads its config only when it starts a server. Those that are found nowhere are reported.
func (s *session) findValues(now policy.Policy) map[string]string {
	values := maps.Collect(maps.All(s.lateValues))
	for _, name := range now.Env.Values() {
		if _, set := os.LookupEnv(name); set || s.Policy.Env.Has(name) {
			continue
		}
		var found []string
		for _, e := range settingsFor(now) {
			if e.own && e.variable == name && !secret.HasPlaceholder(e.value) && secret.StoredIn(e.value) == nil {
				found = append(found, e.value)
			}
		}
		if found = slices.Compact(found); len(found) == 1 {
			values[name] = found[0]
		} else {
			s.reporter.notice("the variable "+name,
				"it is allowed, but has no value; set it in the server's entry, and reconnect that")
		}
	}
	return values
}
