package scan

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/acquire"
	"belljar/internal/base/fileio"
	"belljar/internal/catalog"
	"belljar/internal/evidence"
	"belljar/internal/sandbox"
	"belljar/internal/scan/decoy"
	"belljar/internal/scan/extension"
	"belljar/internal/secret"
	"belljar/internal/target"
)

// serverBasis returns all that a server's run would depend on, or nil where that is not known.
func serverBasis(t target.Target, plan *acquire.Plan, wall string, opts Options) *evidence.Basis {
	// With the network open, what a server does depends on more than this machine.
	if opts.Reuse == nil || opts.AllowNet {
		return nil
	}
	own := *plan
	own.Mounts = slices.Clone(plan.Mounts) // populate adds masks
	s := &setup{target: t, plan: &own}
	s.populate()
	inputs, known := own.Inputs()
	if !known {
		return nil
	}
	files, err := opts.stamp(inputs.Paths, inputs.Hidden)
	if err != nil {
		return nil
	}
	// The folder of reports appears beside the code with the first scan there.
	mounts := slices.DeleteFunc(own.Mounts, func(m sandbox.Mount) bool { return filepath.Base(m.Target) == ".belljar" })
	machine := digest(wall, files, mounts, plan.Env, programFolders(plan.Env), registryHosts(plan))
	a := plan.Artifact
	code := []any{
		a.Digest, a.Dependencies, a.Tree, a.Scripts, len(plan.Steps), plan.Folder,
		t.Bin, t.Subdir, t.Language, t.Extras, t.Dir, t.Root, agentsOf(t), s.given(),
	}
	if inputs.Local {
		code = append(code, files)
	}
	return &evidence.Basis{Code: codeDigest(opts, code), Machine: machine}
}

// extensionBasis knows no machine, since an extension's commands may run any program on it.
func extensionBasis(unit *extension.Unit, opts Options) *evidence.Basis {
	if opts.Reuse == nil {
		return nil
	}
	planted := unit.Files() // which also completes its mounts
	var installed []string
	for _, m := range unit.Mounts {
		installed = append(installed, m.Source)
	}
	files, err := opts.stamp(installed, nil)
	if err != nil {
		return nil
	}
	env := map[string]string{}
	for name, value := range unit.Env {
		env[name] = secret.MaskValue(name, value)
	}
	return &evidence.Basis{Code: codeDigest(opts, []any{unit.Digest, unit.Evidence, planted, env, files})}
}

// codeDigest adds how the code is scanned, and among which decoys.
func codeDigest(opts Options, code []any) string {
	return digest(evidence.Version, catalog.Stores(), catalog.Home(),
		opts.NoProbe, opts.Wall, opts.Timeout, opts.BuildTime, code)
}

// given describes the command, variables and stand-ins that the server gets. Of a secret it has
// only the kind of its canary, so a new token of the same kind changes nothing.
func (s *setup) given() string {
	command := secret.ReplaceArgs(s.plan.Command, s.world.Given)
	standIns := map[string]fs.FileMode{}
	for _, f := range s.world.Files {
		if slices.Contains(s.launch.Scope, f.Path) {
			standIns[f.Path] = f.Mode
		}
	}
	text, _ := json.Marshal([]any{command, s.args, s.launch, standIns}) // plain data always encodes
	return canaryKinds(s.world).Replace(string(text))
}

func canaryKinds(world *decoy.World) *strings.Replacer {
	var pairs []string
	for _, c := range world.Canaries {
		if c.Kind == evidence.CanaryGiven {
			pairs = append(pairs, c.Value, fmt.Sprint(c.Name, c.Issuers, c.Prefix, len(c.Value)))
		}
	}
	return strings.NewReplacer(pairs...)
}

// agentsOf returns the agents that start a server. A scan poses as each of them.
func agentsOf(t target.Target) (agents []string) {
	for _, e := range t.Entries {
		agents = append(agents, e.Agent)
	}
	slices.Sort(agents)
	return slices.Compact(agents)
}

// programFolders returns the state of each folder on a sandbox's PATH. It changes when
// a program there, such as the system's Node, is installed, upgraded or removed.
func programFolders(env []string) (states []string) {
	for _, pair := range env {
		if list, ok := strings.CutPrefix(pair, "PATH="); ok {
			for _, dir := range filepath.SplitList(list) {
				state, _ := stateOf(fileio.Real(dir)) // some exist only in the sandbox
				states = append(states, state)
			}
		}
	}
	return states
}

// digest fingerprints plain data.
func digest(values ...any) string {
	sum := sha256.New()
	_ = json.NewEncoder(sum).Encode(values) // plain data always encodes
	return fmt.Sprintf("%x", sum.Sum(nil))
}
