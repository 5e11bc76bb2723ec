package acquire

import (
	"context"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"belljar/internal/acquire/project"
	"belljar/internal/acquire/toolchain"
	"belljar/internal/sandbox"
	"belljar/internal/sandbox/container"
	"belljar/internal/sandbox/walls"
)

// runtimes says, for each language, which programs give this machine the runtime, and which image
// has it otherwise. Each digest is that of an index with amd64 and arm64. The images are
// the full ones, since install scripts need a compiler, and many servers git.
var runtimes = map[project.Language]struct{ programs, image string }{
	project.Node: {"node", // 22-bookworm
		"docker.io/library/node@sha256:0e5f906573693feaa1e21057ebdcfdb5bd5021f050b2dc7c9deceb629c7da2a8"},
	project.Python: {"python3 python uv", // python3.13-bookworm
		"ghcr.io/astral-sh/uv@sha256:47965cdc9d53a515f68f78241161c901e70051ce428f12e791bd7fe19f6a631a"},
	project.Go: {"go", // 1.26-bookworm
		"docker.io/library/golang@sha256:fe3da92a5cb2881e4aa75e625cb0b7c50571632fb4cf340cbe53e6ccdcffdd51"},
	project.Rust: {"rustc", // 1-bookworm
		"docker.io/library/rust@sha256:1b9dc70890ec494e466c87f5ad41ad544bfb30ea6acc99a3e068c47a4ae3f23e"},
}

// imageFor gives Node's image, which also has a shell and git, to a target of no known language.
func imageFor(language project.Language) string {
	if r, known := runtimes[language]; known {
		return r.image
	}
	return runtimes[project.Node].image
}

func lacksRuntime(language project.Language) bool {
	programs := strings.Fields(runtimes[language].programs)
	return len(programs) > 0 && !slices.ContainsFunc(programs, func(name string) bool {
		_, err := toolchain.Find(name)
		return err == nil
	})
}

func lacksGit() bool {
	_, err := toolchain.Find("git")
	return err != nil
}

// needsWorkshop reports whether a container engine is to supply the runtime. That is so where this
// machine's own is missing, or cannot be put behind a wall, or the user has named an image.
func needsWorkshop(ctx context.Context, opts Options, lacks func() bool) bool {
	named := opts.WallName == container.Name
	if container.IsWorkshop() || !named && opts.WallName != "" && opts.WallName != walls.Auto {
		return false
	}
	if !opts.Static && runtime.GOOS != "linux" {
		return true
	}
	missing := lacks()
	if !missing && (opts.Static || !named && (!container.IsSteered() || hasOwnWall(ctx))) {
		return false
	}
	answers, isLocal := container.Engine(ctx)
	return answers && (missing || !isLocal || container.HasImage()) || !answers && named && !opts.Static
}

// hasOwnWall reports whether some wall works without an engine.
func hasOwnWall(ctx context.Context) bool {
	return slices.ContainsFunc(walls.Names(), func(name string) bool {
		wall, err := walls.Choose(ctx, name)
		if err != nil || wall.Features().EngineImages {
			return false
		}
		_, err = sandbox.Run(ctx, wall, sandbox.Spec{
			Command: []string{"true"}, Env: []string{"PATH=" + toolchain.SystemPath},
		})
		return err == nil
	})
}

// programName returns the name under which an image has a program of any system.
func programName(program string) string {
	name := filepath.Base(program)
	if ext := strings.ToLower(filepath.Ext(name)); ext == ".exe" || ext == ".cmd" {
		name = strings.ToLower(strings.TrimSuffix(name, filepath.Ext(name)))
	}
	switch strings.TrimRight(name, "0123456789.") {
	case "python", "pythonw", "py":
		return "python3"
	case "nodejs":
		return "node"
	}
	return name
}

func languageOfProgram(program string) project.Language {
	switch programName(program) {
	case "node", "npm", "yarn", "pnpm":
		return project.Node
	case "python3":
		return project.Python
	}
	return ""
}
