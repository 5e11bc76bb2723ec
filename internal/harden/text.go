package harden

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"belljar/internal/agents"
	"belljar/internal/approval/policy"
	"belljar/internal/base/clip"
	"belljar/internal/base/homedir"
	"belljar/internal/evidence"
	"belljar/internal/judge/finding"
	"belljar/internal/judge/score"
	"belljar/internal/report"
	"belljar/internal/report/term"
)

const indent = 13

// WritePlan shows each entry: its change and its policy, or why it stays as it
// is. A config's own lines hold secrets, so the diff is of command lines, masked.
func (p *Plan) WritePlan(w io.Writer) error {
	page := term.For(w)
	var file *agents.Config
	for _, item := range p.Items {
		if c := item.Server.Config; c != file {
			file = c
			page.Line(term.Bold.Of(agents.Title(c.Client.Name)), term.Faint.Of("  "+homedir.Short(c.Path)))
		}
		page.Line(term.Cyan.Of("  "+item.Server.Name+"  "), item.state(),
			term.Faint.Of(fmt.Sprintf("  line %d", item.Server.Line())))
		switch {
		case item.Outcome == Planned && item.fault != nil:
			page.Hang(term.Span{}, 4, term.Plain.Of(item.fault.what+"; "+item.fault.plan))
			if item.subject != nil {
				writeGrants(page, item.subject)
			}
		case item.Outcome == Planned:
			page.Hang(term.Red.Of("    -"), 6, term.Plain.Of(item.Server.Written()))
			page.Hang(term.Green.Of("    +"), 6, term.Plain.Of(item.wrapped.Written()))
			writeGrants(page, item.subject)
		case item.Reason != "":
			page.Hang(term.Span{}, 4, term.Plain.Of(item.Reason))
		}
		writeFindings(page, item.subject)
		page.Line()
	}
	p.writeHooks(page)
	_, err := page.WriteTo(w)
	return err
}

func (item *Item) state() term.Span {
	switch item.Outcome {
	case Repaired:
		return term.Green.Of("repaired")
	case Narrowed:
		return term.Green.Of("amended")
	case Planned:
		if item.fault != nil && item.fault.narrows {
			return term.Green.Of("to be amended")
		} else if item.fault != nil {
			return term.Green.Of("to be repaired")
		}
		return term.Green.Of("to be confined")
	case Confined:
		return term.Green.Of("confined")
	case Already:
		return term.Green.Of("already confined")
	case Critical:
		if item.fault != nil && item.fault.narrows {
			return term.Red.Of("confined, but with a critical finding")
		}
		return term.Red.Of("not confined: critical finding")
	case Failed:
		return term.Red.Of("left as it was")
	}
	return term.Yellow.Of("left as it is")
}

func writeGrants(page *term.Page, sub *subject) {
	row := func(label, text string) {
		if text != "" {
			page.Hang(term.Faint.Of("    "+label), indent, term.Plain.Of(text))
		}
	}
	list := func(grants policy.Grants) string { return strings.Join(grants.Values(), ", ") }
	pol := sub.asSaved()
	if v := sub.scan; v.NotRun {
		row("scan", "not run")
	} else if v.Score != nil {
		row("scan", fmt.Sprintf("grade %s, %s", score.Grade(v.Score.Value), report.Plural(len(v.Tools), "tool")))
	}
	row("pinned", strings.TrimSpace(pol.Package+" "+pol.Release))
	pol.Read, pol.Write = slices.Clone(pol.Read), slices.Clone(pol.Write)
	for _, v := range sub.target.Volumes() {
		if v.ReadOnly {
			pol.Read.Add(v.Host, "")
		} else {
			pol.Write.Add(v.Host, "")
		}
	}
	row("reads", list(pol.Read))
	row("writes", list(pol.Write))
	row("saves", list(pol.Save))
	row("uses", list(pol.Use))
	row("state", strings.Join(sub.state.shown, "; "))
	row("refused", sub.offered())
	row("barred", sub.forbidden)
	row("hosts", list(pol.Hosts))
	if tools := list(pol.ByCall); tools != "" {
		row("by call", "the public host that is named in a call of "+tools)
	}
	if ports := list(pol.Callbacks); ports != "" {
		row("sign-in", "your browser may reach it after a call, on port "+ports)
	}
	row("env", list(pol.Env))
	kept, held := secretRows(pol)
	row("secrets", kept)
	row("holds", held)
	if hosts := list(pol.Limited); hosts != "" {
		row("limited", hosts+" to "+cmp.Or(list(pol.Requests), "no request at all"))
	}
	row("but", sub.caveat)
	row("stored", list(pol.Stored))
	row("denied", list(pol.Deny))
	row("asks", list(pol.Asks()))
	if sub.scan.Remote != nil {
		row("remote", "it is bridged to stdio, so that its tools stay as pinned")
	} else if list(slices.Concat(pol.Read, pol.Write, pol.Save, pol.Use, pol.Hosts, pol.ByCall)) == "" {
		row("gets", "no file of yours, and no host")
	}
	if sub.stored {
		row("policy", "the one from an earlier run, with your changes")
	}
}

