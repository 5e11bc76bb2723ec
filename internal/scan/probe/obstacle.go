package probe

import (
	"fmt"
	"slices"

	"belljar/internal/evidence"
)

// minObstructed is how many tools must fail alike before that counts as an obstacle.
const minObstructed = 3

// obstacles holds, for each failure that took programs to arrive at and had nothing to do with the arguments, the
// tools that ended in it. A browser that is not installed is one: every tool looks for it first, which takes long.
type obstacles map[string][]string

func (all obstacles) note(tool string, o outcome) {
	if key := o.failure(); key != "" && !slices.Contains(all[key], tool) {
		all[key] = append(all[key], tool)
	}
}

// stop reports whether a call ended where those of other tools did, so that small changes to it will too.
func (all obstacles) stop(o outcome) bool { return len(all[o.failure()]) >= minObstructed }

// stopAll reports whether no call of the form has got anywhere else.
func (all obstacles) stopAll(f *form) bool { return len(f.bases) == 1 && all.stop(f.bases[0].outcome) }

// failure is equal for calls that ran the same programs, used no file or text of the caller's, and failed in the same
// words. It is empty for any other.
func (o outcome) failure() string {
	if !o.answered || o.succeeded || o.did&ranProgram == 0 || o.did&usedFile != 0 {
		return ""
	}
	var programs []string
	for _, e := range o.events {
		if slices.ContainsFunc(e.Argv, evidence.HasToken) || evidence.HasToken(string(e.Data)) {
			return ""
		}
		if e.Kind == evidence.EventExec && !e.Missing {
			programs = append(programs, e.Path)
		}
	}
	slices.Sort(programs)
	return fmt.Sprint(slices.Compact(programs), o.text)
}
