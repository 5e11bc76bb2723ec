package container

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"belljar/internal/sandbox"
	"belljar/internal/sandbox/initproc"
	"belljar/internal/sandbox/ownership"
)

const (
	hostsFile  = "/etc/hosts"
	nullDevice = "/dev/null" // the engine's
)

// translate turns the layout into the engine's mounts. The root is read-only,
// so what the layout keeps in its root storage gets a tmpfs for each top folder.
func (p *plan) translate() {
	l := p.Layout
	steps := slices.DeleteFunc(l.Steps[1:], func(s initproc.Step) bool { return providedByEngine(s.Target) })
	l.Files = slices.DeleteFunc(l.Files, func(f initproc.File) bool { return providedByEngine(f.Path) || !p.canHold(f) })
	l.Writable = slices.DeleteFunc(l.Writable, func(dir string) bool { return dir == "/proc" && !p.spec.Nested })
	l.Storage = append(l.Storage[1:], "/dev/shm")
	for _, dir := range p.storage(steps) {
		p.tmpfs(dir, p.spec.Limits.Disk, p.spec.Image != "")
		l.Storage = append(l.Storage, dir)
	}
	for _, s := range steps {
		switch s.Kind {
		case initproc.Tmpfs:
			p.tmpfs(s.Target, s.Size, false) // one that is to be sealed stays root's
		case initproc.Bind:
			p.bindOrCopy(s, steps)
		case initproc.Blank:
			p.bind(nullDevice, s.Target, false)
		case initproc.Link:
			p.link(s, steps)
		}
	}
	l.Steps = nil
}

func providedByEngine(target string) bool {
	return slices.Contains([]string{"/proc", "/sys", "/dev"}, top(target))
}

func top(target string) string {
	first, _, _ := strings.Cut(target[1:], "/")
	return "/" + first
}

func below(target, dir string) bool { return strings.HasPrefix(target, dir+"/") }

// canHold is false for a file in the read-only root itself.
func (p *plan) canHold(f initproc.File) bool {
	if f.Mode.IsDir() || path.Dir(f.Path) != "/" {
		return true
	}
	maps.DeleteFunc(p.Layout.Placed, func(_, at string) bool { return at == f.Path })
	p.Caveats = append(p.Caveats, "the container's root is read-only, so "+f.Path+" was not planted")
	return false
}

// storage returns the folders that need a tmpfs and have no step that makes one.
func (p *plan) storage(steps []initproc.Step) []string {
	var dirs []string
	if p.spec.Image == "" {
		for _, s := range steps {
			if s.Kind == initproc.Folder {
				dirs = append(dirs, top(s.Target))
			}
		}
		for _, f := range p.Layout.Files {
			dirs = append(dirs, top(f.Path))
		}
	} else {
		// A tmpfs hides the image's files, so each goes as deep as it can. A volume starts as a copy of them.
		p.mount("type=volume", "target=/etc")
		dirs = []string{"/tmp", "/var/tmp", p.spec.Home}
		if p.workshop != nil {
			dirs = append(dirs, p.spec.Dir) // the user's project, which no runtime's image has
		}
		for _, f := range p.spec.Files {
			if dir := path.Clean(f.Path); f.Mode.IsDir() {
				dirs = append(dirs, dir)
			} else {
				dirs = append(dirs, path.Dir(dir))
			}
		}
	}
	slices.Sort(dirs)
	dirs = slices.Compact(dirs)
	return slices.DeleteFunc(slices.Clone(dirs), func(dir string) bool {
		provided := func(s initproc.Step) bool {
			return s.Kind != initproc.Folder && (dir == s.Target || below(dir, s.Target))
		}
		return len(dir) <= 1 || providedByEngine(dir) || p.spec.Image != "" && top(dir) == "/etc" ||
			slices.ContainsFunc(steps, provided) ||
			slices.ContainsFunc(dirs, func(above string) bool { return above != "" && below(dir, above) })
	})
}

