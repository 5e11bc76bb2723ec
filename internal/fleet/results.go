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
	rows, err := f.db.QueryContext(ctx, `SELECT result, rubric FROM fleet_scan s WHERE finished IS NOT NULL
		AND NOT EXISTS (SELECT 1 FROM fleet_scan WHERE target = s.target AND id > s.id AND finished IS NOT NULL) ORDER BY id`)
	if err != nil {
		return nil, f.unreadable(err)
	}
	defer rows.Close()
	for rows.Next() {
		var data []byte
		var rubric int
		if err := rows.Scan(&data, &rubric); err != nil {
			return nil, f.unreadable(err)
		}
		server, err := decodeResult(data)
		if err != nil {
			return nil, f.unreadable(err)
		}
		if server.Grade != nil && rubric != score.Rubric {
			server.Rubric = rubric
		}
		summary.Add(server)
		each(server)
	}
	if err := rows.Err(); err != nil {
		return nil, f.unreadable(err)
	}
	return summary, nil
}

func (f *Fleet) unreadable(err error) error {
	return fmt.Errorf("cannot read the fleet in %s: %w", f.name, err)
}
