package cli

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"belljar/internal/report"
	"belljar/internal/secret"
)

// stamp tells a report when and how its scan was asked for. A static report gets no date,
// since it must be the same from run to run.
func (f *scanFlags) stamp(cmd *cobra.Command, r *report.Report) {
	request, today := f.request(cmd), time.Now().UTC().Format(time.DateOnly)
	for i := range r.Servers {
		detail := &r.Servers[i].Detail
		if detail.Request, detail.Day = request, cmp.Or(detail.Day, today); f.scan.Static {
			detail.Day = ""
		}
	}
}

// splitAtDash returns the targets of a command line, and the words after its "--" with their secrets masked.
func (f *scanFlags) splitAtDash(cmd *cobra.Command, args []string) (targets, after []string) {
	env, _ := f.variables() // they were checked before the scan
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		return args[:dash], secret.MaskCommand(args[dash:], env)
	}
	return args, nil
}

// request returns the command line, with only the flags that decide what is found.
func (f *scanFlags) request(cmd *cobra.Command) *report.Request {
	args, after := f.splitAtDash(cmd, cmd.Flags().Args())
	q := report.NewRequest(cmd.Name(), args, after)
	q.ByName = slices.ContainsFunc(args, func(arg string) bool { return !isTarget(arg) }) && !cmd.Flags().Changed("interpreter")
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		switch flag.Name {
		case "static", "no-probe", "offline", "allow-net":
			q.Switch(flag.Name, flag.Value.String() == "true")
		case "fresh":
			// With a target it changes nothing, and the commands that are suggested next would refuse it.
			q.Switch(flag.Name, flag.Value.String() == "true" && cmd.Flags().NArg()+len(f.from) == 0)
		case "timeout", "sandbox", "interpreter", "lock":
			q.Add(flag.Name, flag.Value.String())
		case "from", "pass-env", "accept", "only":
			q.Add(flag.Name, flag.Value.(pflag.SliceValue).GetSlice()...)
		}
	})
	env, _ := f.variables()
	q.AddVariables(env)
	for _, header := range f.headers {
		name, _, _ := strings.Cut(header, ":")
		q.AddHeader(name)
	}
	return q
}
