// Package scan runs the stages for one target, and returns its evidence.
package scan

import (
	"cmp"
	"time"

	"belljar/internal/evidence"
)

// DefaultTimeout bounds one server's whole run, downloads aside.
const DefaultTimeout = 2 * time.Minute

// Options are scan's flags. Apart from the functions they are plain data.
type Options struct {
	Offline  bool          `json:"offline,omitempty"`
	AllowNet bool          `json:"allow_net,omitempty"`
	Static   bool          `json:"static,omitempty"`
	NoProbe  bool          `json:"no_probe,omitempty"`
	Wall     string        `json:"wall,omitempty"` // one of walls.Choices
	Timeout  time.Duration `json:"timeout,omitempty"`
	// BuildTime is for building a project or a native add-on, on top of Timeout. If zero, that counts against Timeout.
	BuildTime time.Duration `json:"build_time,omitempty"`

	// Refresh asks the registry even about an exact version that is cached.
	Refresh bool `json:"refresh,omitempty"`

	// Reuse is asked before anything is run, for the evidence of an earlier scan, or nil.
	// If that has a whole run with the same Basis.Code, the run is taken from there.
	Reuse func(evidence.Basis) *evidence.Evidence `json:"-"`

	// Progress is told when a server enters a stage; an empty stage means that it is done.
	Progress func(server string, stage evidence.Stage) `json:"-"`
	// Called is told of each call that a server gets.
	Called func(server string) `json:"-"`
	// Interim gets a part of a server's evidence now and then while it runs, and Finished all that
	// All has collected of one target. They may keep it, but must not change it.
	Interim  func(*evidence.Evidence) `json:"-"`
	Finished func(*evidence.Evidence) `json:"-"`

	inWorkshop bool
}

func (o Options) enter(ev *evidence.Evidence, stage evidence.Stage) {
	if o.Progress != nil {
		o.Progress(ev.Name, stage)
	}
}

func (o Options) timeout() time.Duration { return cmp.Or(o.Timeout, DefaultTimeout) }
