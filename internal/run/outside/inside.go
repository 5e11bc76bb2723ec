package outside

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"

	"belljar/internal/approval/policy"
)

const (
	// Socket is where a confined agent finds the Listener. Agents pass their servers few variables, so none says it.
	Socket = "/run/belljar/outside"
	// NameVariable tells apart the entries that differ only in what the agent does not see.
	NameVariable = "BELLJAR_ENTRY"
)

// IsInside reports whether this process runs in the sandbox of a confined agent.
func IsInside() bool {
	_, err := os.Stat(Socket)
	return err == nil
}

// Request is the start of a belljar inside the agent's sandbox.
type Request struct {
	Args []string // its own, from "run" on
	Name string   // the value of NameVariable

	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// Ask has the entry with those arguments started outside, and returns its exit status. Cancelling ctx ends it.
func Ask(ctx context.Context, socket string, r Request) (int, error) {
	conn, err := net.Dial("unix", socket)
	if err != nil {
		return 0, fmt.Errorf("reaching the belljar that confines this agent: %w; start the agent again", err)
	}
	defer conn.Close()
	out := &link{conn: conn}
	name, err := r.findName(out)
	if err != nil {
		return 0, err
	}
	if err := out.send(nameFrame, []byte(name)); err != nil {
		return 0, err
	}
	go func() {
		_, _ = io.Copy(stream{out, inputFrame}, r.Stdin)
		_ = out.send(inputFrame, nil)
	}()
	defer context.AfterFunc(ctx, func() { _ = out.send(signalFrame, nil) })()
	for {
		switch kind, data, err := out.receive(); {
		case err != nil:
			return 0, errors.New("the belljar that confines this agent has ended")
		case kind == outputFrame:
			_, _ = r.Stdout.Write(data)
		case kind == errorFrame:
			_, _ = r.Stderr.Write(data)
		case kind == exitFrame && len(data) == 1:
			return int(data[0]), nil
		default:
			return 0, errors.New(string(data))
		}
	}
}

func (r Request) findName(out *link) (string, error) {
	var list []byte
	for {
		_, part, err := out.receive()
		if err != nil {
			return "", err
		} else if len(part) == 0 {
			break
		}
		list = append(list, part...)
	}
	var entries []Entry
	if err := json.Unmarshal(list, &entries); err != nil {
		return "", err
	}
	entries = slices.DeleteFunc(entries, func(e Entry) bool { return !slices.EqualFunc(e.Args, r.Args, policy.MayBecome) })
	for _, fits := range []func(Entry) bool{
		func(e Entry) bool { return e.Name == r.Name },
		func(e Entry) bool { return !e.Named && slices.Equal(e.Args, r.Args) },
		func(e Entry) bool { return !e.Named },
		func(Entry) bool { return true },
	} {
		if at := slices.IndexFunc(entries, fits); at >= 0 {
			return entries[at].Name, nil
		}
	}
	return "", errors.New("a confined agent can start only the servers and hooks that were hardened when it started, " +
		"as their entries have them; run 'belljar harden' outside it, and start it again")
}
