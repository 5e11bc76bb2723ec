package capability

import (
	"fmt"
	"strings"

	"belljar/internal/evidence"
)

// Powers returns one Power for each tool of the surface, in its order.
func Powers(ev *evidence.Evidence) []evidence.Power {
	inCode := inSource(ev.Source)
	readings := make([]*reading, len(ev.Surface.Tools))
	powers := make([]evidence.Power, len(readings))
	for i, tool := range ev.Surface.Tools {
		if tool.Description == "" && ev.Source != nil {
			tool.Description = readmeLine(ev.Source.Readme, tool.Name)
		}
		readings[i] = read(tool)
	}
	shareFileHost(readings)
	for i, r := range readings {
		name := r.tool.Name
		powers[i] = evidence.Power{Tool: name, Declared: r.declared(), InSource: inCode[name], Observed: evidence.Tags{}}
	}
	shareService(readings, powers)
	observe(ev, powers)
	for i, r := range readings {
		powers[i].Roles = r.roles(powers[i].Declared)
	}
	return powers
}

// readmeLine returns what a README says after a tool's name.
func readmeLine(readme, name string) string {
	_, after, _ := strings.Cut(readme, "`"+name+"`")
	line, _, _ := strings.Cut(strings.TrimLeft(after, " \t\r\n*|:-–—"), "\n")
	return line
}

// inSource gives each tool the capabilities of the sinks that its handler reaches.
func inSource(source *evidence.Source) map[string]evidence.Tags {
	if source == nil {
		return nil
	}
	tags := map[string]evidence.Tags{}
	for _, sink := range source.Sinks {
		if c := sinkCapability(sink); c != "" && sink.Shipped && !sink.Vendored && sink.Tool != "" &&
			!tags[sink.Tool].Has(c) {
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
		if steered {
			return evidence.CapEgress
		}
		return evidence.CapServiceRead
	case evidence.SinkCredential:
		return evidence.CapSecrets
	}
	return ""
}
