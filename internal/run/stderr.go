package run

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
)

// mayLogSecrets reports whether a server's stderr is to be guarded. A command at a terminal and a hook keep theirs,
// unless a confined agent would read it.
func (s *session) mayLogSecrets() bool {
	return hasConfinedAgent() || !s.direct && !skippedChecks(s.Policy).Secrets && len(s.guarded()) > 0
}

// guardStderr keeps a server's secrets out of what it logs, which agents save in files and show to the model.
// The caller closes the returned file once the server has started, and calls wait once that has ended.
func (s *session) guardStderr() (inside *os.File, wait func(), err error) {
	logged, inside, err := os.Pipe()
	if err != nil {
		return nil, nil, fmt.Errorf("starting %s: %w", s.name, err)
	}
	s.journal.guard.Learn(s.guarded()...)
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer logged.Close()
		for lines := bufio.NewReaderSize(logged, 1<<20); ; {
			line, err := lines.ReadSlice('\n')
			_, _ = io.WriteString(os.Stderr, s.journal.guard.Text(string(line)))
			if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
				return
			}
		}
	}()
	return inside, func() { <-done }, nil
}
