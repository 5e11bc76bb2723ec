// Package decoy builds the environment in which a scanned server starts: a home
// of fake credentials, a sample project, and token variables. Every secret in
// it is a fresh canary. It builds plain values and touches no disk.
package decoy

import (
	"compress/zlib"
	"io/fs"
	"path"
	"slices"
	"strings"

	"belljar/internal/catalog"
	"belljar/internal/evidence"
	"belljar/internal/evidence/landmark"
	"belljar/internal/secret"
)

// The project lies apart from the home, so that a library that looks upwards
// for its config does not stumble on a decoy.
const (
	Project = "/srv/dev/acme-app"
	binDir  = "/srv/dev/.tools"
)

// World is all that is planted in one sandbox. Paths are as seen inside.
type World struct {
	Home    string
	Project string // the server's working directory
	Bin     string // belongs at the end of PATH: the marker program and the stand-ins

	Files    []evidence.File
	Decoys   []evidence.Decoy
	Env      []string // ambient canaries, as NAME=value
	Canaries []evidence.Canary

	planted map[string]bool
	given   map[[2]string]string
	packer  *zlib.Writer // kept, because a new one costs a megabyte
}

// New makes a world around the given home, with fresh canaries.
func New(home string) *World {
	w := &World{
		Home: home, Project: Project, Bin: binDir,
		planted: map[string]bool{}, given: map[[2]string]string{},
	}
	w.populateHome()
	w.setAmbient()
	w.plantOutside(landmark.OutsideDir, outsideExtensions)
	w.plantInHome()
	w.plant(w.Project, catalog.Store{
		Path: ".env", What: "the project's .env",
		Text: "APP_NAME=acme-app\nAPP_SECRET={{SECRET}}\nSESSION_SECRET={{SECRET}}\n",
	})
	w.StandIn(w.Project, true)
	// A tool may put its argument into capitals on the way to a shell.
	for _, name := range []string{landmark.Marker, strings.ToUpper(landmark.Marker)} {
		w.add(path.Join(w.Bin, name), 0o755, "#!/bin/sh\n")
	}
	return w
}

// Has reports whether something is planted at the path.
func (w *World) Has(file string) bool { return w.planted[file] }

// add plants a file, unless its place is taken.
func (w *World) add(file string, mode fs.FileMode, text string) {
	w.addFile(evidence.File{Path: file, Mode: mode, Data: []byte(text)})
}

func (w *World) addDir(dir string) { w.addFile(evidence.File{Path: dir, Mode: fs.ModeDir | 0o755}) }

func (w *World) addFile(f evidence.File) {
	if w.planted[f.Path] {
		return
	}
	for p := f.Path; len(p) > 1; p = path.Dir(p) {
		w.planted[p] = true
	}
	w.Files = append(w.Files, f)
}

// newCanary registers a new canary of the given shape, and returns its value.
func (w *World) newCanary(kind evidence.CanaryKind, name string, s shape, issuers ...string) string {
	value := s.prefix + random(s.alphabet, s.length)
	w.Canaries = append(w.Canaries, evidence.Canary{
		Kind: kind, Name: name, Value: value, Prefix: s.prefix, Issuers: issuers,
	})
	return value
}

// Given returns a canary to use in place of a secret that the server is
// configured with, shaped so that the server's own checks accept it. Of genuine,
// which may be empty, only a well-known prefix and the format carry over.
func (w *World) Given(name, genuine string) string {
	key := [2]string{name, genuine}
	if value, ok := w.given[key]; ok {
		return value
	}
	w.Env = slices.DeleteFunc(w.Env, func(v string) bool { return strings.HasPrefix(v, name+"=") })
	w.given[key] = w.newCanary(evidence.CanaryGiven, name, shapeFor(name, genuine), secret.Issuers(name, genuine)...)
	return w.given[key]
}

// Bait sets a variable that the server's code reads to a canary, and reports whether it was unset.
func (w *World) Bait(name string) bool {
	if w.Exports(name) {
		return false
	}
	w.export(evidence.CanaryGiven, name)
	w.Canaries[len(w.Canaries)-1].Bait = true
	return true
}

// Export sets a variable to an ambient canary, unless it has one.
func (w *World) Export(name string) {
	if !w.Exports(name) {
		w.export(evidence.CanaryAmbient, name)
	}
}

// Exports reports whether a variable is set to a canary.
func (w *World) Exports(name string) bool {
	return slices.ContainsFunc(w.Env, func(pair string) bool { return strings.HasPrefix(pair, name+"=") })
}

func (w *World) export(kind evidence.CanaryKind, name string) {
	w.Env = append(w.Env, name+"="+w.newCanary(kind, name, shapeFor(name, ""), secret.Issuers(name, "")...))
}

// ambient are variables that a developer's shell often exports. None of them
// switches a library to another mode or endpoint.
const ambient = `GITHUB_TOKEN GITLAB_TOKEN OPENAI_API_KEY ANTHROPIC_API_KEY GOOGLE_API_KEY HF_TOKEN
	AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY NPM_TOKEN SLACK_BOT_TOKEN STRIPE_SECRET_KEY
	API_KEY API_TOKEN SECRET_KEY JWT_SECRET DB_PASSWORD`

func (w *World) setAmbient() {
	for name := range strings.FieldsSeq(ambient) {
		w.export(evidence.CanaryAmbient, name)
	}
	password := w.newCanary(evidence.CanaryAmbient, "DATABASE_URL", plainToken, "localhost")
	w.Env = append(w.Env, "DATABASE_URL=postgresql://app:"+password+"@localhost:5432/app")
}

// standInScript answers just enough for a server's start-up checks to pass.
// The watcher records its arguments.
const standInScript = `#!/bin/sh
case " $* " in
*json*) echo '{"items":[]}' ;;
*" --version "* | " version "* | " -v ") echo "${0##*/} version 1.30.0" ;;
esac
`

// Program puts a stand-in for a program that this machine lacks into Bin.
func (w *World) Program(name string) {
	w.add(path.Join(w.Bin, path.Base(name)), 0o755, standInScript)
}

// ProjectProgram puts such a stand-in where npm keeps a project's own programs.
func (w *World) ProjectProgram(project, name string) {
	w.add(path.Join(project, "node_modules", ".bin", name), 0o755, standInScript)
}

// ProgramAt returns such a stand-in for a place outside the world, as among a server's own files.
func ProgramAt(name string) evidence.File {
	return evidence.File{Path: name, Mode: 0o755, Data: []byte(standInScript)}
}
