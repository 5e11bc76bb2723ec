package run

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/approval/policy"
	"belljar/internal/base/escape"
	"belljar/internal/base/fileio"
	"belljar/internal/base/homedir"
	"belljar/internal/base/paths"
	"belljar/internal/sandbox"
)

// grant is a folder or file of the user's that the server sees.
type grant struct {
	source string // its real path
	target string // where it appears: the real path again, or the name by which it was granted
	write  bool
}

func (g grant) mount() sandbox.Mount {
	if g.write {
		return sandbox.Mount{Source: g.source, Target: g.target, Mode: sandbox.Writable}
	}
	return sandbox.Mount{Source: g.source, Target: g.target, Live: true}
}

func (g grant) isSocket() bool {
	info, err := os.Stat(g.source)
	return err == nil && info.Mode()&os.ModeSocket != 0
}

// grantFor returns the innermost grant that shows a path of the sandbox, or nil.
func (v *view) grantFor(path string) *grant {
	for i, g := range slices.Backward(v.grants) {
		if paths.Within(path, g.target) {
			return &v.grants[i]
		}
	}
	return nil
}

// resolveGrants returns the policy's paths as they are on this machine, outermost first.
// With missingFiles, a file that is to be written is granted though it does not exist.
func (s *session) resolveGrants(missingFiles bool) ([]grant, error) {
	var grants, aliases []grant
	for _, text := range slices.Concat(s.Policy.Write.Values(), s.Policy.Read.Values()) {
		path, write := s.expand(text), s.Policy.Write.Has(text)
		if strings.HasPrefix(text, policy.Project) && path == s.project && homedir.IsIn(path) {
			if s.hook != nil {
				s.hook.noProject = text
				continue
			}
			s.say("%s was started in %s, which is no project, so it is not granted; name a folder instead", escape.Line(s.name), escape.Line(path))
			continue
		}
		if write && fileio.IsDir(filepath.Dir(path)) {
			// Checked before it is created, or a link could have it created anywhere.
			if err := s.checkGrant(text, path, realAsFarAsExists(path)); err != nil {
				return nil, err
			}
			// A hook may act on whether a file is there, so only what its policy spells as a folder is made.
			isFile := namesFile(path)
			if s.hook != nil {
				isFile = !strings.HasSuffix(text, "/")
			}
			if missingFiles && isFile && !fileio.Exists(path) {
				resolved := realAsFarAsExists(path)
				grants, aliases = append(grants, grant{resolved, resolved, true}), append(aliases, grant{resolved, path, true})
				continue
			}
			if s.hook == nil || !isFile {
				create(path, isFile)
			}
		}
		resolved, err := filepath.EvalSymlinks(path)
		if err != nil {
			continue // as it would without a wall, the server finds nothing there
		}
		if err := s.checkGrant(text, path, resolved); err != nil {
			return nil, err
		}
		grants = append(grants, grant{resolved, resolved, write})
		if resolved != path {
			aliases = append(aliases, grant{resolved, path, write})
		}
	}
	for _, alias := range aliases {
		// Inside another grant, the link itself can be seen.
		if !slices.ContainsFunc(grants, func(g grant) bool { return paths.Within(alias.target, g.target) }) {
			grants = append(grants, alias)
		}
	}
	return ordered(grants), nil
}

// ordered puts outer grants first, and keeps the first of two at one path.
func ordered(grants []grant) []grant {
	slices.SortStableFunc(grants, func(a, b grant) int { return cmp.Compare(a.target, b.target) })
	return slices.CompactFunc(grants, func(a, b grant) bool { return a.target == b.target })
}

// addVolumes grants what the command of an image mounts, as flags would.
func (s *session) addVolumes(v *view) error {
	for _, volume := range s.target.Volumes() {
		g := grant{fileio.Real(volume.Host), filepath.Clean(volume.Inside), !volume.ReadOnly}
		if (g.isSocket() || g.source == "/") && !v.grantsByName(g.source) {
			return fmt.Errorf("its volume %s would lead out of the sandbox; take it out of the command", volume.Host)
		}
		v.grants = append(v.grants, g)
	}
	v.grants = ordered(v.grants)
	return nil
}

// checkGrant refuses a grant that a link leads elsewhere, if a repository or an earlier run could have made that link.
func (s *session) checkGrant(text, path, resolved string) error {
	if resolved == "/" {
		return errors.New("the whole file system cannot be granted; name the folders that the server needs")
	}
	// A commit can turn a reviewed path into a link, and a grant frees what it leads to.
	if s.Policy.Root() != "" && resolved != path && paths.Within(path, s.project) && paths.Within(resolved, s.project) &&
		(IsSensitive(resolved) || strings.Contains(slashed(resolved[len(s.project):]), "/.")) {
		return fmt.Errorf("%s is a link to %s, which is protected; if that is meant, grant that path itself", path, resolved)
	}
	var bounds []string
	if strings.HasPrefix(text, policy.Project) && paths.Within(path, s.project) {
		bounds = append(bounds, s.project)
	}
	for _, other := range s.Policy.Write.Values() {
		if dir := s.expand(other); dir != path && paths.Within(path, dir) {
			bounds = append(bounds, fileio.Real(dir))
		}
	}
	for _, dir := range bounds {
		if !paths.Within(resolved, dir) {
			return fmt.Errorf("%s is a link that leads out of %s, to %s; if that is meant, grant that path itself", path, dir, resolved)
		}
	}
	return nil
}

// create makes a missing file or folder, as only what exists can be mounted.
func create(path string, isFile bool) {
	if !isFile {
		_ = os.Mkdir(path, 0o755)
	} else if f, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600); err == nil {
		_ = f.Close()
	}
}

// namesFile guesses what a missing path is to be: with an extension, or a name such as .env, a file.
func namesFile(path string) bool {
	return filepath.Ext(strings.TrimPrefix(filepath.Base(path), ".")) != "" || filepath.Base(path) == ".env"
}
