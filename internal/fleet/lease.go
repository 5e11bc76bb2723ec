package fleet

import (
	"context"
	"errors"
	"time"
)

// DefaultLease is how long a scan stays with a worker that shows no sign of life.
const DefaultLease = 20 * time.Second

const beatsPerLease = 8

// River would free a dead worker's job only after the longest time that a job
// may take, downloads included. So workers raise a counter for each scan in
// hand, and free any running job whose counter stands still for a whole lease.
// No two machines' clocks are compared.

// pulse is the state of a running job.
type pulse struct{ job, attempt, beat int64 }

func (w *worker) keepLeases(ctx context.Context) {
	var since map[pulse]time.Time
	for running := true; running; running = pause(ctx, w.Lease/beatsPerLease) {
		// After an error, since is empty: an outage silences living workers too.
		since = w.sweep(ctx, since)
	}
}

// sweep beats, frees the jobs that have stood still, and returns since when each other one has.
func (w *worker) sweep(ctx context.Context, before map[pulse]time.Time) map[pulse]time.Time {
	var failed error
	for id := range w.working.Range {
		_, err := w.db.ExecContext(ctx, `UPDATE fleet_scan SET beat = beat + 1 WHERE id = $1 AND finished IS NULL`, id)
		failed = errors.Join(failed, err)
	}
	pulses, err := w.pulses(ctx)
	if failed != nil || err != nil {
		return nil
	}
	since := map[pulse]time.Time{}
	for _, p := range pulses {
		first, seen := before[p]
		if !seen {
			first = time.Now()
		}
		since[p] = first
		if time.Since(first) >= w.Lease {
			// If this fails, the next sweep tries again.
			_, _ = w.db.ExecContext(ctx,
				`UPDATE river_job SET state = 'available' WHERE id = $1 AND attempt = $2 AND state = 'running'`, p.job, p.attempt)
		}
	}
	return since
}

func (f *Fleet) pulses(ctx context.Context) ([]pulse, error) {
	rows, err := f.db.QueryContext(ctx,
		`SELECT j.id, j.attempt, coalesce((SELECT beat FROM fleet_scan WHERE job = j.id AND finished IS NULL), 0)
		FROM river_job j WHERE j.state = 'running' AND j.queue = $1`, queueName)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var pulses []pulse
	for rows.Next() {
		var p pulse
		if err := rows.Scan(&p.job, &p.attempt, &p.beat); err != nil {
			return nil, err
		}
		pulses = append(pulses, p)
	}
	return pulses, rows.Err()
}
