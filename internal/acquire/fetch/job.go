package fetch

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"belljar/internal/evidence"
	"belljar/internal/sandbox"
	"belljar/internal/secret"
)

// Job is the download of one tree.
type Job struct {
	Wall    sandbox.Wall
	Release *Release // empty where the tree is not a package's
	Request Request
	TreeDir string // mounted at Inside

	Hosts []string // those that the registry turned out to keep its archives on
	// ReadsOnly marks a job that runs no code of any package, and so may do without a wall where none works.
	ReadsOnly bool
}

// Run runs a package manager with the tree writable and the release's archive mounted.
func (j Job) Run(ctx context.Context, spec sandbox.Spec, command ...string) error {
	spec.Command = command
	spec.Mounts = append(slices.Clip(spec.Mounts), sandbox.Mount{
		Source: j.TreeDir, Target: Inside, Mode: sandbox.Scratch,
	})
	if j.Release.File != "" {
		spec.Mounts = append(spec.Mounts, sandbox.Mount{Source: filepath.Dir(j.Release.Archive()), Target: ArchiveInside})
	}
	output, err := "", error(nil)
	if j.Wall != nil {
		output, err = sandbox.Run(ctx, j.Wall, spec)
	}
	if _, noWall := errors.AsType[*sandbox.UnavailableError](err); j.Wall == nil || noWall && j.ReadsOnly {
		output, err = j.runBare(ctx, spec)
	}
	return checkManagerRun(output, err)
}

// Failed explains a package manager's failure, and masks any sign-in that its output quotes.
func (j Job) Failed(manager string, err error) error {
	failure, ok := errors.AsType[*sandbox.Failure](err)
	if !ok {
		return err
	}
	output := secret.Mask(strings.Join(strings.Fields(failure.Error()), " "))
	for _, symptom := range []string{
		"ECONNRESET", "ECONNREFUSED", "Connection refused", "ETIMEDOUT", "E503", "E502", "E429", "operation timed out",
		"Connection reset",
	} {
		if strings.Contains(output, symptom) {
			return unreachable(fmt.Errorf("%s %s", manager, output))
		}
	}
	if j.ReadsOnly {
		return fmt.Errorf("%s finds no release of %s that your settings allow; check those, or name another version: it %s",
			manager, j.Request, output)
	}
	return fmt.Errorf("cannot download the dependencies of %s from your registry "+
		"(--static reads the package without them): %s %s", j.Request, manager, output)
}

// maxLearned bounds the hosts that a registry may turn out to have.
const maxLearned = 4

// RunLearningHosts runs a package manager that can contact nothing but its registry,
// and allows each further host that it asks for: none of go, cargo and uv says
// beforehand where its registry keeps the archives. It returns those hosts.
func (j Job) RunLearningHosts(ctx context.Context, spec sandbox.Spec, command ...string) (hosts []string, err error) {
	for {
		var mu sync.Mutex
		known := len(hosts)
		attempt := spec
		attempt.Network.Allow = slices.Concat(spec.Network.Allow, hosts)
		attempt.Emit = func(e evidence.Event) {
			mu.Lock()
			defer mu.Unlock()
			if e.Kind == evidence.EventDenied && strings.Contains(e.Host, ".") && !slices.Contains(hosts, e.Host) {
				hosts = append(hosts, e.Host)
			}
		}
		if err = j.Run(ctx, attempt, command...); err == nil || len(hosts) == known || len(hosts) > maxLearned {
			return hosts, err
		}
	}
}
