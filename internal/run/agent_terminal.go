package run

import (
	"os"
	"slices"
	"sync"

	"golang.org/x/term"

	"belljar/internal/run/terminal"
	"belljar/internal/sandbox"
)

// heldBack keeps belljar's messages off a screen that an agent draws on, until that has ended.
type heldBack struct {
	mu      sync.Mutex
	holding bool
	text    []byte
	restore func()
}

func (h *heldBack) Write(text []byte) (int, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if !h.holding {
		return os.Stderr.Write(text)
	}
	h.text = append(h.text, text...) // the reporter bounds its denials
	return len(text), nil
}

func (h *heldBack) release() {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.holding {
		h.restore()
		_, _ = os.Stderr.Write(h.text)
	}
	h.holding, h.text = false, nil
}

// adjust gives the agent the machine's name, under which some encrypt their sign-in, and a terminal if the user has one.
func (a *Agent) adjust(spec *sandbox.Spec) {
	spec.Network.Hostname, _ = os.Hostname()
	fd := int(os.Stdin.Fd())
	modes, err := term.GetState(fd)
	if err != nil {
		return
	}
	spec.Command = slices.Concat([]string{belljarInside, terminal.Argument}, spec.Command)
	a.held.mu.Lock()
	defer a.held.mu.Unlock()
	// A sandbox that is killed leaves the terminal as it was then.
	a.held.holding, a.held.restore = true, func() { _ = term.Restore(fd, modes) }
}
