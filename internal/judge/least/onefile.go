package least

import (
	"path"
	"slices"
	"strings"

	"belljar/internal/base/connstring"
	"belljar/internal/base/lazy"
	"belljar/internal/base/words"
	"belljar/internal/catalog"
	"belljar/internal/evidence"
	"belljar/internal/judge/act"
)

var (
	readOnlySetting = lazy.Regexp(`(?i)^--?read[-_]?only(=(true|1))?$|read_?only\w*=(true|1|yes)$|[?&]mode=ro\b`)
	pathParameter   = lazy.Regexp(`(?i)"[\w-]*(path|file|filename|folder|dir|directory)s?"\s*:\s*\{`)
)

// isJournalOf reports whether a database keeps that file beside its own. `run` grants those with it.
func isJournalOf(file, database string) bool {
	ending, ok := strings.CutPrefix(file, database)
	return ok && words.Listed("-journal -wal -shm", ending)
}

func (d *derivation) isDatabase(file string) bool {
	return connstring.IsDatabaseName(file) || d.needed.Any(func(a act.Act) bool { return isJournalOf(a.Path, file) })
}

func isDocument(file string) bool {
	return catalog.Listed("meanings", "document-endings", strings.ToLower(path.Ext(file)))
}

// editorOf returns a tool that may change a database or a document, or "". A scan seldom sees
// that happen: the stand-in is empty, and the made-up statements and edits do not fit it.
func (d *derivation) editorOf(file string) string {
	database := d.isDatabase(file)
	if !database && !isDocument(file) || d.toldToOnlyRead() {
		return ""
	}
	for i, tool := range d.Surface.Tools {
		text, declared := said(tool), d.Powers[i].Declared
		verb := slices.ContainsFunc(text, func(w words.Word) bool {
			return catalog.Listed("meanings", "changing", strings.TrimSuffix(w.Text, "s"))
		})
		onlyReads := text.Holds("select", "readonly") || text.Holds("read") && text.Holds("only")
		switch {
		case tool.Hints.ReadOnly != nil && *tool.Hints.ReadOnly:
		case database && declared.Has(evidence.CapDB) && !onlyReads &&
			text.Holds("sql", "query", "statement", "execute"),
			declared.Has(evidence.CapWrite),
			// With a host, such a verb is more likely about its service.
			verb && (database || len(d.Hosts.Values()) == 0):
			return tool.Name
		}
	}
	return ""
}

func (d *derivation) toldToOnlyRead() bool {
	settings := slices.Clone(d.launch.Args)
	for name, value := range d.launch.Env {
		settings = append(settings, name+"="+value)
	}
	return slices.ContainsFunc(settings, readOnlySetting().MatchString)
}

// worksOnOneFile reports whether the server was given a database or a document, and no tool asks for a path.
func (d *derivation) worksOnOneFile() bool {
	return slices.ContainsFunc(d.launch.Scope,
		func(file string) bool { return d.isDatabase(file) || isDocument(file) }) &&
		!slices.ContainsFunc(d.Surface.Tools, takesPath)
}

func takesPath(tool evidence.Tool) bool { return pathParameter().Match(tool.InputSchema) }

// documentEditor returns a tool that changes a document whose path it is given, or "".
func (d *derivation) documentEditor() string {
	for i, tool := range d.Surface.Tools {
		if d.Powers[i].Declared.Has(evidence.CapWrite) && takesPath(tool) &&
			said(tool).Holds(catalog.Words("meanings", "document")...) {
			return tool.Name
		}
	}
	return ""
}
