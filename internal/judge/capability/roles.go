package capability

import "belljar/internal/evidence"

// roles returns the parts that a tool with these tags can play in a toxic flow.
func (r *reading) roles(tags evidence.Tags) (roles evidence.Role) {
	subject := r.name.Class() | r.object()
	readsService := tags.Has(evidence.CapServiceRead)
	sending := r.action.Has(sends | writes | uploads)
	if readsService && subject.Has(stranger) || tags.Has(evidence.CapEgress) && !sending {
		roles |= evidence.RoleUntrusted
	}
	if readsService && subject.Has(private) && !r.head.Has(web) ||
		tags.Has(evidence.CapRead, evidence.CapSecrets, evidence.CapDB, evidence.CapExec) {
		roles |= evidence.RolePrivate
	}
	if tags.Has(evidence.CapServiceWrite) && sending && subject.Has(stranger) ||
		tags.Has(evidence.CapEgress, evidence.CapExec) {
		roles |= evidence.RoleOutlet
	}
	return roles
}
