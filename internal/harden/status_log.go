package harden

import (
	"cmp"
	"fmt"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"belljar/internal/approval/policy"
	"belljar/internal/base/clip"
	"belljar/internal/base/hostlist"
	"belljar/internal/base/paths"
	"belljar/internal/run"
	"belljar/internal/run/denial"
	"belljar/internal/run/relay"
	"belljar/internal/sandbox/filerule"
	"belljar/internal/target"
)

// recent is how long a denial asks for attention. One that matters comes again.
const recent = 24 * time.Hour

// fromLog returns what the log says of a server, without what the user has dealt with since.
func fromLog(log []denial.Entry, name string, pol policy.Policy) (conditions []Condition) {
	var pinned time.Time
	if info, err := os.Stat(pol.LockPath()); err == nil {
		pinned = info.ModTime()
	}
	var tools, denied []denial.Entry
	for _, e := range slices.Backward(log) {
		same := func(other denial.Entry) bool { return other.Subject == e.Subject }
		isRecent := time.Since(e.Time) < recent
		switch {
		case e.Project != pol.Root():
		case e.Server != name || slices.ContainsFunc(tools, same) || slices.ContainsFunc(denied, same):
		case e.Reason == string(relay.Unconfirmed): // the user's own no
		case e.Kind == denial.Root || e.Reason == denial.NewRoot: // no call has missed it, or none will again
		case e.Reason == string(relay.Unasked):
			if isRecent && pol.Asks().Has(e.Subject) {
				denied = append(denied, e)
			}
		case e.Kind == denial.Tool || e.Kind == denial.Shown:
			if e.Reason != string(relay.Denied) && e.Time.After(pinned) && (isRecent || !pinned.IsZero()) {
				tools = append(tools, e)
			}
		case isRecent && !isSettled(e, pol):
			denied = append(denied, e)
		}
	}
	logCommand := target.Join([]string{"belljar", "log", name})
	if len(tools) > 0 {
		var names []string
		for _, e := range tools {
			names = append(names, e.Subject)
		}
		detail := "new or changed since the pin: " + clip.Few(names)
		conditions = append(conditions, Condition{Withheld, detail, cmp.Or(tools[0].Remedy, logCommand), true})
	}
	if len(denied) > 0 {
		c := Condition{Denied, denied[0].What(), denied[0].Remedy, true}
		if len(denied) > 1 {
			c.Detail += fmt.Sprintf(" (and %d more)", len(denied)-1)
		}
		if !strings.HasPrefix(c.Command, "belljar ") {
			c.Command = logCommand
		}
		conditions = append(conditions, c)
	}
	return conditions
}

// isSettled reports whether the policy now grants what was denied, or refuses it by name.
func isSettled(e denial.Entry, pol policy.Policy) bool {
	if e.Kind == denial.Host {
		host, portText, err := net.SplitHostPort(e.Subject)
		if err != nil {
			host = e.Subject
		}
		port, _ := strconv.ParseUint(portText, 10, 16)
		list, _ := hostlist.Parse(slices.DeleteFunc(slices.Concat(pol.Hosts.Values(), pol.Except.Values()), isEveryHost))
		if ports := list.Ports(host); len(ports) > 0 && (port == 0 || slices.Contains(ports, uint16(port))) {
			return true
		}
	}
	home, _ := os.UserHomeDir()
	// Either kind of grant lets a hidden file be read.
	files := slices.Concat(pol.Write.Values(), pol.Read.Values())
	if e.Reason == string(filerule.Hidden) && slices.ContainsFunc(files, func(value string) bool {
		return policy.Expand(value, pol.Root(), home) == e.Subject
	}) {
		return true
	}
	for flag, key := range map[string]string{
		"--read": "read", "--write": "write", "--save": "save", "--use": "use", "--pass-env": "env",
		"--allow-host": "hosts", "--hosts-by-call": "hosts_by_call", "--callback-port": "callback_ports",
		"--keep": "keep", "--secret": "secrets", "--hold": "held", "--allow-request": "requests",
	} {
		for _, value := range pol.List(key).Values() {
			// The remedy has the path in full, where the policy may have it below ~.
			full := policy.Expand(value, pol.Root(), home)
			granted := []string{pol.Command("allow", flag, value), pol.Command("allow", flag, full)}
			if slices.Contains(granted, e.Remedy) || slices.Contains(granted, e.WriteRemedy) {
				return true
			}
		}
	}
	// After any other edit of the policy, a file that it covers is taken for granted. If it is not, the
	// denial comes again.
	info, err := os.Stat(pol.Path)
	return err == nil && info.ModTime().After(e.Time) && e.Kind == denial.File &&
		!run.IsSensitive(e.Subject) &&
		slices.ContainsFunc(files, func(value string) bool {
			return paths.Within(e.Subject, policy.Expand(value, pol.Root(), home))
		})
}

func isEveryHost(pattern string) bool { return pattern == "*" }
