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

	"golang.org/x/term"

	"belljar/internal/base/clip"
	"belljar/internal/base/escape"
	"belljar/internal/evidence"
	"belljar/internal/target"
)

var stageWords = map[evidence.Stage]string{
	evidence.StageResolve: "resolving", evidence.StageFetch: "fetching", evidence.StageBuild: "installing",
	evidence.StageStart: "starting", evidence.StageList: "listing", evidence.StageProbe: "calling tools",
}

// progress is one line on a terminal that says what each scan is doing. Elsewhere it shows nothing.
type progress struct {
	mu          sync.Mutex
	stages      map[string]evidence.Stage
	commands    map[string]bool // the targets that have commands in place of tools
	done, total int
	stop        func()
}

func startProgress(w io.Writer, targets []target.Target) *progress {
	p := &progress{stages: map[string]evidence.Stage{}, commands: map[string]bool{}, total: len(targets), stop: func() {}}
	for _, t := range targets {
		p.commands[t.Name] = t.Traits().Extension != ""
	}
	file, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) || os.Getenv("TERM") == "dumb" {
		return p
	}
	quit, ended := make(chan struct{}), make(chan struct{})
	p.stop = func() { close(quit); <-ended }
	go func() {
		defer close(ended)
		began := time.Now()
		for frame, tick := 0, time.Tick(100*time.Millisecond); ; frame++ {
			select {
			case <-quit:
				fmt.Fprint(w, "\r\x1b[K")
				return
			case <-tick:
				width, _, _ := term.GetSize(int(file.Fd()))
				line := fmt.Sprintf("%c %ds  %s", []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")[frame%10], int(time.Since(began).Seconds()), p.line())
				fmt.Fprint(w, "\r\x1b[K", clip.Head(line, max(width, 40)-2))
			}
		}
	}()
	return p
}

func (p *progress) update(server string, stage evidence.Stage) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.stages[server] = stage; stage == "" {
		delete(p.stages, server)
		p.done++
	}
}

func (p *progress) line() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	var parts []string
	if p.total > 1 {
		parts = append(parts, fmt.Sprintf("%d of %d done", p.done, p.total))
	}
	for _, name := range slices.Sorted(maps.Keys(p.stages)) {
		doing := stageWords[p.stages[name]]
		if p.commands[name] && p.stages[name] == evidence.StageProbe {
			doing = "running its commands"
		} else if p.commands[name] {
			doing = "reading"
		}
		parts = append(parts, escape.Line(name)+": "+doing)
	}
	return strings.Join(parts, " · ")
}
