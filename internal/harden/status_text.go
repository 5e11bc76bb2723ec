package harden

import (
	"io"
	"slices"

	"belljar/internal/agents"
	"belljar/internal/base/homedir"
	"belljar/internal/evidence"
	"belljar/internal/report"
	"belljar/internal/report/term"
)

// WriteText shows each config's servers, with a command under each that has something to do.
func (s *Status) WriteText(w io.Writer) error {
	page, attention := term.For(w), []evidence.Kind{}
	for rest := s.Servers; len(rest) > 0; {
		first := rest[0]
		page.Line(term.Bold.Of(agents.Title(first.Agent)), term.Faint.Of("  "+homedir.Short(first.File)))
		var rows [][]term.Span
		for ; len(rest) > 0 && rest[0].File == first.File; rest = rest[1:] {
			if rows = append(rows, rest[0].rows()...); rest[0].Attention {
				attention = append(attention, rest[0].Kind)
			}
		}
		page.Table(2, rows)
		page.Line()
	}
	for _, note := range s.Notes {
		page.Line(term.Faint.Of(note))
	}
	switch {
	case len(s.Servers) == 0:
		page.Line(term.Plain.Of("No MCP server was found. Name a config with --from FILE."))
	case len(attention) == 0 && slices.ContainsFunc(s.Servers, (*ServerStatus).isUnconfinedHook):
		page.Line(term.Bold.Of("Nothing needs attention, but some hooks are unconfined."),
			term.Plain.Of(" 'belljar harden' confines those that fit a sandbox."))
	case len(attention) == 0:
		page.Line(term.Bold.Of("Nothing needs attention."))
	default:
		page.Line(term.Bold.Of("To attend to: " + report.CountKinds(attention) + "."))
	}
	_, err := page.WriteTo(w)
	return err
}

func (s *ServerStatus) isUnconfinedHook() bool {
	return s.Kind == evidence.KindHook && s.State == Unconfined
}

func (s *ServerStatus) rows() (rows [][]term.Span) {
	name := term.Cyan.Of(s.Name)
	for _, c := range slices.Concat([]Condition{s.Condition}, s.Also) {
		state := c.ink().Of(string(c.State))
		if c.Detail != "" || c.Command == "" {
			rows, name, state = append(rows, []term.Span{name, state, term.Plain.Of(c.Detail)}), term.Span{}, term.Span{}
		}
		if c.Command != "" {
			rows, name = append(rows, []term.Span{name, state, term.Bold.Of(c.Command)}), term.Span{}
		}
	}
	return rows
}

func (c Condition) ink() term.Ink {
	switch {
	case c.State == Broken:
		return term.Red
	case c.Attention:
		return term.Yellow
	case c.State == Sound:
		return term.Green
	}
	return term.Faint
}
