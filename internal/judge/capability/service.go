package capability

import (
	"slices"

	"belljar/internal/evidence"
)

// service returns the reason to think that the tool talks to an outside service.
func (r *reading) service(tags evidence.Tags) string {
	switch {
	case isTrue(r.tool.Hints.OpenWorld):
		return "is marked openWorldHint"
	case r.head.Has(local | disk), r.deniesNetwork():
		return ""
	case r.head.Has(brand):
		return r.mentions(brand)
	case isFalse(r.tool.Hints.OpenWorld), r.action.Has(computes) && !r.head.Has(web):
		return ""
	case r.head.Has(remote):
		return r.mentions(remote)
	case tags.Has(evidence.CapRead, evidence.CapWrite, evidence.CapExec), r.all.Has(local):
		return ""
	case r.all.Has(brand):
		return r.mentions(brand)
	case r.argNames.Has(hosted):
		return "names a resource of a service in its arguments"
	}
	if name := r.properName(); name != "" {
		return `speaks of "` + name + `"`
	}
	return ""
}

func (r *reading) deniesNetwork() bool {
	for _, w := range r.body {
		if w.Class == negation && (w.Text == "network" || w.Text == "internet") {
			return true
		}
	}
	return false
}

// properName finds the service in "Create a user in Acme" and "Search docs.acme.com".
func (r *reading) properName() string {
	for i := 1; i < len(r.lead); i++ {
		w := r.lead[i]
		if r.text[w.Start-1] == '.' &&
			slices.Contains([]string{"com", "org", "net", "io", "dev", "ai", "gov", "app"}, w.Text) {
			return r.text[r.lead[i-1].Start:w.End]
		}
		before := r.lead[i-1]
		if i > 1 && (before.Text == "the" || before.Text == "your") {
			before = r.lead[i-2]
		}
		switch r.text[before.Start:before.End] {
		case "in", "from", "via", "on", "using", "through":
			spelt := r.text[w.Start:w.End]
			if w.Class == 0 && len(spelt) > 2 && spelt != w.Text && spelt[1:] == w.Text[1:] {
				return spelt
			}
		}
	}
	return ""
}

func (r *reading) serviceUse() evidence.Capability {
	changes := r.action.Has(writes|deletes|moves|sends|uploads) ||
		!r.action.Has(reads|saves) && isFalse(r.tool.Hints.ReadOnly)
	if changes && !isTrue(r.tool.Hints.ReadOnly) {
		return evidence.CapServiceWrite
	}
	return evidence.CapServiceRead
}

// shareService tags the tools that do not name their service: if a third of a server's tools name one,
// "get_user" is taken to use it too.
func shareService(readings []*reading, powers []evidence.Power) {
	named := 0
	for _, p := range powers {
		if p.Declared.Has(evidence.CapServiceRead, evidence.CapServiceWrite) {
			named++
		}
	}
	if named < 2 || named*3 < len(powers) {
		return
	}
	for i, r := range readings {
		tags := powers[i].Declared
		staysHere := r.head.Has(local|disk) || r.action.Has(computes) || r.deniesNetwork() || isFalse(r.tool.Hints.OpenWorld)
		if r.action != 0 && !staysHere &&
			!tags.Has(evidence.CapServiceRead, evidence.CapServiceWrite, evidence.CapEgress, evidence.CapRead,
				evidence.CapWrite) {
			powers[i].Declared = with(tags, r.serviceUse(), "belongs to a server whose other tools name a service")
		}
	}
}
