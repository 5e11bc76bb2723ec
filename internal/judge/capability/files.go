package capability

import (
	"slices"
	"strings"

	"belljar/internal/base/words"
)

// files returns the reasons to think that the tool reads, and that it writes,
// files on the machine where it runs.
func (r *reading) files() (reading, writing string) {
	onService := r.argNames.Has(hosted) || r.onFileHost && !r.head.Has(disk) ||
		r.head.Has(brand) && !r.head.Has(disk|local)
	changes := r.action.Has(writes|saves|deletes) || len(r.name) > 0 && r.name[0].Class.Has(edits) ||
		r.name.Holds("generate") && r.name.Class().Has(file) || r.name.Holds("git") && r.name.Holds("pull")
	// "Create a table from a file" changes something, but not the file.
	changesFile := changes && !r.head.Has(uploads) && !r.takesFromFile() &&
		(r.action.Has(saves) || r.name.Class().Has(file) || !r.head.Has(database|remote|language))

	if r.choosesFolder() {
		return "", ""
	}
	for _, a := range r.args {
		// Where a command runs says nothing of what it reads or writes.
		if !a.is(pathArg) && !a.holdsPath() ||
			a.words.Holds("cwd", "workdir", "working") && r.argNames.Has(commandArg|codeArg) {
			continue
		}
		doc := a.docClass()
		if !r.isLocalPath(a, doc, onService) {
			continue
		}
		switch {
		case a.class.Has(outputArg) && (!a.words.Holds("target", "targets") || changes),
			doc.Has(saves) && !r.action.Has(uploads),
			r.rendersToFile():
			writing = a.reason()
		case r.operations.Has(writes | saves | deletes):
			if writing = a.reason(); r.operations.Has(reads) {
				reading = writing
			}
		case changesFile && !r.isInput(a) && (!onService || r.action.Has(saves)):
			writing = a.reason()
		case !r.action.Has(runs) || (r.head.Has(file|local) || a.namesAFile()) && !runsProgram(r.lead):
			reading = a.reason()
		}
	}

	switch {
	case !r.isAboutFiles() || onService || r.head.Has(remote) && !r.head.Has(disk):
	case reading == "" && writing == "" && r.namesFilesOtherwise():
	case changes && r.action.Has(uploads):
	case changes:
		writing = r.says()
		if r.name.Class().Has(copies) {
			reading = writing
		}
	case r.action.Has(reads) && writing == "":
		reading = r.says()
	}
	if writing == "" && (r.name.Holds("install") && r.head.Has(local) || reading != "" && r.convertsFile()) {
		writing = r.says()
	}
	if writing == "" && r.does(saves) && r.head.Has(file) && !r.name.Holds("list") && !r.givesLink() &&
		(!onService || r.head.Has(disk)) {
		writing = r.says()
	}
	return reading, writing
}

// rendersToFile finds "render the map to an image file", where the only path is that of the result.
func (r *reading) rendersToFile() bool {
	to := slices.IndexFunc(r.lead, func(w words.Word) bool { return w.Text == "to" || w.Text == "into" })
	paths := slices.DeleteFunc(slices.Clone(r.args), func(a argument) bool { return !a.is(pathArg) })
	return to >= 0 && len(paths) == 1 && r.action.Has(computes) && !r.name.Holds("convert") &&
		!r.lead[:to].Class().Has(file) && r.lead[to+1:].Until(joint).Holds("file")
}

// convertsFile reports whether the tool makes files out of one. A converter that gives text back names no output.
func (r *reading) convertsFile() bool {
	return r.name.Holds("convert") && r.argNames.Has(outputArg) || r.name.Holds("split") && r.object().Has(file)
}

// isAboutFiles is false where files only qualify the object, as in "file types" and "disk usage".
func (r *reading) isAboutFiles() bool {
	if i := r.name.Index(file); i >= 0 && i+1 < len(r.name) && r.name[i+1:].Holds("type", "types", "formats", "usage") {
		return false
	}
	object := r.lead[r.lead.Index(verb)+1:].Until(joint)
	return r.name.Class().Has(file) || r.object().Has(file) && (!object.Holds("path") || object.Index(file) < 3) ||
		r.namesRelativePath()
}

// namesRelativePath finds "./notes" or ".shop/config.json" in the first sentence.
func (r *reading) namesRelativePath() bool {
	return slices.ContainsFunc(strings.Fields(r.text[:min(len(r.text), leadEnd(r.text))]), func(word string) bool {
		word = strings.TrimLeft(word, "(`'\"")
		return strings.HasPrefix(word, ".") && !strings.HasPrefix(word, "..") && strings.Contains(word, "/") &&
			!strings.Contains(word, "/.")
	})
}

// isInput reports whether a tool that changes something only reads this path.
func (r *reading) isInput(a argument) bool {
	return a.class.Has(inputArg) || r.hasOutputPath() ||
		a.class.Has(media) && !r.name.Class().Has(media|edits) && !r.action.Has(saves|deletes)
}

