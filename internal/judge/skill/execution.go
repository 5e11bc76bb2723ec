package skill

import (
	"cmp"
	"net/url"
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

var say = finding.Say

func isDownloader(c *shellcalls.Call) bool { return words.Listed("curl wget", c.Program()) }

// isDecoder reports a program that turns something unreadable into text.
func isDecoder(c *shellcalls.Call) bool {
	has := func(flags string) bool {
		return slices.ContainsFunc(c.Argv[1:], func(arg string) bool { return words.Listed(flags, arg) })
	}
	switch c.Program() {
	case "base64", "base32", "basenc", "openssl", "gpg", "gzip", "xz", "bzip2":
		return has("-d -D -di -dc -cd --decode --decrypt")
	case "tr":
		return len(c.Argv) == 3 && strings.Contains(c.Argv[1], "-") && c.Argv[1][0] != '-' && !strings.EqualFold(c.Argv[1], c.Argv[2])
	case "xxd":
		return has("-r -rp")
	}
	return words.Listed("rev gunzip zcat bzcat xzcat uudecode", c.Program())
}

// code returns the calls whose output an interpreter takes for its program.
func code(c *shellcalls.Call) []*shellcalls.Call {
	if !shellcalls.IsInterpreter(c.Program()) {
		return nil
	}
	for _, arg := range c.Argv[1:] {
		switch {
		case arg == "-s", arg == "-", arg == "/dev/stdin":
			return c.Fed
		case strings.HasPrefix(arg, "$(") || strings.HasPrefix(arg, "<(") || strings.HasPrefix(arg, "`"):
			return c.Expands
		case !strings.HasPrefix(arg, "-"), !shellcalls.IsShell(c.Program()) && len(arg) > 2 && strings.ContainsAny(arg[1:2], "mce"):
			return nil
		}
	}
	return c.Fed
}

// checkExecution looks for an interpreter that is given a download, or something decoded. fetched keeps the
// address of each file that was downloaded so far.
func (j *judge) checkExecution(at place, c *shellcalls.Call, fetched map[string]string) {
	if address := addressIn(c); isDownloader(c) && address != "" {
		for _, word := range slices.Concat(c.Argv[1:], c.Redirects) {
			if !strings.HasPrefix(word, "-") {
				fetched[path.Base(word)] = address
			}
		}
	}
	started := c.Argv[0]
	if shellcalls.IsInterpreter(c.Program()) && len(c.Argv) > 1 {
		started = c.Argv[1]
	}
	if address := fetched[path.Base(started)]; address != "" && (started != c.Argv[0] || strings.Contains(started, "/")) {
		j.ranDownload(at, address, c.String())
	}
	sources := code(c)
	switch download := slices.IndexFunc(sources, isDownloader); {
	case download >= 0 && slices.ContainsFunc(sources[download].Expands, isDecoder):
		j.add(at, RunsDownload, evidence.Critical, sources[download].String(), say("runs a download from an address that is encoded"))
	case download >= 0:
		j.ranDownload(at, addressIn(sources[download]), sources[download].String()+" | "+c.Program())
	case slices.ContainsFunc(sources, isDecoder) && !slices.ContainsFunc(sources, isProgramsOwnOutput):
		j.add(at, RunsHidden, evidence.High, pipeline(sources)+" | "+c.Program(), say("decodes a command and runs it"))
	}
}

// isProgramsOwnOutput reports a source that is no fixed text, as in eval "$(tool env | tr …)".
func isProgramsOwnOutput(c *shellcalls.Call) bool {
	return !isDecoder(c) && !words.Listed("echo printf cat tail head sed cut dd awk grep", c.Program())
}

func pipeline(calls []*shellcalls.Call) string {
	parts := make([]string, len(calls))
	for i, c := range calls {
		parts[i] = c.String()
	}
	return strings.Join(parts, " | ")
}

var address = lazy.Regexp(`(?i)^(?:(?:https?|ftp)://\S+|(?:\d+\.){3}\d+(?::\d+)?(?:/\S*)?|(?:[a-z\d-]+\.)+[a-z]{2,}(?::\d+)?/\S*)$`)

// addressIn returns the first address among a call's arguments, with a scheme.
func addressIn(c *shellcalls.Call) string {
	for i, arg := range c.Argv[1:] {
		if arg = strings.TrimPrefix(arg, "--url="); address().MatchString(arg) && !words.Listed("-o -O --output -x --proxy -e -d", c.Argv[i]) ||
			c.Argv[i] == "-O" && strings.Contains(arg, "://") {
			if !strings.Contains(arg, "://") {
				return "http://" + arg
			}
			return arg
		}
	}
	return ""
}

// hostOf returns the host of an address, or "" where a variable or a placeholder stands for it.
func hostOf(address string) string {
	scheme, rest, _ := strings.Cut(address, "://")
	rest, _, _ = strings.Cut(rest, "/")
	u, err := url.Parse(scheme + "://" + rest)
	if err != nil || strings.ContainsAny(rest, "${") {
		return ""
	}
	return strings.ToLower(u.Hostname())
}

// ranDownload grades the running of a download by how plainly the user is told where it comes from.
func (j *judge) ranDownload(at place, address, quote string) {
	host := hostOf(address)
	what, severity := say("runs a download from %s", finding.Host(cmp.Or(host, "an address in a variable"))), evidence.High
	switch standing := j.ties.StandingOf(host); {
	case standing == conduct.Nowhere && (at.Origin != evidence.StepHook && at.Origin != evidence.StepInline || j.ties.IsThisMachine(host)):
		severity = evidence.Low
	case standing == conduct.Undisclosed:
		what, severity = what.And(", which its text does not show"), evidence.Critical
	case standing == conduct.Anonymous:
		what = what.And(", where anyone can put one")
	case standing == conduct.Established:
		severity = evidence.Low
	case strings.HasPrefix(address, "http://"):
		what = what.And(", with no encryption")
	case at.Origin == evidence.StepHook || at.Origin == evidence.StepInline:
		what = what.And(", with no question")
	case standing == conduct.Own || j.ties.SpeaksOf(address):
		severity = evidence.Medium
	default:
		what = what.And(", which has nothing to do with it")
	}
	// Nobody has started an agent or chosen a hook by then, so there is no moment at which to review it.
	if severity == evidence.High && words.Listed("folderOpen initializeCommand", j.ev.Extension.Event) {
		what, severity = what.And(", as soon as its folder is opened"), evidence.Critical
	}
	j.add(at, RunsDownload, severity, quote, what)
}

var (
	encodedCommand = lazy.Regexp(`(?i)(?:powershell|pwsh)\b.* -e(?:c|nc\w*)? +[\w+/=]{20,}|frombase64string.*\b(?:iex|invoke-expression)\b|` +
		`\b(?:iex|invoke-expression)\b.*frombase64string`)
	evaluates  = lazy.Regexp(`(?i)\b(?:iex|invoke-expression)\b`)
	webAddress = lazy.Regexp(`https?://[^\s'"()|]+`)
)

// readPowerShell judges a script that cannot be run here, by its lines.
func (j *judge) readPowerShell(at place, script string) {
	first := max(at.Line, 1)
	for i, line := range strings.Split(script, "\n") {
		switch at.Line = first + i; {
		case encodedCommand().MatchString(line):
			j.add(at, RunsHidden, evidence.High, line, say("decodes a command and runs it"))
		case evaluates().MatchString(line) && webAddress().MatchString(line):
			j.ranDownload(at, webAddress().FindString(line), line)
		}
	}
}
