package trace

import (
	"cmp"
	"fmt"
	"strings"

	"belljar/internal/base/clip"
	"belljar/internal/evidence"
	"belljar/internal/secret"
)

// toEvidence converts a sink for the result. It copies every string, so that the source text can be freed.
func (s *sink) toEvidence() evidence.Sink {
	m := s.module
	result := evidence.Sink{
		Kind: s.kind, Callee: strings.Clone(s.callee), File: m.unit.Path, Line: s.line(), Text: s.excerpt(),
		Shipped: !m.test, Vendored: m.vendored(s.pos), Bundled: m.bundled && len(m.file.Vendored) == 0,
		Path: s.path(), Argument: strings.Clone(s.argument), Checked: s.checked, Store: strings.Clone(s.store),
		Host: strings.Clone(s.host),
	}
	if s.tool != nil {
		result.Tool = strings.Clone(s.tool.name)
	}
	if s.sent != nil {
		result.SentAt = s.sent.String()
	}
	return result
}

func (s *sink) path() []string {
	if !s.reached {
		return nil
	}
	start := "the arguments"
	if s.argument != "" {
		start = "argument " + s.argument
	}
	steps := []string{fmt.Sprintf("%s of %s", start, s.tool.name)}
	for _, frame := range s.via[min(1, len(s.via)):] {
		if name := cmp.Or(frame.function.fn.node.Function.Name, frame.call.name); name != "" {
			steps = append(steps, fmt.Sprintf("%s (%s)", clip.Head(name, 80), site{frame.call.module, frame.call.pos}))
		}
	}
	return append(steps, fmt.Sprintf("%s (%s)", s.callee, s.site))
}

func (s site) String() string { return fmt.Sprintf("%s:%d", s.module.unit.Path, s.line()) }

// lineBlock is how many bytes of source share one entry in a module's index of lines.
const lineBlock = 4096

func (s site) line() int {
	m, source := s.module, s.module.file.Source
	block := int(s.pos) / lineBlock
	if m.lines == nil {
		m.lines = []int{0}
	}
	for i := len(m.lines); i <= block; i++ {
		m.lines = append(m.lines, m.lines[i-1]+strings.Count(source[(i-1)*lineBlock:i*lineBlock], "\n"))
	}
	return 1 + m.lines[block] + strings.Count(source[block*lineBlock:s.pos], "\n")
}

// excerpt returns the sink's line, or the part of a long line that starts at the call.
func (s *sink) excerpt() string {
	const width = 160
	if s.kind == evidence.SinkSecret {
		return "a secret in a string: " + secret.Masked
	}
	source, from := s.module.file.Source, int(s.pos)
	near := max(0, from-width/2-1)
	if i := strings.LastIndexByte(source[near:from], '\n'); i >= 0 || from <= width/2 {
		from = near + i + 1
	}
	// Masking comes before the cut, which could leave half a token unrecognised.
	line, _, _ := strings.Cut(source[from:min(len(source), from+4*width)], "\n")
	return strings.Clone(clip.Head(secret.Mask(strings.TrimSpace(line)), width))
}
