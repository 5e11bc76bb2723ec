package startup

import (
	"slices"
	"strings"

	"belljar/internal/secret"
)

var wantsKey = pattern(`(?i)(api.?key|token|authentication|credentials)\b.{0,40}\b(required|missing|not (set|configured|provided))|(missing|no|requires an?) (\w+ )?(api.?key|access token)`)

// ForCalls is Next for a server that runs, but whose tools fail for want of a
// setting or a program. Output holds their errors. It guesses less than Next,
// as a wrong guess would spoil a server that works.
func (h *Helper) ForCalls(s Symptoms) bool {
	// A tool that finds no such file was most likely asked for one.
	programs := h.missingPrograms(Symptoms{Output: strings.ReplaceAll(s.Output, "No such file", ""), Missing: s.Missing})
	named := slices.DeleteFunc(capitals().FindAllString(s.Output, 100), func(name string) bool {
		return kindOf(name) == kindSwitch || !slices.Contains(h.clues.Variables, name) && (!secret.IsName(name) || !variableName().MatchString(name))
	})
	if complaint().MatchString(s.Output) && h.supply(named) {
		return true
	}
	if !wantsKey().MatchString(s.Output) {
		return programs
	}
	known := slices.Concat(readManifest(h.clues.Manifest).variables, h.example().variables, h.clues.Variables)
	at := slices.IndexFunc(known, secret.IsName)
	return at >= 0 && h.supply(known[at:at+1]) || programs
}
