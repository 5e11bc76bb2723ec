package fleet

import (
	"context"
	"database/sql"
	"fmt"
	"log/slog"

	"github.com/riverqueue/river"

	"belljar/internal/fleet/roster"
	"belljar/internal/scan"
	"belljar/internal/target"
)

const (
	queueName = "belljar"
	// addChunk is how many targets are queued in one transaction.
	addChunk = 250
)

// scanJob is River's note that a row of fleet_scan wants a worker.
type scanJob struct {
	Scan int64 `json:"scan"`
}

func (scanJob) Kind() string { return "belljar_scan" }

// Added counts what became of the entries.
type Added struct {
	Queued  int
	Waiting int // were in the queue already
	Bad     int
}

// Add queues a scan of each entry that is not waiting for one already. It tells
// bad about each entry that cannot be used, and goes on.
func (f *Fleet) Add(ctx context.Context, entries roster.Entries, settings Settings, bad func(error)) (Added, error) {
	client, err := river.NewClient(f.driver, &river.Config{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return Added{}, err
	}
	a := adder{fleet: f, client: client}
	if err := f.db.QueryRowContext(ctx,
		`SELECT EXISTS (SELECT 1 FROM fleet_scan WHERE finished IS NOT NULL)`).Scan(&a.late); err != nil {
		return Added{}, f.unreadable(err)
	}
	for entry, err := range expanded(ctx, entries, settings.Scan) {
		var o order
		if err == nil {
			o, err = newOrder(entry, settings)
		}
		if err != nil {
			a.Bad++
			bad(err)
			continue
		}
		if a.chunk = append(a.chunk, o); len(a.chunk) == addChunk {
			if err := a.flush(ctx); err != nil {
				return a.Added, err
			}
		}
	}
	err = a.flush(ctx)
	return a.Added, err
}

// expanded gives each server, skill, plugin and hook of a repository or folder its own entry, as scan
// does. That fetches the repository, so it is done only for those named in a list.
func expanded(ctx context.Context, entries roster.Entries, opts scan.Options) roster.Entries {
	return func(yield func(roster.Entry, error) bool) {
		for entry, err := range entries {
			targets := []target.Target{entry.Target}
			if err == nil && entry.Named {
				targets = scan.Expand(ctx, targets, opts)
			}
			for _, t := range targets {
				// The worker resolves the ref again, and meets any fault itself.
				one := entry
				if one.Part = t.Part; t.Part == "" {
					one.Name, one.Subdir = t.Name, t.Subdir
				}
				if !yield(one, err) {
					return
				}
			}
		}
	}
}

type adder struct {
	Added
	fleet  *Fleet
	client *river.Client[*sql.Tx]
	batch  int64
	late   bool
	chunk  []order
}

func (a *adder) flush(ctx context.Context) error {
	queued := 0
	err := a.fleet.transact(ctx, func(tx *sql.Tx) error {
		// Taking the ids also locks out other adders until this commits.
		var id int64
		err := tx.QueryRowContext(ctx, `UPDATE fleet_state SET last_scan = last_scan + $1 RETURNING last_scan`,
			len(a.chunk)).Scan(&id)
		if err != nil {
			return err
		}
		id -= int64(len(a.chunk)) - 1
		if a.batch == 0 {
			a.batch = id
		}
		for i, o := range a.chunk {
			added, err := a.insert(ctx, tx, id+int64(i), o)
			if err != nil {
				return err
			}
			if added {
				queued++
			}
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("cannot add to the fleet in %s: %w; %d were queued, and adding again is harmless", a.fleet.name,
			err, a.Queued)
	}
	a.Queued, a.Waiting, a.chunk = a.Queued+queued, a.Waiting+len(a.chunk)-queued, a.chunk[:0]
	return nil
}

func (a *adder) insert(ctx context.Context, tx *sql.Tx, id int64, o order) (added bool, err error) {
	var waiting bool
	err = tx.QueryRowContext(ctx,
		`SELECT EXISTS (SELECT 1 FROM fleet_scan WHERE target = $1 AND digest = $2 AND (finished IS NULL OR batch = $3))`,
		o.target, o.digest, a.batch).Scan(&waiting)
	if err != nil || waiting {
		return false, err
	}
	inserted, err := a.client.InsertTx(ctx, tx, scanJob{id}, &river.InsertOpts{Queue: queueName})
	if err != nil {
		return false, err
	}
	_, err = tx.ExecContext(ctx,
		`INSERT INTO fleet_scan (id, batch, target, lineage, digest, late, job, request) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
		id, a.batch, o.target, o.lineage, o.digest, a.late, inserted.Job.ID, o.request)
	return err == nil, err
}
