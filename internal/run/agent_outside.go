package run

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/agents"
	"belljar/internal/approval/policy"
	"belljar/internal/base/homedir"
	"belljar/internal/run/outside"
)

func (a *Agent) offered() (list []outside.Entry) {
	for _, e := range a.entries {
		if e.offered {
			list = append(list, outside.Entry{
				Name: e.name, Args: e.written, Named: e.server != nil && a.isCopied(e.config),
				Command: func(ctx context.Context) (*exec.Cmd, error) { return a.command(ctx, e) },
			})
		}
	}
	return list
}

// approved returns the names of the project's servers that will start outside.
func (a *Agent) approved() (names []string) {
	for _, e := range a.entries {
		if e.offered && e.refusal == nil && e.server != nil && e.config.Level == agents.Project {
			if _, err := policy.Load(e.policy.Path); err == nil {
				names = append(names, e.server.Name)
			}
		}
	}
	return names
}

func (a *Agent) isCopied(c *agents.Config) bool {
	return slices.ContainsFunc(a.inventory.Machine.Files(a.client, a.client.Confined.Copies...),
		func(f agents.File) bool { return f.Path == c.Path })
}

// command prepares this very program to run an entry, whatever program that names.
func (a *Agent) command(ctx context.Context, e entry) (*exec.Cmd, error) {
	if err := errors.Join(e.refusal, a.checkFixed()); err != nil {
		return nil, fmt.Errorf("an entry of %s is not started: %w", homedir.Short(e.config.Path), err)
	}
	cmd := exec.CommandContext(ctx, a.self, e.args...)
	env := maps.Clone(e.env)
	env["PATH"], env["PWD"], env[agentVariable] = a.searchPath(e), e.dir, a.limitsFile()
	for _, name := range slices.Sorted(maps.Keys(env)) {
		cmd.Env = append(cmd.Env, name+"="+env[name])
	}
	cmd.Dir = e.dir
	return cmd, nil
}

// searchPath leaves out the folders in which the agent could plant a program, such as a wall.
func (a *Agent) searchPath(e entry) string {
	return strings.Join(slices.DeleteFunc(filepath.SplitList(e.env["PATH"]), func(dir string) bool {
		return !filepath.IsAbs(dir) || a.canChange(dir) && dir != e.found
	}), string(filepath.ListSeparator))
}
