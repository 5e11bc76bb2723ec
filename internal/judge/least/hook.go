package least

import (
	"maps"
	"path"
	"slices"
	"strings"

	"belljar/internal/base/lazy"
	"belljar/internal/base/shellcalls"
	"belljar/internal/catalog"
	"belljar/internal/evidence"
	"belljar/internal/judge/act"
	"belljar/internal/secret"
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
	text     string   // all of it, less whole-line comments
	shell    []string // the parts that are shell scripts
	calls    []*shellcalls.Call
	onlyCode bool // some of it is in another language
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
			c.onlyCode = true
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
	d.Hook.Unconfinable = d.obstacle(code)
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

func (d *derivation) obstacle(code hookCode) string {
	for _, name := range catalog.Words("hooks", "shell-files") {
		if strings.Contains(code.text, name) {
			return "it writes to $" + name + ", which the agent's own shell then runs, so no sandbox would hold it"
		}
	}
	for _, need := range [][2]string{{"desktop", "your desktop or terminal"}, {"sign-in", "your own sign-in"}, {"system", "the rest of this machine"}} {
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
	return isManager && slices.ContainsFunc(c.Argv[1:min(len(c.Argv), 4)], func(word string) bool { return word == "install" || word == "ci" })
}

// hookRegistries lets a runner download what it runs. In a scan it is a stand-in, and contacts nothing.
func (d *derivation) hookRegistries() {
	for _, runners := range [][3]string{{"npm-runners", "npm", "npm"}, {"python-runners", "pypi", "python"}} {
		name := d.starts(runners[0])
		for _, host := range catalog.Words("hosts", "registries") {
			if name != "" && (strings.Contains(host, runners[1]) || strings.Contains(host, runners[2])) {
				d.Hosts.Add(host, name+" downloads what is not installed")
			}
		}
	}
}

var variableUse = lazy.Regexp(`(?:\$\{?|\benv(?:iron)?(?:\.get\(|\[|\.)\s*["']?|\bgetenv\(\s*["']|\bENV\[["'])([A-Z][A-Z0-9_]+)\b`)

func (d *derivation) hookVariables(code hookCode) {
	for _, section := range []string{"project-variables", "data-variables", "variables"} {
		for _, name := range catalog.Words("hooks", section) {
			d.Env.Add(name, "")
		}
	}
	named, own := map[string]bool{}, assigned(code.text)
	for _, match := range variableUse().FindAllStringSubmatch(code.text, -1) {
		// A script may read a variable before it sets it. Only a secret is kept back on the guess that it does not.
		name := match[1]
		hasDefault := strings.Contains(code.text, "${"+name+":-") || strings.Contains(code.text, "${"+name+"-")
		named[name] = named[name] || !secret.IsName(name) || !own[name] || hasDefault || match[0][0] != '$'
	}
	for _, name := range slices.Sorted(maps.Keys(named)) {
		why := ""
		switch {
		case !named[name], catalog.Listed("hooks", "set-inside", name):
			continue
		case !secret.IsName(name):
		case catalog.IsAgentsVariable(name) && !strings.Contains(name, "_PLUGIN_OPTION_"):
			why = "it is the agent's own credential"
		case d.blamedVariable(name) != "":
			why = "see " + d.blamedVariable(name)
		case !d.mayBeOwnToken(name) || len(secret.Issuers(name, "")) > 0 && len(d.Hosts.Values()) == 0:
			why = "it is another service's credential"
		}
		if why == "" {
			d.Env.Add(name, "its code names it")
		} else {
			d.Env.suggest(name, "not granted: "+why)
			d.Hook.Withheld = append(d.Hook.Withheld, name)
		}
	}
}

var assignment = lazy.Regexp(`(?m)(?:^|[;&(])\s*(?:(?:local|export|readonly)\s+)?([A-Z][A-Z0-9_]+)=`)

// assigned returns the variables that a script sets itself.
func assigned(text string) map[string]bool {
	names := map[string]bool{}
	for _, match := range assignment().FindAllStringSubmatch(text, -1) {
		names[match[1]] = true
	}
	return names
}
