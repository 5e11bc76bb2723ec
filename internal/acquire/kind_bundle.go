package acquire

import (
	"os"
	"slices"
	"strings"

	"belljar/internal/base/appdir"
	"belljar/internal/base/fileio"
	"belljar/internal/base/paths"
)

// A server that a bundle or a plugin brings is planned as its command says. It differs in having a
// root, all of which it may use. A root that was unpacked into the cache is shown at bundleInside,
// so that no report holds the cache's path, and no server can tell a scan by it.
const bundleInside = "/opt/extension"

// isUnpacked reports whether the target's root lies in the download cache.
func (p *draft) isUnpacked() bool {
	return p.target.Root != "" && paths.Within(p.target.Root, fileio.Real(appdir.Cache()))
}

// allowToRun marks an unpacked program as executable, as an agent does: many zip files keep no modes.
func (p *draft) allowToRun(program string) {
	if p.isUnpacked() && paths.Within(fileio.Real(program), p.target.Root) {
		_ = os.Chmod(program, 0o755) // checkCommand reports a program that stays as it was
	}
}

// mountRoot mounts all of the target's root.
func (p *draft) mountRoot() {
	code := localCode{p}
	if before := slices.Clone(p.Code); p.target.Root != "" && p.Root == "" && code.addCode(p.target.Root) {
		p.Code = p.Code[len(before):]
		code.mountCode()
		p.Code = append(before, p.Code...)
	}
}

// moveRoot shows an unpacked root at bundleInside.
func (p *draft) moveRoot() {
	if !p.isUnpacked() {
		return
	}
	p.moved = p.target.Root
	for _, list := range [][]string{p.Command, p.Args, p.Env, p.Code} {
		for i := range list {
			list[i] = p.Inside(list[i])
		}
	}
	for i, m := range p.Mounts {
		p.Mounts[i].Target = p.Inside(m.Target)
	}
	for i := range p.Files {
		p.Files[i].Path = p.Inside(p.Files[i].Path)
	}
	p.Folder = p.Inside(p.Folder)
}

// Inside spells the paths of this machine in a text as the sandbox has them.
func (p *Plan) Inside(text string) string {
	if p.moved == "" {
		return text
	}
	return strings.ReplaceAll(text, p.moved, bundleInside)
}
