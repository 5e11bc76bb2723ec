package fleet

import (
	"bytes"
	"compress/gzip"
	"encoding/json"

	"belljar/internal/evidence"
	"belljar/internal/version"
)

// savedRun is the part of the evidence that comes from running a server.
type savedRun struct {
	Key      string                   `json:"key"`
	Launch   *evidence.Launch         `json:"launch"`
	Surface  evidence.Surface         `json:"surface"`
	Relisted *evidence.Surface        `json:"relisted"`
	Run      *evidence.Run            `json:"run"`
	Probe    *evidence.Probe          `json:"probe"`
	Scripts  []evidence.InstallScript `json:"scripts"`
	Caveats  []string                 `json:"caveats"`
}

// reuse fills in what the last round saw, if the same belljar would run the same
// code in the same way. The rest of the evidence is fresh, and all is judged anew.
func (t *task) reuse(ev *evidence.Evidence) bool {
	// With the network open, what a server does depends on more than its code.
	if ev.Artifact == nil || ev.Artifact.Digest == "" || t.Scan.AllowNet {
		return false
	}
	t.runKey = digest(version.String(), t.Target, t.Scan, ev.Artifact.Digest, ev.Artifact.Dependencies)
	t.caveats = len(ev.Caveats)

	var saved savedRun
	unpacked, err := gzip.NewReader(bytes.NewReader(t.run))
	if err != nil || json.NewDecoder(unpacked).Decode(&saved) != nil || saved.Key != t.runKey {
		return false
	}
	ev.Launch, ev.Surface, ev.Relisted, ev.Run, ev.Probe = saved.Launch, saved.Surface, saved.Relisted, saved.Run, saved.Probe
	ev.Artifact.Scripts, ev.Caveats = saved.Scripts, append(ev.Caveats, saved.Caveats...)
	t.reused = true
	return true
}

// saveRun returns what the next round may reuse. Only a run that finished, and was watched, is worth keeping.
func (t *task) saveRun(ev *evidence.Evidence) []byte {
	if t.reused {
		return t.run
	}
	if t.runKey == "" || ev.Status != evidence.Scanned || ev.Run == nil || !ev.Run.Watched {
		return nil
	}
	var b bytes.Buffer
	packer := gzip.NewWriter(&b)
	encoder := json.NewEncoder(packer)
	encoder.SetEscapeHTML(false) // keeps raw JSON as the server wrote it
	saved := savedRun{t.runKey, ev.Launch, ev.Surface, ev.Relisted, ev.Run, ev.Probe, ev.Artifact.Scripts, ev.Caveats[t.caveats:]}
	if encoder.Encode(saved) != nil || packer.Close() != nil {
		return nil
	}
	return b.Bytes()
}
