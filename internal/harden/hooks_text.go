package harden

import (
	"fmt"
	"slices"
	"strings"

	"belljar/internal/agents"
	"belljar/internal/approval/policy"
	"belljar/internal/base/clip"
	"belljar/internal/base/homedir"
	"belljar/internal/evidence"
	"belljar/internal/judge/score"
	"belljar/internal/report"
	"belljar/internal/report/term"
	"belljar/internal/target"
)

const maxCommand = 300

func (item *hookItem) state() term.Span {
	return (&Item{Outcome: item.outcome, fault: item.fault}).state()
}

// writeHooks shows each hook's policy, or why it stays as it is. Those of one file that
// stay for one reason share a line.
func (p *Plan) writeHooks(page *term.Page) {
	var file *agents.Config
	for rest := p.hooks; len(rest) > 0; {
		item, names := rest[0], []string{}
		for len(names) == 0 || len(rest) > 0 && item.subject == nil && item.outcome == Left &&
			rest[0].Config() == item.Config() && rest[0].reason == item.reason {
			names, rest = append(names, rest[0].Name), rest[1:]
		}
		if c := item.Config(); c != file {
			file = c
			page.Line(term.Bold.Of(agents.Title(c.Client.Name)), term.Faint.Of("  "+homedir.Short(c.Path)))
		}
		page.Line(term.Cyan.Of("  "+clip.Few(names)+"  "), item.state(),
			term.Faint.Of(fmt.Sprintf("  hook, line %d", item.Line)))
		switch {
		case item.outcome == Planned && item.fault != nil:
			page.Hang(term.Span{}, 4, term.Plain.Of(item.fault.what+"; "+item.fault.plan))
		case item.outcome == Planned:
			command := clip.Head(item.Command, maxCommand)
			page.Hang(term.Red.Of("    -"), 6, term.Plain.Of(command))
			page.Hang(term.Green.Of("    +"), 6, term.Plain.Of(target.Join(p.wrapperFor(item).Argv())),
				term.Faint.Of(" and that command"))
		case item.reason != "":
			page.Hang(term.Span{}, 4, term.Plain.Of(item.reason))
		}
		if item.outcome == Planned && item.subject != nil {
			p.writeHookGrants(page, item.subject)
		}
		writeFindings(page, item.subject)
		page.Line()
	}
}

func (p *Plan) writeHookGrants(page *term.Page, sub *subject) {
	row := func(label string, values ...string) {
		if text := strings.Join(values, ", "); text != "" {
			page.Hang(term.Faint.Of("    "+label), indent, term.Plain.Of(text))
		}
	}
	pol := sub.policy
	row("scan", "grade "+score.Grade(sub.scan.Score.Value))
	row("reads", append(pol.Read.Values(), "the transcript that its event names")...)
	row("writes", pol.Write.Values()...)
	row("uses", pol.Use.Values()...)
	row("hosts", pol.Hosts.Values()...)
	row("barred", sub.forbidden)
	var named, flags []string
	for _, g := range pol.Env {
		if !g.Off && g.Why != "" {
			named = append(named, g.Value)
		}
	}
	row("env", append(named, "what its agent tells every hook")...)
	// Only what is there to be had can make a difference.
	for _, name := range sub.scan.Needs.Hook.Withheld {
		if p.inventory.Machine.Env[name] != "" && !pol.Env.Has(name) {
			flags = append(flags, "--pass-env", name)
		}
	}
	for _, file := range p.refusedFiles(pol) {
		flags = append(flags, "--read", file)
	}
	if saved := (policy.Policy{Path: sub.path}); len(flags) > 0 {
		row("refused", "what it names, but is not its own; if it needs that: "+saved.Command("allow", flags...))
	}
	if sub.stored {
		row("policy", "the one from an earlier run, with your changes")
	}
}

// hookResults returns the table's rows for the hooks that were changed, and the others that were tried.
func (p *Plan) hookResults() (rows [][]term.Span, failed []*hookItem) {
	for _, item := range p.hooks {
		if item.outcome == Confined || item.outcome == Repaired {
			rows = append(rows, []term.Span{term.Cyan.Of(item.Name), item.state(), term.Faint.Of(homedir.Short(item.File))})
		} else if item.tried {
			failed = append(failed, item)
		}
	}
	return rows, failed
}

// Counted says how many servers and hooks have an outcome: "2 servers, 1 hook".
func (p *Plan) Counted(outcome Outcome) string {
	return report.CountKinds(slices.Concat(
		slices.Repeat([]evidence.Kind{evidence.KindServer}, len(p.with(outcome))),
		slices.Repeat([]evidence.Kind{evidence.KindHook}, len(p.hooksWith(outcome)))))
}

// IsEmpty reports whether there is neither a server nor a hook.
func (p *Plan) IsEmpty() bool { return len(p.Items)+len(p.hooks) == 0 }
