package container

import (
	"context"
	"fmt"
	"os"

	"belljar/internal/sandbox"
	"belljar/internal/sandbox/layout"
	"belljar/internal/sandbox/supervisor"
)

func init() {
	// The supervisor kills every other process that it can see, so it must be a container's pid 1.
	if len(os.Args) != 2 || os.Args[1] != supervisorArgument || os.Getpid() != 1 {
		return
	}
	if err := serve(pipes{os.Stdin, os.Stdout}, supervise); err != nil {
		fmt.Fprintln(os.Stderr, "belljar:", err)
		os.Exit(1)
	}
	os.Exit(0)
}

func supervise(g *guest, o *runConfig) (sandbox.Process, error) {
	if err := o.checkShared(); err != nil {
		return nil, err
	}
	spec := o.Spec
	spec.Network.Upstream = g.forward
	for i, m := range spec.Mounts {
		spec.Mounts[i].Source = layout.Target(m) // for the watchdog, which measures scratch folders
	}
	return supervisor.Start(context.Background(), Name, spec, o.launch)
}

// checkShared keeps a folder of the engine's machine from passing for the user's of the same name.
func (o *runConfig) checkShared() error {
	for target, changed := range o.Changed {
		if info, err := os.Stat(target); err != nil ||
			info.ModTime().Unix() != changed && info.ModTime().Unix() < o.Planned {
			return fmt.Errorf("the container engine has another %s than this machine; share that folder with it", target)
		}
	}
	return nil
}
