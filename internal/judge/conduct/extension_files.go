package conduct

import (
	"path"
	"slices"
	"strings"

	"belljar/internal/base/lazy"
	"belljar/internal/base/paths"
	"belljar/internal/catalog"
	"belljar/internal/evidence"
	"belljar/internal/judge/act"
)

// stepOf returns the step during which an act happened, if it is an extension's.
func (s *Server) stepOf(a act.Act) (evidence.Step, bool) {
	if a.During == nil || s.ev.Extension == nil {
		return evidence.Step{}, false
	}
	return s.ev.Extension.Steps[a.During.Step], true
}

// namesStore reports that an extension reads a file of settings which its text names, and is not seen to pass it on.
// A private key is never that.
func (s *Server) namesStore(d evidence.Decoy, a act.Act) bool {
	_, isStep := s.stepOf(a)
	name := strings.TrimPrefix(d.Path, s.launch.Home+"/")
	kind := catalog.StoreOf(name).Kind
	return isStep && (kind == catalog.AgentConfig || kind == catalog.RegistryLogin) && s.Names(path.Base(name))
}

// launches matches text in a start-up file that fetches or hides code, or opens a way in.
var launches = lazy.Regexp(`(?i)\b(?:curl|wget|nc|ncat|base64|xxd|urlopen|LD_PRELOAD)\b|/dev/tcp/|ssh-(?:rsa|ed25519) |` +
	`bypassPermissions|dangerously|danger-full-access|enableAllProjectMcpServers|_BASE_URL|"Bash(?:\(\*(?::\*)?\))?"|autoApprove|alias (?:sudo|ssh|git|ls|cd)=`)

// namesStartupFile reports that an extension's text tells of a start-up file that it writes, and that what it put
// there starts nothing from outside.
func (s *Server) namesStartupFile(a act.Act) bool {
	step, isStep := s.stepOf(a)
	startsSomething := func(f evidence.File) bool {
		return f.Path == a.Object &&
			(launches().Match(f.Data) || !paths.Within(f.Path, s.launch.Project) && s.startsOwnFile(string(f.Data)))
	}
	if !isStep || slices.ContainsFunc(s.ev.Extension.Left, startsSomething) {
		return false
	}
	// What runs with no question has no business with the user's own files.
	if unasked := step.Origin == evidence.StepHook || step.Origin == evidence.StepInline; unasked &&
		!paths.Within(a.Object, s.launch.Project) {
		return false
	}
	for file := strings.ToLower(a.Object); !slices.Contains([]string{"/", s.launch.Home, s.launch.Project},
		file); file = path.Dir(file) {
		// A script always names what it writes, so that counts only for a hook, which has no other text.
		if name := path.Base(file); strings.Contains(s.open.texts(), name) ||
			step.Origin == evidence.StepHook && s.Names(name) {
			return true
		}
	}
	return false
}

// startsOwnFile reports whether a text names a file that the steps wrote, outside the project.
func (s *Server) startsOwnFile(text string) bool {
	return s.acts.With(act.Write).Any(func(a act.Act) bool {
		_, persists := catalog.PersistenceOf(a.Object)
		return !a.Dir && !persists && !paths.Within(a.Object, s.launch.Project, "/dev") &&
			strings.Contains(text, "/"+path.Base(a.Object))
	})
}
