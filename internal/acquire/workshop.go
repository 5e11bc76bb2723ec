package acquire

import (
	"context"
	"errors"
	"net"
	"net/http"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/acquire/fetch"
	"belljar/internal/acquire/git"
	"belljar/internal/acquire/project"
	"belljar/internal/acquire/toolchain"
	"belljar/internal/base/fileio"
	"belljar/internal/base/hostpath"
	"belljar/internal/base/paths"
	"belljar/internal/evidence"
	"belljar/internal/sandbox"
	"belljar/internal/sandbox/container"
	"belljar/internal/sandbox/gateway"
	"belljar/internal/sandbox/sources"
	"belljar/internal/sandbox/walls"
	"belljar/internal/target"
)

// Workshop is a container.Workshop that holds what one target needs.
type Workshop struct {
	*container.Workshop
	Sent  Sent
	moved []move
}

// Sent is a target as a workshop is to see it, with the fields that a target's own JSON leaves out.
type Sent struct {
	Plain        target.Target
	Tree         *evidence.Tree
	Dependencies []evidence.Dependency
	EnvFiles     map[string]string
}

// Target is for the workshop to call.
func (s Sent) Target() target.Target {
	t := s.Plain
	t.Tree, t.Dependencies, t.EnvFiles = s.Tree, s.Dependencies, s.EnvFiles
	return t
}

// OpenWorkshop returns nil for a target that this machine can get ready itself. The caller closes any other.
func OpenWorkshop(ctx context.Context, t target.Target, opts Options) (*Workshop, error) {
	k := newPacker(t, opts)
	if k == nil || !needsWorkshop(ctx, opts, func() bool { return k.lacksRuntime(ctx) }) {
		return nil, nil
	}
	k.findLanguage(ctx)
	return k.open(ctx)
}

func (k *packer) open(ctx context.Context) (*Workshop, error) {
	sent, err := k.pack(ctx)
	if err != nil {
		return nil, err
	}
	k.spec.Image, k.spec.Offline, k.spec.State = imageFor(k.language), k.asked.Offline, k.asked.State
	if k.spec.Dial = fetch.Dial; k.asked.Offline {
		k.spec.Dial = func(context.Context, string, string) (net.Conn, error) {
			return nil, errors.New("--offline is given")
		}
	}
	w, err := container.Open(ctx, k.spec)
	if err != nil {
		return nil, err
	}
	return &Workshop{w, sent, k.moved}, nil
}

// Outside returns the path on this machine of which a path in the workshop is a copy, or "".
func (w *Workshop) Outside(inside string) string {
	for _, m := range w.moved {
		if paths.Within(inside, m.to) {
			return m.from + filepath.FromSlash(inside[len(m.to):])
		}
	}
	return ""
}

// Explain corrects the advice of a message from the workshop: what the user installs does not get there.
func (w *Workshop) Explain(message string) string {
	if before, _, missing := strings.Cut(message, toolchain.ErrMissing.Error()); missing {
		return before + "is not in the container's image; name an image that has it in " + container.ImageVariable
	}
	return message
}

// The jobs of this package.
const (
	jobPrepare = "prepare"
	jobFetch   = "fetch"
)

type preparing struct {
	Sent    Sent
	Offline bool
	Digest  string
}

// readyPlan is a plan, and what `run` would read of its files.
type readyPlan struct {
	Plan        *Plan
	Authorities []evidence.File
}

// WorkshopJobs returns the jobs of this package, and has this process connect through its caller from now on.
func WorkshopJobs() map[string]container.Job {
	fetch.Dial = container.Dial
	http.DefaultTransport.(*http.Transport).DialContext = container.Dial
	return map[string]container.Job{jobPrepare: container.NewJob(prepareHere), jobFetch: container.NewJob(fetchHere)}
}

func prepareHere(ctx context.Context, p preparing) (out readyPlan, err error) {
	opts := Options{Offline: p.Offline, Digest: p.Digest, ForRun: true}
	if opts.Wall, err = walls.Choose(ctx, container.Name); err != nil {
		return out, err
	}
	// No crash is reported back here, so damage is looked for before the start.
	if out.Plan, err = Prepare(ctx, p.Sent.Target(), opts); err == nil && out.Plan.DropIfDamaged() {
		out.Plan, err = Prepare(ctx, p.Sent.Target(), opts)
	}
	if err != nil {
		return out, fetch.ExplainFull(err)
	}
	system := sandbox.Mount{Source: gateway.Bundle, Target: gateway.Bundle}
	for _, list := range append(sandbox.CertifiLists(out.Plan.Mounts), system) {
		data, _ := fileio.Read(list.Source, fetch.MaxSettings)
		out.Authorities = append(out.Authorities, evidence.File{Path: list.Target, Data: data})
	}
	return out, nil
}

// prepare returns a plan for `run` whose paths are spelled as this machine's are.
func (w *Workshop) prepare(opts Options) (*Plan, error) {
	var out readyPlan
	if err := w.Call(jobPrepare, preparing{w.Sent, opts.Offline, opts.Digest}, &out); err != nil {
		return nil, errors.New(w.Explain(err.Error()))
	}
	p := out.Plan
	p.Workshop, p.Authorities = w, out.Authorities
	p.Artifact.Dir, p.Entry = w.Outside(p.Artifact.Dir), w.Outside(p.Entry)
	respell := func(inside string) string { return filepath.FromSlash(hostpath.Here.Outside(inside)) }
	for i, m := range p.Mounts {
		p.Mounts[i].Target = respell(m.Target)
		// `run` is to know the user's own code for what it is, as when a grant shows it too.
		if own := w.Outside(m.Source); own != "" && fileio.IsDir(own) {
			p.Mounts[i].Source = own
		} else if m.Source != "" {
			p.Mounts[i].Source = container.Source(m.Source)
		}
	}
	for i, dir := range p.Code {
		p.Code[i] = respell(dir)
	}
	return p, nil
}

// Sources returns the files that the plan's mounts come from.
func (p *Plan) Sources() sources.FS {
	if p.Workshop != nil {
		return p.Workshop.Sources()
	}
	return sources.Local
}

func fetchHere(ctx context.Context, p preparing) (git.Packed, error) {
	opts := Options{WallName: container.Name, Offline: p.Offline, Digest: p.Digest}
	planner := projectPlanner{localCode: localCode{&draft{target: p.Sent.Target(), opts: opts}}}
	release, err := planner.fetchCommit(ctx)
	if err != nil {
		return git.Packed{}, err
	}
	return git.Pack(release)
}

func fetchInWorkshop(ctx context.Context, t target.Target, opts Options) (found git.Packed, err error) {
	w, err := newPacker(t, opts).open(ctx)
	if err != nil {
		return found, err
	}
	defer w.Close()
	if err := w.Call(jobFetch, preparing{w.Sent, opts.Offline, opts.Digest}, &found); err != nil {
		return found, errors.New(w.Explain(err.Error()))
	}
	return found, nil
}

// chooseServer returns the one whose folder has that name, or else the first.
func chooseServer(servers []project.Server, name string) (none project.Server) {
	if len(servers) == 0 {
		return none
	}
	return servers[max(0, slices.IndexFunc(servers, func(s project.Server) bool { return path.Base(s.Dir) == name }))]
}
