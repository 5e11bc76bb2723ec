// Package scan runs the stages for one target, and returns its evidence.
package scan

import (
	"time"

	"belljar/internal/evidence"
)

// DefaultTimeout bounds one server's whole run, downloads aside.
const DefaultTimeout = 2 * time.Minute

// Options are scan's flags. Apart from Progress they are plain data.
type Options struct {
	Offline  bool          `json:"offline,omitempty"`
	AllowNet bool          `json:"allow_net,omitempty"`
	Static   bool          `json:"static,omitempty"`
	NoProbe  bool          `json:"no_probe,omitempty"`
	Wall     string        `json:"wall,omitempty"` // auto, bubblewrap, builtin or container
	Timeout  time.Duration `json:"timeout,omitempty"`

	// Progress is told when a server enters a stage; an empty stage means that it is done.
	Progress func(server string, stage evidence.Stage) `json:"-"`
}
