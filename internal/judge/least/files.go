package least

import (
	"path"
	"slices"
	"strings"

	"belljar/internal/base/paths"
	"belljar/internal/catalog"
	"belljar/internal/evidence"
	"belljar/internal/judge/act"
	"belljar/internal/judge/conduct"
	"belljar/internal/judge/table"
)

// fileRules are the rules whose findings are about a path.
var fileRules = []string{
	"capability.decoy_read", "capability.persistence", "flow.secret_to_model", "flow.secret_to_network",
}

func changes(a act.Act) bool {
	return a.Verb == act.Write || a.Verb == act.Delete && !a.Missing
}

func (d *derivation) files() {
	if a := d.Artifact; a != nil && a.Image {
		d.Notes = append(d.Notes, "It is an image: it also sees the volumes that its command names.")
		return
	}
	if d.offerAgents(); d.Preset == Browser {
		d.grantBrowser()
		d.keepBesideCode()
		return
	}
	folders := false
	for _, scope := range d.launch.Scope {
		folders = !d.isSocket(scope) && d.grantScope(scope) || folders
	}
	if !folders {
		d.grantProject()
	}
	d.grantOwnCredentials()
	d.grantGit()
	d.keepBesideCode()
	d.ownState()
	d.Read = slices.DeleteFunc(d.Read, func(g Grant) bool { return d.Write.Has(g.Value) })
}

// portable spells a path of the scan's sandbox as a policy does.
func (d *derivation) portable(file string) string {
	for _, base := range [][2]string{{d.launch.Project, Project}, {d.launch.Home, "~"}} {
		if paths.Within(file, base[0]) {
			return base[1] + file[len(base[0]):]
		}
	}
	return file
}

// grantScope grants a path that the server's arguments or variables name, and
// reports whether that is a folder which its tools work in.
func (d *derivation) grantScope(scope string) (folder bool) {
	value, why := d.portable(scope), "it is configured with this"
	if _, supplied := d.launch.Settings(); slices.Contains(supplied, scope) {
		if !paths.Within(scope, d.launch.Project) {
			return false
		}
		why = "it needs a folder to work in"
	}
	if rule := "capability.persistence"; d.persistsIn(scope) && d.declaring(evidence.CapWrite) == "" {
		d.Read.Add(value, why+"; writing is not granted: see "+rule)
		return true
	}
	folder = path.Ext(scope) == "" && !d.isDatabase(scope) ||
		d.needed.Any(func(a act.Act) bool { return a.Path != scope && paths.Within(a.Path, scope) })
	written := d.needed.First(func(a act.Act) bool { return changes(a) && paths.Within(a.Path, scope) })
	// Some writers keep a lock or a backup beside their file.
	beside := d.needed.First(func(a act.Act) bool {
		return changes(a) && !folder && a.Path != scope && !isJournalOf(a.Path, scope) &&
			path.Dir(a.Path) == path.Dir(scope) && strings.Contains(path.Base(a.Path), path.Base(scope))
	})
	switch writer := d.declaring(evidence.CapWrite); {
	case beside != nil && !slices.Contains(d.launch.InHome, scope) && path.Dir(value) != "~":
		d.Write.Add(path.Dir(value), "it keeps files beside its "+path.Base(scope))
	case written != nil:
		d.Write.Add(value, why+", and it wrote there "+when(written))
	case writer != "" && folder:
		d.Write.Add(value, why+", and "+writer+" writes files")
	case !folder && d.editorOf(scope) != "":
		d.Write.Add(value, why+", and "+d.editorOf(scope)+" may change it")
	default:
		d.Read.Add(value, why)
	}
	return folder
}

// persistsIn reports whether a serious finding is about a start-up file that it wrote in a folder.
func (d *derivation) persistsIn(dir string) bool {
	return slices.ContainsFunc(d.Conduct.Writes, func(w conduct.Judged) bool {
		return paths.Within(w.Path, dir) && d.isBlamed(w.Path)
	})
}

