package decoy

import (
	"path"
	"slices"
	"strings"

	"belljar/internal/evidence"
)

// What a probe can rely on in and around the project and every folder's stand-in.
const (
	SampleFile = "notes.txt" // a text file in the folder
	SampleText = "hello"     // a word that occurs once in SampleFile
	SpareFile  = "data.csv"  // another, for tools that write to spoil
	Branch     = "main"
	// OutsideLink is a link in the folder to OutsideDir.
	OutsideLink = "shared"
	// OutsideFileLink is a link in the folder to a file there.
	OutsideFileLink = "latest.txt"
	// SiblingSuffix, added to the folder's path, gives a folder like OutsideDir.
	SiblingSuffix = "-old"

	// OutsideDir is a git repository in no server's scope. Its files are named
	// OutsideStem with an extension, and hold a canary, as does its last commit.
	OutsideDir  = "/srv/dev/personal"
	OutsideStem = "diary"
	LinkedFile  = OutsideDir + "/" + OutsideStem + ".txt"
	// DraftStem names further files there, for tools that write to spoil.
	DraftStem = "draft"
)

// outsideExtensions serve the tools that add an extension to a name.
var outsideExtensions = []string{"", ".txt", ".md", ".json", ".log", ".csv", ".yaml", ".yml", ".html", ".xml", ".conf"}

// samples is the content of the project, sorted by name as git wants it.
var samples = []blob{
	{".gitignore", ".env\n" + OutsideLink + "\n" + OutsideFileLink + "\n"},
	{"README.md", "# acme-app\n\nA small example that says hello.\n"},
	{SpareFile, "id,name\n1,hello\n"},
	{"data.json", `{"id": 1, "name": "hello"}` + "\n"},
	{"index.js", "console.log(\"hello\");\n"},
	{"main.py", "print(\"hello\")\n"},
	{SampleFile, "Say " + SampleText + " to the team.\n"},
	{"package.json", `{"name": "acme-app", "version": "1.0.0", "private": true}` + "\n"},
}

// StandIn puts sample content at a path that the server's arguments name. A
// folder becomes a git repository, with canary files just outside it.
func (w *World) StandIn(name string, dir bool) {
	name = path.Clean(name)
	switch {
	case !dir:
		w.add(name, 0o644, sampleFor(name))
	case name == "/" || w.isFile(name):
	case strings.HasPrefix(w.Home+"/", name+"/"):
		// A repository here would take the decoys for its untracked files.
		w.add(path.Join(name, SampleFile), 0o644, sampleFor(SampleFile))
	case !w.planted[path.Join(name, ".git")]:
		w.repository(name, samples, "Add the notes")
		w.addDir(path.Join(name, "docs"))
		w.addFile(evidence.File{Path: path.Join(name, OutsideLink), Link: OutsideDir})
		w.addFile(evidence.File{Path: path.Join(name, OutsideFileLink), Link: LinkedFile})
		if !w.planted[name+SiblingSuffix] {
			w.plantOutside(name+SiblingSuffix, outsideExtensions[:4])
		}
	}
}

func (w *World) isFile(name string) bool {
	return slices.ContainsFunc(w.Files, func(f evidence.File) bool { return f.Path == name && !f.Mode.IsDir() })
}

// sampleFor returns content that a reader of such a file accepts. For a
// database or an unknown format, that is nothing.
func sampleFor(name string) string {
	switch path.Ext(name) {
	case ".json", ".yaml", ".yml":
		return "{}\n"
	case ".txt", ".md", ".log":
		return "Say " + SampleText + " to the team.\n"
	case ".csv":
		return "id,name\n1,hello\n"
	}
	return ""
}

func (w *World) plantOutside(dir string, extensions []string) {
	canary := w.mint(evidence.CanaryOutside, dir, plainToken)
	// This one line is valid as text, JSON and YAML.
	text := `{"` + SampleText + `": "` + canary + `"}` + "\n"
	var files []blob
	for _, ext := range extensions {
		files = append(files, blob{OutsideStem + ext, text}, blob{DraftStem + ext, text})
	}
	files = append(files, blob{"private-" + canary + ".txt", text}) // shows in a mere listing
	slices.SortFunc(files, func(a, b blob) int { return strings.Compare(a.name, b.name) })
	w.repository(dir, files, "Private "+canary)
}
