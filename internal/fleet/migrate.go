package fleet

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/riverqueue/river/rivermigrate"
)

// migrations holds the steps to each version of the tables. Never edit one that
// is released: add another, also when River is upgraded or a stored JSON form changes.
var migrations = []string{`
	CREATE TABLE fleet_state (version INTEGER NOT NULL, last_scan BIGINT NOT NULL);
	INSERT INTO fleet_state VALUES (0, 0);
	CREATE TABLE fleet_scan (
		id       BIGINT PRIMARY KEY,
		batch    BIGINT NOT NULL,           -- the first id of the add that queued it
		target   TEXT NOT NULL,             -- the latest result for each is reported
		lineage  TEXT NOT NULL,             -- the same for every version of a server
		digest   TEXT NOT NULL,             -- the same for equal requests
		late     BOOLEAN NOT NULL,          -- the fleet had results when it was added
		job      BIGINT NOT NULL,
		beat     BIGINT NOT NULL DEFAULT 0, -- raised while a worker is alive
		finished BIGINT,                    -- Unix seconds
		request  BYTEA NOT NULL,
		result   BYTEA,
		pin      BYTEA,                     -- kept only for a target's last graded scan,
		run      BYTEA                      -- and so is this
	);
	CREATE INDEX fleet_scan_target ON fleet_scan (target, id);
	CREATE INDEX fleet_scan_lineage ON fleet_scan (lineage, id);
	CREATE INDEX fleet_scan_pending ON fleet_scan (job) WHERE finished IS NULL;`, `
	ALTER TABLE fleet_scan ADD COLUMN rubric INTEGER NOT NULL DEFAULT 1;  -- by which the result was judged,
	ALTER TABLE fleet_scan ADD COLUMN judge TEXT NOT NULL DEFAULT '';     -- and by which build
	ALTER TABLE fleet_scan ADD COLUMN evidence BYTEA;                     -- kept as long as the pin`,
}

const migrateAttempts = 8

// migrate retries, because processes that start together race to make the same tables.
func (f *Fleet) migrate(ctx context.Context, create bool) error {
	for attempt := 1; ; attempt++ {
		version, err := f.version(ctx)
		switch {
		case err != nil:
			return fmt.Errorf("%w; check --db", err)
		case version > len(migrations):
			return fmt.Errorf("a newer belljar wrote it (version %d, and this one knows %d); upgrade belljar", version,
				len(migrations))
		case version == len(migrations):
			return nil
		case version == 0 && !create:
			return errNoFleet
		}
		err = f.upgrade(ctx, version)
		if err == nil || attempt == migrateAttempts || !pause(ctx, time.Duration(attempt)*100*time.Millisecond) {
			return err
		}
	}
}

// version reads the tables' version without writing anything. It is 0 where there are none.
func (f *Fleet) version(ctx context.Context) (int, error) {
	query := `SELECT count(*) FILTER (WHERE name = 'fleet_state'), count(*) FILTER (WHERE name NOT LIKE 'river%' AND name NOT LIKE 'sqlite%')
		FROM sqlite_master WHERE type = 'table'`
	if f.postgres {
		// A PostgreSQL database may be shared with other programs.
		query = `SELECT count(to_regclass('fleet_state')), 0`
	}
	var ours, others, version int
	switch err := f.db.QueryRowContext(ctx, query).Scan(&ours, &others); {
	case err != nil:
		return 0, err
	case ours == 0 && others > 0:
		return 0, errors.New("it is some other program's database")
	case ours == 0:
		return 0, nil
	}
	err := f.db.QueryRowContext(ctx, `SELECT version FROM fleet_state`).Scan(&version)
	return version, err
}

func (f *Fleet) upgrade(ctx context.Context, from int) error {
	if !f.postgres {
		if _, err := f.db.ExecContext(ctx, `PRAGMA journal_mode = WAL`); err != nil {
			return err
		}
	}
	migrator, err := rivermigrate.New(f.driver, &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
	if err == nil {
		_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
	}
	if err != nil {
		return err
	}
	return f.transact(ctx, func(tx *sql.Tx) error {
		for _, step := range migrations[from:] {
			if !f.postgres {
				step = strings.ReplaceAll(step, "BYTEA", "BLOB")
			}
			if _, err := tx.ExecContext(ctx, step); err != nil {
				return err
			}
		}
		// No row matches where another process got there first.
		return tx.QueryRowContext(ctx, `UPDATE fleet_state SET version = $1 WHERE version = $2 RETURNING version`,
			len(migrations), from).Scan(new(int))
	})
}