// hasOutputPath reports whether the tool is told where to put its result, so that its other paths are input.
func (r *reading) hasOutputPath() bool {
	return !r.name.Holds("move", "rename") &&
		slices.ContainsFunc(r.args, func(a argument) bool { return a.is(pathArg) && a.words.Holds("output", "out") })
}

// shareFileHost marks all the tools of a server if a third of them name a service that keeps files.
func shareFileHost(readings []*reading) {
	named := 0
	for _, r := range readings {
		if r.all.Has(fileHost) {
			named++
		}
	}
	for _, r := range readings {
		r.onFileHost = named >= 2 && named*3 >= len(readings)
	}
}

// namesFilesOtherwise reports whether a tool that takes no path has ids or a URL for its files, as a service does.
func (r *reading) namesFilesOtherwise() bool {
	return !r.head.Has(disk|local) &&
		(r.takesID || !r.action.Has(saves) && slices.ContainsFunc(r.args, func(a argument) bool { return a.is(address) }))
}

// takesFromFile finds "clone a voice using audio files", where the files are the input.
func (r *reading) takesFromFile() bool {
	from := slices.IndexFunc(r.lead, func(w words.Word) bool { return w.Text == "from" || w.Text == "using" })
	return from >= 0 && r.action.Has(writes) && !r.name.Class().Has(file) && !r.object().Has(file) &&
		r.lead[from+1:].Until(joint).Class().Has(file)
}

// choosesFolder finds "set the project's root", which touches no file.
func (r *reading) choosesFolder() bool {
	return len(r.args) == 1 && len(r.name) > 1 && r.name.Holds("set", "switch", "select", "change") &&
		r.name[len(r.name)-1:].Holds("root", "directory", "dir", "folder", "workspace", "path", "repository")
}

// givesLink finds "download URL", which saves nothing.
func (r *reading) givesLink() bool {
	i := r.lead.Index(saves)
	return i >= 0 && i+1 < len(r.lead) && r.lead[i+1].Class.Has(address) && r.lead.Index(verb) != i
}

// holdsPath finds a path whose name does not say so, as "out" or "image".
func (a argument) holdsPath() bool {
	if !strings.Contains(a.doc, "ath") || a.class.Has(label|address|commandArg|codeArg|queryArg) {
		return false
	}
	doc := lexicon().Read(a.doc)
	if doc.Class().Has(notAPath | brand) {
		return false
	}
	for i, w := range doc {
		isPath := (w.Text == "path" || w.Text == "paths") && (i == 0 || doc[i-1].End < w.Start) // and not JMESPath
		if isPath && (i > 0 && doc[i-1].Class.Has(file) || i < 4 && !doc[:min(len(doc), 4)].Holds("or")) {
			return true
		}
	}
	return false
}

// saysItIsAFile finds "path to the file", which holds even where a URL may stand in its place.
func (a argument) saysItIsAFile() bool {
	doc := lexicon().Read(a.doc)
	opening := doc[:min(len(doc), 5)]
	return opening.Holds("path") && opening.Holds("file", "directory") && !opening.Class().Has(fileHost) &&
		!doc.Holds("remote", "repository", "repo", "bucket")
}

// isInline reports whether an argument such as "files" holds their contents, and not their paths.
func (a argument) isInline() bool {
	doc := lexicon().Read(a.doc)
	return a.words[len(a.words)-1].Text == "files" &&
		(a.isObject || doc.Holds("content", "contents") && !doc.Holds("path", "paths"))
}

// isTitleOrID finds "the title of the folder", as a service's folders have.
func (a argument) isTitleOrID() bool {
	doc := lexicon().Read(a.doc)
	return doc[:min(len(doc), 4)].Holds("title", "id") && !doc.Holds("path")
}

// namesAFile is false for a folder, which may only be where the tool works.
func (a argument) namesAFile() bool { return a.words.Holds("file") || strings.Contains(a.doc, " file") }

func (a argument) holdsContents() bool {
	return a.words.Holds("data", "content", "contents", "base64", "bytes")
}

// isLocalPath tells a file's path from a path in a URL, a JSON document or a hosted repository.
func (r *reading) isLocalPath(a argument, doc words.Class, onService bool) bool {
	switch {
	case a.class.Has(notAPath | hosted), a.isInline(), len(a.words) == 2 && a.words[0].Text == "file" && a.holdsContents():
		return false
	case (doc | a.class).Has(disk | local), !onService && a.saysItIsAFile():
		return true
	case r.action.Has(uploads) && a.words.Holds("name", "filename") && slices.ContainsFunc(r.args, argument.holdsContents):
		return false // what to call the upload
	case doc.Has(notAPath) && !doc.Has(disk) && len(a.words) == 1:
		return false
	case a.name == "folder" && (r.head.Has(message) || a.isTitleOrID()), doc.Has(fileHost):
		return false
	case onService:
		isPath := len(a.words) > 1 && a.words[len(a.words)-1].Text == "path"
		return isPath && (!r.head.Has(brand) && !r.onFileHost || r.head.Has(uploads)) ||
			a.class.Has(outputArg) && doc.Has(saves)
	case a.words[len(a.words)-1].Text == "path" && len(a.words) == 1:
		return !r.head.Has(notAPath) || r.head.Has(disk)
	}
	return true
}
