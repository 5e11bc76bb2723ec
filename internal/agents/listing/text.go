package listing

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"belljar/internal/agents"
	"belljar/internal/base/clip"
	"belljar/internal/base/homedir"
	"belljar/internal/report"
	"belljar/internal/report/term"
	"belljar/internal/target"
)

const (
	indent   = 13
	maxShown = 400 // bytes of a command line

	nothingRun = "Nothing was run. 'belljar scan' shows what they really do."
)

// WriteText writes the listing for a person, file by file.
func (l *Listing) WriteText(w io.Writer) error {
	page := term.For(w)
	file := ""
	heading := func(agent, path string) {
		if path == file {
			return
		}
		file = path
		page.Line(term.Bold.Of(agents.Title(agent)), term.Faint.Of("  "+homedir.Short(path)))
	}
	for i := range l.Servers {
		heading(l.Servers[i].Agent, l.Servers[i].File)
		l.writeServer(page, &l.Servers[i])
		page.Line()
	}
	for _, h := range l.Hooks {
		heading(h.Agent, h.File)
		writeHook(page, h)
		page.Line()
	}
	l.writeExtensions(page)
	l.writeFixes(page)
	l.writeSummary(page)
	_, err := page.WriteTo(w)
	return err
}

func (l *Listing) short(text string) string {
	if len(l.home) < 2 {
		return text
	}
	return strings.TrimPrefix(strings.ReplaceAll(" "+text, " "+l.home+"/", " ~/"), " ")
}

func row(page *term.Page, label string, spans ...term.Span) {
	page.Hang(term.Faint.Of("    "+label), indent, spans...)
}

func (l *Listing) writeServer(page *term.Page, s *Server) {
	where := "  line " + strconv.Itoa(s.Line)
	if s.Project != "" {
		where += ", in " + l.short(s.Project)
	}
	page.Line(term.Cyan.Of("  "+s.Name+"  "), state(s), term.Faint.Of(where))
	switch {
	case s.Error != nil:
		row(page, "error", term.Red.Of(*s.Error))
	case s.skip != "":
		row(page, "note", term.Plain.Of(s.skip))
	case s.Transport == "stdio":
		row(page, "starts", term.Plain.Of(clip.Head(strings.TrimSpace(s.Command+" "+target.Join(s.Args)), maxShown)))
	default:
		row(page, "url", term.Plain.Of(clip.Head(s.URL, maxShown)), term.Faint.Of("  "+s.Transport))
	}
	if s.caveat != "" {
		row(page, "note", term.Yellow.Of("it is marked as disabled"+s.caveat))
	}
	if s.Reach != nil {
		row(page, "files", term.Plain.Of(l.short(s.Reach.Files)))
		row(page, "network", term.Plain.Of(s.Reach.Network))
	}
	if secrets := secretsText(s); secrets != "" && !s.Disabled {
		row(page, "secrets", term.Plain.Of(secrets))
	}
	for _, f := range s.Findings {
		// The heading and the row of secrets have said these two.
		if f.Rule != "config.unconfined" && f.Rule != "config.inherited_secrets" {
			label := report.SeverityInk(f.Severity).Of("    " + string(f.Severity))
			page.Hang(label, indent, term.Plain.Of(f.Title), term.Faint.Of("  "+f.Rule+l.place(s, f.Evidence[0])))
		}
	}
}

func (l *Listing) place(s *Server, p report.Proof) string {
	if p.File != s.File {
		return ", " + l.short(p.File) + ":" + strconv.Itoa(p.Line)
	}
	return ", line " + strconv.Itoa(p.Line)
}

func state(s *Server) term.Span {
	switch {
	case s.Error != nil:
		return term.Red.Of("broken")
	case s.Disabled:
		return term.Faint.Of("disabled")
	case s.Transport != "stdio":
		return term.Plain.Of("remote")
	case s.ConfinedBy == "belljar":
		return term.Green.Of("confined by belljar")
	case s.ConfinedBy == "agent":
		return term.Green.Of("confined by the agent")
	case s.ConfinedBy == "container":
		return term.Plain.Of("in a container")
	}
	return term.Yellow.Of("unconfined")
}

