// Package relay stands between an agent and a confined server. It withholds what
// is denied or not pinned, asks before the tools that need it, and notes denials on tools'
// replies. It has the guard check what the server says. It lets `run` follow calls
// and roots, and replace the server between calls. Everything else passes through byte for byte.
package relay

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"

	"belljar/internal/approval/lock"
	"belljar/internal/base/clip"
	"belljar/internal/base/escape"
	"belljar/internal/judge/drift"
	"belljar/internal/run/guard"
)

const (
	// MaxMessage is the longest line that can be checked. A longer one passes
	// where there are no rules to enforce and no secrets to remove, and else ends the relay.
	MaxMessage = 64 << 20
	// maxTracked bounds each table of calls, questions and tools.
	maxTracked = 4096
)

// ErrTooLong is the error for a line over MaxMessage.
var ErrTooLong = errors.New("a message is longer than 64 MiB, the most that can be checked")

// Rules say which tools the agent gets.
type Rules struct {
	Deny    []string
	Confirm []string
	Pin     *lock.Gate // nil where the tools are not pinned
	// Skip holds the checks of the Guard that are not made.
	Skip guard.Checks
}

// Any reports whether there is anything to enforce.
func (r Rules) Any() bool { return r.withholds() || len(r.Confirm) > 0 }

func (r Rules) withholds() bool { return len(r.Deny) > 0 || r.Pin != nil }

// Reason is why a tool is withheld.
type Reason string

// The reasons.
const (
	Denied  Reason = "the policy denies it"
	Added   Reason = "it is new since the server was pinned"
	Changed Reason = "it has changed since the server was pinned"
	// Unchecked refuses one request.
	Unchecked Reason = "the server did not list what it offers, so that could not be compared with its pin"

	// These two refuse one call of a tool in Confirm.
	Unasked     Reason = "it needs the user's yes, and nobody could be asked"
	Unconfirmed Reason = "the user did not confirm the call"
)

// Reporter is the part of `run` that knows about the sandbox, and reports denials to the user.
type Reporter interface {
	// Withheld is told of each tool that is kept from the agent, maybe repeatedly.
	Withheld(tool string, why Reason)
	// Calling is told before a tool call goes to the server.
	Calling(arguments string)
	// Answered is told of each reply to a tool call, and returns a note to add to it, or "".
	Answered(Reply) string
}

// Relay carries the messages between one agent and one server.
type Relay struct {
	Rules    Rules  // until SetRules
	Name     string // of the server, for questions to the user
	Reporter Reporter
	Grants   Grants // may be nil
	Agent    io.Writer
	Server   io.Writer
	Noise    io.Writer // gets what the server prints that cannot be checked
	// AllowCommand says how the user lets a tool run without a question. It may be nil.
	AllowCommand func(tool string) string
	// Unapproved is told of all that the pin withholds from one message, and Repin
	// says how the user approves that. Both may be nil.
	Unapproved func([]drift.Item)
	Repin      func() string
	// Guard checks all that the server says. Record is told of each tool call, and what
	// it returns of that call's end, unless that never comes. Both may be nil.
	Guard  *guard.Guard
	Record func(Call) func(Ending)
	// UnguardCommand says how the user turns off one of the Guard's checks. It may be nil.
	UnguardCommand func(check string) string
	// Respell gives what the server is to get for a string among a tool call's arguments. It may be nil.
	Respell func(name, value string) string

	inserted  inserted
	speaksMCP atomic.Bool // the agent has sent JSON-RPC, so the server's output is read by lines
	writing   sync.Mutex  // Agent
	sending   sync.Mutex  // Server; also held during a Pause
	detached  atomic.Bool // the server is being replaced, so what it says is dropped
	newRules  atomic.Pointer[Rules]

	mu      sync.Mutex
	calls   map[string]call // tool calls under way, by id
	schemas map[string]room // what each tool's output schema leaves for a note
	held
	ownList
	listing
	confirmations
	history
	roots string // the agent's last list of them, as JSON
}

// FromAgent relays the agent's input until it ends.
func (r *Relay) FromAgent(input io.Reader) error {
	in := bufio.NewReaderSize(input, 64<<10)
	if first, err := in.Peek(1); err == nil && !r.rules().Any() && first[0] != '{' && first[0] != '[' {
		// Any command can be confined, and its input need not come in lines.
		_, err := io.Copy(r.Server, struct{ io.Reader }{in})
		return err
	}
	send := func(line []byte) error {
		if r.Grants != nil {
			r.Grants.Refresh()
		}
		if bytes.Contains(line, []byte("tools/call")) {
			r.awaitList()
		}
		r.listFor(line)
		r.sending.Lock()
		defer r.sending.Unlock()
		return write(r.Server, r.checkLine(line, r.fromAgent, nil))
	}
	var q queue
	err := r.eachLine(in, r.toServer, func(line []byte) error { return r.submit(&q, line, send) })
	return cmp.Or(err, q.wait())
}

// FromServer relays the server's output until it ends.
func (r *Relay) FromServer(output io.Reader) error {
	defer r.endOwnList()
	in := bufio.NewReaderSize(output, 64<<10)
	for !r.rules().withholds() {
		if _, err := in.Peek(1); err != nil || r.speaksMCP.Load() {
			break
		}
		chunk, _ := in.Peek(in.Buffered())
		if r.Guard != nil && bytes.Contains(chunk, []byte(`"jsonrpc"`)) && chunk[0] == '{' {
			break // the server speaks first
		}
		if err := r.toAgent(chunk); err != nil {
			return err
		}
		_, _ = in.Discard(len(chunk))
	}
	return r.eachLine(in, r.toAgent, func(line []byte) error {
		if r.detached.Load() {
			return nil
		}
		if r.rules().withholds() && bytes.ContainsRune(line, '{') && !valid(line) {
			// A lenient agent might find a tool list in it, or across several such lines.
			fmt.Fprintln(r.Noise, escape.Line(clip.Head(string(bytes.TrimSpace(r.guardText(line))), 4096)))
			return nil
		}
		return r.toAgent(r.checkLine(line, r.fromServer, r.guardText))
	})
}

func (r *Relay) toServer(data []byte) error {
	r.sending.Lock()
	defer r.sending.Unlock()
	return write(r.Server, data)
}

func (r *Relay) toAgent(data []byte) error {
	r.writing.Lock()
	defer r.writing.Unlock()
	return write(r.Agent, data)
}

func write(w io.Writer, data []byte) (err error) {
	if len(data) > 0 {
		_, err = w.Write(data)
	}
	return err
}

// eachLine hands over each line with its ending. The line is only valid during the call.
func (r *Relay) eachLine(in *bufio.Reader, unchecked, handle func(line []byte) error) error {
	var long []byte
	for {
		line, err := in.ReadSlice('\n')
		if errors.Is(err, bufio.ErrBufferFull) {
			if long = append(long, line...); len(long) <= MaxMessage {
				continue
			}
			if r.rules().Any() || r.removesSecrets() && r.speaksMCP.Load() {
				return ErrTooLong
			}
			if err := unchecked(long); err != nil {
				return err
			}
			long = long[:0]
			continue
		}
		if long != nil {
			line, long = append(long, line...), nil
		}
		if len(line) > 0 {
			if err := handle(line); err != nil {
				return err
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}
