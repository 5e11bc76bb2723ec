package fleet

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"belljar/internal/evidence"
	"belljar/internal/judge/score"
	"belljar/internal/report"
)

// storedResult is a server's report with the detail that its JSON form leaves out.
type storedResult struct {
	Server report.Server `json:"server"`
	Detail report.Detail `json:"detail"`
}

func decodeResult(data []byte) (*report.Server, error) {
	var stored storedResult
	if err := json.Unmarshal(data, &stored); err != nil {
		return nil, err
	}
	stored.Server.Detail, stored.Server.Kind = stored.Detail, cmp.Or(stored.Server.Kind, evidence.KindServer)
	return &stored.Server, nil
}

// Pending counts the scans that are queued or running.
func (f *Fleet) Pending(ctx context.Context) (n int, err error) {
	err = f.db.QueryRowContext(ctx, `SELECT count(*) FROM fleet_scan WHERE finished IS NULL`).Scan(&n)
	return n, err
}

// Status sums up each target's latest result, holding one at a time.
func (f *Fleet) Status(ctx context.Context) (*report.Summary, error) {
	return f.summarise(ctx, func(*report.Server) {})
}

// Report returns each target's latest result, worst first, with the summary.
func (f *Fleet) Report(ctx context.Context) (*report.Report, error) {
	var servers []report.Server
	summary, err := f.summarise(ctx, func(s *report.Server) { servers = append(servers, *s) })
	if err != nil {
		return nil, err
	}
	report.Rank(servers)
	r := report.New(servers)
	r.Fleet = summary
	return r, nil
}

func (f *Fleet) summarise(ctx context.Context, each func(*report.Server)) (*report.Summary, error) {
	if err := f.rejudge(ctx); err != nil {
		return nil, f.unreadable(err)
	}
	summary := report.NewSummary()
	// Counted first, so that a scan which finishes meanwhile is not missed by both queries.
	var err error
	if summary.Pending, err = f.Pending(ctx); err != nil {
		return nil, f.unreadable(err)
	}
	worst, err := f.worstParts(ctx)
	if err != nil {
		return nil, f.unreadable(err)
	}
	err = f.eachLatest(ctx, "ASC", func(row latest) error {
		server, err := decodeResult(row.result)
		if err != nil {
			return err
		}
		if server.Grade != nil && row.rubric != score.Rubric {
			server.Rubric = row.rubric
		}
		worst.limit(row, server)
		summary.Add(server)
		each(server)
		return nil
	})
	if err != nil {
		return nil, f.unreadable(err)
	}
	return summary, nil
}

// latest is a target's last finished scan.
type latest struct {
	batch           int64
	rubric          int
	request, result []byte
}

// eachLatest goes through them in the order in which they were queued, ASC, or against it, DESC.
func (f *Fleet) eachLatest(ctx context.Context, order string, do func(latest) error) error {
	rows, err := f.db.QueryContext(ctx, `SELECT batch, rubric, request, result FROM fleet_scan s WHERE finished IS NOT NULL
		AND NOT EXISTS (SELECT 1 FROM fleet_scan WHERE target = s.target AND id > s.id AND finished IS NOT NULL) ORDER BY id `+order)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		var row latest
		if err := rows.Scan(&row.batch, &row.rubric, &row.request, &row.result); err != nil {
			return err
		}
		if err := do(row); err != nil {
			return err
		}
	}
	return rows.Err()
}

func (f *Fleet) unreadable(err error) error {
	return fmt.Errorf("cannot read the fleet in %s: %w", f.name, err)
}
