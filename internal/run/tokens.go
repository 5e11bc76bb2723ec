package run

import (
	"slices"
	"strings"

	"belljar/internal/acquire"
	"belljar/internal/base/clip"
	"belljar/internal/base/hostlist"
	"belljar/internal/base/lazy"
	"belljar/internal/run/denial"
	"belljar/internal/run/relay"
	"belljar/internal/run/tokenproxy"
	"belljar/internal/sandbox"
	"belljar/internal/secret"
	"belljar/internal/secret/binding"
)

// keepSecretsOut gives a sandbox placeholders, and the proxy that swaps them and limits requests.
// With no bound secret and no limited host, it changes nothing.
func (s *session) keepSecretsOut(spec *sandbox.Spec, plan *acquire.Plan, features sandbox.Features) {
	withheld := s.withheldSecrets(spec.Command)
	s.putPlaceholders(spec, withheld)
	limited, _ := hostlist.Parse(s.Policy.Limited.Values())
	if len(withheld)+len(limited) == 0 || !features.Network {
		return
	}
	trust := trustOf(spec.Env, plan.Root != "" || plan.Workshop != nil)
	cfg := tokenproxy.Config{
		Bindings: binding.All(s.Policy.Secrets.Values()), Limited: limited, Rules: binding.Rules(s.Policy.Requests.Values()),
		Roots: trust.roots, Report: s.reporter.refusedRequest, Decided: s.journal.decided,
	}
	for _, w := range withheld {
		cfg.Secrets = append(cfg.Secrets, w.Secret)
	}
	s.proxy = tokenproxy.New(cfg)
	spec.Network.Intercept = s.proxy.Intercept
	trust.extend(spec, plan, s.proxy.Authority())
}

func (r *reporter) refusedRequest(refusal tokenproxy.Refusal) {
	e := denial.Entry{Kind: denial.Request, Subject: refusal.Request, Reason: clip.Head(refusal.Why, 500)}
	switch {
	case refusal.Bind != "" && r.isForeignHost(refusal.Bind):
		e.Reason += "; that host is not the token's issuer"
	case refusal.Bind != "":
		e.Remedy = r.remedy("--secret", refusal.Bind)
	case refusal.Hold != "":
		e.Remedy = r.remedy("--hold", refusal.Hold)
	case binding.CheckRule(refusal.Rule) == nil && len(refusal.Rule) < 500:
		e.Remedy = r.remedy("--allow-request", refusal.Rule)
	}
	r.deny(e)
}

// isForeignHost reports a binding that would give a known issuer's token to another host, which no remedy may suggest.
func (s *session) isForeignHost(text string) bool {
	b, _ := binding.Parse(text)
	host, _, _ := strings.Cut(b.Host, ":")
	issuers := secret.Issuers(b.Name, s.passed()[b.Name])
	isBound := func(old binding.Binding) bool { return old.Name == b.Name && old.Host == b.Host }
	return issuers != nil && !slices.ContainsFunc(binding.All(s.Policy.Secrets.Values()), isBound) &&
		!hostlist.Under(host, issuers...)
}

// failedSignIn is how servers pass on a service's refusal of a credential.
var failedSignIn = lazy.Regexp(`(?i)\b40[13]\b|unauthori[sz]ed|unauthenticated|authentication failed|` +
	`bad credentials|invalid[ _](?:api[ _]?)?(?:key|token|auth)`)

// explainSignIn explains a failure to sign in at a host whose traffic is not read, where a placeholder cannot be seen.
func (r *reporter) explainSignIn(reply relay.Reply) {
	const shortReply = 2048 // an error that is not marked as one
	names := r.Policy.Withheld()
	if r.proxy == nil || len(names) == 0 || !reply.Failed && len(reply.Response) > shortReply {
		return
	}
	host, only := r.proxy.OnlyUnreadSince(reply.Began)
	// The reply's id may be any number.
	_, text, _ := strings.Cut(reply.Response, `"text"`)
	if reply.Failed {
		text = clip.Head(reply.Response, 2*shortReply)
	}
	if !only || !failedSignIn().MatchString(text) {
		return
	}
	bind := binding.To(names[0], host.Host, int(host.Port), binding.Place{})
	refusal := tokenproxy.Refusal{
		Request: "to sign in at " + bind.Host, Bind: bind.String(),
		Why: "the server has only a placeholder for " + clip.Few(names) + ", and no secret is bound to that host",
	}
	if len(names) > 1 { // it cannot be seen which was sent
		refusal.Bind, refusal.Why = "", refusal.Why+"; if one belongs there, bind it with 'belljar allow --secret'"
	}
	r.refusedRequest(refusal)
}
