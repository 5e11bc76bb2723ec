package least

import (
	"cmp"
	"net/netip"
	"strings"

	"belljar/internal/base/hostlist"
	"belljar/internal/evidence"
	"belljar/internal/judge/conduct"
	"belljar/internal/judge/table"
)

// networkRules are the rules whose findings are about where a server connected.
var networkRules = []string{
	"capability.egress_unexpected", "capability.declared_observed_gap", "flow.secret_to_network",
}

const maxHosts = 64

func (d *derivation) network() {
	d.configuredHosts()
	d.observedHosts()
	d.callbacks()
}

// hostsInSource offers the hosts that only the server's source names.
func (d *derivation) hostsInSource() {
	if d.Source == nil || d.Hosts.Has(hostlist.Any) {
		return
	}
	for _, host := range d.Source.Hosts[:min(len(d.Source.Hosts), maxSuggestions)] {
		if hostlist.Check(host) == nil {
			d.Hosts.suggest(host, "only seen in its source: it may be a dormant beacon")
		}
	}
}

func (d *derivation) observedHosts() {
	for _, c := range d.Conduct.Contacts {
		first := c.Acts.First(showsNeed)
		if first == nil || strings.Contains(c.Host, "*") || conduct.IsStandIn(c.Host) {
			continue
		}
		if len(c.Ports) == 0 {
			c.Ports = []int{0}
		}
		for _, port := range c.Ports {
			if pattern := hostlist.Spell(c.Host, port); hostlist.Check(pattern) == nil && len(d.Hosts)+len(d.Except) < maxHosts {
				d.observedHost(c, pattern, "contacted "+when(first))
			}
		}
	}
}

func (d *derivation) observedHost(c conduct.Contact, pattern, why string) {
	addr, _ := netip.ParseAddr(c.Host)
	switch rule := d.blamed[c.Host]; {
	case d.leadsOut(pattern):
	case rule != "" || !c.Tied() && !d.accepted[c.Host]:
		// The name is left out where it may itself carry a stolen secret.
		if d.worst(evidence.Critical, "flow.secret_to_network") == nil {
			d.Except.Add(pattern, "see "+cmp.Or(rule, networkRules[0]))
		}
	case c.Reason == table.ConfiguredHost && !addr.IsLinkLocalUnicast():
		d.Hosts.Add(pattern, why+", as it is configured to")
	case d.worst(evidence.High, networkRules...) != nil:
		d.Hosts.suggest(pattern, why+", but it also contacts hosts that it should not")
	case c.Reason == table.Registry:
		d.Hosts.suggest(pattern, why+": the package registry, probably to look for updates")
	case c.Reason == table.ThisMachine, addr.IsValid() && !hostlist.Public(addr), strings.HasSuffix(c.Host, ".internal"):
		d.Hosts.suggest(pattern, why+": a private address that you did not give it")
	case d.Preset != Browser:
		d.Hosts.Add(pattern, why+": "+c.Why())
	}
}
