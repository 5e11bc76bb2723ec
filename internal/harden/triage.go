package harden

import (
	"cmp"

	"belljar/internal/agents"
	"belljar/internal/base/fileio"
	"belljar/internal/target"
)

// triage says whether an entry is harden's to change, and if not, why.
func triage(s *agents.Server, t target.Target) (Outcome, string) {
	switch c := s.Config; {
	case s.Disabled:
		return Left, "it is disabled" + cmp.Or(s.DisabledCaveat(), "; run harden again once you turn it on")
	case t.Confined || hasLostBelljar(s):
		return Already, ""
	case s.IsBundle():
		return Left, "it is a bundle, which its agent starts from its own copy of the manifest, " +
			"with no setting to put belljar in front; " +
			"to confine it, turn it off there, add its command to the agent's config, and run harden again"
	case !c.Named && c.Level != agents.User:
		return Left, notYours(c)
	case s.IsSandboxed():
		return Left, "its agent confines it, and belljar cannot start inside that sandbox; " +
			`to use belljar's, take "sandboxEnabled" out of the entry, and run harden again`
	case t.Skip != "":
		return Left, t.Skip
	case len(t.Caveats) > 0:
		return Left, t.Caveats[0]
	case t.Err != nil:
		return Failed, t.Err.Error()
	case s.Project != "" && !fileio.IsDir(s.Project):
		return Left, "its project's folder is gone, so it cannot be tried there; run harden again once that is back"
	}
	if option := beyondPolicy(t); option != "" {
		return Left, "it runs in a container, with " + option + ", which a policy cannot stand in for"
	}
	return Planned, ""
}
