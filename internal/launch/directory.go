package launch

import (
	"errors"
	"path/filepath"

	"belljar/internal/evidence"
	"belljar/internal/paths"
)

func (p *Plan) locateDirectory() (err error) {
	root := paths.Real(p.resolve(p.target.Path))
	p.Artifact = &evidence.Artifact{Dir: root}
	p.Artifact.Digest, err = digest(root, "")
	return err
}

// completeDirectory starts a project from the virtual environment that it already has.
func (p *Plan) completeDirectory() error {
	root, bin := p.Artifact.Dir, p.target.Bin
	venv := filepath.Join(root, ".venv", "bin")
	switch {
	case bin != "" && isScript(bin) && paths.Exists(venv, "python"):
		p.Command, p.Args, p.Entry = []string{filepath.Join(venv, "python")}, append([]string{bin}, p.Args...), paths.Real(p.resolve(bin))
	case bin != "" && paths.Exists(venv, bin):
		p.Command = []string{filepath.Join(venv, bin)}
	default:
		return errors.New("belljar does not know how to start this folder; give the command after --, or use --static")
	}
	p.addCode(root)
	return p.completeCommand()
}