func secretsText(s *Server) string {
	var parts []string
	add := func(verb string, names []string) {
		if len(names) > 0 {
			parts = append(parts, verb+strings.Join(names, ", "))
		}
	}
	var withheld []string
	if s.Reach != nil {
		withheld = s.Reach.withheld
	}
	held := func(names []string) []string {
		return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(withheld, name) })
	}
	add("is given ", held(s.Given))
	add("inherits ", held(s.Inherits))
	add("gets only a placeholder for ", withheld)
	return strings.Join(parts, "; ")
}

func writeHook(page *term.Page, h agents.Hook) {
	kind := term.Plain.Of("hook")
	if h.Disabled {
		kind = term.Faint.Of("hook, disabled")
	}
	page.Line(term.Cyan.Of("  "+h.Name+"  "), kind, term.Faint.Of("  line "+strconv.Itoa(h.Line)))
	switch {
	case h.Command != "":
		row(page, "runs", term.Plain.Of(clip.Head(h.Command, maxShown)))
	case h.Prompt != "":
		row(page, "asks", term.Plain.Of(clip.Head(h.Prompt, maxShown)))
	default:
		row(page, "url", term.Plain.Of(clip.Head(h.URL, maxShown)))
	}
	if h.Policy != "" {
		row(page, "confined", term.Plain.Of("by belljar, to "+homedir.Short(h.Policy)))
	}
	if len(h.Inherits) > 0 && !h.Disabled {
		row(page, "secrets", term.Plain.Of("inherits "+strings.Join(h.Inherits, ", ")))
	}
}

// writeFixes gives each distinct sentence of the fixes once, under its rule.
func (l *Listing) writeFixes(page *term.Page) {
	var fixes [][2]string
	for i := range l.Servers {
		for _, f := range l.Servers[i].Findings {
			for sentence := range strings.SplitAfterSeq(f.Fix, ". ") {
				if fix := [2]string{f.Rule, strings.TrimSpace(sentence)}; !slices.Contains(fixes, fix) {
					fixes = append(fixes, fix)
				}
			}
		}
	}
	if len(fixes) == 0 {
		return
	}
	// What holds for every agent comes after what holds for one.
	general := func(fix [2]string) string { return strconv.FormatBool(!strings.HasPrefix(fix[1], "In ")) }
	slices.SortStableFunc(fixes, func(a, b [2]string) int {
		return strings.Compare(a[0]+" "+general(a), b[0]+" "+general(b))
	})
	rows := make([][]term.Span, len(fixes))
	for i, fix := range fixes {
		if i > 0 && fixes[i-1][0] == fix[0] {
			fix[0] = ""
		}
		rows[i] = []term.Span{term.Faint.Of(fix[0]), term.Plain.Of(l.short(fix[1]))}
	}
	page.Line(term.Bold.Of("Fixes"))
	page.Table(2, rows)
	page.Line()
}

func (l *Listing) writeSummary(page *term.Page) {
	others := l.countOthers()
	if len(l.Servers) == 0 {
		switch {
		case others != "":
			page.Line(term.Plain.Of("No MCP servers. "), term.Bold.Of(others+"."))
			page.Line(term.Faint.Of(nothingRun))
		case l.configs > 0:
			page.Line(term.Plain.Of(fmt.Sprintf("No MCP servers in %s.", report.Plural(l.configs, "config"))))
		case len(l.Errors) == 0:
			page.Line(term.Plain.Of("No agent's config was found. Name one with --from FILE, or try a server: " +
				"belljar scan npx:PACKAGE"))
		}
		return
	}
	var states []string
	counts := map[string]int{}
	for i := range l.Servers {
		text := state(&l.Servers[i]).Text
		if counts[text]++; counts[text] == 1 {
			states = append(states, text)
		}
	}
	for i, text := range states {
		states[i] = fmt.Sprintf("%d %s", counts[text], text)
	}
	page.Line(term.Bold.Of(report.Plural(len(l.Servers), "server")), term.Plain.Of(": "+strings.Join(states, ", ")+"."))
	if others != "" {
		page.Line(term.Bold.Of(others + "."))
	}
	page.Line(term.Faint.Of(nothingRun))
}
