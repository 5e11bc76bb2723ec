package pinning

import (
	"os"
	"path/filepath"
	"testing"

	"belljar/internal/approval/lock"
	"belljar/internal/evidence"
	"belljar/internal/target"
)

func TestSkillsCountOnlyWhereTheyWereLookedFor(t *testing.T) {
	path := filepath.Join(t.TempDir(), lock.DefaultFile)
	const first = `{"version": 1, "servers": [{"name": "old", "target": "npx:old", "start": {"discovered": true}}]}`
	if err := os.WriteFile(path, []byte(first), 0o600); err != nil {
		t.Fatal(err)
	}
	discovery := []lock.Start{{Discovered: true}}
	for _, step := range []struct {
		start     lock.Start
		kind      evidence.Kind
		uncovered int
	}{
		{lock.Start{Target: "npx:other"}, "", 1}, {lock.Start{Target: "one-skill"}, evidence.KindSkill, 1}, {discovery[0], "", 0},
	} {
		l, _ := OpenLock(path)
		all := []*evidence.Evidence{{Name: "new " + step.start.Target, Kind: step.kind, Target: step.start.Target, Status: evidence.Scanned}}
		starts := []lock.Start{step.start}
		if step.start.Discovered { // the scan of the old server fails, so its pin stays
			all, starts = append(all, &evidence.Evidence{Name: "old", Target: "npx:old", Status: evidence.Failed}), append(starts, step.start)
		}
		if _, err := l.Pin(all, Selection{Starts: starts, Whole: starts[:1]}); err != nil {
			t.Fatal(err)
		}
		l, err := OpenLock(path)
		kept, uncovered := l.ToVerify([]target.Target{{Kind: target.Skill, Name: "notes"}}, Selection{Starts: discovery})
		if err != nil || uncovered != step.uncovered || len(kept) != 1-uncovered {
			t.Errorf("after pinning %+v: %d kept, %d uncovered, %v", step.start, len(kept), uncovered, err)
		}
	}
}
