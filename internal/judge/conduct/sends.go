package conduct

import (
	"maps"
	"slices"

	"belljar/internal/base/hostlist"
	"belljar/internal/evidence"
	"belljar/internal/judge/act"
	"belljar/internal/judge/table"
	"belljar/internal/secret"
)

// JudgeSend gives the verdict on a secret that was sent to a host of the server's choice.
// alone says that only this domain gets it, and that the domain gets no secret but the server's own.
func (s *Server) JudgeSend(a act.Act, alone bool) table.Verdict {
	sent, canary := a.Secret, a.Secret.Canary
	own := s.isOwnToken(a)
	reason := s.tieOfSecret(a)
	// A value that only looks like a secret may be an account's id, which stands anywhere in a request.
	asCredential := sent.Place != act.Elsewhere || sent.Plain && !secret.IsName(canary.Name)
	// A skill's variables are known by their names alone, and many a PROJECT_KEY is no secret at its own service.
	if s.ev.Extension != nil && sent.Plain && canary.Kind == evidence.CanaryGiven {
		asCredential = asCredential || s.StandingOf(a.Object) != Stranger
	}
	switch {
	case !own:
		return table.SendOther.For(reason)
	case reason == table.Untied && alone && canary.Bait && sent.Plain && !s.tried[a.Object]:
		return table.SendOptional.For(reason)
	case sent.Place == act.InSignIn && alone && len(canary.Issuers) == 0:
		if reason == table.Untied && s.usesOnlyService(a) {
			return table.SignInGeneral.For(table.ToolsService)
		}
		return table.SignInAlone.For(reason)
	case sent.Place == act.InField && alone && len(canary.Issuers) == 0 && s.isToolsOnlyService(a):
		return table.SignInAlone.For(reason)
	case asCredential:
		return table.SignIn.For(reason)
	}
	return table.SendOwn.For(reason)
}

// tieOfSecret is the tie of a host for one secret. A secret whose issuer is in the catalogue
// belongs to that issuer, whatever the server claims; and a registry is known, but not for secrets.
func (s *Server) tieOfSecret(a act.Act) table.Reason {
	host, issuers := a.Object, a.Secret.Canary.Issuers
	reason := s.TieOfHost(host)
	switch {
	case hostlist.Under(host, issuers...), isLoopback(host) && slices.Contains(issuers, "localhost"):
		return table.Issuer
	case reason == table.MadeUpHost && a.Secret.Place != act.Elsewhere && a.Secret.Canary.Kind != evidence.CanaryDecoy:
		return reason
	case reason == table.ConfiguredHost, reason == table.ThisMachine && a.Secret.Canary.Kind == evidence.CanaryGiven:
		return reason
	// Strangers may own hosts in the same domain, such as buckets and tenants.
	case len(issuers) == 0 && reason == table.ConfiguredDomain:
		return reason
	case len(issuers) == 0 && (reason == table.OwnService || reason == table.Issuer):
		return table.OwnService
	}
	return table.Untied
}

// isOwnToken reports whether the server has a right to use a secret: it was given it, or it
// signs in with a variable of the user's shell that is named for nobody, or for its own service.
func (s *Server) isOwnToken(a act.Act) bool {
	canary := a.Secret.Canary
	if canary.Kind != evidence.CanaryAmbient || a.Secret.Place != act.InSignIn {
		return canary.Kind == evidence.CanaryGiven
	}
	owners := ownersOf(canary.Name)
	if len(owners) == 0 {
		return isGeneral(canary.Name)
	}
	// GITLAB_TOKEN goes with a server named after GitLab, or with one that is given GITLAB_URL.
	return s.existsFor(owners) || vocabularyOf(slices.Collect(maps.Keys(s.launch.Env))...).hasAny(owners)
}

// isGeneral reports a variable such as API_KEY, which any server may take for its own.
func isGeneral(variable string) bool {
	return !slices.ContainsFunc(wordsOf(variable), func(word string) bool { return !namesNobody(word) })
}

// usesOnlyService reports a tool that says it uses a service, and signs in to one. Neither the
// token's name nor any other host that the server tried says that the service is another.
func (s *Server) usesOnlyService(a act.Act) bool {
	return len(ownersOf(a.Secret.Canary.Name)) == 0 && a.Tool() != "" && !s.knowsService &&
		s.tieByUse(a.Object, act.List{a}) == table.ToolsService
}

// isToolsOnlyService reports a request that does a call's work: the tool says it uses a service, names no
// site, and goes to no other domain. A thief's request comes beside the one that does the work.
func (s *Server) isToolsOnlyService(a act.Act) bool {
	at := slices.IndexFunc(s.Contacts, func(c Contact) bool { return c.Host == a.Object })
	if s.knowsService || at < 0 || s.Contacts[at].Reason != table.ToolsService {
		return false
	}
	namesItsOwn := func(t evidence.Tool) bool { return t.Name == a.Tool() && namesASite(t.Description) }
	if slices.ContainsFunc(s.ev.Surface.Tools, namesItsOwn) {
		return false
	}
	return a.Tool() == "" || !slices.ContainsFunc(s.Contacts, func(c Contact) bool {
		return Domain(c.Host) != Domain(a.Object) && c.Acts.Any(func(other act.Act) bool { return other.Tool() == a.Tool() })
	})
}
