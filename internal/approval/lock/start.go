package lock

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/evidence/scrub"
	"belljar/internal/secret"
)

// Start is how a server was named to `pin`, so that `verify` alone can find it
// again. One of Discovered, From, Target and Command is set.
type Start struct {
	Discovered bool     `json:"discovered,omitempty"` // found in the agents' configs
	Project    bool     `json:"project,omitempty"`    // with Discovered: only the project's own configs were searched
	From       string   `json:"from,omitempty"`       // the config that was named
	Target     string   `json:"target,omitempty"`
	Command    []string `json:"command,omitempty"` // all after --: with Target, its arguments
	Env        []string `json:"env,omitempty"`     // names alone: any value might be a secret
	// Canaries holds those of Env for which the scan needed no value. It is nil in pins of the first release.
	Canaries []string `json:"canaries,omitzero"`
	// ServersOnly marks a pin from a lock file of version 1, for which no skill, plugin or hook was looked for.
	ServersOnly bool `json:"servers_only,omitempty"`
}

// Named reports whether the server was given on the command line.
func (s Start) Named() bool { return s.Target != "" || len(s.Command) > 0 }

// Known reports whether it says anything. A pin that belongs to a policy leaves that to the policy.
func (s Start) Known() bool { return s.Named() || s.Discovered || s.From != "" }

// SameConfig reports whether both come from one named config, or both from discovery.
func (s Start) SameConfig(other Start) bool {
	return s.Discovered && other.Discovered || s.From != "" && s.From == other.From
}

// Covers reports whether taking all of s would find what the other start finds.
func (s Start) Covers(other Start) bool {
	return s.SameConfig(other) || s.Target != "" && s.Target == other.Target
}

// Portable returns the start as it may be written to a lock file in dir.
func (s Start) Portable(dir string) Start {
	s.Target = portableArg(secret.Mask(s.Target), dir, true)
	program := strings.Join(s.Command[:min(1, len(s.Command))], "")
	s.Command = secret.MaskArgs(s.Command)
	for i, arg := range s.Command {
		s.Command[i] = portableArg(arg, dir, false)
	}
	if len(s.Command) > 0 && s.Target == "" && filepath.IsAbs(program) {
		// A program on this machine's PATH is best looked for on another's too.
		if found, _ := exec.LookPath(filepath.Base(program)); found == program {
			s.Command[0] = filepath.Base(program)
		}
	}
	if s.From != "" {
		from, _ := filepath.Abs(s.From)
		s.From = portablePath(from, dir)
	}
	s.Env, s.Canaries = sortedSet(slices.Clone(s.Env)), sortedSet(slices.Clone(s.Canaries))
	return s
}

func portableArg(arg, dir string, isTarget bool) string {
	if filepath.IsAbs(arg) {
		return portablePath(arg, dir)
	}
	// A relative path is meant from the working folder, which need not be dir.
	if _, err := os.Stat(arg); err == nil && (isTarget || strings.ContainsAny(arg, "./")) {
		path, _ := filepath.Abs(arg)
		return portablePath(path, dir)
	}
	return portableText(arg, dir)
}

// Here returns a portable start as it reads on this machine, for a lock file in dir.
func (s Start) Here(dir string) (Start, error) {
	if all := strings.Join(append([]string{s.From, s.Target}, s.Command...), " "); strings.Contains(all, scrub.Local) {
		return s, fmt.Errorf("it was pinned with a path that a lock file does not keep (%s)", strings.TrimSpace(all))
	} else if strings.Contains(s.Target, secret.Masked) {
		return s, fmt.Errorf("it was pinned with a secret that a lock file does not keep (%s)", s.Target)
	}
	s.From, s.Target, s.Command = localPath(s.From, dir), localPath(s.Target, dir), slices.Clone(s.Command)
	for i, arg := range s.Command {
		s.Command[i] = localPath(arg, dir)
	}
	return s, nil
}

func localPath(arg, dir string) string {
	switch first, rest, _ := strings.Cut(arg, "/"); first {
	case ".", "..":
		path, _ := filepath.Abs(filepath.Join(dir, arg))
		return path
	case "~":
		home, _ := os.UserHomeDir()
		return filepath.Join(home, rest)
	}
	return arg
}
