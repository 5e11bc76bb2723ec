// Package fleet runs many scans on a job queue, and keeps their history.
//
// The fleet_scan table is the truth: a row is a pending scan until its result
// is written, once. River's jobs only hand those rows to workers.
package fleet

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	_ "modernc.org/sqlite" // the "sqlite" driver, in pure Go

	"belljar/internal/base/fileio"
)

const (
	connectTimeout = 10 * time.Second
	maxConnections = 4
)

// Fleet is a queue of scans with their results, in SQLite or PostgreSQL.
type Fleet struct {
	db       *sql.DB
	driver   riverdriver.Driver[*sql.Tx]
	postgres bool
	name     string // for messages; it holds no password
}

// Open opens the fleet in an SQLite file or at a postgres:// URL, and brings
// its tables up to date. Without create, a missing fleet is an error.
func Open(ctx context.Context, address string, create bool) (*Fleet, error) {
	f, err := connect(address, create)
	if err != nil {
		return nil, err
	}
	if err := f.migrate(ctx, create); err != nil {
		f.Close()
		return nil, fmt.Errorf("cannot use the fleet in %s: %w", f.name, err)
	}
	return f, nil
}

// Close releases the database.
func (f *Fleet) Close() { _ = f.db.Close() }

var errNoFleet = errors.New("nothing has been added to it; start with 'belljar fleet add LISTFILE', " +
	"or name another with --db")

func connect(address string, create bool) (*Fleet, error) {
	switch scheme, _, isURL := strings.Cut(address, "://"); {
	case scheme == "postgres" || scheme == "postgresql":
		return connectPostgres(address)
	case isURL || address == "" || strings.Contains(address, "password="):
		return nil, errors.New("--db takes an SQLite file or a postgres:// URL")
	case !create && !fileio.Exists(address):
		return nil, fmt.Errorf("there is no fleet in %s: %w", address, errNoFleet)
	}
	return connectSQLite(address)
}

func connectPostgres(address string) (*Fleet, error) {
	config, err := pgx.ParseConfig(address)
	if err != nil {
		// The parser's message may quote a password that is not well escaped.
		return nil, errors.New("cannot read the --db URL; write postgres://USER:PASSWORD@HOST:PORT/DATABASE, " +
			"with special characters percent-encoded")
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = connectTimeout
	}
	db := stdlib.OpenDB(*config)
	db.SetMaxOpenConns(maxConnections)
	db.SetMaxIdleConns(maxConnections)
	name := fmt.Sprintf("database %q at %s:%d", config.Database, config.Host, config.Port)
	return &Fleet{db, riverdatabasesql.New(db), true, name}, nil
}

func connectSQLite(file string) (*Fleet, error) {
	path, err := filepath.Abs(file)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o755)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot make the fleet's folder: %w; name another file with --db", err)
	}
	// Immediate transactions make other processes wait their turn instead of failing.
	dsn := url.URL{
		Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"),
		RawQuery: "_txlock=immediate&_pragma=busy_timeout(30000)&_pragma=synchronous(NORMAL)",
	}
	db, err := sql.Open("sqlite", dsn.String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1) // SQLite has one writer, and River asks for this
	return &Fleet{db, riversqlite.New(db), false, file}, nil
}

func (f *Fleet) transact(ctx context.Context, do func(*sql.Tx) error) error {
	tx, err := f.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	if err := do(tx); err != nil {
		_ = tx.Rollback() // the first error is the cause
		return err
	}
	return tx.Commit()
}

// pause waits, and reports whether ctx outlasted the wait.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
