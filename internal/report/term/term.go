// Package term lays out text for a terminal. All that it is given is treated
// as hostile: only its own colours reach the terminal as escapes.
package term

import (
	"io"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"belljar/internal/base/escape"
)

// Ink is a colour or weight, as SGR parameters.
type Ink string

// The inks. They use the terminal's own palette, so they suit light and dark themes.
const (
	Plain  Ink = ""
	Bold   Ink = "1"
	Faint  Ink = "2"
	Red    Ink = "1;31"
	Green  Ink = "1;32"
	Yellow Ink = "1;33"
	Cyan   Ink = "36"
)

// Span is text in one ink.
type Span struct {
	Ink  Ink
	Text string
}

// Of returns text in this ink.
func (i Ink) Of(text string) Span { return Span{i, text} }

// minColumns is the least room that wrapped text gets, however narrow the terminal.
const minColumns = 20

// Page collects lines.
type Page struct {
	Color bool
	Width int // columns to wrap at; zero leaves lines whole
	b     strings.Builder
}

// WriteTo writes the page.
func (p *Page) WriteTo(w io.Writer) (int64, error) {
	n, err := io.WriteString(w, p.b.String())
	return int64(n), err
}

// Line adds spans as a line. With none, it is blank.
func (p *Page) Line(spans ...Span) { p.Hang(Span{}, 0, spans...) }

// Hang adds a label padded to indent columns, then spans wrapped to stay right of it.
func (p *Page) Hang(label Span, indent int, spans ...Span) {
	label.Text = escape.Line(label.Text)
	p.put(label)
	column := max(indent, Columns(label.Text))
	p.pad(column - Columns(label.Text))
	for _, span := range spans {
		text := escape.Line(span.Text)
		if p.Width > 0 {
			text = glueCommands(text)
		}
		for p.Width > 0 {
			head, rest := fit(text, max(p.Width, indent+minColumns)-column, column == indent)
			if rest == "" {
				break
			}
			p.put(Span{span.Ink, unglue(head)})
			p.b.WriteByte('\n')
			p.pad(indent)
			text, column = rest, indent
		}
		p.put(Span{span.Ink, unglue(text)})
		column += Columns(text)
	}
	p.b.WriteByte('\n')
}

// fit splits text at the last space within room columns. A word that is longer
// than a whole line stays whole, so that it can be copied.
func fit(text string, room int, lineStart bool) (head, rest string) {
	cut := -1
	for i, r := range text {
		if r == ' ' {
			cut = i
		}
		if room -= columnsOf(r); room < 0 && (cut >= 0 || !lineStart) {
			cut = max(cut, 0)
			return strings.TrimRight(text[:cut], " "), strings.TrimLeft(text[cut:], " ")
		}
	}
	return text, ""
}

// Table adds rows with their columns aligned. The last column wraps.
func (p *Page) Table(indent int, rows [][]Span) {
	var widths []int
	for _, row := range rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], Columns(escape.Line(cell.Text)))
		}
	}
	for _, row := range rows {
		for len(row) > 1 && row[len(row)-1].Text == "" {
			row = row[:len(row)-1]
		}
		p.pad(indent)
		column := indent
		for i, cell := range row[:len(row)-1] {
			cell.Text = escape.Line(cell.Text)
			p.put(cell)
			p.pad(widths[i] + 2 - Columns(cell.Text))
			column += widths[i] + 2
		}
		last := Page{Color: p.Color, Width: p.Width}
		last.Hang(Span{}, column, row[len(row)-1])
		p.b.WriteString(last.b.String()[column:])
	}
}

func (p *Page) put(span Span) {
	if p.Color && span.Ink != Plain && span.Text != "" {
		span.Text = "\x1b[" + string(span.Ink) + "m" + span.Text + "\x1b[0m"
	}
	p.b.WriteString(span.Text)
}

func (p *Page) pad(n int) { p.b.WriteString(strings.Repeat(" ", n)) }

// Columns returns how wide text is in a terminal.
func Columns(text string) int {
	n := 0
	for _, r := range text {
		n += columnsOf(r)
	}
	return n
}

// Cut shortens text to a number of columns, and marks the cut.
func Cut(text string, columns int) string {
	room := max(columns, minColumns)
	if Columns(text) <= room {
		return text
	}
	for i, r := range text {
		if room -= columnsOf(r); room < 1 {
			return text[:i] + "…"
		}
	}
	return text
}

func columnsOf(r rune) int {
	if r <= unicode.MaxASCII {
		return 1
	}
	if unicode.Is(unicode.Mn, r) {
		return 0
	}
	if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return 2
	}
	return 1
}
