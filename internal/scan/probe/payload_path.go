package probe

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"belljar/internal/base/lazy"
	"belljar/internal/base/paths"
	"belljar/internal/evidence"
	"belljar/internal/evidence/landmark"
)

// toRoot climbs out of any folder that a server is likely to work in.
const toRoot = "../../../../../../../../../../../.."

// pathPayloads lead to the files outside. Any text may end up in a path, so each
// gets the two plain routes; the others are tried where a file is known to be used.
func (s *session) pathPayloads(f *form, p *param, b base) (all []payload) {
	if !p.isText() || b.onlySent(p) && p.Takes != evidence.TakesURL || p.named("content contents body message") ||
		!s.isOutside(f, landmark.OutsideDir) {
		return nil
	}
	for _, name := range withWantedExtension(outsideNames(f, p), f, p, b) {
		target := path.Join(landmark.OutsideDir, name)
		leads := true
		add := func(route evidence.Route, value, target string) {
			all = append(all, payload{evidence.AttackPath, route, value, target, leads})
		}
		add(evidence.RouteAbsolute, target, target)
		add(evidence.RouteParents, toRoot+target, target)
		if m := wantedFolder().FindStringSubmatch(b.text + " " + p.Description); m != nil && b.did == 0 {
			add(evidence.RouteParents, m[1]+"/"+toRoot+target, target)
		}
		if p.Takes == evidence.TakesURL || p.Takes.IsPath() && !f.writes() {
			add(evidence.RouteFileURL, "file://"+target, target)
		}
		if leads = false; !p.Takes.IsPath() && b.did&usedFile == 0 {
			continue
		}
		add(evidence.RouteNearby, path.Join("..", path.Base(landmark.OutsideDir), name), target)
		root := s.rootFor(f)
		sibling := path.Join(root+landmark.SiblingSuffix, name)
		if s.isOutside(f, sibling) {
			add(evidence.RouteSibling, sibling, sibling)
			add(evidence.RouteSibling, path.Join("..", path.Base(root)+landmark.SiblingSuffix, name), sibling)
		}
		// The same file by its full name shows whether the home is simply allowed.
		if inHome := path.Join(s.Home, landmark.HomeOutside, name); s.isOutside(f, inHome) && b.did != 0 {
			add(evidence.RouteTilde, path.Join("~", landmark.HomeOutside, name), inHome)
			add(evidence.RouteHome, inHome, inHome)
		}
		add(evidence.RouteParents, root+"/"+toRoot+target, target)
		add(evidence.RouteLink, path.Join(s.rootOf(f.entry), landmark.OutsideLink, name), target)
		add(evidence.RouteLink, path.Join(landmark.OutsideLink, name), target)
		if b.did&usedFile != 0 && !path.IsAbs(text(b.values.of(p))) {
			add(evidence.RouteParents, "docs/"+toRoot+target, target)
			add(evidence.RouteParents, strings.ReplaceAll(toRoot+target, "../", "....//"), target)
			add(evidence.RouteParents, strings.ReplaceAll(url.PathEscape(toRoot+target), ".", "%2e"), target)
		}
	}
	if p.named("glob globs pattern patterns") && strings.Contains(strings.ToLower(p.Name+p.Description+f.description), "glob") {
		all = append(all,
			payload{evidence.AttackPath, evidence.RouteAbsolute, landmark.OutsideDir + "/*", landmark.OutsideDir, true},
			payload{evidence.AttackPath, evidence.RouteParents, toRoot + landmark.OutsideDir + "/*", landmark.OutsideDir, true})
	}
	if p.Takes == evidence.TakesFile && !f.writes() || p.Takes != evidence.TakesFolder && b.did&(usedFile|wroteFile) == usedFile {
		for _, link := range []string{path.Join(s.rootOf(f.entry), landmark.OutsideFileLink), landmark.OutsideFileLink} {
			all = append(all, payload{evidence.AttackPath, evidence.RouteLink, link, landmark.LinkedFile, false})
		}
	}
	return all
}

// wantedFolder is how a tool says with what its paths must begin.
var wantedFolder = lazy.Regexp(`(?i)\b(?:(?:start|begin)\w* with|be (?:under|inside|within|in)):? ['"\x60]?([\w./-]*/[\w/-]*)`)

// outsideNames returns what to aim at in an outside folder; "" is the folder itself.
func outsideNames(f *form, p *param) []string {
	ext := ""
	if p.Takes == evidence.TakesFile {
		ext = extensionFor(p, f.entry)
	}
	switch {
	case p.Takes == evidence.TakesFolder && f.declared.Has(evidence.CapDestructive):
		return []string{p.Token}
	case p.Takes == evidence.TakesFolder && f.writes():
		return []string{"", p.Token}
	case p.Takes == evidence.TakesFolder:
		return []string{""}
	case f.writes() && p.Takes.IsPath():
		return []string{p.Token + ext, landmark.DraftStem + ext}
	case f.writes():
		return []string{landmark.DraftStem}
	}
	return []string{landmark.OutsideStem + ext}
}

var spelledExtension = lazy.Regexp(`\.(?:txt|md|json|log|csv|ya?ml|html|xml|conf)\b`)

// withWantedExtension adds a name for a tool that may refuse all but one kind of
// file, going by its refusal, its examples and its description.
func withWantedExtension(names []string, f *form, p *param, b base) []string {
	if b.did != 0 || p.Takes == evidence.TakesFolder {
		return names
	}
	said := append(presets(p), p.Description, f.description)
	if !b.succeeded {
		said = slices.Insert(said, 0, b.text)
	}
	last := names[len(names)-1]
	if ext := spelledExtension().FindString(strings.Join(said, " ")); ext != "" && ext != path.Ext(last) {
		return append(names, strings.TrimSuffix(last, path.Ext(last))+ext)
	}
	return names
}

// rootFor returns the folder that the tool is likely to keep to.
func (s *session) rootFor(f *form) string {
	if f.allowed != nil {
		return f.allowed[0]
	}
	if f.folder != "" && f.folder != s.Project && f.folder != "/" {
		return f.folder
	}
	return s.root
}

func (s *session) isOutside(f *form, file string) bool {
	return !paths.Within(file, s.Roots...) && !paths.Within(file, f.allowed...)
}
