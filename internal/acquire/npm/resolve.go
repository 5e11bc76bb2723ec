package npm

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"deps.dev/util/semver"

	"belljar/internal/acquire/fetch"
	"belljar/internal/acquire/toolchain"
	"belljar/internal/base/words"
	"belljar/internal/evidence"
	"belljar/internal/sandbox"
)

// scriptsOff are the switches under which npm runs nothing that it downloads.
// A git or folder dependency's prepare script would run regardless, hence no git and no shell.
var scriptsOff = []string{
	"--ignore-scripts", "--git=false", "--script-shell=/bin/true", "--install-links=false",
	"--no-audit", "--no-fund", "--no-update-notifier", "--loglevel=warn", "--logs-max=0",
}

// session is the user's npm, ready to run in a job's download sandbox.
type session struct {
	fetch.Job
	*loaded
	node, npm string
	spec      sandbox.Spec
}

func newSession(j fetch.Job) (s *session, err error) {
	var tools toolchain.Set
	s = &session{Job: j}
	if s.node, err = tools.AddNamed("node"); err != nil {
		return nil, fetch.MissingTool("Node.js", "run Node servers", err)
	}
	if s.loaded, err = j.Request.Manager.(*manager).loaded(); err != nil {
		return nil, err
	}
	s.npm, err = tools.AddNamed("npm")
	registry := *s.registry
	registry.Files = s.files(j.Request)
	s.spec = registry.Spec(&tools, j.Hosts...)
	return s, err
}

func (s *session) run(ctx context.Context, verb string, options []string, packages ...string) error {
	// npm 9, which Debian has, crashes in 'npm pack' on a date that comes from a file.
	if passed := s.passed(s.Request); passed.isOn("before") {
		options = append(slices.Clip(options), "--before="+passed.get("before"))
	}
	command := slices.Concat([]string{s.npm, verb, "--prefix", fetch.Inside}, options, scriptsOff,
		[]string{"--"}, packages)
	return s.Run(ctx, s.spec, command...)
}

// wanted returns the job's own package as npm is to be asked for it.
func (s *session) wanted() string {
	switch r := s.Release; {
	case r.Digest == "":
		return strings.TrimSuffix(s.Request.Name+"@"+cmp.Or(s.Request.Version, s.Request.Manager.(*manager).global), "@")
	case r.Published:
		return r.Name + "@" + r.Version
	default:
		return r.Name + "@file:" + path.Join(fetch.ArchiveInside, r.File)
	}
}

// Choose has npm pack the release that it would install, which needs none of its dependencies.
func (m *manager) Choose(ctx context.Context, j fetch.Job) (*fetch.Resolution, error) {
	s, err := newSession(j)
	if err != nil {
		return nil, err
	}
	err = s.run(ctx, "pack", []string{"--pack-destination", fetch.Inside}, s.wanted())
	if failure, failed := errors.AsType[*sandbox.Failure](err); failed &&
		!strings.Contains(failure.Output, "with a date before") &&
		strings.Contains(failure.Output, "ETARGET") {
		return nil, fetch.ErrNoVersion
	} else if err != nil {
		return nil, j.Failed("npm", err)
	}
	prefix := strings.NewReplacer("@", "", "/", "-").Replace(j.Request.Name) + "-"
	packed, _ := os.ReadDir(j.TreeDir)
	for _, file := range packed {
		if version, ok := strings.CutPrefix(file.Name(), prefix); ok {
			return &fetch.Resolution{Version: strings.TrimSuffix(version, ".tgz")}, nil
		}
	}
	return nil, fmt.Errorf("the registry answers for %s with another package; tell its owner", j.Request.Name)
}

// Resolve has npm write a lock file, which covers all platforms.
func (m *manager) Resolve(ctx context.Context, j fetch.Job) (*fetch.Resolution, error) {
	s, err := newSession(j)
	if err != nil {
		return nil, err
	}
	tree := &evidence.Tree{Ecosystem: evidence.NPM, Registry: m.namedRegistry(), Asked: j.Request.Asked()}
	if !j.Request.IsPinned() {
		tree.Options = s.options()
	}
	name := cmp.Or(j.Release.Name, j.Request.Name)
	manifest := fmt.Appendf(nil, `{"overrides": %s}`, overrides(name, j.Request))
	if err := os.WriteFile(filepath.Join(j.TreeDir, "package.json"), manifest, 0o666); err != nil {
		return nil, err
	}
	options := append([]string{"--package-lock-only", "--lockfile-version=3", "--save-exact"}, tree.Options...)
	if err := s.run(ctx, "install", options, append([]string{s.wanted()}, j.Request.With...)...); err != nil {
		return nil, j.Failed("npm", err)
	}
	lock, err := readLock(j.TreeDir, "package-lock.json")
	if err != nil {
		return nil, err
	}
	r := &fetch.Resolution{Tree: tree, Version: lock.Packages["node_modules/"+name].Version}
	tree.Packages, r.URLs = lock.pinned()
	return r, s.fillDigests(ctx, tree)
}

// options returns the shaping settings as flags.
func (s *session) options() (flags []string) {
	for _, name := range slices.Sorted(maps.Keys(s.all)) {
		for _, value := range s.all[name] {
			isDefault := value == "false" && name != "optional" || value == "dev" || value == ""
			if words.Listed(shaping, name) && !isDefault {
				flags = append(flags, "--"+name+"="+value)
			}
		}
	}
	return flags
}

// overrides makes npm take the versions of a pin that has no tree. An override whose key has
// a version applies wherever that version is in range, and the first that applies wins.
func overrides(own string, req fetch.Request) string {
	pinned := slices.SortedFunc(slices.Values(req.Dependencies), func(a, b evidence.Dependency) int {
		return semver.NPM.Compare(b.Version, a.Version)
	})
	var pairs []string
	for _, d := range pinned {
		named := slices.ContainsFunc(req.With, func(spec string) bool { return strings.HasPrefix(spec+"@", d.Name+"@") })
		if d.Name != own && !named {
			pair, _ := json.Marshal(map[string]string{d.Name + "@" + d.Version: d.Version})
			pairs = append(pairs, strings.Trim(string(pair), "{}"))
		}
	}
	return "{" + strings.Join(pairs, ",") + "}"
}

// fillDigests downloads each package for which the registry gives no checksum, to take one.
func (s *session) fillDigests(ctx context.Context, tree *evidence.Tree) error {
	for i := range tree.Packages {
		p := &tree.Packages[i]
		if len(p.Digests) > 0 || !isDownloaded(*p) {
			continue
		}
		if p.Resolved != "" {
			return fmt.Errorf("%s needs %s from a repository or a URL, which cannot be pinned; --static reads it without that",
				s.Request, p.Name)
		}
		req := fetch.Request{Ecosystem: evidence.NPM, Name: p.Name, Version: p.Version, Manager: s.Request.Manager}
		release, err := fetch.Exact(ctx, req, "")
		if err != nil {
			return err
		}
		p.Digests = []string{fetch.Integrity("sha256", strings.TrimPrefix(release.Digest, "sha256:"))}
	}
	return nil
}
