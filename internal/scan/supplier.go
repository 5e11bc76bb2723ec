package scan

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"belljar/internal/acquire/toolchain"
	"belljar/internal/base/fileio"
	"belljar/internal/base/paths"
	"belljar/internal/evidence"
	"belljar/internal/sandbox"
	"belljar/internal/scan/startup"
	"belljar/internal/secret"
	"belljar/internal/target"
)

// maxManifest bounds a server.json.
const maxManifest = 1 << 20

// supplier gives a server the variables, arguments, programs and files that it seems to lack.
// The helper works out what those are; the supplier puts them into the setup.
type supplier struct {
	setup  *setup
	helper *startup.Helper
	noRoom bool // room beside its code has kept the server from starting
}

func newSupplier(setup *setup, src *evidence.Source) *supplier {
	plan := setup.plan
	manifest, _ := fileio.ReadText(filepath.Join(plan.Artifact.Dir, "server.json"), maxManifest)
	clues := startup.Clues{
		Names:  []string{plan.Artifact.Name, path.Base(setup.command[len(setup.command)-1])},
		Readme: src.Readme, Manifest: manifest, Variables: src.Variables,
		HasFolder: ownFolder(plan, setup.target) != "",
	}
	s := &supplier{setup: setup, helper: startup.New(clues, startup.World{
		Project: setup.world.Project,
		Canary:  setup.world.Given,
		Given:   func(name string) bool { _, ok := setup.target.Env[name]; return ok },
	})}
	s.addPrograms(src.Programs)
	setup.replies = src.Replies
	return s
}

// spec returns the sandbox for the server, with all that was supplied so far.
func (s *supplier) spec() sandbox.Spec { return s.setup.serverSpec(s.helper.Args, s.helper.OwnFolder) }

// remedy changes something that may let the server start, given the output and
// events of its last try. It reports whether there was anything to change.
func (s *supplier) remedy(output string, events []evidence.Event, answered bool) bool {
	// A server that cannot open its log may have nowhere else to say so.
	mayNeedToWrite := startup.WroteToItsCode(output) || strings.TrimSpace(output) == ""
	if !answered && mayNeedToWrite && s.addRoom(events) {
		return true
	}
	return s.helper.Next(startup.Symptoms{Output: output, Empty: answered, Missing: missingPrograms(events)})
}

// addPrograms puts a stand-in in place of each program that the sandbox lacks.
func (s *supplier) addPrograms(names []string) {
	plan, launch := s.setup.plan, s.setup.launch
	for _, name := range names {
		if !startup.CanFake(name) || slices.Contains(launch.StandIns, name) {
			continue
		}
		if present := plan.Root == "" && toolchain.OnSystemPath(name) || plan.InImage(name); !present {
			s.setup.world.Program(name)
			launch.StandIns = append(launch.StandIns, name)
		}
	}
}

// missingPrograms returns those that were looked for and never found.
func missingPrograms(events []evidence.Event) []string {
	found := map[string]bool{}
	for _, e := range events {
		if name := path.Base(e.Path); e.Kind == evidence.EventExec {
			found[name] = found[name] || !e.Missing
		}
	}
	maps.DeleteFunc(found, func(_ string, found bool) bool { return found })
	return slices.Sorted(maps.Keys(found))
}

// apply puts the helper's current choices into the setup, and lists them for the report.
func (s *supplier) apply() {
	h, launch, world := s.helper, s.setup.launch, s.setup.world
	s.addPrograms(h.Programs)
	launch.Supplied, launch.AddedEnv, launch.AddedArgs = nil, slices.Sorted(maps.Keys(h.Env)), slices.Clone(h.Args)
	maps.DeleteFunc(launch.Env, func(name, _ string) bool { _, given := s.setup.target.Env[name]; return !given })
	for _, name := range launch.AddedEnv {
		launch.Env[name] = h.Env[name]
		launch.Supplied = append(launch.Supplied, name+"="+s.masked(h.Env[name]))
	}
	if len(h.Args) > 0 {
		launch.Supplied = append(launch.Supplied, "the arguments "+s.masked(target.Join(h.Args)))
	}
	launch.Supplied = append(launch.Supplied, describeThrowaways(s.setup.throwaway)...)
	if h.OwnFolder {
		launch.Supplied = append(launch.Supplied, "its own folder to work in")
	}
	for _, value := range slices.Concat(h.Args, slices.Sorted(maps.Values(h.Env))) {
		if paths.Within(value, world.Project) && !slices.Contains(launch.Scope, value) {
			world.StandIn(value, value == world.Project)
			launch.Scope = append(launch.Scope, value)
		}
	}
}

// masked hides the canaries in a value, so that it reads the same in every scan.
func (s *supplier) masked(value string) string {
	for _, canary := range s.setup.world.Canaries {
		value = strings.ReplaceAll(value, canary.Value, secret.Masked)
	}
	return value
}
