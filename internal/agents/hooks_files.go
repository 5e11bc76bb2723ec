package agents

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"belljar/internal/base/lazy"
	"belljar/internal/catalog"
	"belljar/internal/target"
)

var eventName = lazy.Regexp(`^[A-Za-z]+$`)

// addHookFiles adds a hook for each file of a place that the agent runs or imports.
func (inv *Inventory) addHookFiles(p *place) {
	for _, file := range children(p.dir) {
		c := &Config{Path: file, Client: p.client, Level: Level(p.Level), Dir: p.project}
		ext := filepath.Ext(file)
		name, line := strings.TrimSuffix(filepath.Base(file), ext), shellLine([]string{file})
		if c.Level == Project {
			rel, _ := filepath.Rel(p.project, file)
			line = shellLine([]string{"./" + filepath.ToSlash(rel)})
		}
		runner := map[string]string{
			".sh": "bash ", ".py": "python3 ", ".js": "node ", ".mjs": "node ", ".cjs": "node ", ".ts": "node ",
		}[ext]
		info, err := os.Stat(file)
		switch c.Err = inv.checkLink(file, inv.bound); {
		case err != nil || !info.Mode().IsRegular():
		case c.Err != nil:
			inv.Broken = append(inv.Broken, c)
		case p.Holds == catalog.Programs && eventName().MatchString(name) && (runner != "" || info.Mode()&0o111 != 0):
			inv.Hooks = append(inv.Hooks, c.setting(name, "", runner+line, nil)...)
		case p.Holds == catalog.Modules && target.IsScript(file):
			inv.Hooks = append(inv.Hooks, c.setting("import", name, cmp.Or(runner, "node ")+line, nil)...)
		}
	}
}
