package listing

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"belljar/internal/base/escape"
)

// WriteJSON writes the listing with one server or hook to a line. Indenting
// it further would take longer than all the rest of list.
func (l *Listing) WriteJSON(w io.Writer) error {
	out := bufio.NewWriterSize(w, 64<<10) // it keeps the first error for Flush
	fmt.Fprint(out, "{\n  \"schema\": 1")
	err := errors.Join(writeList(out, "servers", l.Servers), writeList(out, "hooks", l.Hooks),
		writeList(out, "extensions", l.Extensions), writeList(out, "errors", l.Errors))
	fmt.Fprint(out, "\n}\n")
	return errors.Join(err, out.Flush())
}

func writeList[T any](out *bufio.Writer, key string, items []T) error {
	encoder := json.NewEncoder(itemWriter{out})
	encoder.SetEscapeHTML(false)
	fmt.Fprint(out, ",\n  \""+key+"\": [")
	for i := range items {
		if i > 0 {
			fmt.Fprint(out, ",")
		}
		fmt.Fprint(out, "\n    ")
		if err := encoder.Encode(&items[i]); err != nil {
			return err
		}
	}
	if len(items) > 0 {
		fmt.Fprint(out, "\n  ")
	}
	return out.WriteByte(']')
}

// itemWriter takes one encoded value at a time, and passes it on safe to show, without its newline.
type itemWriter struct{ io.Writer }

func (w itemWriter) Write(item []byte) (int, error) {
	_, err := w.Writer.Write(escape.JSON(item[:len(item)-1]))
	return len(item), err
}
