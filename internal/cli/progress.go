package cli

import (
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	xterm "golang.org/x/term"

	"belljar/internal/base/clip"
	"belljar/internal/base/escape"
	"belljar/internal/evidence"
	"belljar/internal/report"
	"belljar/internal/report/term"
	"belljar/internal/target"
)

const (
	clearLine = "\r\x1b[K"
	// maxShownName bounds a target's name in a line of progress.
	maxShownName = 80
)

var stageWords = map[evidence.Stage]string{
	evidence.StageResolve: "resolving", evidence.StageFetch: "fetching", evidence.StageBuild: "installing",
	evidence.StageStart: "starting", evidence.StageList: "listing", evidence.StageProbe: "calling tools",
}

// progress is a terminal's last line, which says what each scan is doing, and the lines that stay above it.
type progress struct {
	mu          sync.Mutex
	w           io.Writer
	stages      map[string]evidence.Stage
	calls       map[string]int
	commands    map[string]bool // the targets that have commands in place of tools
	done, total int
	printed     bool
}

// terminalWidth returns a function for the current width of w, or nil unless w is a terminal that can redraw a line.
func terminalWidth(w io.Writer) func() int {
	file, ok := w.(*os.File)
	if !ok || !xterm.IsTerminal(int(file.Fd())) || os.Getenv("TERM") == "dumb" {
		return nil
	}
	return func() int {
		if width, _, _ := xterm.GetSize(int(file.Fd())); width > 0 {
			return width
		}
		return 80
	}
}

func newProgress(w io.Writer, targets []target.Target) *progress {
	p := &progress{
		w: w, total: len(targets),
		stages: map[string]evidence.Stage{}, calls: map[string]int{}, commands: map[string]bool{},
	}
	for _, t := range targets {
		p.commands[t.Name] = t.Traits().Extension != ""
	}
	return p
}

// show redraws the last line until stop is called.
func (p *progress) show(width func() int) (stop func()) {
	quit, ended := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(ended)
		began := time.Now()
		for frame, tick := 0, time.Tick(100*time.Millisecond); ; frame++ {
			select {
			case <-quit:
				return
			case <-tick:
				p.mu.Lock()
				line := fmt.Sprintf("%c %ds  %s", []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")[frame%10], int(time.Since(began).Seconds()), p.line())
				fmt.Fprint(p.w, clearLine, term.Cut(line, max(width()-2, 1)))
				p.mu.Unlock()
			}
		}
	}()
	return func() {
		close(quit)
		<-ended
		if fmt.Fprint(p.w, clearLine); p.printed {
			fmt.Fprintln(p.w)
		}
	}
}

// print puts a line above the last one.
func (p *progress) print(spans ...term.Span) {
	page := term.For(p.w)
	page.Hang(spans[0], len("CRITICAL  "), spans[1:]...)
	p.mu.Lock()
	defer p.mu.Unlock()
	fmt.Fprint(p.w, clearLine)
	_, _ = page.WriteTo(p.w) // progress is no part of the result
	p.printed = true
}

func (p *progress) update(server string, stage evidence.Stage) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.stages[server] = stage; stage == "" {
		delete(p.stages, server)
		delete(p.calls, server)
		p.done++
	}
}

func (p *progress) called(server string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.calls[server]++
}

// finished prints a line for one of several targets. It has no grade, which also depends on the others and on pins.
func (p *progress) finished(ev *evidence.Evidence) {
	if p.total < 2 {
		return
	}
	ink, note := term.Faint, fmt.Sprintf("%.1f s", ev.Elapsed.Seconds())
	switch {
	case ev.Status == evidence.Failed || ev.Status == evidence.Partial:
		ink = term.Yellow
	case ev.Reused:
		note = "unchanged since " + ev.Day + ", not run again"
	case ev.Probe != nil && ev.Kind == "":
		note += ", " + report.Plural(len(ev.Probe.Calls), "call")
	}
	p.print(ink.Of(string(ev.Status)), term.Plain.Of(clip.Head(ev.Name, maxShownName)), term.Faint.Of("  "+note))
}

// line needs the lock.
func (p *progress) line() string {
	var parts []string
	if p.total > 1 {
		parts = append(parts, fmt.Sprintf("%d of %d done", p.done, p.total))
	}
	for _, name := range slices.Sorted(maps.Keys(p.stages)) {
		doing := stageWords[p.stages[name]]
		switch {
		case p.commands[name] && p.stages[name] == evidence.StageProbe:
			doing = "running its commands"
		case p.commands[name]:
			doing = "reading"
		case p.calls[name] > 0:
			doing = report.Plural(p.calls[name], "call") + " so far"
		}
		parts = append(parts, escape.Line(name)+": "+doing)
	}
	return strings.Join(parts, " · ")
}
