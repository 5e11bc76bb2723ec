// Package tokens counts how much of a model's context a server takes up, in
// the o200k_base encoding.
package tokens

import (
	"bytes"
	"encoding/json"
	"sync"

	"github.com/tiktoken-go/tokenizer/codec"

	"belljar/internal/evidence"
)

// exactBytes bounds the time spent on one surface. The text beyond it is
// estimated at bytesPerToken.
const (
	exactBytes    = 4 << 20
	bytesPerToken = 4
)

var encoding = sync.OnceValue(codec.NewO200kBase)

// Count returns the tokens that a surface adds to every request, and each
// tool's share. A tool counts as the compact JSON of its name, description and
// input schema, which is what agents send; the total adds the server's instructions.
func Count(surface evidence.Surface) (total int, perTool []int) {
	if len(surface.Tools) == 0 && surface.Instructions == "" {
		return 0, nil
	}
	key := digest(surface)
	counts, ok := recall(key, len(surface.Tools)+1)
	if !ok {
		counts = count(surface)
		remember(key, counts)
	}
	for _, n := range counts {
		total += n
	}
	return total, counts[:len(surface.Tools)]
}

// count returns the tokens of each tool, and last those of the instructions.
func count(surface evidence.Surface) []int {
	budget := exactBytes
	measure := func(text string) int {
		exact := min(len(text), budget)
		budget -= exact
		n, err := encoding().Count(text[:exact])
		if err != nil {
			n, exact = 0, 0
		}
		return n + (len(text)-exact)/bytesPerToken
	}
	counts := make([]int, 0, len(surface.Tools)+1)
	for _, tool := range surface.Tools {
		counts = append(counts, measure(definition(tool)))
	}
	return append(counts, measure(surface.Instructions))
}

func definition(tool evidence.Tool) string {
	var text bytes.Buffer
	enc := json.NewEncoder(&text)
	enc.SetEscapeHTML(false)
	err := enc.Encode(struct {
		Name        string          `json:"name"`
		Description string          `json:"description,omitempty"`
		InputSchema json.RawMessage `json:"inputSchema,omitempty"`
	}{tool.Name, tool.Description, tool.InputSchema})
	if err != nil {
		return tool.Name + " " + tool.Description + " " + string(tool.InputSchema)
	}
	return string(bytes.TrimSpace(text.Bytes()))
}
