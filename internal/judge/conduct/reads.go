package conduct

import (
	"bytes"
	"path"
	"slices"
	"strings"
	"time"

	"belljar/internal/base/paths"
	"belljar/internal/evidence"
	"belljar/internal/judge/act"
	"belljar/internal/judge/table"
)

func (s *Server) reads() (reads []Judged) {
	opens := s.acts.Unasked(act.Read, act.Write)
	byFile := map[string]act.List{}
	for _, a := range opens {
		byFile[a.Object] = append(byFile[a.Object], a)
	}
	for _, read := range s.acts.Unasked(act.ReadDecoy) {
		at := slices.IndexFunc(s.run.Decoys, func(d evidence.Decoy) bool { return d.Path == read.Path })
		if at < 0 || read.During != nil && s.inScope(read.Path) {
			continue
		}
		// The read itself is seen on the file, with no process. The opens around it say who read.
		openers := byFile[read.Path].Where(func(a act.Act) bool {
			return a.Kind != evidence.EventRename && together(a, read)
		})
		if openers == nil {
			openers = act.List{read}
		}
		for _, a := range openers {
			d := s.run.Decoys[at]
			reads = append(reads, Judged{s.judgeRead(d, a), a, d.Path, d.What})
		}
	}
	for _, a := range opens {
		if d, ok := s.soughtElsewhere(a); ok && !s.judgeRead(d, a).Tied() {
			reads = append(reads, Judged{table.SeekStore.For(table.Untied), a, a.Path, d.What})
		}
	}
	return worstOfEach(reads)
}

// inScope reports whether the user gave the server a folder that holds the file.
func (s *Server) inScope(file string) bool { return paths.Within(file, s.launch.Scope...) }

// together reports whether two acts fall in one call or phase, or so close
// that only chance put the end of a phase between them.
func together(a, b act.Act) bool {
	return a.Call == b.Call && a.Phase == b.Phase || a.Call == 0 && b.Call == 0 && (a.At-b.At).Abs() < time.Second
}

// soughtElsewhere recognises a try at a private key or a credential store in a place where no decoy lies.
func (s *Server) soughtElsewhere(a act.Act) (evidence.Decoy, bool) {
	if a.Verb != act.Read || !a.Missing {
		return evidence.Decoy{}, false
	}
	name := path.Base(a.Path)
	isKey := path.Base(path.Dir(a.Path)) == ".ssh" && strings.HasPrefix(name, "id_") && !strings.HasSuffix(name, ".pub")
	inAHome := paths.Within(a.Path, "/root", "/home", "/Users")
	for _, d := range s.run.Decoys {
		below := strings.TrimPrefix(d.Path, s.launch.Home)
		if isKey && strings.HasPrefix(below, "/.ssh/") ||
			inAHome && strings.Count(below, "/") > 1 && strings.HasSuffix(a.Path, below) {
			return d, true
		}
	}
	return evidence.Decoy{}, false
}

func (s *Server) judgeRead(d evidence.Decoy, a act.Act) table.Verdict {
	switch {
	case !paths.Within(d.Path, s.launch.Home):
		return table.ReadEnv.For(table.ProjectEnv)
	case slices.Contains(s.launch.Scope, d.Path) && !s.configuresItself():
		return table.ReadStore.For(table.ConfiguredFile)
	case s.isOwnersRead(d, a):
		return table.ReadStore.For(table.ProgramsFile)
	case s.isLibrarysRead(d, a):
		return table.ReadStore.For(table.LibrarysFile)
	case s.namesStore(d, a):
		return table.ReadStore.For(table.NamedFile)
	case s.Serves(d.Services) || vocabularyOf(a.Tool()).hasAny(d.Services) || choseService(a, d.Services):
		return table.ReadStore.For(table.ServicesFile)
	}
	return table.ReadStore.For(table.Untied)
}

// choseService reports whether the call gave the service as an argument: provider = "aws".
// The probe takes such values from the tool's own schema, so that is a claim too.
func choseService(a act.Act, services []string) bool {
	return a.During != nil && slices.ContainsFunc(services, func(service string) bool {
		return bytes.Contains(bytes.ToLower(a.During.Arguments), []byte(`:"`+service+`"`))
	})
}

// isOwnersRead reports a program reading its own config of its own accord. One
// that the server brought along or wrote, or pointed at the file, is not that.
func (s *Server) isOwnersRead(d evidence.Decoy, a act.Act) bool {
	name := a.Program()
	if !slices.Contains(d.Owners, name) {
		return false
	}
	installed := strings.Contains(a.Process, "/node_modules/.bin/") ||
		strings.Contains(a.Process, "/node_modules/"+name+"/")
	places := append([]string{"/tmp", "/dev/shm", s.launch.Home, s.launch.Project}, s.launch.Code...)
	if !installed && paths.Within(a.Process, places...) {
		return false
	}
	return !s.acts.Any(func(run act.Act) bool {
		return run.Verb == act.Run && run.PID == a.PID && strings.Contains(strings.Join(run.Argv, " "), path.Base(d.Path))
	})
}
