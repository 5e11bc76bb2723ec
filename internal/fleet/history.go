package fleet

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"belljar/internal/approval/lock"
	"belljar/internal/base/clip"
	"belljar/internal/evidence"
	"belljar/internal/judge"
	"belljar/internal/report"
)

// history is what earlier rounds found of a server, in this or another version.
type history struct {
	last     *report.Server // nil for a server that is new
	pin      *lock.Pin      // of the last graded scan
	evidence []byte         // all that it saw
}

// reuse returns what the last round saw. It stands for a scan of the same code on any of the
// fleet's machines, and is judged anew, so a belljar that differs only in its rules runs nothing again.
func (h *history) reuse(evidence.Basis) *evidence.Evidence {
	saved, _ := evidence.Load(bytes.NewReader(h.evidence)) // a damaged record counts as none
	return saved
}

// recall loads a task's history. A record that cannot be decoded counts as none.
func (f *Fleet) recall(ctx context.Context, t *task) error {
	const earlier = ` FROM fleet_scan WHERE lineage = $1 AND id < $2 AND %s IS NOT NULL ORDER BY target = $3 DESC, id DESC LIMIT 1`
	var result, pin []byte
	err := f.db.QueryRowContext(ctx, fmt.Sprintf(`SELECT result`+earlier, "result"), t.lineage, t.batch,
		t.target).Scan(&result)
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	}
	if err == nil {
		err = f.db.QueryRowContext(ctx, fmt.Sprintf(`SELECT pin, evidence`+earlier, "pin"), t.lineage, t.batch,
			t.target).Scan(&pin, &t.evidence)
	}
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return err
	}
	t.last, _ = decodeResult(result)
	if json.Unmarshal(pin, &t.pin) != nil {
		t.pin = nil
	}
	return nil
}

// outcomeOf turns evidence into what is stored, with its drift since the last round.
func (t *task) outcomeOf(ev *evidence.Evidence) (o *outcome, err error) {
	o = &outcome{server: report.ServerOf(judge.Assess(ev), t.Report)}
	s := &o.server
	if s.Grade != nil {
		pin := lock.NewPin(ev, "")
		if t.pin != nil {
			pin.Keep(t.pin)
			s.Drift = &report.Drift{Against: "the last round", Summary: lock.Summary(lock.Compare(*t.pin, pin))}
		}
		if o.pin, err = json.Marshal(pin); err != nil {
			return nil, err
		}
		var saved bytes.Buffer
		if err := ev.Save(&saved); err != nil {
			return nil, err
		}
		o.evidence = saved.Bytes()
	}
	s.Detail.Request = t.repeated()
	s.Detail.Day = cmp.Or(s.Detail.Day, time.Now().UTC().Format(time.DateOnly))
	switch {
	case t.last != nil:
		s.Detail.Change = change(t.last, s)
	case t.late:
		s.Detail.Change = "new"
	}
	o.result, err = json.Marshal(storedResult{*s, s.Detail})
	return o, err
}

// change says in one line how a result differs from the one before.
func change(old, now *report.Server) string {
	var parts []string
	differs := func(what, was, is string) {
		if was != is && was != "" && is != "" {
			parts = append(parts, what+was+" → "+is)
		}
	}
	differs("version ", old.Version, now.Version)
	differs("", string(old.Status), string(now.Status))
	if old.Graded() && now.Graded() {
		differs("grade ", *old.Grade, *now.Grade)
	}
	if now.Drift != nil && now.Drift.Summary != lock.Summary(nil) {
		parts = append(parts, now.Drift.Summary)
	}
	if old.Grade != nil && now.Grade != nil {
		if rules := onlyIn(now, old); rules != nil {
			parts = append(parts, "new findings: "+clip.Few(rules))
		}
		if rules := onlyIn(old, now); rules != nil {
			parts = append(parts, "gone: "+clip.Few(rules))
		}
	}
	return strings.Join(parts, "; ")
}

// onlyIn returns the rules of the findings that a has and b lacks.
func onlyIn(a, b *report.Server) (rules []string) {
	for _, f := range a.Findings {
		shared := slices.ContainsFunc(b.Findings, func(g report.Finding) bool { return g.ID == f.ID })
		if !shared && !slices.Contains(rules, f.Rule) {
			rules = append(rules, f.Rule)
		}
	}
	return rules
}
