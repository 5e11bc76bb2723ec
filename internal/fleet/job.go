package fleet

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/riverqueue/river"

	"belljar/internal/base/version"
	"belljar/internal/evidence"
	"belljar/internal/judge/score"
	"belljar/internal/report"
	"belljar/internal/sandbox/walls"
	"belljar/internal/scan"
	"belljar/internal/target"
)

const (
	// transientAttempts is how often a fault that may pass is tried before it becomes the result.
	transientAttempts = 3
	// maxAttempts keeps a target that kills its worker from doing so for ever.
	maxAttempts = 6
	// downloadAllowance is added to a scan's own time limit.
	downloadAllowance = time.Hour
	lastWrite         = 10 * time.Second
)

var errUnfit = errors.New("this machine cannot run the queued servers, which stay queued")

// NextRetry waits 2 s, then 8 s, and so on.
func (*worker) NextRetry(job *river.Job[scanJob]) time.Time {
	return time.Now().Add(time.Duration(2*job.Attempt*job.Attempt) * time.Second)
}

// Work runs one scan and stores its result. It returns an error only to be run again.
func (w *worker) Work(ctx context.Context, job *river.Job[scanJob]) error {
	w.working.Store(job.Args.Scan, time.Now())
	defer w.working.Delete(job.Args.Scan)
	// A snooze hands the job back without counting the attempt.
	handBack := river.JobSnooze(0)

	var t *task
	if w.persist(ctx, func() (err error) { t, err = w.load(ctx, job.Args.Scan); return err }) != nil {
		return handBack
	}
	if t == nil {
		return nil // another worker finished it
	}
	if err := t.canRun(ctx); err != nil {
		w.abort(fmt.Errorf("%w: %w", errUnfit, err))
		return river.JobSnooze(time.Second)
	}
	ev := t.collect(ctx, job.Attempt)
	switch {
	case ctx.Err() != nil && ev.Status != evidence.Scanned:
		return handBack
	case ev.Transient && job.Attempt < transientAttempts:
		w.Warn(fmt.Sprintf("%s: %s (it will be tried again)", ev.Name, ev.Error))
		return errors.New("a fault that may pass")
	}
	outcome, err := t.outcomeOf(ev)
	if err != nil {
		return err
	}
	if w.persist(ctx, func() error { return w.store(ctx, t, outcome) }) != nil {
		return handBack
	}
	return nil
}

// task is a pending scan, with what earlier rounds found.
type task struct {
	id, batch       int64
	target, lineage string
	late            bool
	request
	history
}

// load returns nil where the scan is no longer pending.
func (f *Fleet) load(ctx context.Context, id int64) (*task, error) {
	t := &task{id: id}
	var encoded []byte
	err := f.db.QueryRowContext(ctx,
		`SELECT batch, target, lineage, late, request FROM fleet_scan WHERE id = $1 AND finished IS NULL`, id).
		Scan(&t.batch, &t.target, &t.lineage, &t.late, &encoded)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(encoded, &t.request); err != nil {
		t.Target.Err = fmt.Errorf("its entry in the queue is damaged: %w; add it again", err)
	}
	return t, f.recall(ctx, t)
}

// canRun keeps a machine with no wall from turning the whole queue into failures.
func (t *task) canRun(ctx context.Context) error {
	traits := t.Target.Traits()
	if t.Scan.Static || t.Target.Skip != "" || !traits.NeedsWall || traits.Container {
		return nil
	}
	_, err := walls.Choose(ctx, walls.Auto)
	return err
}

func (t *task) collect(ctx context.Context, attempt int) *evidence.Evidence {
	if attempt > maxAttempts {
		t.Target.Err = fmt.Errorf("its worker died or gave up %d times while scanning it; try 'belljar scan' on it",
			maxAttempts)
	}
	ctx, cancel := context.WithTimeout(ctx, t.Scan.Timeout+t.Scan.BuildTime+downloadAllowance)
	defer cancel()
	if t.Target.OnlyPublic && t.Target.Err == nil && !t.Scan.Offline {
		t.Target.Err = checkDownload(ctx, t.Target)
	}
	opts := t.Scan
	opts.Refresh, opts.Reuse = true, t.reuse
	if t.Target.Part != "" {
		return scan.Collect(ctx, scan.Expand(ctx, []target.Target{t.Target}, opts)[0], opts)
	}
	return scan.Collect(ctx, t.Target, opts)
}

// outcome is a finished scan, as it is stored.
type outcome struct {
	server                report.Server
	result, pin, evidence []byte
}

// store writes an outcome unless the scan has one. It gets to finish even when the worker is stopping.
func (w *worker) store(ctx context.Context, t *task, o *outcome) error {
	grace, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(lastWrite, cancel) })()

	var stored int64
	err := w.transact(grace, func(tx *sql.Tx) error {
		updated, err := tx.ExecContext(grace, `UPDATE fleet_scan
			SET finished = $1, result = $2, pin = $3, evidence = $4, rubric = $5, judge = $6
			WHERE id = $7 AND finished IS NULL`,
			time.Now().Unix(), o.result, o.pin, o.evidence, score.Rubric, version.Build(), t.id)
		if err == nil {
			stored, err = updated.RowsAffected()
		}
		if err == nil && stored == 1 && o.pin != nil && t.last != nil {
			_, err = tx.ExecContext(grace, `UPDATE fleet_scan SET pin = NULL, run = NULL, evidence = NULL
				WHERE target = $1 AND id < $2 AND pin IS NOT NULL`, t.target, t.id)
		}
		return err
	})
	if err == nil && stored == 1 {
		w.Finished(&o.server)
	}
	return err
}