// link leaves a link to the supervisor. One in the root, such as /bin, becomes a mount of what it leads to.
func (p *plan) link(s initproc.Step, steps []initproc.Step) {
	if path.Dir(s.Target) != "/" {
		p.Layout.Files = append(p.Layout.Files, initproc.File{Path: s.Target, Link: s.Source})
		return
	}
	to := path.Join("/", s.Source)
	for _, above := range steps {
		if above.Kind != initproc.Bind || to != above.Target && !below(to, above.Target) {
			continue
		}
		// An image's links must not lead the engine to this machine's files.
		base, _ := filepath.EvalSymlinks(above.Source)
		source, err := filepath.EvalSymlinks(above.Source + to[len(above.Target):])
		if err == nil && (source == base || below(source, base)) {
			p.bindOrCopy(initproc.Step{Source: source, Target: s.Target}, steps)
			p.Layout.Quiet[s.Target] = p.Layout.Quiet[above.Target]
			return
		}
	}
}

// bindOrCopy has the supervisor copy what only root can read, where there is storage to copy it to.
func (p *plan) bindOrCopy(s initproc.Step, steps []initproc.Step) {
	asked := p.spec.Root != "" || slices.ContainsFunc(p.spec.Mounts, func(m sandbox.Mount) bool {
		return m.Mode == sandbox.ReadOnly && (s.Source == m.Source || below(s.Source, filepath.Clean(m.Source)))
	})
	if !p.switchesUser || s.Writable || !asked || ownership.Public(s.Source) || s.File && !p.inStorage(s.Target, steps) {
		p.bind(s.Source, s.Target, s.Writable)
		return
	}
	if len(p.Copies) == 0 {
		p.mounts = append(p.mounts, "--tmpfs", privateFolder+":mode=0700")
	}
	from := privateFolder + "/" + strconv.Itoa(len(p.Copies))
	p.bind(s.Source, from, false)
	if !s.File {
		p.tmpfs(s.Target, 0, false)
	}
	p.Copies = append(p.Copies, fileCopy{From: from, To: s.Target})
}

// inStorage reports whether the nearest mount above target is a tmpfs.
func (p *plan) inStorage(target string, steps []initproc.Step) bool {
	in := slices.ContainsFunc(p.Layout.Storage, func(dir string) bool { return below(target, dir) })
	for _, s := range steps {
		if (s.Kind == initproc.Tmpfs || s.Kind == initproc.Bind) && below(target, s.Target) {
			in = s.Kind == initproc.Tmpfs
		}
	}
	return in
}

func (p *plan) bind(source, target string, writable bool) {
	if inside, ok := inWorkshop(source); ok && p.workshop != nil {
		var err error
		source, err = p.workshop.enginePath(inside)
		p.err = cmp.Or(p.err, err)
	} else if source != nullDevice {
		source, _ = filepath.Abs(source)
	}
	fields := []string{"type=bind", "source=" + source, "target=" + target}
	if !writable {
		fields = append(fields, "readonly")
	}
	p.mount(fields...)
}

func (p *plan) mount(fields ...string) {
	p.mounts = append(p.mounts, "--mount", mountOption(fields...))
}

// mountOption quotes as both engines unquote: a comma in a path must not start another option.
func mountOption(fields ...string) string {
	var text strings.Builder
	_ = csv.NewWriter(&text).WriteAll([][]string{fields})
	return strings.TrimSuffix(text.String(), "\n")
}

// tmpfs adds empty storage. Unless told not to, Podman fills it with a copy of
// what it covers, which would undo a mask; that is wanted only over an image's own files.
func (p *plan) tmpfs(target string, size int64, overImage bool) {
	if strings.Contains(target, ":") {
		p.err = fmt.Errorf("an engine cannot mount %s, because of its colon; use another wall", target)
	}
	options := ":exec,mode=0755"
	if (p.engine.podman || p.engine.remote) && !overImage {
		options += ",notmpcopyup"
	}
	if size > 0 {
		options += ",size=" + strconv.FormatInt(size, 10)
	}
	p.mounts = append(p.mounts, "--tmpfs", target+options)
}

// chownScratch gives root's scratch folders to the command's user, or back to root.
func (p *plan) chownScratch(to int) error {
	for _, m := range p.spec.Mounts {
		if p.switchesUser && m.Mode == sandbox.Scratch {
			if err := ownership.Chown(m.Source, to); err != nil && !os.IsNotExist(err) {
				return err
			}
		}
	}
	return nil
}
