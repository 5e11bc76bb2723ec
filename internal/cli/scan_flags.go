package cli

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"belljar/internal/acquire"
	"belljar/internal/agents"
	"belljar/internal/base/fileio"
	"belljar/internal/evidence"
	"belljar/internal/judge"
	"belljar/internal/report"
	"belljar/internal/sandbox/walls"
	"belljar/internal/scan"
	"belljar/internal/secret"
	"belljar/internal/target"
)

// scanFlags are the flags of scan, which pin, verify and others take too.
type scanFlags struct {
	scan    scan.Options
	from    []string
	env     []string
	headers []string
	passed  []string
	format  string
	out     string
	failOn  string
	price   float64
	verbose bool

	timeoutGiven func() bool
	// records is set where findings are to be shown early, which those that it accepts must not be.
	records *records
}

// choice is a flag that takes one of a few words.
type choice struct {
	value *string
	words []string
}

func (c choice) String() string { return *c.value }
func (c choice) Type() string   { return strings.Join(c.words, "|") }

func (c choice) Set(word string) error {
	if !slices.Contains(c.words, strings.ToLower(word)) {
		return fmt.Errorf("choose one of %s", strings.Join(c.words, ", "))
	}
	*c.value = strings.ToLower(word)
	return nil
}

// choiceFlag adds a flag whose default is the first of its words.
func choiceFlag(cmd *cobra.Command, value *string, name, usage string, words ...string) {
	*value = words[0]
	cmd.Flags().Var(choice{value, words}, name, usage)
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
}

func wallFlag(cmd *cobra.Command, value *string) {
	choiceFlag(cmd, value, "sandbox", "the wall to run servers behind", walls.Choices()...)
}

// interpreterFlag adds the flag that namedTargets reads.
func interpreterFlag(cmd *cobra.Command) {
	cmd.Flags().String("interpreter", "", "take each target for a script, and run it through this WebAssembly `module`, such as python.wasm")
}

// bind adds all of scan's flags.
func (f *scanFlags) bind(cmd *cobra.Command) {
	f.bindCollecting(cmd)
	flags := cmd.Flags()
	headerFlag(cmd, &f.headers)
	interpreterFlag(cmd)
	choiceFlag(cmd, &f.format, "format", "what goes to stdout", "text", "json", "sarif", "html")
	choiceFlag(cmd, &f.failOn, "fail-on", "exit 1 on a finding this severe or worse", "high", "critical", "medium", "low", "info", "never")
	flags.StringVar(&f.out, "out", report.Folder, "write report.json and report.sarif to this `folder`")
	flags.Float64Var(&f.price, "price", report.DefaultPrice, "US `dollars` for a million input tokens, for the context cost")
	flags.BoolVarP(&f.verbose, "verbose", "v", false, "show all evidence and every tool")
}

// bindCollecting adds the flags that say what to scan and how, and none about the report.
func (f *scanFlags) bindCollecting(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.from, "from", nil, "take the servers from this agent `config`")
	flags.StringArrayVar(&f.env, "env", nil, "give servers a variable: `KEY=VALUE`, or KEY for a canary")
	flags.StringArrayVar(&f.passed, "pass-env", nil, "let a project's config send this `variable` of yours to its remote server")
	flags.BoolVar(&f.scan.Offline, "offline", false, "use only the download cache, and contact nothing")
	flags.BoolVar(&f.scan.AllowNet, "allow-net", false, "let servers reach the real network; tools are then not called")
	flags.BoolVar(&f.scan.Static, "static", false, "read the code, and run nothing")
	flags.BoolVar(&f.scan.NoProbe, "no-probe", false, "start and list, but call no tool")
	f.bindRunning(cmd)
}

// bindRunning adds the flags that every command which scans must have.
func (f *scanFlags) bindRunning(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.DurationVar(&f.scan.Timeout, "timeout", scan.DefaultTimeout, "the time for each server's whole run, downloads aside; unless it is given, a build from source has 15m more")
	f.timeoutGiven = func() bool { return flags.Changed("timeout") }
	wallFlag(cmd, &f.scan.Wall)
}

func (f *scanFlags) options() scan.Options {
	opts := f.scan
	if !f.timeoutGiven() {
		opts.BuildTime = acquire.BuildTime
	}
	return opts
}

func (f *scanFlags) check() error {
	switch {
	case f.scan.Offline && f.scan.AllowNet:
		return errors.New("--offline and --allow-net contradict each other; drop one")
	case f.scan.Timeout <= 0:
		return errors.New("--timeout must be more than zero, such as 90s or 5m")
	case f.price < 0:
		return errors.New("--price cannot be negative")
	}
	return nil
}

// variables reads the --env flags.
func (f *scanFlags) variables() (map[string]string, error) {
	env := map[string]string{}
	for _, pair := range f.env {
		name, value, _ := strings.Cut(pair, "=")
		if name == "" || strings.ContainsAny(name, " \t\n") {
			return nil, errors.New("--env takes KEY=VALUE, or KEY alone to give it a canary")
		}
		env[name] = value
	}
	return env, nil
}

