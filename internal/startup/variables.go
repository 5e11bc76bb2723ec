package startup

import (
	"slices"
	"strings"

	"belljar/internal/secret"
)

// maxSupplied bounds the variables that one step adds.
const maxSupplied = 12

var (
	variableName = pattern(`\b[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+\b`)
	plainName    = pattern(`\b[A-Z][A-Z0-9]{2,}\b`)
	// Pydantic names a missing setting on the line before its complaint.
	missingField = pattern(`(?m)^\s*([A-Za-z]\w+)\n\s+Field required`)
	complaint    = pattern(`(?i)requir|missing|must|not (been )?(set|defined|found|provided|configured|specified)|please|provide|\bset\b|unset|undefined|invalid|need|empty|\bno\b|KeyError|NotPresent`)
	aboutSecrets = pattern(`(?i)key|token|secret|credential|password|auth|environment|config`)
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
		if _, set := h.Env[name]; !set && !reserved(name) && !h.world.Given(name) && added < maxSupplied {
			h.Env[name] = h.valueFor(name, h.exampleOf(name))
			added++
		}
	}
	return added > 0
}

// namedVariables supplies the variables that the server complains of.
func (h *Helper) namedVariables(s Symptoms) bool {
	var names []string
	complained := false
	for line := range strings.Lines(s.Output) {
		if strings.HasPrefix(strings.TrimSpace(line), "at ") || len(line) > 600 {
			continue // a stack frame, or a line of minified source
		}
		// A list of what is missing follows the complaint on lines of its own.
		complained = complained || complaint().MatchString(line)
		if !complained || strings.Contains(strings.ToLower(line), "optional") {
			continue
		}
		names = append(names, variableName().FindAllString(line, -1)...)
		for _, word := range plainName().FindAllString(line, -1) {
			if slices.Contains(h.clues.Variables, word) {
				names = append(names, word)
			}
		}
	}
	for _, m := range missingField().FindAllStringSubmatch(s.Output, maxSupplied) {
		names = append(names, h.settingFor(strings.ToUpper(m[1])))
	}
	// Secrets and addresses first: a switch that is merely mentioned may change the server's mode.
	likely := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return kindOf(name) == kindSwitch })
	return h.supply(likely) || !s.Silent && !s.Empty && h.supply(names)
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
	return h.supply(slices.DeleteFunc(slices.Clone(h.clues.Variables), func(name string) bool { return !secret.IsName(name) }))
}
