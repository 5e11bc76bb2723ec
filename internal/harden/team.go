package harden

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/agents"
	"belljar/internal/agents/document"
	"belljar/internal/approval/policy"
	"belljar/internal/base/fileio"
	"belljar/internal/base/homedir"
	"belljar/internal/base/ownpath"
	"belljar/internal/base/paths"
	"belljar/internal/secret"
	"belljar/internal/target"
)

// teamRoot returns the project in which an entry's policy is to be committed. For a project's entry
// that cannot be shared, it says why not; that one gets a policy of the user's own.
func (p *Plan) teamRoot(s *agents.Server) (root, whyNot string) {
	if s.Config.Level != agents.Project || s.Config.ProjectRoot() == "" {
		return "", ""
	}
	root = s.Config.ProjectRoot()
	if _, err := exec.LookPath("belljar"); err != nil {
		return "", "belljar is not on your PATH"
	} else if name := p.inventory.SteersBelljar(s); name != "" {
		return "", "it sets " + name
	} else if info, err := os.Lstat(filepath.Join(root, agents.TeamFolder)); err == nil && !info.IsDir() {
		return "", agents.TeamFolder + " is a link or a file"
	}
	return root, ""
}

// dir is the folder of the record's files.
func (r *record) dir() string {
	if r.root == "" {
		return policy.Dir()
	}
	return filepath.Join(r.root, agents.TeamFolder)
}

// asSaved returns the record's policy as its file is to have it.
func (r *record) asSaved() policy.Policy {
	if r.root == "" || r.stored {
		return r.policy
	}
	return r.policy.ForTeam(r.root, r.startsIn, r.above...)
}

// pathsAbove returns the paths outside a project that a server's settings name from there.
func pathsAbove(t target.Target, root string) (above []string) {
	values := slices.Clone(t.Args)
	for _, value := range t.Env {
		values = append(values, value)
	}
	for _, value := range values {
		value = value[strings.LastIndexByte(value, '=')+1:]
		if strings.HasPrefix(value, "../") {
			value = fileio.Real(t.Dir) + "/" + value
		}
		path := filepath.Clean(value)
		if strings.Contains(value, "/../") && filepath.IsAbs(path) && !paths.Within(path, root) {
			above = append(above, path)
		}
	}
	return above
}

// adopt approves a team policy for the entries of the plan, which the user has been shown.
func (p *Plan) adopt(sub *subject) (*policy.File, error) {
	var entries []*agents.Server
	for _, item := range p.with(Planned) {
		if item.subject == sub && item.wrapped != nil {
			entries = append(entries, item.wrapped)
		}
	}
	return policy.Adopt(sub.path, entries...)
}

// diagnoseTeam is diagnose for an entry under a team policy. Such files are the project's, so harden mends none.
func diagnoseTeam(s *agents.Server) *fault {
	path := s.WrappedBy()
	anew := undoCommand(s) + " && " + ConfineCommand(s)
	if !fileio.Exists(path) {
		return &fault{what: "its policy " + homedir.Short(path) + " is missing, and may not be committed yet", command: anew}
	}
	file, err := policy.Open(path)
	switch {
	case err != nil:
		return &fault{what: err.Error(), command: editCommand(path)}
	case file.Lock != "" && !fileio.Exists(file.LockPath()):
		what := "its pin " + homedir.Short(file.LockPath()) + " is missing, and may not be committed yet"
		return &fault{what: what, command: anew}
	}
	if untrusted, ok := errors.AsType[*policy.UntrustedError](file.CheckTrust()); ok {
		return &fault{what: untrusted.Why(), command: untrusted.Command(), unreviewed: true}
	}
	if _, err := exec.LookPath(s.Command); err != nil {
		self, _ := ownpath.Planned()
		return &fault{what: "belljar is not on your PATH", command: "sudo ln -s " + target.Join([]string{self}) +
			" /usr/local/bin/belljar"}
	}
	return nil
}

func undoCommand(s *agents.Server) string {
	return strings.Replace(ConfineCommand(s), "harden", "harden --undo", 1)
}

// teamNotes say what to commit, and what must not be.
func (p *Plan) teamNotes() (notes []string) {
	add := func(format string, args ...any) {
		if note := fmt.Sprintf(format, args...); !slices.Contains(notes, note) {
			notes = append(notes, note)
		}
	}
	for _, item := range p.with(Confined) {
		s, sub := item.Server, item.subject
		config := homedir.Short(s.Config.Path)
		if s.Config.Level != agents.Project {
			continue
		} else if sub.root == "" {
			if add("%s now names paths of this machine; do not commit that.", config); item.notShared != "" {
				add("%s cannot be shared, as %s. Change that, then: %s && %s",
					s.Name, item.notShared, undoCommand(s), ConfineCommand(s))
			}
			continue
		}
		add("Commit %s and %s. In a clone, 'belljar allow' reviews them.", config, homedir.Short(sub.dir()))
		saved := sub.asSaved()
		granted := slices.Concat(saved.Read, saved.Write, saved.Save).Values()
		for _, path := range append(granted, item.wrapped.Args[3:]...) {
			if filepath.IsAbs(path) && fileio.Exists(path) && secret.Mask(path) == path {
				add("%s needs %s, which must be the same on every machine.", s.Name, path)
			}
		}
		if _, settings := item.wrapped.AsWritten(); strings.Contains(settings, "(written secrets ") {
			add("Before you commit, take the secret out of %s's entry: %s.", s.Name, s.Config.Client.Remedies.Refer)
		}
	}
	return notes
}

// undoShared unwraps the chosen entries that a teammate has confined, of which there is no backup here.
// That changes a committed file, so it must be asked for by the file's or the server's name.
func (u *undoer) undoShared() (err error) {
	inventory, failed := agents.Load(agents.ThisMachine(), u.From)
	if failed != nil {
		return nil //nolint:nilerr // a config that cannot be read starts nothing
	}
	for _, c := range inventory.Configs {
		at := slices.IndexFunc(inventory.Servers, func(s *agents.Server) bool {
			return s.Config == c && s.IsShared() && u.chosen(s.Name)
		})
		switch {
		case at < 0:
		case len(u.From)+len(u.Names) == 0:
			u.done = append(u.done, fmt.Sprintf("%s came confined with its project, and stays so. To undo that: %s",
				homedir.Short(c.Path), target.Join([]string{"belljar", "harden", "--undo", "--from", c.Path})))
		default:
			err = errors.Join(err, fileio.Locked(func() error { return u.unwrapShared(c) }, c.Path))
		}
	}
	return err
}

func (u *undoer) unwrapShared(was *agents.Config) error {
	data, err := fileio.Read(was.Path, document.MaxSize)
	if err != nil {
		return err
	}
	config, servers, err := was.Reread(data)
	if err != nil {
		return err
	}
	servers = slices.DeleteFunc(servers, func(s *agents.Server) bool { return !s.IsShared() || !u.chosen(s.Name) })
	doc := config.Doc
	for _, s := range servers {
		if doc, err = agents.Unwrap(doc, s, s.BeforeWrapping()); err != nil {
			return fmt.Errorf("%s, line %d: %w; take 'belljar run … --' out of it by hand", was.Path, s.Line(), err)
		}
	}
	edited, err := doc.Bytes()
	if err == nil {
		err = u.returnStates(was.Path, servers)
	}
	if err == nil {
		err = replace(realPath(was.Path), data, edited)
	}
	for i := 0; err == nil && i < len(servers); i++ {
		u.rewrote = true
		u.done = append(u.done, servers[i].Name+" is no longer confined in "+homedir.Short(was.Path)+".")
	}
	return err
}
