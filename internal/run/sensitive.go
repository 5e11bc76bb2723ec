package run

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"belljar/internal/approval/ceiling"
	"belljar/internal/base/appdir"
	"belljar/internal/base/fileio"
	"belljar/internal/base/ownpath"
	"belljar/internal/base/paths"
	"belljar/internal/catalog"
	"belljar/internal/sandbox/filerule"
)

// sensitiveNames are the catalogue's names, as rules.
func sensitiveNames() filerule.Names {
	s := catalog.Sensitive()
	return filerule.Names{
		Hidden: s.Masked, Files: s.MaskedFiles, Except: s.NotMasked,
		IfKey: s.MaskedIfKey, IfSecret: s.MaskedIfSecret, Protected: s.Protected,
	}
}

var byName = sync.OnceValue(func() *filerule.Judge { return filerule.New(filerule.Rules{Names: sensitiveNames()}) })

// shield is how a path inside a granted folder is kept from the server.
type shield int

const (
	unshielded shield = iota
	frozen            // can be read, not changed: something outside the sandbox obeys it
	masked            // cannot be read: it holds credentials, or is a way out
)

// shieldFor says how a file or folder, given by its real path, is to be shielded for its own name.
func shieldFor(path string, kind fs.FileMode) shield {
	v := byName().OfName(hostFile(path, path, kind&^fs.ModeSymlink))
	switch {
	case v.Hidden, kind&(fs.ModeSocket|fs.ModeNamedPipe) != 0:
		return masked
	case v.Protected, filepath.Base(path) == "hooks" && isInGit(filepath.Dir(path)):
		return frozen
	}
	return unshielded
}

// IsSensitive reports whether a path is hidden or protected in a granted folder, unless it is granted itself.
func IsSensitive(path string) bool { return shieldFor(path, 0) != unshielded }

// hostFile describes a file of this machine that the sandbox shows at a path.
func hostFile(inside, source string, kind fs.FileMode) filerule.File {
	return filerule.File{Path: slashed(inside), Type: kind, Peek: func() []byte {
		data, _ := fileio.Read(source, filerule.PeekSize)
		return data
	}}
}

// slashed spells an absolute path of any system as rules take it.
func slashed(file string) string { return filepath.ToSlash(filepath.Join("/", file)) }

func isInGit(dir string) bool { return strings.Contains(dir+"/", ".git/") }

// addSensitivePaths adds what no name gives away.
func (s *session) addSensitivePaths(v *view) {
	if len(v.grants)+len(v.saves) == 0 {
		return
	}
	found := s.ownFiles()
	for _, path := range slices.Concat(s.agentConfigs(), v.obeyed) {
		found[path] = max(found[path], frozen)
	}
	for _, path := range v.offLimits.Secrets {
		found[path] = masked
	}
	// A link can give a file with a plain name a sensitive one. These are the folders where that is common.
	for _, g := range v.grants {
		for _, top := range []string{g.source, s.project, s.home} {
			for _, dir := range []string{"", ".config", ".github", ".git", ".git/hooks"} {
				if paths.Within(top, g.source) || top == s.home && g.write {
					addLinked(filepath.Join(top, dir), found)
				}
			}
		}
	}
	for _, path := range slices.Sorted(maps.Keys(found)) {
		if found[path] == masked {
			v.rules.Hidden = append(v.rules.Hidden, slashed(path))
		} else {
			v.rules.Protected = append(v.rules.Protected, slashed(path))
		}
	}
}

// addLinked adds what the sensitive links in one folder lead to.
func addLinked(dir string, found map[string]shield) {
	if !fileio.IsDir(dir) {
		return
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.Type() != fs.ModeSymlink {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		kind, leadsTo := fs.FileMode(0), fileio.Real(path)
		if info, err := os.Stat(path); err == nil {
			kind = info.Mode().Type()
		} else if leadsTo, err = os.Readlink(path); err != nil {
			continue
		} else {
			// It leads nowhere yet, and the server must not be the one to change that.
			if !filepath.IsAbs(leadsTo) {
				leadsTo = filepath.Join(fileio.Real(dir), leadsTo)
			}
			leadsTo = realAsFarAsExists(leadsTo)
		}
		if how := shieldFor(path, kind); how > found[leadsTo] {
			found[leadsTo] = how
		}
	}
}

// ownFiles returns belljar's own files. Through them a server could widen its policy, or read another's state.
// The folders that the ceiling forbids are hidden with them.
func (s *session) ownFiles() map[string]shield {
	self, _ := os.Executable()
	own := map[string]shield{}
	for path, how := range map[string]shield{
		appdir.Config(): masked, appdir.State(): masked, appdir.Cache(): frozen,
		self: frozen, ownpath.LinuxBuild(self, runtime.GOARCH): frozen,
		s.Policy.Path: frozen, s.Lock: frozen, ceiling.File: frozen,
	} {
		if path == "" {
			continue
		}
		path, _ = filepath.Abs(path)
		if slices.Contains([]string{appdir.Config(), appdir.Cache()}, path) {
			_ = os.MkdirAll(path, 0o700) // otherwise the server could create it, with contents of its choice
		}
		own[fileio.Real(path)] = how
	}
	for _, dir := range slices.Concat(s.otherOwnFolders(), s.ceiling.Paths(s.project)) {
		own[fileio.Real(dir)] = masked
	}
	return own
}
