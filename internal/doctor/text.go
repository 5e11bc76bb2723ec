package doctor

import (
	"slices"

	"belljar/internal/report/term"
)

const indent = 14

// Write lays the report out on a page.
func (r Report) Write(page *term.Page) {
	page.Line(term.Bold.Of("Walls"))
	for _, w := range r.Walls {
		w.write(page)
	}
	page.Line()
	page.Line(term.Bold.Of("Programs"))
	for _, p := range r.Programs {
		p.write(page)
	}
	page.Line()
	page.Line(term.Bold.Of("Folders"))
	for _, f := range r.Folders {
		f.write(page)
	}
	page.Line()
	switch chosen := r.Chosen(); {
	case chosen == "":
		page.Line(term.Red.Of("No wall works. "),
			term.Plain.Of("Until one does, 'belljar scan --static' reads a server without running it."))
	case slices.ContainsFunc(r.Folders, func(f Folder) bool { return f.Fault != "" }):
		page.Line(term.Yellow.Of("Mend the folders above. "), term.Plain.Of("Servers will run behind the "+chosen+" wall."))
	default:
		page.Line(term.Green.Of("Ready. "), term.Plain.Of("Servers will run behind the "+chosen+" wall."))
	}
}

func (w Wall) write(page *term.Page) {
	label := term.Plain.Of("  " + w.Name)
	switch {
	case !w.Works:
		page.Hang(label, indent, term.Yellow.Of("does not work: "), term.Plain.Of(w.Cause))
	case w.Protection.Watched:
		page.Hang(label, indent, term.Green.Of("works"), term.Plain.Of("; system calls and decoys are watched"))
	default:
		page.Hang(label, indent, term.Yellow.Of("contains"), term.Plain.Of("; decoys are watched, system calls are not"))
	}
	if w.Remedy != "" {
		writeRemedy(page, w.Remedy)
	}
	for _, caveat := range w.Protection.Caveats {
		page.Hang(term.Span{}, indent, term.Faint.Of("Note: "+caveat))
	}
}

func (p Program) write(page *term.Page) {
	if label := term.Plain.Of("  " + p.Name); p.Path != "" {
		page.Hang(label, indent, term.Plain.Of(p.Path))
	} else {
		page.Hang(label, indent, term.Yellow.Of("not in PATH"), term.Plain.Of("; for "+p.For))
	}
}

func (f Folder) write(page *term.Page) {
	if label := term.Plain.Of("  " + f.Name); f.Fault == "" {
		page.Hang(label, indent, term.Plain.Of(f.Path))
	} else {
		page.Hang(label, indent, term.Plain.Of(f.Path+" "), term.Yellow.Of(f.Fault))
		writeRemedy(page, "name another in "+f.Variable)
	}
}

func writeRemedy(page *term.Page, remedy string) {
	page.Hang(term.Span{}, indent, term.Cyan.Of("Remedy: "), term.Plain.Of(remedy))
}
