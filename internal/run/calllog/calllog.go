// Package calllog keeps the bounded, private record of confined servers' tool calls, and of the grants that they use.
package calllog

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"belljar/internal/base/appdir"
)

// Version is the version of a Call.
const Version = 1

// Outcome is how a call ended.
type Outcome string

// The outcomes.
const (
	OK         Outcome = "ok"
	Failed     Outcome = "error"      // the server says so
	Refused    Outcome = "refused"    // by belljar; the server never saw it
	Cancelled  Outcome = "cancelled"  // by the agent
	Continued  Outcome = "continued"  // the server asked for more input, or went on as a task
	Unanswered Outcome = "unanswered" // the server ended first
)

// Outcomes returns all of them.
func Outcomes() []Outcome { return []Outcome{OK, Failed, Refused, Cancelled, Continued, Unanswered} }

// Call is one tool call. Its names and paths may come from the server or the model.
type Call struct {
	Version int       `json:"version"`
	Time    time.Time `json:"time"` // at which it began
	Server  string    `json:"server"`
	Tool    string    `json:"tool"`
	Outcome Outcome   `json:"outcome"`
	Code    int64     `json:"error_code,omitempty"` // of a JSON-RPC error

	Millis       float64 `json:"duration_ms"`
	RequestBytes int     `json:"request_bytes"`
	ReplyBytes   int     `json:"reply_bytes"`

	Read    []string `json:"read,omitempty"`
	Written []string `json:"written,omitempty"`
	Hosts   []string `json:"hosts,omitempty"`
	Denied  []string `json:"denied,omitempty"` // files and hosts
	More    int      `json:"more,omitempty"`   // at least so many further files and hosts are not listed
	// Unreached are allowed hosts to which it tried to connect, and had not by the call's end.
	Unreached []string `json:"unreached,omitempty"`
	// Overlaps says that another call was under way, which may be the one that touched them.
	Overlaps bool `json:"overlaps,omitempty"`
	// FilesUnseen says that the wall could not tell which files a local server touched.
	FilesUnseen bool `json:"files_unseen,omitempty"`

	Removed   []string        `json:"secrets_removed,omitempty"` // their names
	Hidden    bool            `json:"hidden_characters,omitempty"`
	Order     string          `json:"order,omitempty"` // what an order in its result asks
	Arguments json.RawMessage `json:"arguments,omitempty"`

	Project string `json:"project,omitempty"`
	Remote  bool   `json:"remote,omitempty"`
	Session string `json:"session"` // random, for each `run`
	Number  int    `json:"number"`  // in the session, from 1
	ID      string `json:"request_id,omitempty"`
	Parent  string `json:"traceparent,omitempty"` // the agent's own trace, if it names one
	Lost    int    `json:"lost_before,omitempty"` // calls of this session that could not be written
}

// Flagged reports whether belljar stepped in.
func (c *Call) Flagged() bool {
	return c.Outcome == Refused || len(c.Denied)+len(c.Removed) > 0 || c.Hidden || c.Order != ""
}

// Filter selects calls. An empty field selects all.
type Filter struct {
	Servers []string
	Tool    string
	Outcome Outcome
	Since   time.Time
	Touched string // a part of a path or a host
	Flagged bool
}

// Matches reports whether a call is selected.
func (f Filter) Matches(c *Call) bool {
	touched := func(name string) bool { return strings.Contains(name, f.Touched) }
	return (len(f.Servers) == 0 || slices.Contains(f.Servers, c.Server)) && (f.Tool == "" || c.Tool == f.Tool) &&
		(f.Outcome == "" || c.Outcome == f.Outcome) && !c.Time.Before(f.Since) && (!f.Flagged || c.Flagged()) &&
		(f.Touched == "" || slices.ContainsFunc(slices.Concat(c.Read, c.Written, c.Hosts, c.Unreached, c.Denied), touched))
}

// Dir lies in belljar's state folder, which no sandbox shows.
func Dir() string { return filepath.Join(appdir.State(), "calls") }

// Path is the file that is written to.
func Path() string { return filepath.Join(Dir(), "calls.jsonl") }

func olderPath() string { return Path() + ".1" }