// writeFindings shows what is serious about the server itself. What several tools share is one line.
func writeFindings(page *term.Page, sub *subject) {
	if sub == nil {
		return
	}
	type line struct {
		severity    evidence.Severity
		rule, title string
	}
	var lines []line
	tools := map[line][]string{}
	for _, f := range sub.scan.Findings {
		if !f.Severity.AtLeast(evidence.Medium) || f.Accepted != nil || finding.AboutConfig(f.Rule) {
			continue
		}
		l := line{f.Severity, f.Rule, f.Title.String()}
		if !slices.Contains(lines, l) {
			lines = append(lines, l)
		}
		if f.Tool != "" {
			tools[l] = append(tools[l], f.Tool)
		}
	}
	for _, l := range lines {
		where := "  " + l.rule
		if names := tools[l]; len(names) == 1 {
			where += ", tool " + names[0]
		} else if len(names) > 1 {
			where += ", tools " + clip.Few(names)
		}
		page.Hang(report.SeverityInk(l.severity).Of("    "+string(l.severity)), indent, term.Plain.Of(l.title),
			term.Faint.Of(where))
	}
}

// unconfined returns the local servers of the plan that still start with all of the user's rights.
func (p *Plan) unconfined() (names []string) {
	for _, item := range slices.Concat(p.with(Left), p.with(Critical), p.with(Failed)) {
		if s := item.Server; s.Transport == "stdio" && !s.Disabled && !item.target.Confined && item.fault == nil {
			names = append(names, s.Name)
		}
	}
	return names
}

// WriteResult shows what became of the entries that were planned.
func (p *Plan) WriteResult(w io.Writer) error {
	page := term.For(w)
	var rows [][]term.Span
	for _, item := range slices.Concat(p.with(Confined), p.with(Repaired), p.with(Narrowed)) {
		rows = append(rows, []term.Span{
			term.Cyan.Of(item.Server.Name), item.state(), term.Faint.Of(homedir.Short(item.Server.Config.Path)),
		})
	}
	hooks, failed := p.hookResults()
	page.Table(0, append(rows, hooks...))
	for _, item := range failed {
		page.Line(term.Cyan.Of(item.Name+"  "), item.state(), term.Faint.Of("  "+homedir.Short(item.File)))
		page.Hang(term.Span{}, 2, term.Plain.Of(item.reason))
	}
	for _, item := range p.Items {
		if (item.wrapped != nil || item.fault != nil) && item.Reason != "" {
			page.Line(term.Cyan.Of(item.Server.Name+"  "), item.state(),
				term.Faint.Of("  "+homedir.Short(item.Server.Config.Path)))
			page.Hang(term.Span{}, 2, term.Plain.Of(item.Reason))
		}
	}
	page.Line()
	notes := append(p.teamNotes(), p.notes...)
	if p.Count(Confined) > 0 {
		dir := policy.Dir()
		if servers := p.with(Confined); len(servers) > 0 {
			dir = servers[0].subject.dir()
		}
		page.Line(term.Bold.Of("Confined "+p.Counted(Confined)+"."),
			term.Plain.Of(" Restart your agents for that to take effect."))
		notes = append(notes, "Policies are in "+homedir.Short(dir)+
			". 'belljar log' shows what is denied, and 'belljar harden --undo' takes it all back.")
	}
	if len(hooks) > 0 {
		notes = append(notes,
			"An agent that has you approve hooks, as Codex does, runs a changed one only once you approve it again.")
	}
	if p.Count(Repaired) > 0 {
		page.Line(term.Bold.Of("Repaired "+p.Counted(Repaired)+"."),
			term.Plain.Of(" Restart your agents for that to take effect."))
	}
	if n := p.Count(Narrowed); n > 0 {
		page.Line(term.Bold.Of("Amended the policy of " + report.Plural(n, "server") + "."))
	}
	if names := p.unconfined(); len(names) > 0 {
		page.Line(term.Yellow.Of("Not confined: "+clip.Few(names)+"."), term.Plain.Of(" The reasons are above."))
	}
	for _, note := range slices.Compact(notes) {
		page.Line(term.Plain.Of(note))
	}
	_, err := page.WriteTo(w)
	return err
}
