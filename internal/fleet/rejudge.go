package fleet

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"

	"belljar/internal/base/version"
	"belljar/internal/evidence"
	"belljar/internal/judge"
	"belljar/internal/judge/score"
	"belljar/internal/report"
)

// rejudge judges the stored evidence anew wherever another build of belljar judged it,
// unless that had a newer rubric. Nothing is run or fetched.
func (f *Fleet) rejudge(ctx context.Context) error {
	// One row is read at a time: SQLite has one connection, and evidence can be large.
	for id := int64(0); ; {
		var queued, result, saved []byte
		err := f.db.QueryRowContext(ctx, `SELECT id, request, result, evidence FROM fleet_scan
			WHERE id > $1 AND evidence IS NOT NULL AND rubric <= $2 AND (rubric < $2 OR judge <> $3) ORDER BY id LIMIT 1`,
			id, score.Rubric, version.Build()).Scan(&id, &queued, &result, &saved)
		if errors.Is(err, sql.ErrNoRows) {
			return nil
		} else if err != nil {
			return err
		}
		// A result whose evidence cannot be read stands as it was.
		if fresh, err := judgeAgain(queued, result, saved); err == nil {
			_, err = f.db.ExecContext(ctx, `UPDATE fleet_scan SET result = $1, rubric = $2, judge = $3 WHERE id = $4`,
				fresh, score.Rubric, version.Build(), id)
			if err != nil {
				return fmt.Errorf("its results were judged by another belljar, and the new verdicts cannot be stored: %w", err)
			}
		}
	}
}

func judgeAgain(queued, result, saved []byte) ([]byte, error) {
	var settings Settings
	old, unreadable := decodeResult(result)
	ev, err := evidence.Load(bytes.NewReader(saved))
	if err = errors.Join(err, unreadable, json.Unmarshal(queued, &settings)); err != nil {
		return nil, err
	}
	s := report.ServerOf(judge.Assess(ev), settings.Report)
	// These compare it with the round before, or depend on the worker's folder and clock.
	s.Drift, s.Detail.Change, s.Detail.Reused = old.Drift, old.Detail.Change, old.Detail.Reused
	s.Detail.Home, s.Detail.Code = old.Detail.Home, old.Detail.Code
	s.Detail.Day, s.Detail.Request = cmp.Or(old.Detail.Day, s.Detail.Day), old.Detail.Request
	return json.Marshal(storedResult{s, s.Detail})
}
