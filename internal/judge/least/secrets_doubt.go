package least

import (
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"belljar/internal/base/clip"
	"belljar/internal/base/hostlist"
	"belljar/internal/base/words"
	"belljar/internal/evidence"
	"belljar/internal/judge/act"
	"belljar/internal/judge/table"
	"belljar/internal/secret/binding"
)

// doubt says why a secret may have a use besides the bindings that were seen, or is empty.
func (d *derivation) doubt(bound Grants) string {
	switch {
	case d.Preset == Browser:
		return "a browser does not accept belljar's certificate"
	case d.Source != nil && d.Source.Signs:
		return "its code signs or encrypts, perhaps with this"
	case d.Probe == nil || d.Probe.Cut || d.Status == evidence.Partial || d.Run.Dropped > 0:
		return "the scan did not see all of its work"
	}
	bindings := binding.All(bound.Values())
	used := map[string]bool{} // the hosts that got a request which could be read
	for _, a := range d.needed {
		if a.Verb != act.Contact || a.Kind != evidence.EventSend || !d.allows(a.Object, a.Port) {
			continue
		}
		at := binding.Spell(a.Object, a.Port)
		m, isHTTP := binding.Recorded(a.Data)
		switch used[hostlist.Normal(at)] = true; {
		case a.Detail == evidence.Untrusted:
			return "it has its own list of authorities, so what it sends to " + at + " cannot be read"
		case !isHTTP && isBoundAt(bindings, a):
			return "it speaks another protocol than HTTP to " + at
		case isHTTP && m.Signed():
			return "it signs its requests to " + at
		case isHTTP && (m.Verb() == binding.WebSocket || m.Method == "CONNECT") && !isBoundAt(bindings, a),
			isHTTP && m.Verb() == binding.WebSocket && !d.signsInWith(a):
			return "it may sign in at " + at + " inside a WebSocket or a tunnel"
		}
	}
	for _, host := range d.Hosts.Values() {
		isBound := func(b binding.Binding) bool { return hostlist.Overlap(b.Host, host) }
		if !used[hostlist.Normal(host)] && !slices.ContainsFunc(bindings, isBound) {
			return "it may also need it at " + host + ", to which the scan saw nothing go"
		}
	}
	return d.unseenTools(bindings)
}

func isBoundAt(bindings []binding.Binding, a act.Act) bool {
	return slices.ContainsFunc(bindings, func(b binding.Binding) bool {
		return b.At(hostlist.Spell(a.Object, 0), uint16(a.Port))
	})
}

// signsInWith reports whether a message holds a secret.
func (d *derivation) signsInWith(message act.Act) bool {
	return d.needed.Any(func(a act.Act) bool { return a.Verb == act.SendSecret && a.Event == message.Event })
}

// sharedClient is how many tools must sign in alike for the scan to take it that a few others do so too.
const sharedClient = 3

// unseenTools says why tools that did nothing in the scan may use a secret in another way, or is empty. They are
// taken not to where the server has one way for all: several tools were seen to sign in, in one place, and it can
// reach no other host.
func (d *derivation) unseenTools(bindings []binding.Binding) string {
	var unseen []string
	for _, p := range d.Powers {
		if !slices.Contains(d.Probe.Exercised, p.Tool) {
			unseen = append(unseen, p.Tool)
		}
	}
	if len(unseen) == 0 {
		return ""
	}
	signing := map[string]bool{}
	for _, a := range d.needed {
		if a.Verb == act.SendSecret && a.Tool() != "" && isBoundAt(bindings, a) {
			signing[a.Tool()] = true
		}
	}
	if len(bindings) == 1 && len(d.Hosts.Values()) == 1 && len(signing) >= max(sharedClient, 2*len(unseen)) {
		return ""
	}
	return fmt.Sprintf("the scan did not see how %s would use it", clip.Few(unseen))
}

// usualTrust are the variables that name the user's authorities, which the token proxy honours too.
const usualTrust = "SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE CURL_CA_BUNDLE GIT_SSL_CAINFO"

// mayHaveOwnTLS reports whether the server may reach a host that the token proxy could not: one with a certificate
// that nobody vouches for, or that wants the server's own. A service that the user hosts often is one.
func (d *derivation) mayHaveOwnTLS(host string) bool {
	settings := slices.Collect(maps.Keys(d.launch.Env))
	for _, arg := range d.launch.Args {
		if flag, _, _ := strings.Cut(arg, "="); strings.HasPrefix(flag, "-") {
			settings = append(settings, flag)
		}
	}
	if slices.ContainsFunc(settings, func(name string) bool {
		// In an image, even those name files that only it sees.
		honoured := words.Listed(usualTrust, name) && (d.Artifact == nil || !d.Artifact.Image)
		return !honoured && !slices.Contains(d.launch.AddedEnv, name) &&
			words.Split(name).Holds("tls", "mtls", "ssl", "cert", "certs", "certificate", "ca", "cacert",
				"insecure", "pfx", "p12")
	}) {
		return true
	}
	_, err := netip.ParseAddr(host)
	reason := d.Conduct.TieOfHost(host)
	if err != nil && reason != table.ConfiguredHost && reason != table.ConfiguredDomain && reason != table.ThisMachine {
		return false
	}
	return d.Source == nil || d.Source.Files == 0 || d.Source.OwnTLS
}
