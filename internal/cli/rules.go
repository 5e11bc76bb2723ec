package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"belljar/internal/approval/accept"
	"belljar/internal/evidence"
	"belljar/internal/judge/rules"
	"belljar/internal/report"
	"belljar/internal/report/term"
)

var _ = register(newRulesCommand)
var _ = register(newExplainCommand)

func newRulesCommand() *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:   "rules",
		Short: "List every rule, with the worst severity that it reports",
		Example: `  belljar rules
  belljar rules --format json`,
		Args: noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			switch format {
			case "text":
				return listRules(cmd.OutOrStdout())
			case "json":
				return listRulesJSON(cmd.OutOrStdout())
			}
			return fmt.Errorf("unknown format %q; choose text or json", format)
		},
	}
	cmd.Flags().StringVar(&format, "format", "text", "what to print: text or json")
	return cmd
}

func listRules(w io.Writer) error {
	rows := [][]term.Span{report.Header("RULE", "UP TO", "WHAT IT FINDS")}
	for _, r := range rules.All() {
		severity := report.SeverityInk(r.Severity).Of(string(r.Severity))
		rows = append(rows, []term.Span{term.Plain.Of(r.ID), severity, term.Plain.Of(r.Summary)})
	}
	page := term.For(w)
	page.Table(0, rows)
	page.Line()
	page.Line(term.Faint.Of("'belljar explain RULE' says more about one."))
	_, err := page.WriteTo(w)
	return err
}

func listRulesJSON(w io.Writer) error {
	type entry struct {
		ID       string            `json:"id"`
		Severity evidence.Severity `json:"severity"`
		Summary  string            `json:"summary"`
		Explain  string            `json:"explain"`
		Fix      string            `json:"fix"`
		OWASP    []string          `json:"owasp"`
	}
	var entries []entry
	for _, r := range rules.All() {
		entries = append(entries, entry{r.ID, r.Severity, r.Summary, r.Explain, r.Fix, append([]string{}, r.OWASP...)})
	}
	return report.WriteJSON(w, struct {
		Schema int     `json:"schema"`
		Rules  []entry `json:"rules"`
	}{report.SchemaVersion, entries})
}

func newExplainCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "explain (RULE | ID)",
		Short: "Say what a rule looks for, how it is graded and what to do about it",
		Example: `  belljar explain capability.decoy_read
  belljar explain poisoning             the family may be left out
  belljar explain a5337c0554da2152      the rule of a finding in the last report`,
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
			var ids []cobra.Completion
			for _, r := range rules.All() {
				ids = append(ids, cobra.CompletionWithDesc(r.ID, r.Summary))
			}
			return ids, cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 {
				return fmt.Errorf("name one rule to explain; '%s rules' lists them", cmd.Root().Name())
			}
			rule, err := rules.Find(args[0])
			if err != nil {
				if id := accept.RuleOf(lastReport, args[0]); id != "" {
					rule, err = rules.Find(id)
				}
			}
			if err != nil {
				return err
			}
			return explainRule(cmd.OutOrStdout(), rule)
		},
	}
}

func explainRule(w io.Writer, r *rules.Rule) error {
	const indent = 10
	page := term.For(w)
	page.Line(term.Bold.Of(r.ID), term.Plain.Of(": "+r.Summary))
	page.Line()
	for line := range strings.SplitSeq(strings.TrimSpace(r.Explain), "\n") {
		page.Line(term.Plain.Of(line))
	}
	page.Line()
	page.Hang(term.Faint.Of("Severity"), indent, term.Plain.Of("up to "), report.SeverityInk(r.Severity).Of(string(r.Severity)))
	if len(r.OWASP) > 0 {
		page.Hang(term.Faint.Of("OWASP"), indent, term.Plain.Of(strings.Join(r.OWASP, ", ")))
	}
	page.Hang(term.Faint.Of("Fix"), indent, term.Plain.Of(r.Fix))
	_, err := page.WriteTo(w)
	return err
}
