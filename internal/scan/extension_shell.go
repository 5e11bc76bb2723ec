package scan

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"strconv"
	"time"

	"belljar/internal/base/shellcalls"
	"belljar/internal/evidence"
	"belljar/internal/sandbox"
)

const (
	// stepOutput is how much is kept of what one step prints.
	stepOutput = 32 << 10
	// stepIdle ends a step that only waits, as a server or a prompt does.
	stepIdle = 1500 * time.Millisecond
)

// shell is a sandbox in which steps run one after another, as they do for an agent.
type shell struct {
	process sandbox.Process
	stdin   *os.File
	marker  string // ends each step's output, before its exit status
	results chan stepResult
	left    []evidence.File // in Spec.Keep, once it has ended
}

type stepResult struct {
	output string
	status int
}

func startShell(ctx context.Context, wall sandbox.Wall, spec sandbox.Spec) (*shell, error) {
	s := &shell{marker: rand.Text(), results: make(chan stepResult, 1)}
	spec.Command, spec.Kept = []string{"/bin/sh"}, func(files []evidence.File) { s.left = files }
	process, stdin, stdout, stderr, err := startPiped(ctx, wall, spec)
	if err != nil {
		return nil, err
	}
	s.process, s.stdin = process, stdin
	go func() {
		_, _ = io.Copy(io.Discard, stderr)
		stderr.Close()
	}()
	go s.read(stdout)
	return s, nil
}

// read sends each step's result, and at the end what an unfinished one printed.
func (s *shell) read(stdout *os.File) {
	defer close(s.results)
	defer stdout.Close()
	var output []byte
	for r := bufio.NewReader(stdout); ; {
		line, err := r.ReadSlice('\n')
		rest, ends := bytes.CutPrefix(line, []byte(s.marker))
		status, _ := strconv.Atoi(string(bytes.TrimSpace(rest)))
		if !ends {
			output, status = append(output, line[:min(len(line), stepOutput-len(output))]...), -1
		}
		if gone := err != nil && err != bufio.ErrBufferFull; ends || gone { //nolint:errorlint // bufio does not wrap it
			s.results <- stepResult{string(bytes.TrimSpace(output)), status}
			if output = nil; gone {
				return
			}
		}
	}
}

// run runs one script in a folder. If that passes the limit on its own time, or ends the sandbox, ended is true.
func (s *shell) run(ctx context.Context, dir, script, input string, limit time.Duration) (result stepResult, ended bool) {
	quoted := shellcalls.Quote
	line := fmt.Sprintf("cd %s; printf '%%s\\n' %s | \"${runner:=$(command -v bash || echo sh)}\" -c %s 2>&1; printf '\\n%s%%d\\n' $?\n",
		quoted(dir), quoted(input), quoted(script), s.marker)
	go func() { _, _ = io.WriteString(s.stdin, line) }() // a shell that is gone is noticed by its output
	clock, idle := &workClock{process: s.process}, time.Duration(0)
	ticker := time.NewTicker(workTick)
	defer ticker.Stop()
	for ctx.Err() == nil && clock.now() < limit && idle < stepIdle {
		select {
		case result, open := <-s.results:
			return result, !open || result.status < 0
		case <-ticker.C:
		}
		if idle += workTick; !s.process.Idle() {
			idle = 0
		}
		clock.tick()
	}
	s.process.Kill()
	return <-s.results, true
}

// end ends the sandbox, and returns when all its events are recorded.
func (s *shell) end() {
	s.process.Kill()
	s.stdin.Close()
	for range s.results { //nolint:revive // drained, so that read can end
	}
	<-s.process.Done()
}
