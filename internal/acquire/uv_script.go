package acquire

import (
	"context"
	"fmt"
	"path"

	"belljar/internal/acquire/fetch"
	"belljar/internal/acquire/project"
	"belljar/internal/acquire/pypi"
	"belljar/internal/base/fileio"
	"belljar/internal/sandbox"
	"belljar/internal/target"
)

const maxRequirements = 4 << 20

// readRequirements adds to the target's further packages those that uv would
// take from files, and from the script's own header.
func (p *draft) readRequirements() error {
	for _, file := range p.target.WithFiles {
		listed, err := pypi.ReadList(p.settings(), file, false)
		if err != nil {
			return err
		}
		p.target.With = append(listed, p.target.With...)
	}
	var code []byte
	if p.target.Inline {
		code, _ = fileio.ReadText(p.target.Script, maxRequirements) // its header has been read once already
	}
	needs, err := project.ScriptRequirements(string(code))
	if err != nil {
		return fmt.Errorf("cannot read the '# /// script' header of %s: %w; correct it", p.target.Script, err)
	}
	p.target.With, p.python = append(needs.Run, p.target.With...), needs.Python
	if len(needs.LeftOut) > 0 {
		return fetch.Refuse(needs.LeftOut[0]+" in the script's header", "is not a package of an index, and cannot be pinned")
	}
	return nil
}

// wantsEnvironment reports whether uv would make an environment for the command.
func (p *commandPlanner) wantsEnvironment() bool {
	return (len(p.target.With) > 0 || p.target.Inline) && target.IsPython(p.target.Path)
}

// useEnvironment starts a script of the user's in an environment that holds the packages which it asks for.
func (p *commandPlanner) useEnvironment(ctx context.Context, wall sandbox.Wall) (err error) {
	if err := p.configure(pypi.Ecosystem{}, false); err != nil {
		return err
	}
	req := p.request()
	req.Script, req.Python = true, p.python
	if p.tree, err = new(fetch.Release).Tree(ctx, wall, req); err != nil {
		return err
	}
	bin := path.Join(fetch.Inside, pypi.BinDir)
	p.Command, p.bins = []string{path.Join(bin, "python")}, append(p.bins, bin)
	p.mountPythonPaths(p.Command[0])
	p.moveScriptToCommand()
	p.mountCode()
	return p.useTree(nil)
}
