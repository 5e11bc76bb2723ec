package report

import (
	"encoding/csv"
	"io"
	"slices"
	"strconv"
	"strings"

	"belljar/internal/base/escape"
	"belljar/internal/evidence"
)

// column is one column of the CSV report. Add new ones at the end.
type column struct {
	name  string
	value func(*Server) string
}

func csvColumns() []column {
	columns := []column{
		{"name", func(s *Server) string { return s.Name }},
		{"target", func(s *Server) string { return s.Target }},
		{"version", func(s *Server) string { return s.Version }},
		{"status", func(s *Server) string { return string(s.Status) }},
		{"grade", func(s *Server) string { return orBlank(s.Grade, func(g string) string { return g }) }},
		{"score", func(s *Server) string { return orBlank(s.Score, strconv.Itoa) }},
		{"capability_level", func(s *Server) string { return s.knownLevel() }},
		{"surface", func(s *Server) string { return s.Coverage.Surface }},
		{"observed", func(s *Server) string { return strconv.FormatBool(s.Coverage.Observed) }},
		{"probed", func(s *Server) string { return strconv.FormatBool(s.Coverage.Probed) }},
		{"tools", func(s *Server) string { return countIf(s.IsServer(), len(s.Tools)) }},
		{"tokens", func(s *Server) string { return countIf(s.IsServer(), s.Context.Tokens) }},
	}
	for _, severity := range Severities {
		columns = append(columns, column{string(severity), func(s *Server) string { return strconv.Itoa(s.Count(severity)) }})
	}
	return append(columns,
		column{"rules", func(s *Server) string { return strings.Join(s.Rules(), " ") }},
		column{"declared_capabilities", capabilityColumn((*Server).declares)},
		column{"observed_capabilities", capabilityColumn(func(s *Server, c evidence.Capability) bool {
			return slices.ContainsFunc(s.Tools, func(t Tool) bool { return slices.Contains(t.Observed, c) })
		})},
		column{"surface_digest", func(s *Server) string { return s.SurfaceDigest }},
		column{"change", func(s *Server) string { return s.Detail.Change }},
		column{"error", (*Server).Trouble},
		column{"not_run", func(s *Server) string { return strconv.FormatBool(s.NotRun) }},
		column{"kind", func(s *Server) string { return string(s.Kind) }},
		column{"part_of", func(s *Server) string { return s.PartOf }},
		column{"files", func(s *Server) string { return countIf(!s.IsServer(), s.Coverage.Files) }},
		column{"commands", func(s *Server) string { return countIf(!s.IsServer(), s.Coverage.Commands) }},
		column{"commands_run", func(s *Server) string { return countIf(!s.IsServer(), s.Coverage.CommandsRun) }},
		column{"allowed_tools", (*Server).allowed},
	)
}

func capabilityColumn(has func(*Server, evidence.Capability) bool) func(*Server) string {
	return func(s *Server) string {
		var names []string
		for _, c := range Capabilities {
			if has(s, c) {
				names = append(names, string(c))
			}
		}
		return strings.Join(names, " ")
	}
}

// countIf leaves a count blank for a kind that has no such thing.
func countIf(applies bool, n int) string {
	if !applies {
		return ""
	}
	return strconv.Itoa(n)
}

func orBlank[T any](value *T, spell func(T) string) string {
	if value == nil {
		return ""
	}
	return spell(*value)
}

func writeCSV(w io.Writer, r *Report) error {
	columns := csvColumns()
	out := csv.NewWriter(w)
	// A write error stays with the writer, and is returned at the end.
	_ = out.Write(mapped(columns, func(c column) string { return c.name }))
	for i := range r.Servers {
		_ = out.Write(mapped(columns, func(c column) string { return csvCell(c.value(&r.Servers[i])) }))
	}
	out.Flush()
	return out.Error()
}

// csvCell keeps a spreadsheet from reading text as a formula. Some split rows at
// semicolons whatever the quoting, so what follows one is guarded too.
func csvCell(text string) string {
	parts := strings.Split(escape.Line(text), ";")
	for i, part := range parts {
		if strings.IndexAny(strings.TrimLeft(part, " \u00a0\u3000\""), "=+-@\uff1d\uff0b\uff0d\uff20") == 0 {
			parts[i] = "'" + part
		}
	}
	return strings.Join(parts, ";")
}
