package cli

import (
	"slices"
	"strings"
	"sync"
	"time"

	"belljar/internal/base/clip"
	"belljar/internal/evidence"
	"belljar/internal/judge"
	"belljar/internal/judge/finding"
	"belljar/internal/report"
	"belljar/internal/report/term"
)

const (
	// Beyond freeJudging, judging early takes one part in judgingShare of one processor's time.
	freeJudging  = 500 * time.Millisecond
	judgingShare = 10
	// maxEarly bounds the lines for one target, and maxEarlyTitle the length of one.
	maxEarly      = 5
	maxEarlyTitle = 200
)

// earlyFindings judges evidence while scans run, and prints each grave finding once.
type earlyFindings struct {
	records *records
	print   func(...term.Span)
	wake    chan struct{}

	mu      sync.Mutex
	waiting []offered           // the latest of each target
	told    map[string][]string // by target, what its lines were about
	stopped bool
}

type offered struct {
	evidence.Evidence
	finished bool
}

func newEarlyFindings(records *records, printLine func(...term.Span)) *earlyFindings {
	return &earlyFindings{records: records, print: printLine, wake: make(chan struct{}, 1), told: map[string][]string{}}
}

// offer queues evidence, and returns at once.
func (e *earlyFindings) offer(ev *evidence.Evidence, finished bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	same := func(o offered) bool { return o.Name == ev.Name && o.Target == ev.Target }
	if at := slices.IndexFunc(e.waiting, same); at >= 0 {
		e.waiting[at] = offered{*ev, finished}
	} else {
		e.waiting = append(e.waiting, offered{*ev, finished})
	}
	select {
	case e.wake <- struct{}{}:
	default:
	}
}

// follow judges what is offered until stop is called. That does not wait, since the report will say it all.
func (e *earlyFindings) follow() (stop func()) {
	go func() {
		began, spent := time.Now(), time.Duration(0)
		for range e.wake {
			for start := time.Now(); e.judgeNext(); start = time.Now() {
				spent += time.Since(start)
				time.Sleep(time.Until(began.Add(judgingShare * (spent - freeJudging))))
			}
		}
	}()
	return func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		e.stopped, e.waiting = true, nil
		close(e.wake)
	}
}

// judgeNext judges the evidence that has waited longest, and reports whether there was any.
func (e *earlyFindings) judgeNext() bool {
	e.mu.Lock()
	if len(e.waiting) == 0 {
		e.mu.Unlock()
		return false
	}
	next := e.waiting[0]
	e.waiting = e.waiting[1:]
	e.mu.Unlock()

	e.records.accept([]*evidence.Evidence{&next.Evidence})
	for _, f := range judge.Early(&next.Evidence, next.finished) {
		e.tell(next.Name, f)
	}
	return true
}

func (e *earlyFindings) tell(name string, f finding.Finding) {
	about := f.ID
	if f.Rule == "flow.secret_to_network" {
		about = f.Rule // its id changes as the blame moves from tool to tool
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.stopped || len(e.told[name]) == maxEarly || slices.Contains(e.told[name], about) {
		return
	}
	e.told[name] = append(e.told[name], about)
	e.print(report.SeverityInk(f.Severity).Of(strings.ToUpper(string(f.Severity))),
		term.Plain.Of(clip.Head(name, maxShownName)+": "),
		term.Bold.Of(clip.Head(report.Word(f).Title, maxEarlyTitle)), term.Faint.Of("  early finding"))
}
