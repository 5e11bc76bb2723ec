package lock

import (
	"fmt"
	"strings"

	"belljar/internal/base/clip"
	"belljar/internal/base/escape"
	"belljar/internal/evidence"
)

// Summary says in one line what has changed.
func Summary(changes []evidence.Change) string {
	var phrases []string
	for _, kind := range []struct {
		kind evidence.ChangeKind
		says string
	}{
		{evidence.ServerAdded, "not pinned"}, {evidence.ServerRemoved, "no longer configured"},
		{evidence.ToolAdded, "added"}, {evidence.ToolChanged, "changed"}, {evidence.ToolRemoved, "removed"},
		{evidence.SurfaceChanged, "changed"}, {evidence.BehaviourChanged, "new behaviour"},
		{evidence.ArtifactChanged, "artifact changed"},
	} {
		var names []string
		for _, c := range changes {
			if c.Kind == kind.kind {
				names = append(names, c.Tool+c.Subject)
			}
		}
		switch {
		case names == nil:
		case strings.HasPrefix(string(kind.kind), "tool_"):
			noun := "tools"
			if len(names) == 1 {
				noun = "tool"
			}
			phrases = append(phrases, fmt.Sprintf("%d %s %s (%s)", len(names), noun, kind.says, clip.Few(names)))
		case kind.kind == evidence.SurfaceChanged:
			phrases = append(phrases, clip.Few(names)+" "+kind.says)
		case kind.kind == evidence.ArtifactChanged && names[0] != "":
			phrases = append(phrases, clip.Few(names)+" changed")
		default:
			phrases = append(phrases, kind.says)
		}
	}
	if phrases == nil {
		return "none"
	}
	return strings.Join(phrases, ", ")
}

// Describe spells out changes for a terminal, with their word-level diffs.
func Describe(changes []evidence.Change) string {
	var b strings.Builder
	for _, c := range changes {
		fmt.Fprintf(&b, "%-8s %s\n", c.Severity, escape.Line(c.Title))
		for _, detail := range c.Details {
			fmt.Fprintf(&b, "         %s\n", escape.Line(detail))
		}
	}
	return b.String()
}
