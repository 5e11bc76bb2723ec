package container

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"slices"
	"sync"

	"belljar/internal/base/appdir"
	"belljar/internal/base/version"
	"belljar/internal/evidence"
	"belljar/internal/sandbox"
	"belljar/internal/sandbox/container/mirror"
	"belljar/internal/sandbox/loader"
)

// workshopArgument is the only argument of a workshop's first process.
const workshopArgument = "--belljar-workshop"

// Where a workshop has the cache volume, and a server's private state.
const (
	cacheFolder = "/.belljar/cache"
	stateFolder = "/.belljar/state"
)

// WorkshopSpec says what a workshop is to hold. Paths are the workshop's, unless a field says otherwise.
type WorkshopSpec struct {
	Image   string // by its digest; ImageVariable takes its place
	Offline bool   // the image may not be pulled

	Env    []string
	Dir    string
	Files  []evidence.File // are written there; one without data never replaces another
	Copies []Copy
	// State is the folder, on this machine, of the private state of a server that is to be run.
	// With it, the copies last, so that the next start sends only what has changed.
	State string

	// Dial makes the workshop's own connections.
	Dial func(ctx context.Context, network, address string) (net.Conn, error)
}

// Copy is a folder of code on this machine that the engine gets a copy of, in a volume.
type Copy struct {
	mirror.Source
	At string
}

// Workshop is a container in which belljar itself runs, on the image of a runtime. There it gets a target ready
// just as it does on Linux, with the cache in a volume. No code of a target runs in it, and it has neither a network
// nor the engine's socket: it asks this process for each connection, and for each sandbox, which is another container.
//
// As a sandbox.Wall, it starts what was prepared there. Such a sandbox outlasts it.
type Workshop struct {
	WorkshopSpec
	engine  engine
	image   image
	helper  helper
	client  *client
	volumes map[string]string // the engine's own path of each, by its folder in the workshop
	// stateVolume stands in for State where the engine cannot see that.
	stateVolume string

	answers sync.Map // the Answer for each job that the workshop may ask for
	work    sync.WaitGroup
	stop    context.CancelFunc
	closing sync.Once
}

func volumeName(kind, path string) string {
	return fmt.Sprintf("belljar-%s-%.6x", kind, sha256.Sum256([]byte(path)))
}

func cacheVolume() string { return volumeName("cache", appdir.Cache()) }

// Open starts a workshop, which lasts until Close or the end of ctx.
func Open(ctx context.Context, spec WorkshopSpec) (w *Workshop, err error) {
	w = &Workshop{WorkshopSpec: spec}
	if w.engine, err = defaultEngine(ctx); err != nil {
		return nil, err
	}
	if w.image, err = w.engine.runtimeImage(ctx, spec.Image, spec.Offline); err != nil {
		return nil, err
	}
	if w.helper, err = findHelper(w.image.arch); err != nil {
		return nil, err
	}
	if err := w.prepare(ctx); err != nil {
		return nil, err
	}
	workshopUsed.Store(&w.engine)
	ctx, w.stop = context.WithCancel(ctx)
	context.AfterFunc(ctx, func() { w.client.session.Close() })
	w.work.Go(func() { w.accept(ctx) })
	err = w.findVolumes(ctx)
	for _, c := range w.Copies {
		if err == nil {
			err = w.send(c.Source, mirror.Destination{Dir: c.At})
		}
	}
	if err != nil {
		err = cmp.Or(ctx.Err(), err)
		w.Close()
		return nil, err
	}
	return w, nil
}

// uploading lets the first of several scans bring the helper for all.
var (
	uploading sync.Mutex
	uploaded  sync.Map
)

// prepare starts the container. Asking the engine whether the helper is there would take as long as trying.
func (w *Workshop) prepare(ctx context.Context) error {
	if _, done := uploaded.Load(w.helper.id); !done {
		uploading.Lock()
		if _, done = uploaded.Load(w.helper.id); done {
			uploading.Unlock()
		} else {
			defer uploading.Unlock()
		}
	}
	err := w.start(ctx, w.helper.id)
	if _, failed := errors.AsType[*sandbox.UnavailableError](err); failed {
		var folder string
		if folder, err = w.helper.upload(ctx, w.engine, w.image); err == nil {
			err = w.start(ctx, folder)
		}
	}
	if err == nil {
		uploaded.Store(w.helper.id, true)
	}
	return err
}

func (w *Workshop) start(ctx context.Context, helperFolder string) error {
	return w.placeState(ctx, func(probe string, state ...string) error {
		return w.launch(ctx, helperFolder, probe, state...)
	})
}