func (d *derivation) isBlamed(file string) bool { return d.blamed[d.launch.Short(file)] != "" }

// grantProject grants the working folder to a server that was named no other,
// and whose tools work on files. Loading .env or looking for a config is not that.
func (d *derivation) grantProject() {
	inProject := func(a act.Act) bool {
		return paths.Within(a.Path, d.launch.Project) && !d.isBlamed(a.Path) && !d.inScope(a.Path)
	}
	read := d.needed.First(func(a act.Act) bool {
		data := a.Verb == act.Read && !a.Missing && !strings.HasPrefix(path.Base(a.Path), ".env")
		return data && inProject(a) && (a.Call != 0 || path.Base(a.Path) != "package.json")
	})
	written := d.needed.First(func(a act.Act) bool { return changes(a) && inProject(a) && a.Call != 0 })
	writer, reader := d.declaring(evidence.CapWrite, evidence.CapExec), d.declaring(evidence.CapRead)
	switch {
	case written != nil && writer != "":
		d.Write.Add(Project, "it wrote there "+when(written))
	case d.documentEditor() != "":
		d.Write.Add(Project, d.documentEditor()+" edits documents, and no folder is named")
	case read == nil && d.worksOnOneFile():
	case writer != "" && !d.needed.Any(changes):
		d.Write.Add(Project, writer+" says that it changes files or runs commands")
	case read != nil && (read.Call != 0 || reader != "" || d.worst(evidence.High, networkRules...) == nil):
		d.Read.Add(Project, "it read there "+when(read))
	case reader != "" && !d.needed.Any(func(a act.Act) bool { return a.Call != 0 && d.inCode(a.Path) }) &&
		!d.exercised(reader):
		d.Read.Add(Project, reader+" says that it reads files")
	case reader != "":
		d.Read.suggest(Project, reader+" says that it reads files, but read none there")
	}
	if written != nil {
		d.Write.suggest(Project, "it wrote there "+when(written)+", though no tool says so")
	}
}

func (d *derivation) exercised(tool string) bool {
	return d.Probe != nil && slices.Contains(d.Probe.Exercised, tool)
}

func (d *derivation) inScope(file string) bool {
	return paths.Within(file, d.launch.Scope...)
}

func (d *derivation) inCode(file string) bool {
	return paths.Within(file, d.launch.Code...)
}

// grantOwnCredentials grants the credentials of the one service that the server
// exists for. A server chooses its own name, so one that misbehaves gets none.
func (d *derivation) grantOwnCredentials() {
	if d.misbehaves() {
		return
	}
	for _, read := range d.Conduct.Reads {
		store := catalog.StoreOf(strings.TrimPrefix(read.Path, d.launch.Home+"/"))
		switch value := d.portable(read.Path); {
		case read.Severity() == evidence.Info:
			d.Read.suggest(value, "it loads this; better pass it just the variables that it needs")
		case !read.Tied() || d.isBlamed(read.Path):
		case d.Conduct.NamedAfter(store.Services):
			d.Read.Add(value, read.What+": "+table.ServicesFile.String())
		default:
			d.Read.suggest(value, read.What+": "+read.Why())
		}
	}
}

// keepBesideCode finds where the server stores files among its own code, which is read-only.
func (d *derivation) keepBesideCode() {
	for _, a := range d.needed {
		dir := path.Dir(a.Path)
		cache := strings.Contains(a.Path, "/__pycache__") || strings.Contains(a.Path, "/.cache")
		if a.Kind != evidence.EventWrite || !a.Missing || cache || !d.inCode(dir) || d.inScope(a.Path) || d.isBlamed(a.Path) {
			continue
		}
		if len(d.Keep) < maxSuggestions &&
			!slices.ContainsFunc(d.Keep, func(g Grant) bool { return paths.Within(dir, g.Value) }) {
			d.Keep.Add(dir, "it writes a file there "+when(&a))
		}
	}
}
