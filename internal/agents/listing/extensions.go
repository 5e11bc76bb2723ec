package listing

import (
	"slices"
	"strings"

	"belljar/internal/agents"
	"belljar/internal/base/homedir"
	"belljar/internal/evidence"
	"belljar/internal/report"
	"belljar/internal/report/term"
)

// bundle is the form of an extension that is a server, and that the text shows as one.
const bundle = "bundle"

// writeExtensions gives the names of the skills and plugins, folder by folder. Many share a line.
func (l *Listing) writeExtensions(page *term.Page) {
	for rest := slices.DeleteFunc(slices.Clone(l.Extensions), func(e *agents.Extension) bool {
		return e.Form == bundle
	}); len(rest) > 0; {
		first := rest[0]
		end := slices.IndexFunc(rest, func(e *agents.Extension) bool { return e.Place != first.Place })
		if end < 0 {
			end = len(rest)
		}
		title := agents.Title(first.Agent)
		if len(first.SharedWith) > 0 {
			title = "Several agents"
		}
		page.Line(term.Bold.Of(title), term.Faint.Of("  "+homedir.Short(first.Place)))
		writePlace(page, rest[:end])
		page.Line()
		rest = rest[end:]
	}
}

// writePlace writes a folder's skills, or each of its plugins with its skills.
func writePlace(page *term.Page, all []*agents.Extension) {
	var on, off []string
	form := ""
	flush := func() {
		if len(on) > 0 {
			page.Hang(term.Faint.Of("    "+form+"s"), indent+2, term.Cyan.Of(strings.Join(on, ", ")))
		}
		if len(off) > 0 {
			page.Hang(term.Faint.Of("    disabled"), indent+2, term.Faint.Of(strings.Join(off, ", ")))
		}
		on, off = nil, nil
	}
	for _, e := range all {
		switch {
		case e.Kind == evidence.KindPlugin:
			flush()
			kind := term.Plain.Of(e.Form)
			if e.Disabled {
				kind = term.Faint.Of(e.Form + ", disabled")
			}
			page.Line(term.Cyan.Of("  "+e.Name+"  "), kind)
		case e.Error != "":
			page.Hang(term.Faint.Of("    error"), indent+2, term.Red.Of(e.Error))
		case e.Disabled:
			off = append(off, e.Name)
		default:
			form, on = e.Form, append(on, e.Name)
		}
	}
	flush()
}

// countOthers counts all but the servers. What several agents share has one name, and counts once.
func (l *Listing) countOthers() string {
	counts, seen := map[string]int{}, map[string]bool{}
	count := func(form, name string) {
		if !seen[form+name] {
			seen[form+name] = true
			counts[form]++
		}
	}
	for _, e := range l.Extensions {
		count(e.Form, e.Name)
	}
	for _, h := range l.Hooks {
		count("hook", h.Name)
	}
	var parts []string
	for _, form := range []string{"plugin", "skill", "command", "subagent", "hook"} {
		if counts[form] > 0 {
			parts = append(parts, report.Plural(counts[form], form))
		}
	}
	return strings.Join(parts, ", ")
}
