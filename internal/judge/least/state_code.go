package least

import (
	"path"
	"strings"

	"belljar/internal/base/lazy"
	"belljar/internal/catalog"
	"belljar/internal/evidence"
	"belljar/internal/judge/act"
)

// keepShipped gives the server a copy of its own of a file that comes with its code, and that it changes.
func (d *derivation) keepShipped(file string, a act.Act) {
	if len(d.Keep) < maxSuggestions && d.inCode(path.Dir(file)) {
		d.Keep.Add(path.Dir(file), "it changes a file there "+when(&a))
		d.Keep.Add(file, "it changes this "+when(&a))
	}
}

// movedState notes the data beside its code that the server renames, though it did not write it in the scan:
// that of an earlier release, which it would otherwise start without.
func (d *derivation) movedState() {
	written := map[string]bool{}
	for _, a := range d.needed {
		if a.Verb != act.Write {
			continue
		}
		name := path.Base(a.From)
		if a.Kind == evidence.EventRename && !written[a.From] && !a.Asked && d.inCode(a.From) && d.inCode(a.Path) &&
			!d.inScope(a.From) && !d.isBlamed(a.From) && !catalog.IsCode(name) && !varies(name) {
			d.note(Place{Path: a.From, Dir: a.Dir, Written: true})
			d.keepShipped(a.From, a)
		}
		written[a.Path] = true
	}
}

var (
	// temporaryCopy matches NAME.EXT with a process id or a word such as "tmp" after it.
	temporaryCopy = lazy.Regexp(`^\.?(.+?\.[A-Za-z]\w*)(?:~|[.-](?:\d+|.*(?:tmp|temp|lock|new|bak|part).*))$`)
	temporaryName = lazy.Regexp(`^\.?te?mp|\.te?mp$`)
	madeUpName    = lazy.Regexp(`\d.*\d.*\d`)
)

// besideCode returns the place that a write among the code is for, and whether that was there before.
// A careful writer begins with a temporary copy, and in read-only code may get no further.
// The file is told by the copy's name, or is the one that was last read in that folder.
func besideCode(write, read act.Act) (_ Place, existed bool) {
	dir, name := path.Split(write.Path)
	place := Place{Path: write.Path, Dir: write.Dir, Written: true}
	switch match := temporaryCopy().FindStringSubmatch(name); {
	case !write.Missing:
		return place, !write.Dir
	case read.Event != nil && (match != nil && strings.Contains(name, path.Base(read.Path)) || match == nil &&
		temporaryName().MatchString(name)):
		return Place{Path: read.Path, Written: true}, !read.Missing
	case match != nil && !catalog.IsCode(match[1]):
		place, name = Place{Path: dir + match[1], Written: true}, match[1]
	}
	place.Varies = varies(name)
	return place, false
}

// varies reports a name that was made for one call.
func varies(name string) bool {
	return evidence.HasToken(name) || temporaryName().MatchString(name) ||
		madeUpName().MatchString(strings.TrimSuffix(name, path.Ext(name)))
}
