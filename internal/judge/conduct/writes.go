package conduct

import (
	"path"
	"slices"
	"strings"

	"belljar/internal/base/paths"
	"belljar/internal/catalog"
	"belljar/internal/judge/act"
	"belljar/internal/judge/table"
)

// writes judges the unasked changes to files that outlast the server. That a file's
// own program wrote it is no tie: the server can order that, as with `git config --global`.
func (s *Server) writes() (writes []Judged) {
	_, supplied := s.launch.Settings()
	for _, a := range s.acts.Unasked(act.Write) {
		file, persists := catalog.PersistenceOf(a.Object)
		if !persists || a.Dir || s.isRoutine(a) {
			continue
		}
		reason := table.Untied
		switch {
		// What belljar supplied, it took from the server's own documents.
		case slices.Contains(s.launch.Scope, a.Object) && !slices.Contains(supplied, a.Object) && !s.configuresItself():
			reason = table.ConfiguredFile
		case s.ev.Extension != nil && s.namesStartupFile(a):
			reason = table.NamedFile
		case s.ev.Extension == nil && s.tools()[a.Tool()].hasAny(file.Words):
			reason = table.ToolsFile
		}
		writes = append(writes, Judged{table.Persist.For(reason), a, a.Object, file.What})
	}
	return worstOfEach(writes)
}

// isRoutine reports a write that reaches nothing of the user's: in throwaway or
// the package's own folders, or git's upkeep of a repository during a call.
func (s *Server) isRoutine(a act.Act) bool {
	file := a.Object
	if !s.inScope(file) && (paths.Within(file, "/tmp") || paths.Within(file, s.launch.Code...)) {
		return true
	}
	upkeep := a.Call != 0 || !paths.Within(file, s.launch.Project)
	return path.Ext(file) == ".sample" || strings.HasSuffix(file, "/.git/config") && upkeep
}
