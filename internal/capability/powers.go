package capability

import (
	"fmt"
	"strings"

	"belljar/internal/evidence"
)

// Powers returns one Power for each tool of the surface, in its order.
func Powers(ev *evidence.Evidence) []evidence.Power {
	seen, inCode := observed(ev), inSource(ev.Source)
	powers := make([]evidence.Power, len(ev.Surface.Tools))
	for i, tool := range ev.Surface.Tools {
		powers[i] = evidence.Power{
			Tool:     tool.Name,
			Declared: Declared(tool),
			InSource: inCode[tool.Name],
			Observed: append(evidence.Tags{}, seen[tool.Name]...),
		}
		if len(powers[i].Declared) == 0 && ev.Source != nil {
			powers[i].Declared = fromReadme(tool, ev.Source.Readme)
		}
	}
	return powers
}

// fromReadme reads the README's line on a tool that has no description of its own.
func fromReadme(tool evidence.Tool, readme string) evidence.Tags {
	if tool.Description != "" {
		return evidence.Tags{}
	}
	_, after, _ := strings.Cut(readme, "`"+tool.Name+"`")
	line, _, _ := strings.Cut(strings.TrimLeft(after, " \t\r\n*|:-–—"), "\n")
	tool.Description = line
	tags := Declared(tool)
	for i := range tags {
		tags[i].Reason = "its README " + tags[i].Reason
	}
	return tags
}

// inSource gives each tool the capabilities of the sinks that its handler reaches.
func inSource(source *evidence.Source) map[string]evidence.Tags {
	if source == nil {
		return nil
	}
	tags := map[string]evidence.Tags{}
	for _, sink := range source.Sinks {
		if c := sinkCapability(sink); c != "" && sink.Shipped && sink.Tool != "" && !tags[sink.Tool].Has(c) {
			tags[sink.Tool] = with(tags[sink.Tool], c, fmt.Sprintf("calls %s at %s:%d", sink.Callee, sink.File, sink.Line))
		}
	}
	return tags
}

func sinkCapability(sink evidence.Sink) evidence.Capability {
	steered := len(sink.Path) > 0
	switch sink.Kind {
	case evidence.SinkShell, evidence.SinkEval:
		if steered {
			return evidence.CapExec
		}
	case evidence.SinkFileRead:
		return evidence.CapRead
	case evidence.SinkFileWrite:
		return evidence.CapWrite
	case evidence.SinkNetwork:
		return evidence.CapServiceRead
	case evidence.SinkCredential:
		return evidence.CapSecrets
	}
	return ""
}
