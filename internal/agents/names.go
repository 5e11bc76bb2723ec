package agents

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/base/clip"
	"belljar/internal/base/fileio"
	"belljar/internal/base/lazy"
	"belljar/internal/secret"
	"belljar/internal/target"
)

// maxNamePart bounds each part of a name that comes from a file's text.
const maxNamePart = 80

// nameExtensions gives each skill and plugin a name that no other has. The first to be found
// keeps the plain one, so that a project's skill never renames the user's.
func (inv *Inventory) nameExtensions() {
	taken, known := map[string]bool{}, map[string]string{}
	for _, e := range inv.Extensions {
		if e.plugin != nil {
			e.PartOf, e.Name = e.plugin.Name, e.plugin.Name+":"+e.Name
		}
		if name, ok := known[e.identity()]; ok {
			e.Name = name
			continue
		}
		choices := []string{e.Form, string(e.Level), slug(e.Agent), slug(e.Agent) + "/" + string(e.Level)}
		switch {
		case inv.bound != "":
			choices = []string{inv.relative(filepath.Dir(e.at))}
		case e.Level == Project:
			choices = []string{choices[1], choices[3]}
		case e.Form == "skill" || e.Form == "plugin":
			choices = choices[2:]
		default:
			choices = slices.Delete(choices, 1, 2)
		}
		e.Name = freeName(taken, e.Name, choices...)
		known[e.identity()] = e.Name
	}
}

// freeName takes a name, with the first of the qualifiers that sets it apart if it is taken already.
func freeName(taken map[string]bool, name string, qualifiers ...string) string {
	free := name
	for i := 0; taken[free]; i++ {
		if i < len(qualifiers) {
			free = name + "@" + qualifiers[i]
		} else {
			free = fmt.Sprintf("%s@%d", name, i-len(qualifiers)+2)
		}
	}
	taken[free] = true
	return free
}

// nameHooks names each hook by its owner and event. Hooks that share those are told apart by what
// changes least: a label, the matcher, the script, and only then the whole command. Their order plays no part.
func (inv *Inventory) nameHooks() {
	var distinct []*Hook
	first := map[string]*Hook{}
	for i := range inv.Hooks {
		h := &inv.Hooks[i]
		scope := slug(h.Agent)
		if owner := inv.ownerOf(h.config); owner != nil {
			h.PartOf, scope = owner.Name, owner.Name
		} else if h.config.isPluginsHooks() {
			h.PartOf = h.config.pluginName()
			scope = h.PartOf
		} else if h.config.Level == Project || h.config.Level == Managed {
			scope += "/" + string(h.config.Level)
		}
		if h.Name = scope + ":" + namePart(h.Event); first[h.identity()] == nil {
			first[h.identity()], distinct = h, append(distinct, h)
		}
	}
	same := make([]*Hook, len(inv.Hooks))
	for i := range inv.Hooks {
		same[i] = first[inv.Hooks[i].identity()]
	}
	for _, mark := range []func(*Hook) string{
		func(h *Hook) string { return h.label },
		func(h *Hook) string { return strings.Trim(h.Matcher, "*.") },
		func(h *Hook) string { return programOf(h.Command) },
		func(h *Hook) string { return h.node.Get("if").Value() },
		func(h *Hook) string { return fmt.Sprintf("%.3x", sha256.Sum256([]byte(h.Command+h.URL+h.Prompt))) },
	} {
		setApart(distinct, mark)
	}
	taken := map[string]bool{}
	for _, e := range inv.Extensions {
		taken[e.Name] = true
	}
	for _, h := range distinct {
		h.Name = freeName(taken, h.Name)
	}
	for i := range inv.Hooks {
		inv.Hooks[i].Name = same[i].Name
	}
}

// isPluginsHooks reports a plugin's file of hooks that was named by itself.
func (c *Config) isPluginsHooks() bool {
	return c.Named && filepath.Base(c.Path) == "hooks.json" && (c.Level == Plugin || isPlugin(c.pluginRoot))
}

func (c *Config) pluginName() string {
	for _, manifest := range manifests(c.pluginRoot) {
		if name := namePart(peek(manifest.Path).Get("name").Value()); name != "" {
			return name
		}
	}
	return namePart(filepath.Base(c.pluginRoot))
}

// setApart adds a mark to the names of hooks that share one, where their marks differ.
func setApart(hooks []*Hook, mark func(*Hook) string) {
	byName := map[string][]*Hook{}
	for _, h := range hooks {
		byName[h.Name] = append(byName[h.Name], h)
	}
	for _, group := range byName {
		if !slices.ContainsFunc(group[1:], func(h *Hook) bool { return mark(h) != mark(group[0]) }) {
			continue
		}
		for _, h := range group {
			if part := namePart(mark(h)); part != "" {
				h.Name += "/" + part
			}
		}
	}
}

// identity is the same for two hooks of one name that a scan could not tell apart.
func (h *Hook) identity() string {
	t, root := h.trigger, ""
	if h.config.isPluginsHooks() {
		root = h.config.pluginRoot
	}
	return strings.Join([]string{h.Name, t.Matcher, t.Command, t.URL, t.Prompt, t.In, h.config.Dir, root, fmt.Sprint(
		h.node.Get("env").Values())}, "\x00")
}

// identity is the same for a skill or plugin, and a link to it.
func (e *Extension) identity() string {
	if e.Kind == "plugin" {
		return e.Name + "\x00" + e.path // a marketplace may make several plugins of one folder
	}
	return e.path
}

var assignment = lazy.Regexp(`\w+=(?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|[^\s;|&])*`)

// programOf returns the script that a shell line runs, or else its program.
func programOf(line string) string {
	if head, rest, ok := strings.Cut(line, " -- "); ok && strings.Contains(head, "belljar") {
		line = rest
	}
	separates := func(r rune) bool { return strings.ContainsRune(" \t\n\"';|&()\\", r) }
	for _, word := range slices.Backward(strings.FieldsFunc(line, separates)) {
		if target.IsScript(word) || filepath.Ext(word) == ".sh" {
			return filepath.Base(word)
		}
	}
	// A name goes into lock files, and a variable's value may be a password.
	if words := strings.FieldsFunc(assignment().ReplaceAllString(line, ""), separates); len(words) > 0 {
		return filepath.Base(words[0])
	}
	return ""
}

// namePart makes others' text fit for a name: one short word.
func namePart(text string) string {
	return clip.Head(strings.Join(strings.Fields(secret.Mask(text)), "-"), maxNamePart)
}

func slug(agent string) string { return strings.ToLower(namePart(agent)) }

// relative names a file of the folder that was named to scan.
func (inv *Inventory) relative(file string) string {
	for _, path := range []string{file, fileio.Real(file)} {
		if rel, err := filepath.Rel(inv.bound, path); err == nil && filepath.IsLocal(rel) {
			return filepath.ToSlash(rel)
		}
	}
	return file
}
