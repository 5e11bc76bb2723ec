// Package git fetches one commit of a repository into the download cache, in a sandbox.
package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"belljar/internal/acquire/fetch"
	"belljar/internal/acquire/toolchain"
	"belljar/internal/base/fileio"
	"belljar/internal/base/lazy"
	"belljar/internal/sandbox"
	"belljar/internal/sandbox/gateway"
	"belljar/internal/secret"
)

// checkout fetches one commit into a fresh repository, so that none of the
// source's config or hooks applies, and writes its files with links as plain
// files. Submodules are never fetched. Some servers give only whole histories.
const checkout = `set -e
export GIT_DIR=/tmp/clone GIT_TERMINAL_PROMPT=0
git config --global safe.directory '*'
git init -q --bare
if git fetch -q --depth 1 --no-tags --no-recurse-submodules -- "$1" "$2" 2>/dev/null; then commit=FETCH_HEAD
else git fetch -q --tags --no-recurse-submodules -- "$1" '+refs/heads/*:refs/heads/*' '+HEAD:refs/heads/the-default'; commit=$2; fi
[ "$commit" != HEAD ] || commit=the-default
commit=$(git rev-parse -q --verify "$commit^{commit}") || { echo "there is no branch, tag or commit $2"; exit 1; }
mkdir -p /opt/mcp/code/tree
git -c core.symlinks=false --work-tree=/opt/mcp/code/tree read-tree --reset -u "$commit"
echo "commit $commit"`

var (
	lastCommit = lazy.Regexp(`commit ([0-9a-f]{40,64})\n$`)
	sshAddress = lazy.Regexp(`^(?:ssh://)?[\w.-]+@([\w.-]+)(?::\d+/|[:/])(.+)$`)
)

// Fetch returns the files of a git repository at a ref, fetched in a
// sandbox that reaches only its host. Request.Name is its address.
func Fetch(ctx context.Context, wall func() (sandbox.Wall, error), req fetch.Request) (*fetch.Release, error) {
	address := req.Name
	req, cached := lookUp(req)
	switch {
	case cached != nil:
		return cached, nil
	case req.Offline && !isLocalRepository(address):
		return nil, fmt.Errorf("%s is not in the download cache; fetch it once without --offline", req)
	}
	spec, address, err := sandboxFor(address)
	if err != nil {
		return nil, err
	}
	chosen, err := wall()
	if err != nil {
		return nil, err
	}
	tmp, err := fetch.NewScratch()
	if err != nil {
		return nil, err
	}
	defer tmp.Remove()
	spec.Command = []string{
		"sh", "-c", checkout, "checkout", address, cmp.Or(strings.TrimPrefix(req.Digest, "git:"), req.Version, "HEAD"),
	}
	spec.Mounts = append(spec.Mounts, sandbox.Mount{Source: tmp.Dir, Target: fetch.Inside, Mode: sandbox.Scratch})
	out, err := sandbox.Run(ctx, chosen, spec)
	commit := lastCommit().FindStringSubmatch(out)
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if err == nil && commit == nil {
		err = errors.New("named no commit")
	}
	if err != nil {
		return nil, fmt.Errorf("cannot fetch %s: git %s; check the address, or clone it yourself and scan the folder",
			req, secret.Mask(err.Error()))
	}
	r := &fetch.Release{
		Ecosystem: req.Ecosystem, Name: req.Name, Version: commit[1], Digest: "git:" + commit[1], Checked: time.Now(),
	}
	if fileio.Exists(tmp.Dir, "code", "tree", ".gitmodules") {
		r.Caveats = []string{"its submodules were not fetched"}
	}
	if err := r.Keep(tmp); err != nil {
		return nil, err
	}
	return r, fetch.Index(r, req)
}

// lookUp returns the request as the cache knows it, and the cached commit if that answers it for certain.
func lookUp(req fetch.Request) (fetch.Request, *fetch.Release) {
	req.Ecosystem, req.Name = "git", secret.Mask(req.Name)
	if cached := fetch.Cached(req); cached != nil && (req.Offline || req.Digest != "" || cached.Version == req.Version) {
		return req, cached
	}
	return req, nil
}

func isLocalRepository(address string) bool {
	return filepath.IsAbs(address) || strings.HasPrefix(address, "file://")
}

// sandboxFor returns the sandbox that can reach a repository, and its address there.
func sandboxFor(address string) (sandbox.Spec, string, error) {
	var tools toolchain.Set
	if _, err := tools.AddNamed("git"); err != nil {
		return sandbox.Spec{}, "", fetch.MissingTool("git", "fetch repositories", err)
	}
	registry := &fetch.Registry{Proxy: gateway.ProxyFromEnvironment(), CAFiles: []string{os.Getenv("GIT_SSL_CAINFO")}}
	if isLocalRepository(address) {
		dir, entry, err := History(strings.TrimPrefix(address, "file://"))
		if err != nil {
			return sandbox.Spec{}, "", err
		}
		spec := registry.Spec(&tools)
		spec.Mounts = append(spec.Mounts, sandbox.Mount{Source: dir, Target: "/opt/origin"})
		return spec, (&url.URL{Scheme: "file", Path: "/opt/origin" + entry}).String(), nil
	}
	// The user's SSH keys never enter a sandbox, so such an address is tried over HTTPS.
	if m := sshAddress().FindStringSubmatch(address); m != nil {
		address = "https://" + m[1] + "/" + m[2]
	}
	u, err := url.Parse(address)
	if err != nil || u.Host == "" {
		return sandbox.Spec{}, "", errors.New("the repository's address is not a URL; write git:https://HOST/PATH")
	}
	host := fetch.HostPort(u)
	if u.Scheme == "git" && u.Port() == "" {
		host = u.Host + ":9418"
	}
	return registry.Spec(&tools, host), address, nil
}
