package cli

import (
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"belljar/internal/base/clip"
	"belljar/internal/fleet"
	"belljar/internal/report"
	"belljar/internal/report/term"
)

func newFleetWorkCommand(db *fleetDB) *cobra.Command {
	var opts fleet.WorkOptions
	var cacheSize string
	cmd := &cobra.Command{
		Use:   "work",
		Short: "Run queued scans",
		Long: `Work runs queued scans in parallel and stores each result once. Start as many
workers as you like. A server that fails is a result, so it does not change the
exit code; 'fleet report' does that.`,
		Example: `  belljar fleet work --drain
  belljar fleet work --db postgres://fleet@db.example/fleet --jobs 8`,
		Args: noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			size, err := humanize.ParseBytes(cacheSize)
			switch {
			case err != nil:
				return errors.New("--cache-size takes a size such as 20GiB, or 0 for no cap")
			case opts.Jobs < 0 || opts.Jobs > 1000:
				return errors.New("--jobs takes a number from 1 to 1000")
			case opts.Lease < time.Second:
				return errors.New("--lease must be at least 1s")
			}
			log := &workLog{w: cmd.ErrOrStderr(), live: term.For(cmd.ErrOrStderr()).Width > 0}
			opts.CacheSize, opts.Finished, opts.Progress, opts.Warn = int64(size), log.finished, log.progress, log.warn
			return db.use(cmd, !opts.Drain, func(f *fleet.Fleet) error {
				defer log.close(time.Now())
				return f.Work(cmd.Context(), opts)
			})
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&opts.Drain, "drain", false, "stop when every scan is done")
	flags.IntVarP(&opts.Jobs, "jobs", "j", 0, "scans at a time (default: as processors and free memory allow)")
	flags.DurationVar(&opts.Lease, "lease", fleet.DefaultLease, "take over a worker's scans after this much silence; give all workers the same")
	flags.StringVar(&cacheSize, "cache-size", "20GiB", "trim the download cache to this `size`")
	return cmd
}

// logProgressEvery spaces the progress lines where they cannot overwrite each other.
const logProgressEvery = 15 * time.Second

// workLog prints a line for each result and, below them on a terminal, the progress.
type workLog struct {
	mu     sync.Mutex
	w      io.Writer
	live   bool
	status string
	logged time.Time
	count  int
}

func (l *workLog) finished(s *report.Server) {
	note := s.Detail.Change
	switch {
	case s.Trouble() != "":
		note = string(s.Status) + ": " + s.Trouble()
	case s.Detail.Reused && note == "":
		note = "unchanged, not run again"
	}
	line := []term.Span{report.GradeInk(s).Of(fmt.Sprintf("%-3s", s.Mark())), term.Plain.Of(clip.Head(s.Name, 80))}
	if note != "" {
		line = append(line, term.Faint.Of("  "+clip.Head(note, 160)))
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.count++
	l.print(line...)
}

func (l *workLog) warn(text string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.print(term.Yellow.Of("belljar: "), term.Plain.Of(text))
}

func (l *workLog) progress(p fleet.Progress) {
	status := fmt.Sprintf("%s done, %s to go", report.Thousands(p.Done), report.Thousands(p.Pending))
	if p.Pending == 0 {
		status = "waiting for scans"
	} else if p.Left > 0 {
		status += ", about " + max(p.Left, time.Second).Round(time.Second).String()
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	switch l.status = status; {
	case l.live:
		l.print()
	case p.Pending > 0 && time.Since(l.logged) >= logProgressEvery:
		l.logged = time.Now()
		l.print(term.Plain.Of(status))
	}
}

func (l *workLog) close(began time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.status = ""
	l.print(term.Plain.Of(fmt.Sprintf("Stored %s in %s. See them with: belljar fleet report",
		report.Plural(l.count, "result"), time.Since(began).Round(100*time.Millisecond))))
}

func (l *workLog) print(line ...term.Span) {
	if l.live {
		fmt.Fprint(l.w, "\r\x1b[K")
		defer fmt.Fprint(l.w, l.status)
	}
	if len(line) > 0 {
		page := term.For(l.w)
		page.Line(line...)
		_, _ = page.WriteTo(l.w)
	}
}
