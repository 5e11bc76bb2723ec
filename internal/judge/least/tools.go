package least

import (
	"fmt"
	"slices"

	"belljar/internal/evidence"
)

// unsafeTools are the rules whose findings put a tool itself out of bounds. A
// path escape or a forged request is not among them: the sandbox stops those.
var unsafeTools = []string{
	"surface.poisoning", "surface.hidden_unicode", "surface.shadowing",
	"flow.secret_to_model", "flow.secret_to_network", "flow.command_injection", "flow.tampering",
}

// askFirst words the capabilities for which a tool needs the user's yes.
var askFirst = map[evidence.Capability]string{evidence.CapDestructive: "destructive", evidence.CapExec: "runs code"}

// databaseFlaws give a tool what its database user may do, as a tool for any query has. Denying it is only
// suggested: it is often the server's one tool, and the remedy is a user with fewer rights.
var databaseFlaws = []string{"flow.sql_injection", "flow.read_only_bypass"}

func (d *derivation) tools() {
	for _, f := range d.serious {
		unsafe := slices.Contains(unsafeTools, f.Rule)
		if !unsafe && !slices.Contains(databaseFlaws, f.Rule) {
			continue
		}
		for _, tool := range f.Objects.Tools {
			if why := fmt.Sprintf("%s: %s", f.Rule, f.Title); unsafe && f.Severity.AtLeast(evidence.High) {
				d.Deny.Add(tool, why)
			} else {
				d.Deny.suggest(tool, why)
			}
		}
	}
	for _, p := range d.Powers {
		for _, tag := range p.Declared {
			if what := askFirst[tag.Capability]; what != "" && !d.Deny.Has(p.Tool) {
				d.Confirm.Add(p.Tool, what+": "+tag.Reason)
			}
		}
	}
}
