package acquire

import (
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/acquire/toolchain"
	"belljar/internal/base/fileio"
	"belljar/internal/base/lazy"
	"belljar/internal/sandbox"
	"belljar/internal/target"
)

// Inputs are the files and folders of this machine from which a server may load code, beyond the system's own.
type Inputs struct {
	Paths  []string
	Hidden []string // those below Paths that it cannot see
	// Local says that they can change while the artifact's digests stay. A download cannot.
	Local bool
}

// Inputs returns those of a completed plan. It reports false where they are not all known: a
// wrapper script may start anything, and the system's Python or Ruby loads whatever is installed.
func (p *Plan) Inputs() (in Inputs, known bool) {
	if p.Artifact.Digest == "" || p.Wrapped {
		return in, false
	}
	in.Local = p.Entry != "" && !p.Artifact.Image
	for _, m := range p.Mounts {
		if m.Mode == sandbox.Masked {
			in.Hidden = append(in.Hidden, fileio.Real(m.Target))
		} else {
			in.Paths = append(in.Paths, m.Source)
		}
	}
	if project, ok := p.planner.(*projectPlanner); ok && !project.isRepository {
		in.Local, in.Paths = true, append(in.Paths, project.project.Root)
		in.Hidden = append(in.Hidden, project.project.Skip...)
	}
	if p.Module != nil || p.Artifact.Image {
		return in, true
	}
	// What lies in the system's folders needs no mount.
	for _, dir := range p.Code {
		if toolchain.IsSystem(dir) {
			in.Paths = append(in.Paths, dir)
		}
	}
	for dir := filepath.Dir(p.Entry); toolchain.IsSystem(dir); dir = filepath.Dir(dir) {
		if fileio.IsDir(dir, nodeModules) {
			in.Paths = append(in.Paths, filepath.Join(dir, nodeModules))
		}
	}
	return in, p.tree != nil || p.loadsOnlyWhatIsMounted()
}

var seesSystemPackages = lazy.Regexp(`(?im)^include-system-site-packages\s*=\s*true`)

// loadsOnlyWhatIsMounted reports whether a command is a compiled program, a script for Node, or one for a Python
// whose packages are not the system's.
func (p *Plan) loadsOnlyWhatIsMounted() bool {
	program := p.Command[0]
	if p.moved != "" {
		program = strings.Replace(program, bundleInside, p.moved, 1)
	}
	if interpreter := toolchain.Interpreter(program); interpreter != "" {
		program = interpreter
	} else if fileio.Real(program) == p.Entry {
		return true
	}
	if target.IsPython(program) {
		settings, _ := fileio.Read(filepath.Join(filepath.Dir(filepath.Dir(program)), "pyvenv.cfg"), maxPathFile)
		return filepath.IsAbs(program) && !toolchain.IsSystem(program) && !seesSystemPackages().Match(settings) &&
			(settings != nil || !toolchain.IsSystem(fileio.Real(program)))
	}
	return slices.Contains([]string{"node", "nodejs"}, filepath.Base(program))
}
