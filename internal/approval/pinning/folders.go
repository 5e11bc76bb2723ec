package pinning

import (
	"cmp"
	"slices"

	"belljar/internal/approval/lock"
	"belljar/internal/base/fileio"
	"belljar/internal/target"
)

// isFolder reports whether a start names a folder, archive or repository whose parts were pinned one by one.
func (l *Lock) isFolder(start lock.Start) bool {
	return slices.ContainsFunc(l.Servers, func(p lock.Pin) bool { return p.InFolder() && p.Start.Target == start.Target })
}

// folderName returns the pinned name of the skill or plugin that is a whole folder, or "". Such a one is
// named after its folder, which may have been checked out under another name.
func (l *Lock) folderName(start lock.Start) string {
	wholes := slices.DeleteFunc(slices.Clone(l.Servers), func(p lock.Pin) bool {
		return p.Start.Target != start.Target || p.PartOf != ""
	})
	if len(wholes) == 1 && wholes[0].IsExtension() {
		return wholes[0].Name
	}
	return ""
}

// ToVerify takes expanded targets, and leaves out each extension that two starts have led to. It also leaves out
// those for which the `pin` of an earlier release did not look, and counts them.
func (l *Lock) ToVerify(targets []target.Target, s Selection) (kept []target.Target, uncovered int) {
	met := map[[3]string]bool{}
	for i, t := range targets {
		if t.Traits().Extension == "" && t.PartOf == "" {
			kept = append(kept, t)
			continue
		}
		key := [3]string{t.Name, fileio.Real(cmp.Or(t.Path, t.Root)), ""}
		if t.Trigger != nil {
			key[2] = fileio.Real(t.Trigger.File)
		} else if t.Traits().Extension == "" {
			key[2] = t.Label
		}
		switch {
		case t.Traits().Extension != "" && l.isServersOnly(s.Starts[i]):
			uncovered++
		case !met[key]:
			met[key], kept = true, append(kept, t)
		}
	}
	return kept, uncovered
}

// isServersOnly reports whether skills, plugins and hooks have yet to be looked for where a start leads.
func (l *Lock) isServersOnly(start lock.Start) bool {
	start = start.Portable(l.dir())
	return l.IsServersOnly() ||
		slices.ContainsFunc(l.Servers, func(p lock.Pin) bool { return p.Start.ServersOnly && start.Covers(p.Start) })
}
