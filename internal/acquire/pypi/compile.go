package pypi

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"belljar/internal/acquire/fetch"
	"belljar/internal/base/lazy"
	"belljar/internal/evidence"
	"belljar/internal/sandbox"
)

var (
	selecting  = lazy.Regexp(`(?m)^\S*\s*DEBUG Selecting: ([\w.-]+)==(\S+) (?:\[\w+\] )?\((\S+)\)$`)
	debugLine  = lazy.Regexp(`(?m)^\S*\s*(?:DEBUG|TRACE|WARN|INFO) .*\n`)
	pinnedLine = lazy.Regexp(`^([\w.-]+)(?:==(\S+)| @ \S+)(?: ; (.*?))?(?: \\)?$`)
)

func (m *manager) hasCutoff() bool {
	return m.vars.get("UV_EXCLUDE_NEWER") != "" || m.inFiles("exclude-newer") != nil
}

// compile runs uv pip compile once. uv names the files that it takes only in its log.
func (r *resolver) compile(
	ctx context.Context, requirements, limits []string, options ...string,
) ([]evidence.TreePackage, error) {
	if len(requirements) == 0 {
		return nil, nil
	}
	spec := r.spec(!r.Request.IsPinned(), r.metadata)
	for name, lines := range map[string][]string{
		"wanted": requirements, "limits": limits, "overrides": r.manager.lists[overrides],
	} {
		if name == "overrides" && r.forTools {
			lines = nil
		}
		spec.Files = append(spec.Files, evidence.File{
			Path: fetch.DownloadHome + "/" + name + ".txt", Data: []byte(strings.Join(lines, "\n")),
		})
	}
	if !hasUV() {
		return r.compileWithPip(ctx, spec, options)
	}
	spec.Env = append(spec.Env, "UV_CACHE_DIR="+path.Join(fetch.Inside, "cache"), "RUST_LOG=uv_resolver=debug")
	const quietly = `exec "$@" >` + fetch.Inside + `/resolved 2>` + fetch.Inside + `/log`
	err := r.runUV(ctx, spec, slices.Concat([]string{
		"sh", "-c", quietly, "uv", r.uv, "pip", "compile", "wanted.txt", "--constraint", "limits.txt", "--override",
		"overrides.txt",
		"--python", path.Join(fetch.Inside, resolverVenv, "bin/python"), "--no-build-isolation", "--generate-hashes",
		"--no-header", "--annotation-style=line", "--emit-index-annotation", "--color=never",
	}, r.choosingArgs(), options)...)
	fsys := os.DirFS(r.TreeDir)
	log, _ := fetch.ReadFile(fsys, "log")
	for _, m := range selecting().FindAllStringSubmatch(string(log), -1) {
		if id := m[1] + "==" + m[2]; !slices.Contains(options, "--universal") {
			r.selected[id] = m[3]
		}
	}
	if failure, failed := errors.AsType[*sandbox.Failure](err); failed {
		failure.Output += debugLine().ReplaceAllString(string(log), "")
	}
	if err != nil {
		return nil, err
	}
	resolved, err := fs.ReadFile(fsys, "resolved")
	return parseResolved(string(resolved), r.from), err
}

// choosingArgs returns the flags that decide versions.
func (r *resolver) choosingArgs() (args []string) {
	m := r.manager
	if m.noIndex {
		args = append(args, "--no-index")
	}
	if r.Request.IsPinned() {
		return args
	}
	args = append(args, m.args...)
	if m.vars.isOn("UV_NO_BUILD") {
		args = append(args, "--only-binary=:all:")
	}
	for _, name := range m.vars["UV_NO_BUILD_PACKAGE"] {
		args = append(args, "--only-binary="+name)
	}
	before := r.Request.Before
	if own := r.Release.Released.Add(time.Second); m.hasCutoff() && own.Before(before) {
		before = own // the package itself is within the user's cut-off
	}
	switch date := before.UTC().Format(time.RFC3339); {
	case before.IsZero() || r.forTools:
	case r.Request.Only == nil:
		args = append(args, "--exclude-newer="+date)
	default:
		for _, name := range r.Request.Only {
			args = append(args, "--exclude-newer-package="+name+"="+date)
		}
	}
	return args
}

// parseResolved reads uv's list of pinned requirements, and notes in from the index of each.
func parseResolved(text string, from map[string]string) (packages []evidence.TreePackage) {
	needs := map[string]map[string]string{}
	for line := range strings.Lines(text) {
		if m := pinnedLine().FindStringSubmatch(strings.TrimSpace(line)); m != nil && line[0] != ' ' {
			packages = append(packages, evidence.TreePackage{Name: m[1], Version: m[2], Marker: m[3]})
		}
		if len(packages) == 0 {
			continue
		}
		p := &packages[len(packages)-1]
		line = strings.TrimSuffix(strings.TrimSpace(line), ` \`)
		if digest, ok := strings.CutPrefix(line, "--hash="); ok {
			p.Digests = append(p.Digests, digest)
		} else if index, ok := strings.CutPrefix(line, "# from "); ok {
			from[p.Name] = index
		} else if users, ok := strings.CutPrefix(line, "# via "); ok {
			for user := range strings.SplitSeq(users, ", ") {
				p.Direct = p.Direct || strings.HasPrefix(user, "-r ")
				if needs[user] == nil {
					needs[user] = map[string]string{}
				}
				needs[user][p.Name] = "*"
			}
		}
	}
	for i := range packages {
		packages[i].Dependencies = needs[packages[i].Name]
	}
	return packages
}
