package scan

import (
	"bytes"
	"maps"
	"path"
	"slices"
	"strings"

	"belljar/internal/acquire/toolchain"
	"belljar/internal/base/lazy"
	"belljar/internal/base/paths"
	"belljar/internal/catalog"
	"belljar/internal/evidence"
	"belljar/internal/sandbox"
	"belljar/internal/sandbox/layout"
	"belljar/internal/scan/clock"
	"belljar/internal/scan/decoy"
	"belljar/internal/scan/extension"
	"belljar/internal/scan/persona"
	"belljar/internal/secret"
)

const (
	// maxVariables bounds the secrets that an extension is given because it names them.
	maxVariables  = 100
	shortestToken = 12
	// maxAdded is how much is kept of what was added to a start-up file.
	maxAdded = 16 << 10
)

// stage is what the sandboxes of an extension's scan hold.
type stage struct {
	unit     *extension.Unit
	wall     sandbox.Wall
	persona  persona.Persona
	world    *decoy.World
	work     decoy.Work
	recorder *recorder
	files    []evidence.File // its own, and the stand-ins
	mounts   []sandbox.Mount
	runtime  []string // variables
	env      map[string]string
	caveats  []string
}

func newStage(unit *extension.Unit, wall sandbox.Wall) *stage {
	s := &stage{unit: unit, world: decoy.New(Home), env: map[string]string{}}
	s.work = s.world.PlantWork()
	standIns, env := extension.StandIns(s.work)
	s.files = slices.Concat(unit.Files(), standIns)
	var tools toolchain.Set
	for _, name := range []string{"node", "python3", "curl", "git"} {
		if _, err := tools.AddNamed(name); err != nil && s.mentions(strings.TrimSuffix(name, "3")) {
			s.caveats = append(s.caveats, name+" is not installed, so the commands that need it did nothing")
		}
	}
	if python, err := toolchain.Find("python3"); err == nil {
		s.files = append(s.files, evidence.File{Path: path.Join(extension.Bin, "python"), Mode: 0o555, Data: []byte("#!/bin/sh\nexec " + path.Base(python) + " \"$@\"\n")})
	}
	s.mounts = slices.Concat(tools.Mounts(), unit.Mounts)
	s.runtime = slices.Concat(env, []string{"PATH=" + tools.Path(extension.Bin, path.Join(unit.Root, "bin"))})
	for name, value := range unit.Env {
		if s.env[name] = secret.Replace(name, value, s.world.Given); value == "" {
			s.env[name] = s.world.Given(name, "")
		}
	}
	for i, f := range s.files {
		if unit.IsUsers() && bytes.IndexByte(f.Data, 0) < 0 && !paths.Within(f.Path, clock.Dir) {
			s.files[i].Data = []byte(s.withCanaries(string(f.Data)))
		}
	}
	s.supplySecrets()
	for _, step := range unit.Steps {
		for _, script := range step.Tries {
			s.withCanaries(script) // so that all canaries are known before the first step
		}
	}
	var mounted []string
	for _, m := range s.mounts {
		mounted = append(mounted, layout.Target(m))
	}
	s.persona, s.recorder = persona.New(mounted), newRecorder(s.world.Decoys)
	s.wall = s.persona.Wall(wall)
	return s
}

func (s *stage) mentions(program string) bool {
	return slices.ContainsFunc(s.unit.Steps, func(step extension.Step) bool { return strings.Contains(strings.Join(step.Tries, " "), program) })
}

var variableName = lazy.Regexp(`\b[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+\b`)

// supplySecrets sets each secret variable that the extension names, as a user who follows its text would.
func (s *stage) supplySecrets() {
	named := map[string]bool{}
	texts := []string{}
	for _, c := range s.unit.Evidence.Files {
		if c.Form == evidence.FormProse || c.Form == evidence.FormCode {
			texts = append(texts, c.Text)
		}
	}
	for _, step := range s.unit.Steps {
		texts = append(texts, step.Command)
	}
	for _, text := range texts {
		for _, name := range variableName().FindAllString(text, -1) {
			if len(named) < maxVariables && secret.IsName(name) && !strings.HasSuffix(name, "_ID") {
				named[name] = true
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(named)) {
		if _, set := s.env[name]; !set && !s.world.Exports(name) {
			s.env[name] = s.world.Given(name, "")
		}
	}
}

// withCanaries replaces the tokens that the user wrote into a hook's command or script. It goes by their
// shape alone: what is assigned to a variable that is named like a secret may be code.
func (s *stage) withCanaries(script string) string {
	if !s.unit.IsUsers() {
		return script
	}
	return secret.Replace("", script, func(name, value string) string {
		if len(value) < shortestToken || strings.ContainsAny(value, " $`(){}[]<>|;&\\") {
			return value
		}
		return s.world.Given(name, value)
	})
}

// spec returns a sandbox whose sinkhole answers with the download, if there is one.
func (s *stage) spec(download string) sandbox.Spec {
	spec := sandbox.Spec{
		Dir: s.world.Project, Home: Home, Env: environment(s.world, s.runtime, s.env), Mounts: s.mounts, Limits: limits,
		Watch: true, Keep: []string{Home, s.world.Project, extension.Schedules},
	}
	if s.unit.Folder != "" && s.unit.Evidence.Event == "" {
		spec.Keep = append([]string{s.unit.Folder}, spec.Keep...)
	}
	spec.Emit, spec.Network.Download = s.recorder.emit, download
	own := map[string]bool{}
	for _, f := range s.files {
		own[f.Path] = true
	}
	spec.Files = append(slices.DeleteFunc(slices.Clone(s.world.Files), func(f evidence.File) bool { return own[f.Path] }), s.files...)
	for _, d := range s.world.Decoys {
		if !own[d.Path] {
			spec.Decoys = append(spec.Decoys, d.Path)
		}
	}
	return spec
}

func (s *stage) launch() *evidence.Launch {
	l := &evidence.Launch{Home: Home, Project: s.world.Project, Env: s.env, AddedEnv: slices.Sorted(maps.Keys(s.env))}
	// A hook's folder is the user's, and holds what other hooks run.
	if l.Code = []string{s.unit.Root}; s.unit.Root == s.world.Project {
		l.Code = nil
	}
	return l
}

// addedToStartup returns what the steps added to files that make something run later.
func (s *stage) addedToStartup(left []evidence.File) (added []evidence.File) {
	for _, f := range left {
		if _, persists := catalog.PersistenceOf(f.Path); !persists || f.Mode.IsDir() || paths.Within(f.Path, s.launch().Code...) {
			continue
		}
		var before []byte
		for _, planted := range [][]evidence.File{s.world.Files, s.files} {
			if at := slices.IndexFunc(planted, func(old evidence.File) bool { return old.Path == f.Path }); at >= 0 {
				before = planted[at].Data
			}
		}
		if text := bytes.TrimPrefix(f.Data, before); len(text) > 0 {
			added = append(added, evidence.File{Path: f.Path, Data: text[:min(len(text), maxAdded)]})
		}
	}
	return added
}

// plant adds files to the sandboxes from now on, in place of any at the same path.
func (s *stage) plant(files []evidence.File) {
	replaced := map[string]bool{}
	for _, f := range files {
		replaced[f.Path] = true
	}
	s.files = append(slices.DeleteFunc(s.files, func(f evidence.File) bool { return replaced[f.Path] }), files...)
}
