package lock

import (
	"slices"
	"strings"

	"belljar/internal/base/fileio"
	"belljar/internal/base/lazy"
	"belljar/internal/base/words"
	"belljar/internal/evidence"
	"belljar/internal/judge/drift"
	"belljar/internal/secret"
	"belljar/internal/target"
)

var (
	// plainWord is a flag, a portable path, or a reference that the agent fills in.
	plainWord = lazy.Regexp(`^(--[a-zA-Z-]*|-[a-zA-Z]{1,3}|/tmp|(\.\.?|~|\$\{[\w:]+\})(/.*)?)$`)
	// settingName is what comes before the value in --name=value and NAME=value.
	settingName = lazy.Regexp(`^(--[a-zA-Z-]+|[A-Z_]+)=`)
)

// leaveOutValues masks each value in a command line that a config holds: any of them may be a password,
// whatever its name and shape. verify reads the config again, so it needs only a digest to know the server by.
func (p *Pin) leaveOutValues(ev *evidence.Evidence, dir string) {
	typed := ev.Named && (ev.Within == "" || ev.Target == ev.Within)
	if typed || ev.Kind != "" {
		return
	}
	line, changed := target.Split(p.Target), false
	for i := 1; i < len(line); i++ {
		name := settingName().FindString(line[i])
		value := line[i][len(name):]
		if value != secret.Masked && !plainWord().MatchString(value) && !namesCode(line, i, ev.Artifact, dir) {
			line[i], changed = name+secret.Masked, true
		}
	}
	if changed {
		p.Target, p.TargetDigest = target.Join(line), digestOfText(p.Target)
	}
}

// namesCode reports whether a word of a command line says what is started: a program, a script or the package.
func namesCode(line []string, i int, code *evidence.Artifact, dir string) bool {
	isPackage := code != nil && code.Name != "" && strings.HasPrefix(line[i], code.Name) &&
		(line[i] == code.Name || strings.ContainsAny(line[i][len(code.Name):][:1], "@=:["))
	return isPackage || i <= 2 && words.Listed("run exec dlx tool x start", line[i]) || line[i-1] == "-m" ||
		line[i-1] == "--" && line[1] == "run" || target.IsScript(line[i]) ||
		strings.ContainsAny(line[i], "./") && fileio.Exists(dir, line[i])
}

// Starts reports whether the pin is for a command line or target, as Identify spells it.
func (p *Pin) Starts(label string) bool {
	if p.TargetDigest != "" {
		return p.TargetDigest == digestOfText(label)
	}
	return p.Target == label
}

// wraps reports whether a command line is the pin's as harden rewrites it, or the other way round.
func (p *Pin) wraps(label string) bool {
	_, inner, wrapped := strings.Cut(label, " -- ")
	return wrapped && p.Starts(inner) || strings.HasSuffix(p.Target, " -- "+label)
}

// Resembles reports whether a command line is the pin's, as far as both show their words. What is masked depends
// on the variables that belljar was shown, and on its release. A pin that names no code resembles nothing.
func (p *Pin) Resembles(label string) bool {
	pinned := target.Split(p.Target)
	isCode := func(word string) bool { return !strings.HasPrefix(word, "-") && !strings.Contains(word, secret.Masked) }
	namesCode := len(pinned) > 1 && slices.ContainsFunc(pinned[1:], isCode) ||
		len(pinned) > 0 && strings.Contains(pinned[0], "/")
	return namesCode && slices.EqualFunc(pinned, target.Split(label), mayBeEqual)
}

// mayBeEqual compares two words, either of which may have masks in it.
func mayBeEqual(a, b string) bool {
	covers := func(masked, word string) bool {
		return strings.Contains(masked, secret.Masked) &&
			words.MatchesWildcard(strings.ReplaceAll(masked, secret.Masked, "*"), word)
	}
	return a == b || covers(a, b) || covers(b, a)
}

// Unwrapped returns the server's own command of one that harden has put under `belljar run`.
func Unwrapped(label string) string {
	line := target.Split(label)
	if len(line) > 5 && line[1] == "run" && line[2] == "--policy" && line[4] == "--" {
		return target.Join(line[5:])
	}
	return label
}

// compareCommand finds a change to the command of a config's entry, such as one more folder. It passes over
// what differs between users or is left out of the pin: absolute paths, variables, and masked values.
func (p *Pin) compareCommand(ev *evidence.Evidence) []evidence.Change {
	if p.Start.From == "" && !p.Start.Discovered || p.IsExtension() || len(ev.Entries) == 0 || ev.Remote != nil {
		return nil
	}
	label := Unwrapped(ev.Target)
	pinned := target.Split(Unwrapped(p.Target))
	now := target.Split(absolutePaths().ReplaceAllString(label, "${1}"+secret.Masked))
	hasVariables := slices.ContainsFunc(ev.Entries, func(e evidence.Entry) bool {
		return strings.ContainsAny(e.Command+strings.Join(e.Args, ""), "$%{")
	})
	if len(pinned) == len(now) && (hasVariables || slices.EqualFunc(pinned, now, mayBeEqual)) {
		return nil
	}
	shown := Identify(ev, ".")
	shown.Target = Unwrapped(shown.Target)
	if p.TargetDigest != "" {
		shown.leaveOutValues(&evidence.Evidence{Artifact: ev.Artifact}, ".")
	}
	return []evidence.Change{{
		Kind: evidence.ArtifactChanged, Severity: evidence.Medium, Title: "Is started with another command",
		Details: []string{drift.DiffWords("command", target.Join(pinned), shown.Target)},
	}}
}
