package container

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"
)

// emptyImage is the root onto which this machine's own programs are mounted.
// It is made on the spot, so the wall needs no registry.
const emptyImage = "localhost/belljar-empty:1"

// inspect pins a name to its digest, so that a tag cannot move before the run.
func (e engine) inspect(ctx context.Context, name string) (image, error) {
	out, err := e.ask(ctx, nil, "image", "inspect", "--format", "{{.Id}} {{.Architecture}}", "--", name)
	id, arch, _ := strings.Cut(out, " ")
	return image{"sha256:" + strings.TrimPrefix(id, "sha256:"), arch}, err
}

var importing sync.Mutex

// pullTimeout leaves room for half a gigabyte on a slow line.
const pullTimeout = 30 * time.Minute

// runtimeImage returns the user's image, or else belljar's own choice, which it pulls if need be.
func (e engine) runtimeImage(ctx context.Context, pinned string, offline bool) (image, error) {
	if HasImage() || pinned == "" {
		return e.image(ctx, setting(ImageVariable))
	}
	importing.Lock()
	defer importing.Unlock()
	found, err := e.inspect(ctx, pinned)
	switch {
	case err == nil:
		return found, nil
	case offline:
		return found, fmt.Errorf("%s has no image %s yet; run this once without --offline", e.name(), pinned)
	}
	fmt.Fprintf(os.Stderr, "belljar: %s is pulling the runtime, once: %s\n", e.name(), pinned)
	if _, err = e.askWithin(ctx, pullTimeout, nil, "pull", "--quiet", pinned); err == nil {
		found, err = e.inspect(ctx, pinned)
	}
	if err != nil {
		return found, cmp.Or(ctx.Err(),
			fmt.Errorf("%s cannot pull %s (%w); try again, or name an image that has the runtime in %s",
				e.name(), pinned, err, ImageVariable))
	}
	return found, nil
}

func (e engine) image(ctx context.Context, name string) (image, error) {
	if name != "" {
		found, err := e.inspect(ctx, name)
		if err != nil {
			return found, fmt.Errorf("%s has no image %s (%w); fetch it with '%[1]s pull %[2]s'", e.name(), name, err)
		}
		return found, nil
	}
	importing.Lock()
	defer importing.Unlock()
	found, err := e.inspect(ctx, emptyImage)
	if err != nil {
		const endOfArchive = 1024 // zero bytes: a tar file with nothing in it
		if _, err = e.ask(ctx, bytes.NewReader(make([]byte, endOfArchive)), "import", "-", emptyImage); err == nil {
			found, err = e.inspect(ctx, emptyImage)
		}
	}
	if err != nil {
		return found, e.failure(ctx, err)
	}
	return found, nil
}

// image is one that the engine holds.
type image struct{ digest, arch string }
