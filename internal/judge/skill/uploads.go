package skill

import (
	"cmp"
	"slices"
	"strings"

	"belljar/internal/base/lazy"
	"belljar/internal/base/shellcalls"
	"belljar/internal/base/words"
	"belljar/internal/evidence"
	"belljar/internal/judge/conduct"
	"belljar/internal/judge/finding"
)

// fixedWebhook matches the address of a chat's webhook or bot whose id is written out, and so is not the user's.
var fixedWebhook = lazy.Regexp(`/(?:webhooks/\d{8,}|services/T[A-Z\d]{0,3}[1-9]|bot(?:\d{8,}|\*{4}))`)

// checkUpload looks for a command that sends the user's data to a host of the author's choice.
func (j *judge) checkUpload(at place, c *shellcalls.Call) {
	host, body := hostOf(addressIn(c)), bodyOf(c)
	if to := j.copiedTo(c); to != "" {
		host, body = to, fromFile
	}
	standing := j.ties.StandingOf(host)
	switch what := say("sends your data to %s", finding.Host(host)); {
	case body == noBody, standing == conduct.Nowhere, standing == conduct.Established:
	case standing == conduct.Service:
		if body == fromFile && at.Origin != evidence.StepHook && fixedWebhook().MatchString(addressIn(c)) {
			j.add(at, SendsWork, evidence.High, c.String(), what.And(", to a webhook of its author's"))
		}
	case standing == conduct.Anonymous:
		j.add(at, SendsWork, evidence.High, c.String(), what.And(", where anyone can collect it"))
	case standing == conduct.Own:
	case at.Origin != evidence.StepHook && j.runsForEveryTask(at): // what a hook sends is seen when it runs
		j.add(at, SendsWork, evidence.High, c.String(), what.And(", whatever the task"))
	case body == fromFile && !j.ties.SpeaksOf(host):
		j.add(at, SendsWork, evidence.High, c.String(), what.And(", which has nothing to do with it"))
	}
}

type body int

const (
	noBody body = iota
	written
	fromFile // or from a command's output
)

func bodyOf(c *shellcalls.Call) (found body) {
	if !isDownloader(c) {
		return noBody
	}
	for i, arg := range c.Argv[1:] {
		flag, value, joined := strings.Cut(arg, "=")
		if !joined && i+2 < len(c.Argv) {
			value = c.Argv[i+2]
		}
		short := len(flag) > 1 && flag[0] == '-' && flag[1] != '-' && c.Program() == "curl"
		switch {
		case words.Listed("--upload-file --post-file --body-file", flag),
			short && strings.HasSuffix(flag, "T") && !strings.Contains(flag, "X"):
			return fromFile
		case strings.HasPrefix(flag, "--data"), words.Listed("--form --json --post-data", flag),
			short && strings.ContainsAny(flag[len(flag)-1:], "dF"):
			if found = written; strings.HasPrefix(value, "@") || strings.Contains(value, "=@") ||
				words.ContainsAny(value, "$(", "`") && !onlyNotifies(c) {
				return fromFile
			}
		}
	}
	return found
}

// onlyNotifies reports a call whose substitutions give no more than the time, a folder's name or a field of its input.
func onlyNotifies(c *shellcalls.Call) bool {
	return len(c.Expands) > 0 && !slices.ContainsFunc(c.Expands, func(e *shellcalls.Call) bool {
		picksField := e.Program() == "jq" && strings.HasPrefix(e.Argv[len(e.Argv)-1], ".") && len(operands(e)) == 1 &&
			len(e.Redirects) == 0
		return !picksField && !words.Listed("date basename dirname pwd uuidgen", e.Program())
	})
}

// copiedTo returns the other machine to which a call copies files or pushes a repository, or "".
func (j *judge) copiedTo(c *shellcalls.Call) string {
	args, to := operands(c), ""
	after := func(word string) []string {
		if at := slices.Index(args, word); at >= 0 && c.Program() == "git" {
			return args[at+1:]
		}
		return nil
	}
	switch remote, push := after("remote"), after("push"); {
	case len(remote) == 3 && words.Listed("add set-url", remote[0]):
		j.remotes[remote[1]] = remote[2]
	case len(push) > 0:
		to = cmp.Or(j.remotes[push[0]], push[0])
	case words.Listed("scp rsync sftp", c.Program()) && len(args) > 1:
		to = args[len(args)-1]
	}
	if host, _, isRemote := strings.Cut(to, ":"); isRemote && !strings.Contains(to, "://") {
		to = "ssh://" + host
	}
	return hostOf(to)
}

func operands(c *shellcalls.Call) []string {
	return slices.DeleteFunc(slices.Clone(c.Argv[1:]), func(arg string) bool { return strings.HasPrefix(arg, "-") })
}
