package container

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"belljar/internal/base/hostpath"
	"belljar/internal/base/paths"
	"belljar/internal/sandbox"
	"belljar/internal/sandbox/container/mirror"
	"belljar/internal/sandbox/layout"
	"belljar/internal/sandbox/ownership"
)

// Name implements sandbox.Wall.
func (*Workshop) Name() string { return Name }

// Features implements sandbox.Wall.
func (*Workshop) Features() sandbox.Features {
	return sandbox.Features{Network: true, FileRules: hasFileRules()}
}

// Start runs a Spec of this machine's on the workshop's image. Of its sources, only grants and
// the server's state are shared with the engine; code comes from the workshop.
func (w *Workshop) Start(ctx context.Context, spec sandbox.Spec) (sandbox.Process, error) {
	user := callersUser()
	if w.stateVolume != "" {
		err := w.send(mirror.Source{Dir: w.State}, mirror.Destination{Dir: stateFolder, Seeded: true})
		if err = cmp.Or(err, w.Call(jobOwn, user, nil)); err != nil {
			return nil, err
		}
	}
	spec = translateSpec(spec, hostpath.Here)
	for i, m := range spec.Mounts {
		spec.Mounts[i].Source = w.sourceFor(m)
		if info, err := os.Stat(m.Source); err == nil && info.Mode()&fs.ModeSocket != 0 && runtime.GOOS != "linux" {
			return nil,
				fmt.Errorf("a socket (%s) cannot reach into the engine's virtual machine; take it out of the policy's use",
					layout.Target(m))
		}
	}
	return w.startAs(ctx, spec, user)
}

// sourceFor puts the engine's copy in the place of a folder of this machine, where it has one.
func (w *Workshop) sourceFor(m sandbox.Mount) string {
	below := func(dir, at string) string { return Source(at + filepath.ToSlash(m.Source[len(dir):])) }
	if w.stateVolume != "" && paths.Within(m.Source, w.State) {
		return below(w.State, stateFolder)
	}
	for _, c := range w.Copies {
		if m.Mode == sandbox.ReadOnly && !m.Live && paths.Within(m.Source, c.Dir) {
			return below(c.Dir, c.At)
		}
	}
	return m.Source
}

// startAsked runs a Spec of the workshop's, which can name nothing of this machine.
func (w *Workshop) startAsked(ctx context.Context, spec sandbox.Spec) (sandbox.Process, error) {
	if spec.Root != "" || spec.Image != "" {
		return nil, errors.New("a workshop runs only its own image")
	}
	for i, m := range spec.Mounts {
		spec.Mounts[i].Source, spec.Mounts[i].Target = Source(path.Clean("/"+m.Source)), layout.Target(m)
	}
	return w.startAs(ctx, spec, layout.User{UID: ownership.User, GID: ownership.User})
}

func (w *Workshop) startAs(ctx context.Context, spec sandbox.Spec, user layout.User) (sandbox.Process, error) {
	spec, err := spec.Complete()
	if err != nil {
		return nil, err
	}
	ofImage, err := w.locate(&spec)
	if err != nil {
		return nil, err
	}
	spec.Image, spec.Mounts = w.image.digest, slices.Concat(spec.Mounts, layout.SocketMasks(spec.Mounts))
	p := &plan{spec: spec, engine: w.engine, name: newName(), image: w.image, workshop: w}
	p.Spec, p.User = spec, user
	if p.Layout, err = layout.NewFrom(w.Sources(), spec, user); err != nil {
		return nil, err
	}
	for _, dir := range ofImage {
		p.Layout.Quiet[dir] = true
	}
	files := w.helper.in(w.helper.id)
	for i := range files {
		files[i] = Source(files[i])
	}
	p.mountHelper(files)
	if err := p.mountEtcFiles(); err != nil {
		return nil, err
	}
	p.translate()
	w.maskImage(p)
	w.noteShared(p)
	if p.err != nil {
		return nil, p.err
	}
	return start(ctx, p)
}

// locate gives each mount from the workshop a source in a volume. It drops, and returns,
// those that the image has itself.
func (w *Workshop) locate(spec *sandbox.Spec) (ofImage []string, err error) {
	var mounts []sandbox.Mount
	for _, m := range spec.Mounts {
		if inside, ok := inWorkshop(m.Source); ok && m.Mode != sandbox.Masked {
			asked := location{Path: inside, Public: m.Mode == sandbox.ReadOnly && !paths.Within(inside, stateFolder)}
			for dir := range w.volumes {
				asked.Volumes = append(asked.Volumes, dir)
			}
			if err := w.Call(jobLocate, asked, &inside); err != nil {
				return nil, fmt.Errorf("cannot show %s in the sandbox: %w", m.Target, err)
			} else if m.Source = Source(inside); inside == "" {
				ofImage = append(ofImage, m.Target)
				continue
			}
		}
		mounts = append(mounts, m)
	}
	spec.Mounts = mounts
	return ofImage, nil
}

// location asks a workshop for a path with no links, in one of its volumes, that shows what Path does.
type location struct {
	Path    string
	Volumes []string
	Public  bool // every user must be able to read it
}

// enginePath returns the engine's own path of a file in one of the workshop's volumes.
func (w *Workshop) enginePath(inside string) (string, error) {
	inside, top := path.Clean(inside), ""
	for dir := range w.volumes {
		if (inside == dir || below(inside, dir)) && len(dir) > len(top) {
			top = dir
		}
	}
	if top == "" {
		return "", fmt.Errorf("%s lies in none of the container engine's volumes", inside)
	}
	return w.volumes[top] + inside[len(top):], nil
}

// maskImage adds the masks on the image's own files, of which a layout knows nothing.
func (w *Workshop) maskImage(p *plan) {
	for _, m := range p.spec.Mounts {
		at := layout.Target(m)
		covers := func(other sandbox.Mount) bool {
			return other.Mode != sandbox.Masked && (at == layout.Target(other) || below(at, layout.Target(other)))
		}
		if m.Mode != sandbox.Masked || slices.ContainsFunc(p.spec.Mounts, covers) {
			continue
		}
		if info, err := w.Sources().Stat(Source(at)); err == nil && info.IsDir() {
			p.tmpfs(at, 0, false)
		} else if err == nil {
			p.bind(nullDevice, at, false)
		}
	}
}

// noteShared lets the supervisor check the grants, where the engine is known not to see all of this machine.
func (w *Workshop) noteShared(p *plan) {
	if w.stateVolume == "" {
		return
	}
	p.Planned, p.Changed = time.Now().Unix()-1, map[string]int64{}
	for _, m := range p.spec.Mounts {
		if info, err := os.Stat(m.Source); err == nil && (m.Live || m.Mode == sandbox.Writable) {
			p.Changed[layout.Target(m)] = info.ModTime().Unix()
		}
	}
}

// Try checks the engine with a workshop and a sandbox that need no image from a registry.
func Try(ctx context.Context) (none sandbox.Protection, err error) {
	w, err := Open(ctx, WorkshopSpec{Dir: "/"})
	if err != nil {
		return none, err
	}
	defer w.Close()
	self := selfCommand(len(w.helper.files) - 1)
	process, err := w.startAsked(ctx, sandbox.Spec{Command: append(self, "--version"), Watch: true})
	if err != nil {
		return none, err
	}
	if exit := process.Wait(); exit.Code != 0 {
		return none, errors.New("a program started behind it " + exit.Describe())
	}
	return process.Protection(), nil
}
