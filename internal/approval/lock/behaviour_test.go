package lock

import "testing"

func TestOnlyTheInterpreterIsPinnedAsPython(t *testing.T) {
	for file, want := range map[string]string{"/usr/bin/python3.12": "python", "/usr/bin/python-notes": "python-notes"} {
		if got := unversioned(file); got != want {
			t.Errorf("%s: got %s", file, got)
		}
	}
}
