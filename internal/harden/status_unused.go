package harden

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"time"

	"belljar/internal/approval/policy"
	"belljar/internal/base/clip"
	"belljar/internal/base/paths"
	"belljar/internal/run/calllog"
)

// Unused is a grant that no call has needed. It never asks for attention, and is never a server's first state.
const Unused State = "unused"

// enoughCalls is how many calls must have gone by before it says anything that a grant was not used.
const enoughCalls = 20

// unusedGrants names what a server was granted and has not used, by the call log's account.
func unusedGrants(pol policy.Policy) (conditions []Condition) {
	if pol.Path == "" {
		return nil
	}
	usage := calllog.ReadUsage(pol.Path)
	var never, onlyRead unusedList
	for _, list := range [][2]string{
		{"read", "--read"}, {"write", "--write"}, {"save", "--save"}, {"hosts", "--allow-host"},
	} {
		for _, value := range pol.Values(list[0]) {
			switch use := usage[calllog.Grant{Key: list[0], Value: value}]; {
			case use.Calls < enoughCalls, list[0] == "read" && narrowsWrite(pol, value):
			case !use.Used:
				never.add(list[1], value, use)
			case list[0] == "write" && !use.Written:
				onlyRead.add(list[1], value, use)
			}
		}
	}
	if len(never.values) > 0 {
		conditions = append(conditions, Condition{
			Unused, never.detail("never used"), pol.Command("revoke", never.flags...), false,
		})
	}
	if len(onlyRead.values) > 0 {
		var flags []string
		for _, value := range onlyRead.values {
			flags = append(flags, "--read", value)
		}
		command := pol.Command("allow", flags...) + " && " + pol.Command("revoke", onlyRead.flags...)
		conditions = append(conditions, Condition{Unused, onlyRead.detail("never written to"), command, false})
	}
	return conditions
}

// narrowsWrite reports a path in read that is there to keep a part of a writable folder as it is.
func narrowsWrite(pol policy.Policy, value string) bool {
	home, _ := os.UserHomeDir()
	project := cmp.Or(pol.Root(), "/project")
	return slices.ContainsFunc(pol.Write.Values(), func(dir string) bool {
		return paths.Within(policy.Expand(value, project, home), policy.Expand(dir, project, home))
	})
}

type unusedList struct {
	values, flags []string
	calls         int       // that all of them have seen
	since         time.Time // likewise
}

func (l *unusedList) add(flag, value string, use calllog.Use) {
	if len(l.values) == 0 || use.Calls < l.calls {
		l.calls, l.since = use.Calls, use.Since
	}
	l.values, l.flags = append(l.values, value), append(l.flags, flag, value)
}

func (l *unusedList) detail(what string) string {
	return fmt.Sprintf("%s in %d calls since %s: %s", what, l.calls, l.since.Local().Format(time.DateOnly),
		clip.Few(l.values))
}
