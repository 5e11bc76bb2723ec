// Package image gets a container image from an archive, the local engine or a
// registry, and unpacks it into the cache. It runs nothing of the image.
package image

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"belljar/internal/acquire/archive"
	"belljar/internal/acquire/fetch"
	"belljar/internal/base/clip"
	"belljar/internal/base/fileio"
)

// limits bound an image's layers, unpacked.
var limits = archive.Limits{Bytes: 16 << 30, Files: 1_000_000}

// engineWait is how long an engine may take to say whether it has an image.
const engineWait = 30 * time.Second

// Image is an image in the cache.
type Image struct {
	// Digest is its manifest's where it came from a registry, and else its id.
	Digest     string   `json:"digest"`
	Entrypoint []string `json:"entrypoint,omitempty"`
	Cmd        []string `json:"cmd,omitempty"`
	Env        []string `json:"env,omitempty"`
	WorkingDir string   `json:"working_dir,omitempty"`
}

// Request names an image.
type Request struct {
	Ref     string // a reference, or the absolute path of an archive or OCI layout
	Digest  string // where set, a cached image with this digest needs no source
	Offline bool
}

// Root returns the folder of its files.
func (i *Image) Root() string { return filepath.Join(fetch.EntryDir(i.Digest), "root") }

func cached(digest string) *Image {
	var i Image
	if digest == "" || !fetch.LoadRecord(digest, &i) || !fileio.IsDir(i.Root()) {
		return nil
	}
	return &i
}

// Get returns the image, from the first source that has it.
func Get(ctx context.Context, req Request) (*Image, error) {
	_, pinned, _ := strings.Cut(req.Ref, "@")
	if i := cached(cmp.Or(req.Digest, pinned)); i != nil {
		return i, nil
	}
	tmp, err := fetch.NewScratch()
	if err != nil {
		return nil, err
	}
	defer tmp.Remove()
	if filepath.IsAbs(req.Ref) && fileio.Exists(req.Ref) {
		return fromFile(req.Ref, tmp.Dir)
	}
	ref, err := name.ParseReference(req.Ref)
	if err != nil {
		return nil, fmt.Errorf("%s is neither an image reference nor a file; check its spelling", req.Ref)
	}
	if i, err := fromEngine(ctx, req.Ref, tmp.Dir); i != nil || err != nil {
		return i, err
	}
	var last Image
	if req.Offline {
		if fetch.LoadRecord(ref.Name(), &last) && cached(last.Digest) != nil {
			return &last, nil
		}
		return nil, fmt.Errorf("the image %s is neither cached nor in a running engine; fetch it once without --offline",
			req.Ref)
	}
	i, err := fromRegistry(ctx, ref)
	if err != nil {
		return nil, err
	}
	return i, fetch.SaveRecord(ref.Name(), i)
}

func fromRegistry(ctx context.Context, ref name.Reference) (*Image, error) {
	found, err := remote.Get(ref, remote.WithContext(ctx), remote.WithAuthFromKeychain(authn.DefaultKeychain),
		remote.WithPlatform(v1.Platform{OS: "linux", Architecture: runtime.GOARCH}), remote.WithUserAgent("belljar"))
	var img v1.Image
	if err == nil {
		img, err = found.Image()
	}
	if err != nil {
		return nil, fmt.Errorf("cannot pull %s, and no running engine has it: %s; check the name, and 'docker login'",
			ref, clip.Head(err.Error(), 300))
	}
	return store(img, found.Digest.String())
}

// fromEngine returns nil where no engine is running or has the image.
func fromEngine(ctx context.Context, ref, tmp string) (*Image, error) {
	for _, engine := range []string{"podman", "docker"} {
		asking, cancel := context.WithTimeout(ctx, engineWait)
		out, err := exec.CommandContext(asking, engine, "image", "inspect", "--format", "{{.Id}}", "--", ref).Output()
		cancel()
		if err != nil {
			continue
		}
		id := "sha256:" + strings.TrimPrefix(strings.TrimSpace(string(out)), "sha256:")
		if i := cached(id); i != nil {
			return i, nil
		}
		file := filepath.Join(tmp, "saved.tar")
		if said, err := exec.CommandContext(ctx, engine, "save", "--output", file, "--", id).CombinedOutput(); err != nil {
			return nil, fmt.Errorf("%s cannot save %s: %s; check that it is running", engine, ref, clip.Tail(string(said), 300))
		}
		img, err := open(file, tmp)
		if err != nil {
			return nil, err
		}
		return store(img, id)
	}
	return nil, nil
}

// store unpacks an image into the cache, unless it is there.
func store(img v1.Image, digest string) (*Image, error) {
	if i := cached(digest); i != nil {
		return i, nil
	}
	config, err := img.ConfigFile()
	if err != nil {
		return nil, fmt.Errorf("cannot read the image's config: %w", err)
	}
	tmp, err := fetch.NewScratch()
	if err != nil {
		return nil, err
	}
	defer tmp.Remove()
	root := filepath.Join(tmp.Dir, "root")
	if err := os.Mkdir(root, 0o755); err != nil {
		return nil, err
	}
	if err := unpack(img, config, root); err != nil {
		return nil, fmt.Errorf("cannot unpack the image: %w", err)
	}
	c := config.Config
	i := &Image{Digest: digest, Entrypoint: c.Entrypoint, Cmd: c.Cmd, Env: c.Env, WorkingDir: c.WorkingDir}
	if err := tmp.Keep(fetch.EntryDir(digest)); err != nil {
		return nil, err
	}
	return i, fetch.SaveRecord(digest, i)
}
