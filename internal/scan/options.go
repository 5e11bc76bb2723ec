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

	// Reuse is asked once the artifact, source and supply chain are known. By
	// returning true it says that it has filled in the rest, so nothing is run.
	Reuse func(ev *evidence.Evidence) bool `json:"-"`
	// Progress is told when a server enters a stage; an empty stage means that it is done.
	Progress func(server string, stage evidence.Stage) `json:"-"`
}

func (o Options) enter(ev *evidence.Evidence, stage evidence.Stage) {
	if o.Progress != nil {
		o.Progress(ev.Name, stage)
	}
}

func (o Options) timeout() time.Duration { return cmp.Or(o.Timeout, DefaultTimeout) }
