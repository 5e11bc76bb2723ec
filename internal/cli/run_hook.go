package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"belljar/internal/run"
	"belljar/internal/run/outside"
)

// runHook confines a hook. Agents take status 2 for a veto, so belljar's own trouble gets the status that suits the event.
func runHook(cmd *cobra.Command, event string, args []string, opts run.Options) error {
	code, err := startHook(cmd, event, args, opts)
	if exit, ok := errors.AsType[exitCode](err); ok {
		return exit
	} else if err != nil {
		warn(cmd.ErrOrStderr(), "a confined "+event+" hook did not run: "+err.Error()+"\n'belljar status' says how to repair it")
		code = run.HookFailure(event)
	}
	if code != 0 {
		return exitCode(code)
	}
	return nil
}

func startHook(cmd *cobra.Command, event string, args []string, opts run.Options) (code int, err error) {
	switch {
	case outside.IsInside():
		return 0, askOutside(cmd)
	case cmd.ArgsLenAtDash() != 0 || len(args) == 0 || cmd.Flags().Changed("agent"):
		return 0, errors.New("--hook takes the hook's command after --, and no target or agent")
	}
	if opts.Policy, err = opts.Load(); err != nil {
		return 0, err
	}
	if err := opts.Policy.Folders.Use(); err != nil {
		return 0, err
	}
	return run.Hook(cmd.Context(), event, args, opts)
}
