package pinning

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"golang.org/x/sync/errgroup"

	"belljar/internal/approval/lock"
	"belljar/internal/base/appdir"
	"belljar/internal/evidence"
	"belljar/internal/judge/drift"
)

const firstScan = "baseline recorded"

// compareWithPrevious notes how each server differs from its last scan, and
// records this one. Nobody approved that scan, so the changes are no findings.
func compareWithPrevious(all []*evidence.Evidence) {
	dir := filepath.Join(appdir.State(), "scans")
	if len(all) > 0 {
		_ = os.MkdirAll(dir, 0o700) // if this fails, so does each write, which says why
	}
	var group errgroup.Group
	group.SetLimit(4 * runtime.NumCPU())
	for _, ev := range all {
		group.Go(func() error {
			ev.Drift = &evidence.Drift{Against: "the previous scan", Summary: sincePrevious(ev, dir)}
			ev.Drift.Notable = ev.Drift.Summary != firstScan && ev.Drift.Summary != lock.Summary(nil)
			return nil
		})
	}
	_ = group.Wait()
}

func sincePrevious(ev *evidence.Evidence, dir string) string {
	now := lock.NewPin(ev, ".")
	now.DropText()
	path := filepath.Join(dir, previousName(ev, now.Seen))
	if lock.Holds(path, now) {
		return lock.Summary(nil)
	}
	summary := firstScan
	switch previous, err := lock.Load(path); {
	case lock.IsNewer(err):
		return "unknown: the previous scan was recorded by a newer belljar"
	case err == nil && len(previous.Servers) == 1:
		before := previous.Servers[0]
		summary = lock.Summary(lock.Compare(before, now))
		if now.Keep(&before); bytes.Equal(drift.Encode(before), drift.Encode(now)) {
			return summary
		}
	}
	if err := lock.WriteCache(path, now); err != nil {
		return "no baseline could be recorded: " + err.Error()
	}
	return summary
}

// previousName is the same for scans of one server that see equally much. A
// package stays the same server from one version to the next.
func previousName(ev *evidence.Evidence, seen lock.Seen) string {
	key := []any{ev.Name, seen}
	if ev.Kind != "" {
		key[1] = ev.Kind // it is read whole in every scan, and whether anything runs depends on its text
	}
	switch {
	case ev.Kind != "" && ev.PartOf != "" && len(ev.Entries) > 0:
		key = append(key, ev.Entries[0].Agent) // an update moves a plugin to another folder
	case ev.Kind == evidence.KindHook && len(ev.Entries) == 0:
		dir, _ := os.Getwd()
		key = append(key, dir)
	case len(ev.Entries) > 0:
		file, _ := filepath.Abs(ev.Entries[0].File)
		key = append(key, file)
	case ev.Artifact != nil && ev.Artifact.Published:
		key = append(key, ev.Artifact.Ecosystem)
	case ev.Remote != nil:
		key = append(key, ev.Target)
	default:
		dir, _ := os.Getwd()
		key = append(key, dir, ev.Target)
	}
	sum := sha256.Sum256(fmt.Appendln(nil, key...))
	return fmt.Sprintf("%x.json", sum[:12])
}
