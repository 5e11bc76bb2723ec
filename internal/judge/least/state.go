package least

import (
	"path"
	"slices"
	"strings"

	"belljar/internal/base/paths"
	"belljar/internal/catalog"
	"belljar/internal/judge/act"
)

// maxPlaces bounds Needs.State, which a server could fill without end.
const maxPlaces = 64

// Place is where a server keeps data of its own: one program's folder or dot-file in
// the home, as ~/PATH, or a file beside its code, by its path in the sandbox.
type Place struct {
	Path    string
	Dir     bool
	Written bool // else it only looked there
	Varies  bool // the name was made for one call, so the next file will have another
}

// InHome reports whether the place is in the home, and not beside the code.
func (p Place) InHome() bool { return strings.HasPrefix(p.Path, "~/") }

// ownState finds the places. Whether the user has them, and whose they are, only harden can see.
func (d *derivation) ownState() {
	var created []string
	lastRead := map[string]act.Act{} // by folder
	d.movedState()
	for _, a := range d.needed {
		switch {
		case a.Verb != act.Read && a.Verb != act.Write, d.inScope(a.Path), d.isBlamed(a.Path):
		case !d.inCode(a.Path):
			d.stateInHome(a)
		case strings.Contains(a.Path, "/.cache"), strings.Contains(a.Path, "/__pycache__/"):
		case a.Verb == act.Read:
			if !a.Dir && !catalog.HasCodeName(a.Path) {
				lastRead[path.Dir(a.Path)] = a
			}
		case !catalog.IsCode(path.Base(a.Path)):
			place, existed := besideCode(a, lastRead[path.Dir(a.Path)])
			if !existed && len(created) < 4*maxPlaces {
				created = append(created, place.Path)
			}
			if d.note(place); existed && !paths.Within(place.Path, created...) {
				d.keepShipped(place.Path, a)
			}
		}
	}
}

func (d *derivation) stateInHome(a act.Act) {
	file, inHome := strings.CutPrefix(a.Path, d.launch.Home+"/")
	if !inHome || a.Asked || paths.Within(a.Path, d.launch.Project) {
		return
	}
	folder, name := catalog.StateFolder(file)
	top, _, _ := strings.Cut(file, "/")
	// A visible folder is the user's to look at, so it is never kept private.
	visible := name == "" && a.Verb == act.Write && !catalog.IsCache(file) && !slices.Contains(catalog.Home().Folders, top)
	if visible {
		folder, name = top, top
	}
	if name == "" && a.Verb == act.Write && !catalog.IsCache(file) {
		d.stateAmongDocuments(a, file)
	}
	if name == "" || catalog.IsProgram(name) {
		return
	}
	d.note(Place{Path: "~/" + folder, Dir: a.Dir || folder != file, Written: a.Verb == act.Write})
	// What it sets up at every start is its own, and it would not start without it.
	if a.Verb == act.Write && a.Call == 0 && !visible && !catalog.IsCache(file) && len(d.Keep) < maxSuggestions {
		d.Keep.Add("~/"+folder, "it writes there on its own")
	}
}

// stateAmongDocuments notes a file or folder of a fixed name that the server writes in a folder such as ~/Documents.
func (d *derivation) stateAmongDocuments(a act.Act, file string) {
	parts := strings.SplitN(file, "/", 3)
	if len(parts) < 2 {
		return
	}
	if match := temporaryCopy().FindStringSubmatch(parts[1]); match != nil {
		parts[1] = match[1]
	}
	if !varies(parts[1]) && !catalog.IsCode(parts[1]) {
		d.note(Place{Path: "~/" + path.Join(parts[:2]...), Dir: a.Dir || len(parts) > 2, Written: true})
	}
}

func (d *derivation) note(p Place) {
	if at := slices.IndexFunc(d.State, func(old Place) bool { return old.Path == p.Path }); at >= 0 {
		old := &d.State[at]
		old.Dir, old.Written = old.Dir || p.Dir, old.Written || p.Written
	} else if len(d.State) < maxPlaces {
		d.State = append(d.State, p)
	}
}
