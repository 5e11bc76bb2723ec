package startup

import (
	"slices"
	"strings"

	"belljar/internal/base/lazy"
	"belljar/internal/base/words"
	"belljar/internal/secret"
)

var noProgram = lazy.Regexp(
	`sh: (?:(?:line )?\d+: )?[\w.-]+: (?:command )?not found|exec: "[\w.-]+": executable file not found`)

// namedProgram is how a tool says, in its own words, that it lacks a program.
var namedProgram = lazy.Regexp(`(?i)\b([a-z][\w-]+)['"\x60]? ` +
	`(?:(?:CLI|binary|executable) (?:is |was )?not (?:found|available)|` +
	`(?:CLI |command |tool )?(?:is |was )?not (?:installed|found (?:in|on) (?:\w+ ){0,2}\$?PATH))|` +
	`\b(?:find|locate) (?:an? |the |valid )*['"\x60]?([a-z][\w-]+)['"\x60]? (?:executable|binary)`)

const noNames = "file command program executable binary tool module package it is was the"

var wantsKey = lazy.Regexp(`(?i)(api.?key|token|authentication|credentials)\b.{0,40}\b(required|missing|` +
	`not (set|configured|provided|found))|(missing|no|requires an?) (\w+ )?(api.?key|access token|credentials)|` +
	`not (configured|authenticated)`)

// NamedPrograms returns the programs that a server's errors say it lacks.
func NamedPrograms(output string) (names []string) {
	for _, m := range namedProgram().FindAllStringSubmatch(output, maxSupplied) {
		if name := strings.ToLower(m[1] + m[2]); !words.Listed(noNames, name) {
			names = append(names, name)
		}
	}
	return names
}

// ForCalls is Next for a server that runs, but whose tools fail for want of a
// setting or a program. Output holds their errors. It guesses less than Next,
// as a wrong guess would spoil a server that works.
func (h *Helper) ForCalls(s Symptoms) bool {
	s.Missing = append(s.Missing, NamedPrograms(s.Output)...)
	// A plain "x: not found" is most likely about what the tool was asked for.
	shown := strings.Join(noProgram().FindAllString(s.Output, maxSupplied), "\n")
	programs := h.missingPrograms(Symptoms{Output: shown, Missing: s.Missing})
	named := slices.DeleteFunc(capitals().FindAllString(s.Output, 100), func(name string) bool {
		isKnown := slices.Contains(h.clues.Variables, name) || secret.IsName(name) && variableName().MatchString(name)
		// A variable that says where a program lies is needless once that is on the PATH.
		return kindOf(name) == kindSwitch || !isKnown || programs && slices.Contains(h.Programs, wordsOf(name)[0])
	})
	if slices.ContainsFunc(named, secret.IsName) && alternatives().MatchString(s.Output) {
		named = slices.DeleteFunc(named, func(name string) bool { return !secret.IsName(name) })
	}
	if soundsMissing().MatchString(s.Output) && h.supply(named) {
		return true
	}
	if !wantsKey().MatchString(s.Output) {
		return programs
	}
	known := slices.Concat(readManifest(h.clues.Manifest).variables, h.example().variables, h.clues.Variables)
	at := slices.IndexFunc(known, secret.IsName)
	// The key comes alone at first: an address that is supplied with it would replace the real service's.
	return at >= 0 && (h.supply(known[at:at+1]) || h.supply(h.groupOf(known[at], known))) || programs
}

// accountWords end the names of the variables that say whose key it is, and where it is good.
const accountWords = "url host domain subdomain site instance name user username email account id org organization " +
	"tenant workspace project region token key secret password"

// groupOf returns the variables that belong with a key: they begin alike, and name a part of an account.
func (h *Helper) groupOf(key string, known []string) []string {
	prefix, _, _ := strings.Cut(key, "_")
	all := slices.Concat(known, variableName().FindAllString(h.clues.Readme, -1))
	return slices.DeleteFunc(all, func(name string) bool {
		parts := wordsOf(name)
		return !strings.HasPrefix(name, prefix+"_") || len(parts) == 0 ||
			!words.Listed(accountWords, parts[len(parts)-1])
	})
}
