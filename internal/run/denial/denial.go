// Package denial keeps the bounded log of what confined servers were refused.
package denial

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"belljar/internal/base/appdir"
	"belljar/internal/base/fileio"
)

// Version is the version of a log entry.
const Version = 1

// maxLog is the size at which the log is set aside. One older log is kept.
const maxLog = 512 << 10

// Kind is what sort of thing was refused.
type Kind string

// The kinds of entry. A Notice refuses nothing, but is something that the user should look at.
const (
	Host    Kind = "host"
	File    Kind = "file"
	Tool    Kind = "tool"
	Request Kind = "request" // to a host at which a secret is bound, or that is limited
	Shown   Kind = "shown"   // instructions, a prompt, a resource or a page
	Root    Kind = "root"    // one of the agent's that the server was not told of, and that no call has asked for
	Notice  Kind = "notice"
)

// NewRoot is the reason for a denial that needs no remedy.
const NewRoot = "it is a new root of the agent's, which the server gets from the next call on"

// Entry is one denial. Subject may come from the server.
type Entry struct {
	Version int       `json:"version"`
	Time    time.Time `json:"time"`
	Server  string    `json:"server"`
	Project string    `json:"project,omitempty"` // of a team policy; other projects may have a server of that name
	Kind    Kind      `json:"kind"`
	Subject string    `json:"subject"`
	Reason  string    `json:"reason"`
	Remedy  string    `json:"remedy,omitempty"` // the command, or the flag of `run`, that would allow it
	// WriteRemedy would also let a file be changed, where Remedy only lets it be read.
	WriteRemedy string `json:"write_remedy,omitempty"`
}

// Advice returns a line for each remedy, the narrower first.
func (e Entry) Advice() (lines []string) {
	if e.Remedy != "" {
		lines = append(lines, "to allow it: "+e.Remedy)
	}
	if e.WriteRemedy != "" {
		lines = append(lines, "to allow changes to it too: "+e.WriteRemedy)
	}
	return lines
}

// What says what happened, as a phrase.
func (e Entry) What() string {
	verb := map[Kind]string{
		Host: "denied a connection to ", File: "denied access to ", Tool: "withheld the tool ", Shown: "withheld ",
		Request: "denied the request ", Root: "left out ",
	}[e.Kind]
	return verb + e.Subject + ": " + e.Reason
}

// Path is the log file.
func Path() string { return filepath.Join(appdir.State(), "denials.jsonl") }

// Append adds an entry. Several servers may do so at once.
func Append(e Entry) error {
	e.Version = Version
	line, err := json.Marshal(e)
	if err != nil {
		return err
	}
	if info, err := os.Stat(Path()); err == nil && info.Size() >= maxLog {
		_ = os.Rename(Path(), Path()+".1")
	}
	if err := os.MkdirAll(appdir.State(), 0o700); err != nil {
		return err
	}
	f, err := os.OpenFile(Path(), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = f.Write(append(line, '\n'))
	return errors.Join(err, f.Close())
}

// Read returns the entries, oldest first, and how many lines were damaged or newer.
func Read() (entries []Entry, unread int, err error) {
	for _, path := range []string{Path() + ".1", Path()} {
		data, err := fileio.Read(path, 8*maxLog)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, 0, err
		}
		for line := range bytes.Lines(data) {
			var e Entry
			if json.Unmarshal(line, &e) != nil || e.Version != Version {
				unread++
				continue
			}
			entries = append(entries, e)
		}
	}
	return entries, unread, nil
}
