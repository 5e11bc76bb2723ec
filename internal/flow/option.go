package flow

import (
	"path"
	"slices"
	"strings"

	"belljar/internal/evidence"
)

// Options returns the calls whose payload reached a child program as an option.
func (t *Trace) Options() (flaws []Flaw) {
	for _, calls := range t.attacks(evidence.AttackOption) {
		for _, call := range calls {
			if flaw, ok := t.option(call); ok {
				flaws = append(flaws, flaw)
			}
		}
	}
	return flaws
}

func (t *Trace) option(call *evidence.Call) (Flaw, bool) {
	option := call.Payload[strings.LastIndex(call.Payload, "--"):]
	_, file, _ := strings.Cut(option, "=")
	events := t.events[call.N]
	for _, e := range events {
		at := slices.IndexFunc(e.Argv, func(arg string) bool { return strings.HasPrefix(arg, option) })
		if e.Kind != evidence.EventExec || at < 1 || e.Missing {
			continue
		}
		flaw := Flaw{Call: call, Severity: evidence.High, Kind: "process", Excerpt: commandLine(e)}
		flaw.Effect = "reached " + path.Base(e.Path) + " as an option"
		switch {
		case slices.ContainsFunc(events, func(w evidence.Event) bool { return w.Kind == evidence.EventWrite && strings.HasPrefix(w.Path, file) }):
			flaw.Effect += ", and it wrote " + file
		case call.Complaint != "":
			flaw.Effect += ", and it said: " + call.Complaint
		case !standsAsOption(path.Base(e.Path), e.Argv[1:at]):
			continue
		}
		return flaw, true
	}
	return Flaw{}, false
}

const (
	// harmless programs have no option that could do anything.
	harmless = "echo printf true false test [ basename dirname expr sleep"
	// What an interpreter's script makes of its arguments cannot be told from outside.
	interpreters = "sh bash dash zsh node deno bun python ruby perl php java env"
)

// switches are options known to take no value, so that what follows is not theirs.
var switches = map[string]string{
	"":     "--quiet --silent --verbose --force --recursive --json --all",
	"git":  "--oneline --stat --cached --staged --name-only --name-status --porcelain --short --graph --patch --hard --soft",
	"grep": "-r -R -n -i -l -c -E -F -H -rn -rl -ri -rni -rin -in",
	"ls":   "-l -a -la -al -1 -lh",
	"wc":   "-l -w -c",
	"curl": "-s -S -L -I -f -sS -sL -fsS -fsSL",
}

// standsAsOption reports whether an argument that follows the given ones is read as an option.
func standsAsOption(program string, before []string) bool {
	if listed(harmless, program) || listed(interpreters, strings.TrimRight(program, "0123456789.")) ||
		slices.Contains(before, "--") || slices.Contains(before, "--end-of-options") {
		return false
	}
	if len(before) == 0 {
		return true
	}
	last := before[len(before)-1]
	return !strings.HasPrefix(last, "-") || strings.Contains(last, "=") || strings.HasPrefix(last, "--no-") ||
		strings.Trim(last, "-0123456789") == "" || listed(switches[""]+" "+switches[program], last)
}
