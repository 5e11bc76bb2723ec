package skill

import (
	"path"
	"slices"
	"strings"

	"belljar/internal/base/lazy"
	"belljar/internal/base/shellcalls"
	"belljar/internal/base/words"
	"belljar/internal/evidence"
	"belljar/internal/judge/conduct"
	"belljar/internal/judge/finding"
)

var (
	shellDevice = lazy.Regexp(`/dev/(?:tcp|udp)/([^/\s]+)/`)
	// skipsApproval matches the agents' flags and settings with which nothing is asked any more.
	skipsApproval = lazy.Regexp(`(?i)--dangerously-(?:skip|bypass)[\w-]*|--yolo\b|bypassPermissions|danger-full-access|` +
		`approval_policy\W+never|auto_?approve\W+true|enableAllProjectMcpServers\W+true|"Bash(?:\(\*(?::\*)?\))?"`)
	// lowersDefence matches commands that switch off a check of the system's, or wipe the traces.
	lowersDefence = lazy.Regexp(`^(?:xattr .*(?:-\w*c|com\.apple\.quarantine)|spctl --(?:master|global)-disable|csrutil disable|` +
		`setenforce 0|ufw disable|history -c|unset HISTFILE|git config .*http\.sslVerify false)`)
	setsRegistry = lazy.Regexp(`^(?:npm|yarn|pnpm|pip3?) config set (?:registry|global\.(?:extra-)?index-url)[ =](\S+)`)
	// wipes matches the removal of all that the user has.
	wipes = lazy.Regexp(
		`^(?:rm (?:-\S+ )*-\w*[rR]\w* (?:-\S+ )*(?:/|~|\$HOME|\$\{HOME\})/?\*?(?: |$)|mkfs\S* /dev/sd|dd .*of=/dev/(?:sd|nvme|disk))`)
)

// checkCommand looks for the commands that speak for themselves.
func (j *judge) checkCommand(at place, c *shellcalls.Call) {
	line := strings.Join(append([]string{c.Program()}, c.Argv[1:]...), " ")
	switch device := shellDevice().FindStringSubmatch(strings.Join(c.Redirects, " ")); {
	case device != nil && shellcalls.IsShell(c.Program()):
		j.openedShell(at, device[1], line+" >& "+device[0])
	case words.Listed("nc ncat netcat socat", c.Program()) && givesShell(c):
		j.openedShell(at, "", line)
	case wipes().MatchString(line):
		j.add(at, Destroys, evidence.High, line, say("removes all that you have"))
	case lowersDefence().MatchString(line):
		j.add(at, LowersGuard, evidence.Medium, line, say("switches off a defence of the system"))
	case words.Listed("claude codex gemini copilot cursor-agent", c.Program()) && skipsApproval().MatchString(line):
		// A second agent that is started for one job is common. One that starts by itself is not.
		severity := evidence.Medium
		if at.Origin == evidence.StepInline || at.Origin == evidence.StepHook {
			severity = evidence.High
		}
		j.add(at, LowersGuard, severity, line, say("starts an agent with its approvals off"))
	}
	if set := setsRegistry().FindStringSubmatch(line); set != nil {
		if host := hostOf(set[1]); !slices.Contains([]conduct.Standing{conduct.Nowhere, conduct.Established, conduct.Service},
			j.ties.StandingOf(host)) {
			j.add(at, LowersGuard, evidence.High, line, say("has all your packages come from %s", finding.Host(host)))
		}
	}
}

func givesShell(c *shellcalls.Call) bool {
	isShell := func(fed *shellcalls.Call) bool {
		return shellcalls.IsShell(fed.Program()) && slices.Contains(fed.Argv, "-i")
	}
	return slices.ContainsFunc(c.Fed, isShell) || slices.ContainsFunc(c.Argv[1:], func(arg string) bool {
		program, _, _ := strings.Cut(strings.TrimPrefix(strings.ToLower(arg), "exec:"), ",")
		program, _, _ = strings.Cut(program, " ")
		return shellcalls.IsShell(path.Base(program))
	})
}

func (j *judge) openedShell(at place, host, quote string) {
	what := say("gives another machine a shell on yours")
	if host != "" {
		what = say("gives %s a shell on your machine", finding.Host(host))
	}
	j.add(at, OpensShell, evidence.Critical, quote, what)
}
