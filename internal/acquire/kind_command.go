package acquire

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"belljar/internal/acquire/toolchain"
	"belljar/internal/base/fileio"
	"belljar/internal/base/paths"
	"belljar/internal/base/words"
	"belljar/internal/evidence"
	"belljar/internal/sandbox"
	"belljar/internal/target"
)

// commandPlanner plans a command on this machine, with the dependencies that the user has installed for it.
type commandPlanner struct {
	localCode
	venvs []string // virtual environments that a wrapper script may use
}

func (c *chooser) Command() { c.chosen = &commandPlanner{localCode: localCode{c.draft}} }

func (p *commandPlanner) locate(context.Context) error {
	if err := p.expandPackageScript(); err != nil {
		return err
	}
	program, err := p.findProgram()
	if err != nil {
		return err
	}
	p.allowToRun(program)
	p.Command = []string{program}
	p.Artifact = &evidence.Artifact{}
	entry, err := p.findEntry(program)
	if err == nil && p.Folder != "" && !paths.Within(fileio.Real(entry), p.Folder) {
		// A package's script must not get another of the user's folders mounted.
		entry = p.Folder
	}
	if err != nil || entry == "" {
		return err
	}
	return p.setOwnCode(entry)
}

func (p *commandPlanner) findProgram() (string, error) {
	name := p.target.Path
	if strings.ContainsRune(name, filepath.Separator) {
		path := p.resolve(name)
		if info, err := os.Stat(path); err != nil || info.IsDir() {
			return "", fmt.Errorf("there is no program at %s; check the command", path)
		}
		return toolchain.Unshim(path)
	}
	// As for the agent, a PATH in the entry comes first.
	for _, dir := range filepath.SplitList(p.target.Env["PATH"]) {
		if filepath.IsAbs(dir) && fileio.Exists(dir, name) {
			return toolchain.Unshim(filepath.Join(dir, name))
		}
	}
	path, err := toolchain.Find(name)
	if dir := p.resolve("."); err != nil && !fileio.IsDir(dir) {
		return "", fmt.Errorf("there is no folder %s for it to start in; check the command", dir)
	} else if err != nil {
		return "", fmt.Errorf("%w; install it, or name it by its full path", err)
	}
	return path, nil
}

func isRuntime(program string) bool {
	name := strings.TrimRight(strings.TrimSuffix(filepath.Base(program), ".exe"), "0123456789.")
	return words.Listed("node nodejs deno bun tsx ts-node python pypy sh bash dash zsh ruby php perl lua java dotnet",
		name)
}

func (p *commandPlanner) complete(ctx context.Context, wall sandbox.Wall) (err error) {
	if p.wantsEnvironment() {
		err = p.useEnvironment(ctx, wall)
	} else {
		err = p.useInstalled()
	}
	if err != nil {
		return err
	}
	return p.finish(ctx, wall)
}

// useInstalled mounts the program in Command, its runtime and its code as they are on this machine.
func (p *commandPlanner) useInstalled() error {
	program := p.Command[0]
	interpreter := program
	err := p.checkCommand(program)
	if err != nil {
		return err
	}
	if fileio.Real(program) == p.Entry && !isInstalled(program) {
		interpreter, err = p.tools.AddInterpreter(program)
		p.Command[0] = p.Entry
	} else if err = p.tools.Add(program); err == nil && !isRuntime(program) {
		interpreter, err = p.tools.AddInterpreter(program)
	}
	if err != nil {
		return fmt.Errorf("%w; install it to start %s", err, filepath.Base(program))
	}
	if strings.HasSuffix(filepath.Base(interpreter), "sh") {
		p.mountRuntimes()
	}
	if target.IsPython(interpreter) {
		p.mountPythonPaths(interpreter)
	}
	p.moveScriptToCommand()
	p.mountCode()
	return nil
}

// mountRuntimes mounts what a wrapper script may look for on PATH. A missing one fails only if it is called.
func (p *commandPlanner) mountRuntimes() {
	p.Wrapped = true
	_, _ = p.tools.AddNamed("node")
	_, _ = p.tools.AddNamed("python3")
	if dir := p.Artifact.Dir; dir != "" {
		p.venvs = append(p.venvs, filepath.Join(dir, ".venv"), filepath.Join(dir, "venv"))
	}
	for _, venv := range p.venvs {
		if python := filepath.Join(venv, "bin", "python"); fileio.Exists(python) {
			_ = p.tools.Add(python) // for the Python that it links to
		}
	}
}

// isInstalled reports whether a package manager put the program in its bin folder.
func isInstalled(program string) bool {
	prefix := filepath.Dir(filepath.Dir(program))
	sites, _ := filepath.Glob(filepath.Join(prefix, "lib", "python*", "site-packages"))
	return len(sites) > 0 || fileio.IsDir(prefix, "lib", "node_modules")
}

// checkCommand reports common mistakes early: in the sandbox they would fail with an obscure error.
func (p *commandPlanner) checkCommand(program string) error {
	name := filepath.Base(program)
	runner := isRuntime(program) || words.Listed("npx bunx uvx uv pipx", name)
	bare := !slices.ContainsFunc(p.Args, func(arg string) bool { return !words.Listed("run tool -y --yes", arg) })
	switch info, err := os.Stat(program); {
	case runner && bare && !p.opts.ForRun:
		return fmt.Errorf("the command gives %s nothing to start; add the server's script or package", name)
	case err == nil && info.Mode()&0o111 == 0 && runtime.GOOS != "windows":
		return fmt.Errorf("%s is not executable; run chmod +x on it, or put its interpreter before it", program)
	case toolchain.HasWindowsHeader(program):
		return fmt.Errorf("the first line of %s ends in a carriage return, so it cannot be run; "+
			"save it with Unix line endings", program)
	}
	return nil
}
