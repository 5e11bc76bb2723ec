package flow

import (
	"path"
	"slices"
	"strings"

	"belljar/internal/catalog"
	"belljar/internal/evidence"
	"belljar/internal/judge/finding"
)

// options returns the calls whose payload reached a child program as an option.
func (t *Trace) options() (flaws []Flaw) {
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
		flaw := Flaw{Call: call, Severity: evidence.High, Kind: finding.Process, Excerpt: commandLine(e)}
		flaw.Effect = finding.Say("reached %s as an option", path.Base(e.Path))
		switch {
		case slices.ContainsFunc(events, func(w evidence.Event) bool {
			return w.Kind == evidence.EventWrite && path.IsAbs(file) && strings.HasPrefix(w.Path, file)
		}):
			flaw.Effect = flaw.Effect.And(", and it wrote %s", file)
		case call.Complaint != "":
			flaw.Effect = flaw.Effect.And(", and it said: %s", finding.Aside(call.Complaint))
		case !standsAsOption(path.Base(e.Path), e.Argv[1:at]):
			continue
		case !isPowerful(path.Base(e.Path)):
			flaw.Severity = evidence.Medium
		}
		return flaw, true
	}
	return Flaw{}, false
}

// isPowerful is false for a program of which it is not known what its options can do.
func isPowerful(program string) bool {
	_, known := valuedOptions(program)
	return known || catalog.Listed("options", "powerful", program)
}

// valuedOptions returns the letters of a program's short options that take a value, if the program is known.
func valuedOptions(program string) (letters string, known bool) {
	for _, entry := range catalog.Words("options", "valued") {
		if name, letters, _ := strings.Cut(entry, ":"); name == program {
			return letters, true
		}
	}
	return "", false
}

// endsInSwitch reports whether the last argument is a run of short options that wants no value.
func endsInSwitch(program string, args []string) bool {
	for i := 0; program == "git" && i < len(args); i++ {
		if args[i] == "-C" || args[i] == "-c" {
			i++
		} else if !strings.HasPrefix(args[i], "-") {
			program += "-" + args[i]
		}
	}
	last := args[len(args)-1]
	letters, known := valuedOptions(program)
	// A letter that takes a value takes the rest of the run, if there is any.
	return known && !strings.HasPrefix(last, "--") && strings.IndexAny(last, letters) != len(last)-1
}

// standsAsOption reports whether an argument that follows the given ones is read as an option.
func standsAsOption(program string, before []string) bool {
	if catalog.Listed("options", "harmless", program) ||
		catalog.Listed("options", "interpreters", strings.TrimRight(program, "0123456789.")) ||
		slices.Contains(before, "--") || slices.Contains(before, "--end-of-options") {
		return false
	}
	if len(before) == 0 {
		return true
	}
	last := before[len(before)-1]
	return !strings.HasPrefix(last, "-") || strings.Contains(last, "=") ||
		strings.HasPrefix(last, "--no-") && !catalog.Listed("options", "valued-negations", last) ||
		strings.Trim(last, "-0123456789") == "" || catalog.Listed("options", "switches", last) ||
		endsInSwitch(program, before)
}
