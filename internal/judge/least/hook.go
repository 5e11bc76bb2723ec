package least

import (
	"maps"
	"path"
	"slices"
	"strings"

	"belljar/internal/base/lazy"
	"belljar/internal/base/shellcalls"
	"belljar/internal/base/words"
	"belljar/internal/catalog"
	"belljar/internal/evidence"
	"belljar/internal/judge/act"
)

// Hook is what a hook needs beyond the lists of a policy.
type Hook struct {
	// Unconfinable says why a sandbox would change what it does, or would not hold it.
	Unconfinable string
	// Programs are those that it starts by name.
	Programs []string
	// Sought are paths in the home that it would read if they were there.
	Sought []string
	// Withheld are the secret variables that it names, and does not get.
	Withheld []string
}

// hookCode is a hook's command and scripts. In a scan many programs are stand-ins or missing,
// and one event reaches few branches, so its policy rests on these as well as on its acts.
type hookCode struct {
	text         string   // all of it, less whole-line comments
	shell        []string // the parts that are shell scripts
	calls        []*shellcalls.Call
	hasOtherCode bool // some of it is in another language
}

var commentLine = lazy.Regexp(`(?m)^\s*(?:#|//).*$`)

func codeOf(x *evidence.Extension) (c hookCode) {
	if len(x.Steps) > 0 {
		c.shell, c.text = []string{x.Steps[0].Command}, x.Steps[0].Command
	}
	for _, f := range x.Files {
		if f.Form == evidence.FormCode && shellcalls.IsScript(f.Path, f.Text) {
			c.shell = append(c.shell, f.Text)
		} else if f.Form != evidence.FormData && f.Form != evidence.FormProse {
			c.hasOtherCode = true
		}
		if f.Form == evidence.FormCode {
			c.text += "\n" + commentLine().ReplaceAllString(f.Text, "")
		}
	}
	for _, script := range c.shell {
		c.calls = append(c.calls, shellcalls.Of(script)...)
	}
	return c
}

func (d *derivation) hook() {
	code := codeOf(d.Extension)
	d.Hook = &Hook{Programs: d.programsOf(code)}
	d.Hook.Unconfinable = d.whyUnconfinable(code)
	d.observedHosts()
	d.hookRegistries()
	d.hookProject(code)
	d.hookFiles(code)
	d.hookVariables(code)
}

// spawned finds the program in run(["gh", …]), spawn("gh", …) and the like.
var spawned = lazy.Regexp(`\b(?:run|Popen|call|check_call|check_output|system|spawn|spawnSync|exec|execSync|execFile|execFileSync)` +
	`\(\s*\[?\s*["'` + "`" + `]([\w.-]+)`)

func (d *derivation) programsOf(code hookCode) []string {
	names := map[string]bool{}
	for _, call := range code.calls {
		if !strings.Contains(call.Argv[0], "$") {
			names[call.Program()] = true
		}
	}
	for _, match := range spawned().FindAllStringSubmatch(code.text, -1) {
		names[match[1]] = true
	}
	for _, a := range d.needed.With(act.Run) {
		names[path.Base(a.Path)] = true
	}
	return slices.Sorted(maps.Keys(names))
}

// starts returns the first of the hook's programs that is in a section of the catalogue, or "".
func (d *derivation) starts(section string) string {
	for _, name := range d.Hook.Programs {
		if catalog.Listed("hooks", section, name) {
			return name
		}
	}
	return ""
}

func (d *derivation) whyUnconfinable(code hookCode) string {
	for _, name := range catalog.Words("hooks", "shell-files") {
		if strings.Contains(code.text, name) {
			return "it writes to $" + name + ", which the agent's own shell then runs, so no sandbox would hold it"
		}
	}
	for _, need := range [][2]string{
		{"desktop", "your desktop or terminal"}, {"sign-in", "your own sign-in"}, {"system", "the rest of this machine"},
	} {
		if name := d.starts(need[0]); name != "" {
			return "it runs " + name + ", which needs " + need[1]
		}
	}
	switch {
	case installs().MatchString(code.text) || slices.ContainsFunc(code.calls, isInstall):
		return "it installs packages, which needs your registry settings, and which then run outside any sandbox"
	case strings.Contains(code.text, "/dev/tty"):
		return "it writes to your terminal, which a sandbox keeps from it"
	case slices.ContainsFunc(code.shell, shellcalls.LeavesRunning), detaches().MatchString(code.text):
		return "it leaves a program running, which would end with its sandbox"
	}
	return ""
}

var (
	detaches = lazy.Regexp(`start_new_session\s*=\s*True|detached:\s*true`)
	installs = lazy.Regexp(`["'](?:pip3?|npm|pnpm|yarn)["'],\s*\[?["']install["']`)
)

func isInstall(c *shellcalls.Call) bool {
	isManager := catalog.Listed("commands", "stand-ins", c.Program()) || slices.Contains(c.Argv, "pip")
	return isManager && slices.ContainsFunc(c.Argv[1:min(len(c.Argv), 4)], func(word string) bool {
		return word == "install" || word == "ci"
	})
}

// hookRegistries lets a runner download what it runs. In a scan it is a stand-in, and contacts nothing.
func (d *derivation) hookRegistries() {
	allow := func(runner string, inHostName ...string) {
		for _, host := range catalog.Words("hosts", "registries") {
			if runner != "" && words.ContainsAny(host, inHostName...) {
				d.Hosts.Add(host, runner+" downloads what is not installed")
			}
		}
	}
	allow(d.starts("npm-runners"), "npm")
	allow(d.starts("python-runners"), "pypi", "python")
}