// targets returns the servers that the arguments and --from name, or else all that the user's agents start.
func (f *scanFlags) targets(cmd *cobra.Command, args []string) ([]target.Target, error) {
	env, err := f.variables()
	if err = errors.Join(err, f.check()); err != nil {
		return nil, err
	}
	byName, args, err := f.byName(cmd, args)
	if err != nil {
		return nil, err
	}
	targets, err := namedTargets(cmd, args, env)
	if err == nil {
		err = addHeaders(targets, f.headers)
	}
	if err != nil {
		return nil, err
	}
	if targets = append(targets, byName...); len(f.from) > 0 && len(byName) == 0 || len(targets) == 0 {
		configured, err := agents.Targets(f.from, f.passed...)
		if err != nil {
			return nil, err
		}
		targets = append(targets, configured...)
	}
	giveVariables(targets, env)
	return targets, nil
}

// giveVariables adds those of --env to each target's own.
func giveVariables(targets []target.Target, env map[string]string) {
	for i := range targets {
		merged := maps.Collect(maps.All(targets[i].Env))
		maps.Copy(merged, env)
		targets[i].Env, targets[i].Args = merged, secret.ReplaceRepeats(targets[i].Args, env, secret.Placeholder)
	}
}

// namedTargets reads "TARGET...", "TARGET -- ARG..." and "-- COMMAND ARG...".
func namedTargets(cmd *cobra.Command, args []string, env map[string]string) ([]target.Target, error) {
	var after []string
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		args, after = args[:dash], args[dash:]
		if len(args)+len(after) == 0 {
			return nil, errors.New("nothing follows --; give the command that starts the server")
		}
	}
	parse := func(arg string) (target.Target, error) { return parseTarget(cmd, arg) }
	if interpreter, _ := cmd.Flags().GetString("interpreter"); interpreter != "" {
		if len(args) == 0 {
			return nil, errors.New("--interpreter needs a script to run: --interpreter python.wasm tool.py")
		}
		parse = func(script string) (target.Target, error) { return target.Interpreted(interpreter, script) }
	}
	if len(args) == 0 && len(after) > 0 {
		dir, err := os.Getwd()
		t := target.FromCommand(after, env, dir)
		t.Named = true
		return []target.Target{t}, errors.Join(err, t.Err)
	}
	if len(args) > 1 && len(after) > 0 {
		return nil, errors.New("the arguments after -- belong to one server, but several targets are named; scan them apart, or use --from")
	}
	var targets []target.Target
	for _, arg := range args {
		t, err := parse(arg)
		if err != nil {
			return nil, err
		}
		t.AddArgs(after, env)
		t.Named = true
		targets = append(targets, t)
	}
	return targets, nil
}

// scanAll scans the targets, with progress on stderr if that is a terminal.
func (f *scanFlags) scanAll(cmd *cobra.Command, targets []target.Target) []*evidence.Evidence {
	opts := f.options()
	targets = scan.Expand(cmd.Context(), targets, opts)
	if width := terminalWidth(cmd.ErrOrStderr()); width != nil {
		progress := newProgress(cmd.ErrOrStderr(), targets)
		defer progress.show(width)()
		opts.Progress, opts.Called, opts.Finished = progress.update, progress.called, progress.finished
		if f.records != nil {
			early := newEarlyFindings(f.records, progress.print)
			defer early.follow()()
			opts.Interim = func(ev *evidence.Evidence) { early.offer(ev, false) }
			opts.Finished = func(ev *evidence.Evidence) {
				if progress.finished(ev); len(targets) > 1 {
					early.offer(ev, true)
				}
			}
		}
	}
	return scan.All(cmd.Context(), targets, opts)
}

// finish judges the evidence, shows and saves the report, and returns the exit code.
func (f *scanFlags) finish(cmd *cobra.Command, all []*evidence.Evidence) error {
	r := report.Build(judge.AssessAll(all), report.Options{PricePerMillion: f.price})
	f.stamp(cmd, r)
	out := cmd.OutOrStdout()
	var saved error
	// Where a bare scan finds nothing, it leaves no folder behind. But no earlier report may pass for this one.
	if len(all) > 0 || len(f.from)+cmd.Flags().NArg() > 0 || cmd.Flags().Changed("out") || fileio.Exists(f.out) {
		saved = r.Save(f.out)
	}
	if err := report.Render(out, r, f.format, report.StyleFor(out, f.verbose)); err != nil {
		return err
	}
	if f.format == "text" {
		r.WriteAsides(cmd.ErrOrStderr())
	}
	if saved != nil {
		return fmt.Errorf("cannot save the report: %w; name another folder with --out", saved)
	}
	// The text report says it; a pipe that takes another format may hide it.
	for _, ev := range all {
		if f.format != "text" && ev.Error != "" {
			warn(cmd.ErrOrStderr(), ev.Name+": "+ev.Error)
		}
	}
	failOn := evidence.Severity(f.failOn)
	if f.failOn == "never" {
		failOn = ""
	}
	if code := r.ExitCode(failOn); code != 0 {
		return exitCode(code)
	}
	return nil
}
