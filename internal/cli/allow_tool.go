package cli

import (
	"errors"
	"fmt"
	"slices"

	"belljar/internal/approval/lock"
	"belljar/internal/approval/policy"
	"belljar/internal/base/nearest"
	"belljar/internal/judge/drift"
)

// allowTool lifts a tool's strictest rule, in memory, and describes that. It returns "" if there is none.
func allowTool(file *policy.File, tool string) (change string, err error) {
	switch denied, asks := file.Deny.Has(tool), file.Confirm.Has(tool); {
	case denied && asks:
		return fmt.Sprintf("take %q out of deny; it will ask first, until you allow it once more", tool),
			file.Remove("deny", tool)
	case denied:
		return fmt.Sprintf("take %q out of deny", tool), file.Remove("deny", tool)
	case asks:
		return fmt.Sprintf("let %q run without asking, also where nobody is watching", tool),
			errors.Join(file.Remove("confirm", tool), file.Add("confirmed", tool, "you allowed it"))
	}
	return "", checkTool(file, tool)
}

// revokeTool undoes allowTool.
func revokeTool(file *policy.File, tool string) (change string, err error) {
	if file.Confirmed.Has(tool) && !file.Confirm.Has(tool) {
		return fmt.Sprintf("%q asks first again; revoke it once more to deny it", tool),
			errors.Join(file.Remove("confirmed", tool), file.Add("confirm", tool, "you revoked it"))
	}
	if err := checkTool(file, tool); err != nil {
		return "", err
	}
	return fmt.Sprintf("added %q to deny", tool), file.Add("deny", tool, "you revoked it")
}

// checkTool refuses a name that is not among a policy's pinned tools. A misspelt one would seem to be denied
// or allowed, and nothing would have changed. With no pin, any name may be a tool's.
func checkTool(file *policy.File, tool string) error {
	known := pinnedTools(file.LockPath())
	if len(known) == 0 {
		return nil
	}
	known = slices.Concat(known, file.Deny.Values(), file.Confirm.Values(), file.Confirmed.Values())
	if slices.Contains(known, tool) {
		return nil
	}
	next := "a new one is withheld until you review it with: " + file.Command("update")
	if meant := nearest.Name(tool, known); meant != "" {
		next = "did you mean " + meant + "?"
	}
	return fmt.Errorf("nothing was changed: the server's pin has no tool %.200q; %s", tool, next)
}

func pinnedTools(lockPath string) (names []string) {
	pins, err := lock.Load(lockPath)
	if err != nil {
		return nil // status reports a pin that cannot be read
	}
	for _, pin := range pins.Servers {
		for _, tool := range pin.Surface.Tools {
			names = append(names, tool.Text("name"))
		}
		if pin.Variants == nil {
			continue
		}
		for _, item := range slices.Concat(pin.Variants.Items, pin.Variants.InUse) {
			if item.Kind == drift.Tools {
				names = append(names, item.Key().Name)
			}
		}
	}
	return names
}
