package run

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"belljar/internal/agents"
	"belljar/internal/base/fileio"
	"belljar/internal/base/homedir"
	"belljar/internal/base/paths"
	"belljar/internal/run/agenthome"
	"belljar/internal/run/outside"
	"belljar/internal/sandbox"
	"belljar/internal/secret"
	"belljar/internal/secret/binding"
	"belljar/internal/target"
)

// findConfigsWithSecrets decides what becomes of each config that holds a hardened entry's secret, and is not copied
// to the agent's home. One with the agent's hooks or managed rules gets a stand-in, as hiding it would turn those off.
func (a *Agent) findConfigsWithSecrets() {
	a.standIns = map[string][]byte{}
	for _, c := range a.inventory.Configs {
		if c.Doc == nil || a.isCopied(c) || !a.holdsSecret(c) {
			continue
		}
		if a.reads(c) && (c.Level == agents.Managed || !a.hasServersSecret(c) || len(a.inventory.Commands(c)) > 0) {
			text, err := agenthome.Cleaned(c.Path, []byte(c.Doc.Text), func(settings agenthome.Settings) { a.clean(c.Path, settings) })
			if err == nil {
				a.standIns[fileio.Real(c.Path)] = text
				continue
			}
		}
		a.hidden = append(a.hidden, fileio.Real(c.Path))
	}
	// Several agents may read one file.
	a.hidden = slices.DeleteFunc(a.hidden, func(file string) bool { return a.standIns[file] != nil })
	a.hidden = slices.Compact(slices.Sorted(slices.Values(a.hidden)))
}

func (a *Agent) holdsSecret(c *agents.Config) bool {
	inHook := slices.ContainsFunc(a.entries, func(e entry) bool { return e.config == c && e.hasSecretInLine() })
	return inHook || a.hasServersSecret(c) || slices.ContainsFunc(a.withheld, func(value string) bool {
		return binding.Distinctive(value) && strings.Contains(c.Doc.Text, value)
	})
}

func (a *Agent) hasServersSecret(c *agents.Config) bool {
	return slices.ContainsFunc(a.entries, func(e entry) bool {
		return e.config == c && e.server != nil && a.inventory.HasWrittenSecret(e.server)
	})
}

func (e *entry) hasSecretInLine() bool {
	return strings.Count(strings.Join(e.written, " "), secret.Masked) > strings.Count(e.line, secret.Masked) && e.server == nil
}

// shownStandIns returns the stand-ins of the files that the sandbox shows, unless the user has granted one by its name.
func (a *Agent) shownStandIns(v *view) map[string][]byte {
	shown := maps.Clone(a.standIns)
	maps.DeleteFunc(shown, func(file string, _ []byte) bool {
		isShown := v.shows(file) || slices.ContainsFunc(v.grants, func(g grant) bool { return paths.Within(file, g.source) }) ||
			slices.ContainsFunc(v.mounts, func(m sandbox.Mount) bool { return paths.Within(file, m.Source) })
		return !isShown || v.grantsByName(file)
	})
	return shown
}

// checkNeedsNoStandIn is for a wall without rules, which could only hide such a file, and the guards in it.
func (a *Agent) checkNeedsNoStandIn(v *view) error {
	if files := slices.Sorted(maps.Keys(a.shownStandIns(v))); len(files) > 0 {
		return fmt.Errorf("%s holds a secret of a hardened server or hook, which cannot be kept from %s on this machine; "+
			"write $NAME in its place, set the variable outside the file, and run 'belljar harden'", homedir.Short(files[0]), a.client.Name)
	}
	return nil
}

// reportSecrets names the configs that the agent cannot read as they are.
func (s *session) reportSecrets(v *view) {
	a := s.Agent
	for _, file := range slices.Sorted(maps.Keys(a.shownStandIns(v))) {
		s.sayText(fmt.Sprintf("%s holds a secret of a hardened server or hook, so %s reads it with %s in its place, and cannot commit it",
			homedir.Short(file), a.client.Name, secret.Masked))
	}
	for _, file := range a.hidden {
		if v.grantFor(file) != nil || slices.Contains(a.named, file) {
			s.sayText(fmt.Sprintf("%s holds a hardened server's secret, so %s cannot read it; write ${NAME} in the secret's place",
				homedir.Short(file), a.client.Name))
		}
	}
}

func (a *Agent) isWithheld(text string) bool {
	const distinctive = 8 // a shorter one, such as "test", may as well be part of a word
	return slices.ContainsFunc(a.withheld, func(value string) bool {
		return value == text || len(value) >= distinctive && strings.Contains(text, value)
	})
}

// clean takes the hardened entries' secrets, and other projects' servers, out of a config that the agent gets.
func (a *Agent) clean(file string, settings agenthome.Settings) {
	for _, s := range a.inventory.Servers {
		keys := s.Keys()
		written := agenthome.At(settings, keys...)
		switch {
		case s.Config.Path != file || written == nil || len(keys) == 0:
		case !a.isHere(s):
			delete(agenthome.At(settings, keys[:len(keys)-1]...), s.Name)
		case s.WrappedBy() != "":
			written["args"], written["env"] = s.MaskedArgs(), agenthome.Settings{outside.NameVariable: nameOf(s)}
			for _, key := range []string{"env_vars", "envFile", "cwd"} {
				delete(written, key)
			}
		}
	}
	a.scrub("", settings)
}

// scrub also finds such a secret in a hook's command, where it is set for all that the agent starts, or in a permission.
// key is the name that the value has, or the word before it in a list.
func (a *Agent) scrub(key string, value any) any {
	switch v := value.(type) {
	case agenthome.Settings:
		for key, item := range v {
			v[key] = a.scrub(key, item)
		}
	case []any:
		for i, item := range v {
			v[i] = a.scrub(strings.TrimLeft(key, "-"), item)
			key, _ = item.(string)
		}
	case string:
		return a.scrubText(key, v)
	}
	return value
}

func (a *Agent) scrubText(key, text string) string {
	// A shell's quotes can split a secret, so a hook's line is written anew from its words.
	if at := slices.IndexFunc(a.entries, func(e entry) bool { return e.line == text && e.hasSecretInLine() }); at >= 0 {
		return target.Join(append([]string{a.entries[at].command}, a.entries[at].written...))
	}
	for _, withheld := range a.withheld {
		if binding.Distinctive(withheld) {
			text = strings.ReplaceAll(text, withheld, secret.Masked)
		}
	}
	// A password such as "postgres" is an honest word too, which a rule or a command may need. It goes only where it is named as one.
	if !slices.ContainsFunc(a.withheld, func(withheld string) bool { return strings.Contains(text, withheld) }) {
		return text
	}
	return secret.Replace(key, text, func(_, value string) string {
		if slices.Contains(a.withheld, value) {
			return secret.Masked
		}
		return value
	})
}

// InlineSecrets returns the agent's hardened entries in which a secret is written.
func (a *Agent) InlineSecrets() (inventory *agents.Inventory, servers []*agents.Server) {
	for _, s := range a.inventory.Servers {
		if s.Config.Client == a.client && s.WrappedBy() != "" && s.CanMoveSecrets() && a.inventory.HasWrittenSecret(s) {
			servers = append(servers, s)
		}
	}
	return a.inventory, servers
}
