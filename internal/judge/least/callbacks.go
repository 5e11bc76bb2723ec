package least

import (
	"maps"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"belljar/internal/base/hostlist"
	"belljar/internal/base/words"
	"belljar/internal/catalog"
	"belljar/internal/evidence"
	"belljar/internal/judge/act"
)

// firstUserPort is the lowest that needs no privilege.
const firstUserPort = 1024

// callbacks grants the loopback ports on which the server waits for the end of a sign-in.
// Any other listener is only offered: it may be a way in that nobody asked for.
func (d *derivation) callbacks() {
	for _, port := range d.redirectPorts() {
		d.grantCallback(port, "its settings send a sign-in back there", true)
	}
	if d.Preset == Browser {
		return // it listens for the program that drives it
	}
	for _, a := range d.needed.With(act.Listen) {
		addr, err := netip.ParseAddr(a.Object)
		if err != nil || !addr.IsLoopback() && !addr.IsUnspecified() || a.Proto == "udp" || a.Port == 0 {
			continue
		}
		signsIn := slices.ContainsFunc(d.Surface.Tools, func(tool evidence.Tool) bool {
			text := words.Split(tool.Name + " " + tool.Description)
			if a.During == nil {
				text = words.Split(tool.Name)
			}
			return (a.During == nil || a.Tool() == tool.Name) && speaksOfSignIn(text)
		})
		d.grantCallback(a.Port, "it listens there "+when(&a), signsIn)
	}
}

func speaksOfSignIn(text words.List) bool {
	return text.Holds(catalog.Words("meanings", "sign-in")...) || text.Holds("log", "logs", "signs") && text.Holds("in")
}

func (d *derivation) grantCallback(port int, why string, signsIn bool) {
	// The gateway would take a port that is allowed as a host, and the server could not listen there.
	own := hostlist.Spell("localhost", port)
	d.Hosts = slices.DeleteFunc(d.Hosts, func(g Grant) bool { return g.Value == own })
	switch value := strconv.Itoa(port); {
	case len(d.Callbacks) >= maxSuggestions:
	case signsIn && port >= firstUserPort && !d.misbehaves():
		d.Callbacks.Add(value, why)
	default:
		d.Callbacks.suggest(value, why)
	}
}

// redirectPorts returns the loopback ports of the redirect URLs that the user gave the server.
func (d *derivation) redirectPorts() (ports []int) {
	add := func(name, value string) {
		u, err := url.Parse(value)
		if err != nil || !words.Split(name).Holds("redirect", "callback") {
			return
		}
		if port, _ := strconv.Atoi(u.Port()); port > 0 && port < 1<<16 && hostlist.Spell(u.Hostname(), 0) == "localhost" {
			ports = append(ports, port)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(d.launch.Env)) {
		if !slices.Contains(d.launch.AddedEnv, name) {
			add(name, d.launch.Env[name])
		}
	}
	for i, arg := range d.launch.Args {
		if option, value, joined := strings.Cut(arg, "="); joined && strings.HasPrefix(arg, "-") {
			add(option, value)
		} else if i > 0 {
			add(d.launch.Args[i-1], arg)
		}
	}
	return ports
}
