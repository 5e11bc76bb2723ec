package cli

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"belljar/internal/run/calllog"
)

const (
	// followInterval is how often the log is looked at for new calls.
	followInterval = 200 * time.Millisecond
	// batchSize bounds the calls that are held before they are written.
	batchSize = 500
)

// callFlags are the flags of `log --calls`.
type callFlags struct {
	calllog.Filter
	server         loggedServer
	calls, follow  bool
	outcome, since string
}

func (f *callFlags) bind(cmd *cobra.Command) {
	flags, outcomes := cmd.Flags(), []string{"any"}
	for _, outcome := range calllog.Outcomes() {
		outcomes = append(outcomes, string(outcome))
	}
	flags.BoolVar(&f.calls, "calls", false, "show the tool calls, with the files and hosts that each touched")
	flags.BoolVarP(&f.follow, "follow", "f", false, "keep showing calls as they end")
	flags.StringVar(&f.Tool, "tool", "", "only calls of the tool of this `name`")
	choiceFlag(cmd, &f.outcome, "outcome", "only calls that ended so", outcomes...)
	flags.StringVar(&f.since, "since", "", "only calls since this `time`: 90m, 7d, 2026-03-01 or 2026-03-01T09:00:00Z")
	flags.StringVar(&f.Touched, "touched", "", "only calls with this `text` in a file or host that they touched")
	flags.BoolVar(&f.Flagged, "flagged", false, "only calls in which belljar denied, removed or warned of something")
}

// wanted reports whether calls are asked for. A flag that only they have says so too.
func (f *callFlags) wanted(cmd *cobra.Command, format string) bool {
	own := []string{"follow", "tool", "outcome", "since", "touched", "flagged"}
	return f.calls || format == "otlp" || slices.ContainsFunc(own, cmd.Flags().Changed)
}

func (f *callFlags) show(cmd *cobra.Command, format string, last uint) (err error) {
	if f.Servers = f.server.names; f.outcome != "any" {
		f.Outcome = calllog.Outcome(f.outcome)
	}
	if f.Since, err = parseSince(f.since, time.Now()); err != nil {
		return err
	}
	// An export is whole unless it is told otherwise.
	if !cmd.Flags().Changed("last") && (format != "text" || f.since != "") {
		last = 0
	}
	write := map[string]func(io.Writer, []*calllog.Call) error{
		"text": calllog.WriteText, "json": calllog.WriteJSON, "otlp": calllog.WriteOTLP,
	}[format]
	log := calllog.Reader{Once: !f.follow}
	defer log.Close()
	for first := true; ; first, last = false, 0 {
		shown, matched, err := f.showNew(&log, last, func(calls []*calllog.Call) error { return write(cmd.OutOrStdout(), calls) })
		if err != nil {
			return fmt.Errorf("showing the call log: %w", err)
		}
		if log.Unread > 0 {
			warn(cmd.ErrOrStderr(), fmt.Sprintf("left out %d of the lines in %s: they are damaged, or from a newer belljar",
				log.Unread, calllog.Dir()))
			log.Unread = 0
		}
		switch {
		case !first || format != "text" || f.follow:
		case matched == 0 && reflect.ValueOf(f.Filter).IsZero():
			fmt.Fprintln(cmd.OutOrStdout(), "No call is on record. 'belljar status' shows which servers are confined.")
		case matched == 0:
			fmt.Fprintln(cmd.OutOrStdout(), "No call on record matches.")
			f.server.explainEmpty(cmd)
		case shown < matched:
			fmt.Fprintf(cmd.OutOrStdout(), "These are the last %d of %d calls; --last 0 shows all.\n", shown, matched)
		}
		if !f.follow {
			return nil
		}
		select {
		case <-cmd.Context().Done():
			return nil
		case <-time.After(followInterval):
		}
	}
}

// showNew writes the calls that the reader has not yet seen or, unless last is 0, the last of them.
func (f *callFlags) showNew(log *calllog.Reader, last uint, write func([]*calllog.Call) error,
) (shown, matched int, err error) {
	var held []*calllog.Call
	flush := func() error {
		calls := held
		held, shown = nil, shown+len(calls)
		return write(calls)
	}
	err = log.Read(func(c *calllog.Call) error {
		if !f.Matches(c) {
			return nil
		}
		if held, matched = append(held, c), matched+1; last > 0 && uint(len(held)) > last {
			held = held[1:]
		} else if last == 0 && len(held) == batchSize {
			return flush()
		}
		return nil
	})
	if err == nil && len(held) > 0 {
		err = flush()
	}
	return shown, matched, err
}

// parseSince reads a time, or how long ago that was. One without a zone is local.
func parseSince(text string, now time.Time) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	if days, err := strconv.ParseUint(strings.TrimSuffix(text, "d"), 10, 16); err == nil && strings.HasSuffix(text, "d") {
		return now.AddDate(0, 0, -int(days)), nil
	} else if ago, err := time.ParseDuration(text); err == nil && ago >= 0 {
		return now.Add(-ago), nil
	}
	for _, layout := range []string{time.RFC3339, time.DateOnly, time.DateTime, "2006-01-02T15:04:05", "2006-01-02 15:04"} {
		if at, err := time.ParseInLocation(layout, text, time.Local); err == nil {
			return at, nil
		}
	}
	return time.Time{}, errors.New("--since takes a span such as 90m or 7d, or a time such as 2026-03-01 or 2026-03-01T09:00:00Z")
}
