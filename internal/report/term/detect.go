package term

import (
	"io"
	"os"

	"golang.org/x/term"
)

// maxWidth keeps lines easy to read in a very wide terminal.
const maxWidth = 120

// For returns a page that suits w: wrapped only on a terminal, and in colour
// only there, unless NO_COLOR is set.
func For(w io.Writer) *Page {
	f, ok := w.(*os.File)
	if !ok {
		return &Page{}
	}
	columns, _, err := term.GetSize(int(f.Fd()))
	if err != nil {
		return &Page{}
	}
	return &Page{Color: os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb", Width: min(columns, maxWidth)}
}
