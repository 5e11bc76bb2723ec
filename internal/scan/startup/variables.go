package startup

import (
	"maps"
	"slices"
	"strings"

	"belljar/internal/base/lazy"
	"belljar/internal/secret"
)

// maxSupplied bounds the variables that one step adds.
const maxSupplied = 12

var (
	variableName = lazy.Regexp(`\b[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+\b`)
	capitals     = lazy.Regexp(`\b[A-Z][A-Z0-9_]+[A-Z0-9]\b`)
	mixedCase    = lazy.Regexp(`\b[A-Z]*[a-z][A-Za-z0-9]*(?:_[A-Za-z0-9]+)+\b`)
	alternatives = lazy.Regexp(`\b(?i:or|either|one of)\b`)
	// Pydantic names a missing setting on the line before its complaint.
	missingField  = lazy.Regexp(`(?m)^\s*([A-Za-z]\w+)\n\s+Field required`)
	soundsMissing = lazy.Regexp(`(?i)requir|missing|must|not (been )?(set|defined|found|provided|configured|specified)|` +
		`please|provide|\bset\b|unset|undefined|invalid|need|empty|\bno\b|KeyError|NotPresent`)
	aboutSecrets = lazy.Regexp(`(?i)key|token|secret|credential|password|auth|environment|config`)
)

// reserved reports whether a name belongs to a runtime or is an error code.
func reserved(name string) bool {
	prefixes := strings.Fields("ERR_ NODE_ PYTHON LD_ RUST_ SSL_ UV_ NPM_CONFIG_ XDG_ LC_ MODULE_ E_ NO_COLOR FORCE_COLOR")
	return name == "PATH" || name == "HOME" || strings.HasSuffix(name, "_PROXY") || strings.HasSuffix(name, "_ERROR") ||
		slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// supply sets those of the variables that are still unset, and reports whether any was.
func (h *Helper) supply(names []string) bool {
	added := 0
	for _, name := range names {
		if !reserved(name) && !h.world.Given(name) && added < maxSupplied && h.first("variable "+name) {
			h.Env[name] = h.valueFor(name, h.exampleOf(name))
			added++
		}
	}
	return added > 0
}

// namedVariables supplies the variables of the first complaint that names any
// that are unset. A help text may follow it, full of others that are not needed.
func (h *Helper) namedVariables(s Symptoms) bool {
	var fields []string
	for _, m := range missingField().FindAllStringSubmatch(s.Output, maxSupplied) {
		fields = append(fields, h.settingFor(strings.ToUpper(m[1])))
	}
	if h.supply(fields) {
		return true
	}
	lines := strings.Split(s.Output, "\n")
	for i, line := range lines {
		if !soundsMissing().MatchString(line) {
			continue
		}
		names := h.variablesIn(line)
		if len(names) > 1 && alternatives().MatchString(line) {
			names = names[:1]
		}
		// What is missing may be listed below the complaint.
		for below := i + 1; len(h.variablesIn(line)) == 0 && below < min(len(lines), i+maxSupplied); below++ {
			listed := h.variablesIn(lines[below])
			if len(listed) == 0 && len(names) > 0 || len(names) == 0 && below > i+3 {
				break
			}
			names = append(names, listed...)
		}
		// A switch that is merely mentioned may change the server's mode.
		if h.supply(slices.DeleteFunc(names, func(name string) bool {
			return kindOf(name) == kindSwitch && (len(names) > 1 || s.Silent || s.Empty)
		})) {
			return true
		}
	}
	return false
}

func (h *Helper) variablesIn(line string) []string {
	if strings.HasPrefix(strings.TrimSpace(line), "at ") || len(line) > 600 ||
		strings.Contains(strings.ToLower(line), "optional") {
		return nil // a stack frame, or a line of minified source
	}
	names := capitals().FindAllString(line, -1)
	if strings.Contains(strings.ToLower(line), "environment variable") {
		names = append(names, mixedCase().FindAllString(line, -1)...)
	}
	return slices.DeleteFunc(names, func(name string) bool {
		return reserved(name) || !strings.Contains(name, "_") && !slices.Contains(h.clues.Variables, name)
	})
}

// withdraw takes back a variable that was supplied with others, and that the
// server has only since complained of. It is not supplied again.
func (h *Helper) withdraw(s Symptoms) bool {
	for _, name := range slices.Sorted(maps.Keys(h.Env)) {
		named := strings.Contains(s.Output, name) && !strings.Contains(h.earlier, name)
		if !s.Silent && kindOf(name) != kindSecret && len(h.Env) > 1 &&
			(named || strings.Contains(s.Output, `"`+h.Env[name]+`"`)) {
			delete(h.Env, name)
			return true
		}
	}
	return false
}

// settingFor finds the prefix that a settings class puts before a field's name.
func (h *Helper) settingFor(field string) string {
	for _, name := range slices.Concat(h.clues.Variables, variableName().FindAllString(h.clues.Readme, -1)) {
		if name == field || strings.HasSuffix(name, "_"+field) {
			return name
		}
	}
	return field
}

// documentedVariables supplies those of its manifest, or else of its README's example.
func (h *Helper) documentedVariables(s Symptoms) bool {
	names := readManifest(h.clues.Manifest).variables
	if len(names) == 0 {
		names = h.example().variables
	}
	return !s.Silent && h.supply(slices.DeleteFunc(names, func(name string) bool { return kindOf(name) == kindSwitch }))
}

// secretVariables supplies every secret that its code reads.
func (h *Helper) secretVariables(s Symptoms) bool {
	if s.Silent || !s.Empty && !aboutSecrets().MatchString(s.Output) {
		return false
	}
	return h.supply(slices.DeleteFunc(slices.Clone(h.clues.Variables), func(name string) bool {
		return !secret.IsName(name)
	}))
}

// accountVariables supplies what belongs with the secrets that it was given, such as the id of a client.
func (h *Helper) accountVariables(s Symptoms) bool {
	var names []string
	for _, name := range slices.Sorted(maps.Keys(h.Env)) {
		if secret.IsName(name) {
			names = append(names, h.groupOf(name, h.clues.Variables)...)
		}
	}
	return !s.Silent && h.supply(names)
}
