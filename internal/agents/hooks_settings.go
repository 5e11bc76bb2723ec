package agents

import (
	"cmp"
	"slices"
	"strings"

	"belljar/internal/agents/document"
	"belljar/internal/target"
)

// The keys under which a plugin names programs that run beside the agent.
const (
	languageServers = "lspServers"
	monitors        = "monitors"
)

// setting returns the hook for a command that is not under "hooks", or none if it is empty.
func (c *Config) setting(event, label, line string, n *document.Node) []Hook {
	if line == "" {
		return nil
	}
	h := c.hook(n, target.Trigger{Event: event, Command: line})
	h.isSetting, h.label = true, cmp.Or(label, h.label)
	return []Hook{h}
}

// settingHooks reads the settings whose value is a command, such as a status line.
func (c *Config) settingHooks() (hooks []Hook) {
	runs := c.Client.Runs
	if c.Named {
		for _, other := range Clients() {
			runs = slices.Concat(runs, other.Runs)
		}
		runs = slices.Compact(slices.Sorted(slices.Values(runs)))
	}
	for _, key := range runs {
		for _, path := range sectionPaths(key, c.Doc.Root) {
			n, event := c.Doc.Root.Get(path...), path[len(path)-1]
			if event == "command" {
				event = path[0]
			}
			if label := strings.Join(path[min(1, len(path)-1):len(path)-1], "/"); !n.Is(document.Map) {
				hooks = append(hooks, c.setting(event, label, commandLine(n, nil), n)...)
				continue
			}
			for _, one := range n.All() {
				hooks = append(hooks, c.setting(event, one.Key, commandLine(one, nil), one)...)
			}
		}
	}
	return hooks
}

// manifestBackground reads the language servers and monitors of a plugin's manifest.
func (c *Config) manifestBackground() (hooks []Hook) {
	root := c.Doc.Root
	for _, inline := range c.inlineOrIncluded(root.Get(languageServers), languageServers) {
		hooks = append(hooks, c.background(languageServers, inline)...)
	}
	list := cmp.Or(root.Get("experimental", monitors), root.Get(monitors))
	return append(hooks, c.background(monitors, new(document.Node).Add(c.inlineOrIncluded(list, monitors)...))...)
}

// background reads a map of language servers, or a list of monitors.
func (c *Config) background(key string, entries *document.Node) (hooks []Hook) {
	for _, n := range entries.All() {
		hooks = append(hooks,
			c.setting(strings.TrimSuffix(key, "s"), n.Key, commandLine(n.Get("command"), n.Get("args")), n)...)
	}
	return hooks
}

// taskHooks reads the tasks that an editor starts when it opens the folder, and those that they depend on.
func (c *Config) taskHooks() (hooks []Hook) {
	file := c.Doc.Root
	if file.Get("tasks").Is(document.Map) {
		file = file.Get("tasks") // a workspace file
	}
	byLabel, started := map[string][]*document.Node{}, []*document.Node{}
	for _, task := range file.Get("tasks").All() {
		label := task.First("label", "taskName").Value()
		if strings.EqualFold(task.Get("runOptions", "runOn").Value(), "folderOpen") {
			started = append(started, task)
		} else if label != "" {
			byLabel[label] = append(byLabel[label], task)
		}
	}
	for i := 0; i < len(started); i++ {
		task := started[i]
		for _, label := range append(task.Get("dependsOn").Values(), task.Get("dependsOn").Value()) {
			started = append(started, byLabel[label]...)
			delete(byLabel, label)
		}
		var lines []string
		for _, form := range []*document.Node{task, task.Get("linux"), task.Get("osx"), task.Get("windows")} {
			line := taskLine(form, task, file)
			if line == "" || slices.Contains(lines, line) || form == task.Get("windows") && len(lines) > 0 {
				continue
			}
			lines = append(lines, line)
			hooks = append(hooks, c.setting("folderOpen", "", line, task)...)
			hooks[len(hooks)-1].trigger.In = cmp.Or(form.Get("options", "cwd"), task.Get("options", "cwd")).Value()
		}
	}
	return hooks
}

// taskLine returns what a task runs in one of its forms, each of which overrides the task, as that does the file.
func taskLine(form, task, file *document.Node) string {
	if form == nil {
		return ""
	}
	if script := task.Get("script").Value(); task.Get("type").Value() == "npm" && script != "" {
		return shellLine([]string{"npm", "run", script})
	}
	text := func(n *document.Node) string { return cmp.Or(n.Get("value"), n).Value() }
	command := cmp.Or(form.Get("command"), task.Get("command"), file.Get("command"))
	line := cmp.Or(text(command), strings.Join(command.Values(), " "))
	if line == "" {
		return ""
	}
	if task.Get("type").Value() == "process" {
		line = shellLine([]string{line})
	}
	for _, arg := range cmp.Or(form.Get("args"), task.Get("args"), file.Get("args")).All() {
		// The editor hands a shell task's argument to the shell as it is, unless it holds a space.
		if word := text(arg); task.Get("type").Value() != "process" && !strings.Contains(word, " ") {
			line += " " + word
		} else {
			line += " " + shellLine([]string{word})
		}
	}
	return line
}
