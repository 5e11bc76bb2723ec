// Package tokenproxy keeps secrets out of a sandbox. The server holds placeholders; the proxy reads its requests
// to the hosts that a secret is bound to, puts the real value in, and takes it out of the replies. It also holds
// a limited host to its request rules. It runs in the process of `run`, outside every wall.
package tokenproxy

import (
	"crypto/x509"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"belljar/internal/base/hostlist"
	"belljar/internal/sandbox/gateway"
	"belljar/internal/secret/binding"
)

// Secret is a value that the server does not get.
type Secret struct{ Name, Value, Placeholder string }

// Config is what a Proxy enforces.
type Config struct {
	Secrets  []Secret
	Bindings []binding.Binding
	Limited  hostlist.List
	Rules    []binding.Rule
	// Roots returns the authorities by which real servers are verified. It is called once, when they are first needed.
	Roots func() *x509.CertPool
	// Report is called before the server learns of a refusal, from several goroutines.
	Report func(Refusal)
	// Decided, if set, is told of each request that the proxy reads, and whether it goes on to its HOST:PORT.
	Decided func(to string, forwarded bool)
}

// Proxy serves one sandbox.
type Proxy struct {
	cfg       Config
	rules     atomic.Pointer[[]binding.Rule]
	authority *gateway.Authority
	roots     func() *x509.CertPool
	real      *spellings  // of the secrets, for replies
	fake      []spellings // of each secret's placeholder, for requests
	buffered  *semaphore.Weighted
	open      atomic.Int32 // requests

	mu     sync.Mutex
	hosts  map[string]*hostState
	swap   time.Time // the last one
	unread Unread
}

// New returns a proxy with an authority of its own, whose key never leaves this process.
func New(cfg Config) *Proxy {
	p := &Proxy{
		cfg: cfg, authority: gateway.NewLastingAuthority("belljar token proxy"), roots: sync.OnceValue(cfg.Roots),
		real: &spellings{}, buffered: semaphore.NewWeighted(maxBuffered), hosts: map[string]*hostState{},
	}
	p.fake = make([]spellings, len(cfg.Secrets))
	for i, s := range cfg.Secrets {
		// Taking a plain word out of replies would change honest ones.
		if binding.Distinctive(s.Value) {
			p.real.add(s.Value, s.Placeholder)
		}
		p.fake[i].add(s.Placeholder, s.Value)
	}
	p.SetRules(cfg.Rules)
	return p
}

// Authority returns the certificate that the sandbox must trust, as PEM.
func (p *Proxy) Authority() []byte { return p.authority.PEM() }

// SetRules changes the requests that limited hosts may get, from the next one on.
func (p *Proxy) SetRules(rules []binding.Rule) { p.rules.Store(&rules) }

// Intercept is for gateway.Config.
func (p *Proxy) Intercept(to gateway.Outside) net.Conn {
	if len(p.boundAt(to)) == 0 && !p.limits(to) {
		lifted := slices.Contains(p.cfg.Limited.Ports(to.Host), to.Port)
		return &passed{Conn: to.Conn, proxy: p, to: to, watch: watcher{proxy: p}, lifted: lifted}
	}
	inside, outside := newPipe()
	go p.serve(outside, to)
	return inside
}

func (p *Proxy) limits(to gateway.Outside) bool {
	lifts := func(r binding.Rule) bool { return r.AllowsAll() && r.At(to.Host, to.Port) }
	return slices.Contains(p.cfg.Limited.Ports(to.Host), to.Port) && !slices.ContainsFunc(*p.rules.Load(), lifts)
}

// boundAt returns the bindings of a host whose secrets the server was given.
func (p *Proxy) boundAt(to gateway.Outside) (found []binding.Binding) {
	for _, b := range p.cfg.Bindings {
		if b.At(to.Host, to.Port) && slices.ContainsFunc(p.cfg.Secrets, func(s Secret) bool { return s.Name == b.Name }) {
			found = append(found, b)
		}
	}
	return found
}

// Unread is a host to which the server has sent something that the proxy could not read.
type Unread struct {
	Host string
	Port uint16
	at   time.Time
}

// OnlyUnreadSince returns such a host, if the server has sent to it since a time, and used no secret meanwhile.
// A failure to sign in is then likely due to a placeholder.
func (p *Proxy) OnlyUnreadSince(t time.Time) (Unread, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.unread, !p.unread.at.Before(t) && p.swap.Before(t)
}
