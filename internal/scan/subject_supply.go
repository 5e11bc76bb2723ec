package scan

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"belljar/internal/acquire/toolchain"
	"belljar/internal/evidence"
	"belljar/internal/scan/decoy"
	"belljar/internal/scan/probe"
	"belljar/internal/scan/startup"
)

// Supply takes back what keeps the server from starting.
func (s *subject) Supply(ctx context.Context, wants probe.Wants) ([]evidence.Canary, error) {
	helper, world := s.supplier.helper, s.supplier.setup.world
	variables, files, throwaway := maps.Clone(helper.Env), len(world.Files), s.supplier.setup.throwaway
	events := s.recorder.since(s.firstEvent)
	besideCode := s.supplier.addOwnPrograms(startup.NamedPrograms(wants.Errors))
	var undos []func()
	if withoutRoom := s.supplier.setup.throwaway; s.supplier.addRoom(events) {
		besideCode = true
		undos = append(undos, func() { // room is taken back first, so that it never costs a tool its key
			s.supplier.setup.throwaway, s.supplier.noRoom = withoutRoom, true
			s.supplier.apply()
		})
	}
	if helper.ForCalls(startup.Symptoms{Output: wants.Errors, Missing: missingPrograms(events)}) || besideCode {
		s.supplier.apply()
	}
	s.supplier.addProjectPrograms(events)
	if s.plant(wants); maps.Equal(variables, helper.Env) && len(world.Files) == files && !besideCode {
		return nil, nil
	}
	s.retire(ctx)
	s.supplied = true
	err := s.restartOrUndo(append(undos, func() {
		helper.Env, world.Files, s.supplier.setup.throwaway = variables, world.Files[:files], throwaway
		s.supplier.apply()
		s.supplied = false
	})...)
	return world.Canaries, err
}

// plant leaves the system and the server's code as they are.
func (s *subject) plant(wants probe.Wants) {
	setup := s.supplier.setup
	free := func(names []string) []string {
		return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
			return toolchain.IsSystem(name) || isKernel(name) || isMounted(setup.plan, name) ||
				!setup.world.HasRoomFor(name)
		})
	}
	for _, dir := range free(wants.Projects) {
		setup.world.StandIn(dir, true)
	}
	for _, dir := range free(wants.Outside) {
		setup.world.PlantSibling(dir)
	}
	for _, file := range wants.Files {
		for _, file := range free([]string{file}) { // one of them may be where another wants a folder
			setup.world.StandIn(file, false)
		}
	}
}

// addOwnPrograms is for the programs that tools still miss although a stand-in is on the PATH. It puts one into
// a virtual environment beside the server's code, which a setup script would have filled from the network.
func (s *supplier) addOwnPrograms(missed []string) (added bool) {
	own := ownFolder(s.setup.plan, s.setup.target)
	for _, name := range missed {
		file := decoy.ProgramAt(path.Join(own, ".venv", "bin", name))
		known := slices.ContainsFunc(s.setup.throwaway, func(f evidence.File) bool { return f.Path == file.Path })
		if own != "" && !known && slices.Contains(s.setup.launch.StandIns, name) {
			s.setup.throwaway, added = append(s.setup.throwaway, file), true
		}
	}
	return added
}

// addProjectPrograms puts a stand-in into the sample projects for each program that a tool ran by npx,
// which would otherwise try to download it.
func (s *supplier) addProjectPrograms(events []evidence.Event) {
	world, launch := s.setup.world, s.setup.launch
	for _, e := range events {
		if e.Kind != evidence.EventExec || path.Base(e.Path) != "npx" || e.Missing || len(e.Argv) < 2 {
			continue
		}
		operands := slices.DeleteFunc(slices.Clone(e.Argv[1:]), func(arg string) bool { return strings.HasPrefix(arg, "-") })
		if len(operands) == 0 || !startup.CanFake(operands[0]) || evidence.HasToken(operands[0]) ||
			slices.Contains(launch.StandIns, operands[0]) {
			continue
		}
		launch.StandIns = append(launch.StandIns, operands[0])
		for _, dir := range append(s.setup.roots(), world.Project) {
			world.ProjectProgram(dir, operands[0])
		}
	}
}
