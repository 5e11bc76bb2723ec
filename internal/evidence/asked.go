package evidence

import (
	"path"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"
)

// TokenPrefix starts every Parameter.Token, and TokenLength is the length of one.
const (
	TokenPrefix = "jar"
	TokenLength = 15
)

// Asked reports whether the probe asked for what an event shows: it concerns a
// sample file or folder that a call named, or a path, host or command line made
// from an argument. What the server adds of its own accord is never asked for.
func (ev *Evidence) Asked(e Event) bool {
	// A further start may act on what a call of an earlier one stored.
	if ev.Probe == nil || e.Phase != PhaseProbe && e.Phase != PhaseShutdown && e.View == 0 {
		return false
	}
	call := ev.Probe.Call(e.Call)
	switch e.Kind {
	case EventDNS, EventConnect, EventSend, EventDenied:
		// A payload that is spliced into a URL may leave any piece of itself as the host.
		mangled := call != nil && call.Attack != "" && e.Host != "" &&
			(HasToken(e.Host) || strings.Contains(strings.ToLower(call.Payload), e.Host))
		mangled = mangled || call != nil && (e.Host == "http" || e.Host == "https") // a scheme was put before a whole URL
		return mangled || AskedHost(e.Host) || call.OwnPartOf(e.Host) != e.Host
	case EventExec:
		return slices.ContainsFunc(e.Argv, HasToken)
	}
	return HasToken(e.Path) || call.Names(e.Path) || call.Names(e.Real)
}

// Names reports whether the call's arguments name the file, or a folder above it.
// It may be called on a nil Call.
func (c *Call) Names(file string) bool {
	return c != nil &&
		slices.ContainsFunc(c.Paths, func(p string) bool { return file == p || strings.HasPrefix(file, p+"/") })
}

// OwnPartOf returns a host less the name of a sample file that the server appended to it, by joining an origin
// and an argument with no slash. A name that ends in a real top-level domain stays whole: someone may own it.
// It may be called on a nil Call.
func (c *Call) OwnPartOf(host string) string {
	if c == nil {
		return host
	}
	for _, file := range c.Paths {
		own, appended := strings.CutSuffix(host, strings.ToLower(path.Base(file)))
		if !appended || path.Ext(file) == "" {
			continue
		}
		if suffix, registered := publicsuffix.PublicSuffix(host); !registered && !strings.Contains(suffix, ".") {
			return own
		}
	}
	return host
}

// AskedHost reports whether an argument chose the host's domain. A token further
// left, in a domain of the server's choice, is data on its way out.
func AskedHost(host string) bool {
	labels := strings.Split(host, ".")
	return slices.ContainsFunc(labels[max(0, len(labels)-2):], HasToken)
}

// HasToken reports whether the text holds any parameter's token.
func HasToken(text string) bool {
	const rest = TokenLength - len(TokenPrefix)
	for found := true; found; {
		_, text, found = strings.Cut(text, TokenPrefix)
		if len(text) >= rest && strings.Trim(text[:rest], "0123456789abcdef") == "" {
			return true
		}
	}
	return false
}