// setUpRequest is the first thing that a workshop is told.
type setUpRequest struct {
	Version        string
	Helper, Folder string // its own name, and that of the folder that it was started from
	Probe          string // a file that stateFolder must hold
	Env            []string
	Dir            string
	Files          []evidence.File
}

func (w *Workshop) launch(ctx context.Context, helperFolder, probe string, state ...string) (err error) {
	name := newName()
	args := w.engine.runArguments(name, "workshop", "CHOWN", "DAC_OVERRIDE", "FOWNER")
	args = append(args, "--mount", mountOption("type=volume", "source="+cacheVolume(), "target="+cacheFolder))
	if state != nil {
		args = append(args, "--mount", mountOption(append(state, "target="+stateFolder)...))
	}
	for _, c := range w.Copies {
		fields := []string{"type=volume", "target=" + c.At} // with no name, it ends with the container
		if w.State != "" {
			fields = append(fields, "source="+volumeName("code", c.Dir))
		}
		args = append(args, "--mount", mountOption(fields...))
	}
	files := w.helper.in(helperFolder)
	self := loader.Command(files[1:], files[0])
	args = slices.Concat(args, []string{"--entrypoint", self[0], w.image.digest}, self[1:], []string{workshopArgument})
	if w.client, err = w.engine.run(name, args); err != nil {
		return err
	}
	session := w.client.session
	defer context.AfterFunc(ctx, func() { session.Close() })()
	// What is built for one image may not run on another.
	env := append(slices.Clip(w.Env),
		fmt.Sprintf("BELLJAR_CACHE_DIR=%s/%.12s", cacheFolder, w.image.digest[len("sha256:"):]))
	err = w.Call(jobSetUp, setUpRequest{version.String(), w.helper.id, helperFolder, probe, env, w.Dir, w.Files}, nil)
	if err == nil {
		return nil
	}
	if w.client.close(); errors.Is(err, errEnded) {
		return w.client.failure(ctx)
	}
	return err
}

// findVolumes learns the paths by which a part of a volume is mounted: older engines have no option for that.
func (w *Workshop) findVolumes(ctx context.Context) error {
	var mounts []struct{ Type, Source, Destination string }
	out, err := w.engine.ask(ctx, nil, "container", "inspect", "--format", "{{json .Mounts}}", w.client.name)
	if err = cmp.Or(err, json.Unmarshal([]byte(out), &mounts)); err != nil {
		return w.engine.failure(ctx, err)
	}
	w.volumes = map[string]string{}
	for _, m := range mounts {
		if m.Type == "volume" {
			w.volumes[m.Destination] = m.Source
		}
	}
	return nil
}

func (w *Workshop) send(from mirror.Source, to mirror.Destination) error {
	body, _ := json.Marshal(to)
	stream, err := open(w.client.session, request{Verb: verbMirror, Body: body})
	if err == nil {
		defer stream.Close()
		err = from.Send(stream)
	}
	if err != nil {
		return fmt.Errorf("cannot copy %s to the container engine: %w", from.Dir, err)
	}
	return nil
}

// Call has the workshop do a job, and decodes its result into out, unless that is nil.
func (w *Workshop) Call(job string, in, out any) error { return call(w.client.session, job, in, out) }

// Answer lets the workshop ask this process for a job.
func (w *Workshop) Answer(name string, job Job) { w.answers.Store(name, job) }

// accept serves the workshop's own requests.
func (w *Workshop) accept(ctx context.Context) {
	for {
		stream, err := w.client.session.Accept()
		if err != nil {
			return
		}
		w.work.Go(func() {
			defer stream.Close()
			switch r, _ := receive[request](stream); r.Verb {
			case verbForward:
				conn, err := w.Dial(ctx, "tcp", r.Text)
				if err == nil {
					defer context.AfterFunc(ctx, func() { conn.Close() })()
				}
				join(stream, conn, err)
			case verbSandbox:
				_ = serve(halfCloser{stream}, func(_ *guest, o *runConfig) (sandbox.Process, error) {
					return w.startAsked(ctx, o.Spec)
				})
			case verbJob:
				found, _ := w.answers.Load(r.Text)
				job, _ := found.(Job)
				do(ctx, stream, r, job)
			}
		})
	}
}

// Close ends the workshop, and the sandboxes that it has asked for.
func (w *Workshop) Close() {
	w.closing.Do(func() {
		w.stop()
		w.client.close()
		w.work.Wait()
	})
}
