package report

import (
	"bytes"
	"fmt"
	"io"
	"path/filepath"

	"belljar/internal/base/escape"
	"belljar/internal/base/fileio"
	"belljar/internal/base/plainjson"
	"belljar/internal/report/term"
)

// Style says how the text report is shown.
type Style struct {
	Color   bool
	Width   int  // columns to wrap at; zero leaves lines whole
	Verbose bool // fold nothing, and list every tool
}

// Render writes a report as text, json, sarif, csv or html.
func Render(w io.Writer, r *Report, format string, style Style) error {
	switch format {
	case "text":
		return writeText(w, r, style)
	case "json":
		return WriteJSON(w, r)
	case "sarif":
		return WriteJSON(w, sarifOf(r))
	case "csv":
		return writeCSV(w, r)
	case "html":
		return writeHTML(w, r)
	}
	return fmt.Errorf("unknown format %q; choose text, json, sarif, csv or html", format)
}

// Folder is where reports are saved by default.
const Folder = ".belljar"

// KeepOutOfGit has git ignore dir, if that is the default folder, which any scan or fleet leaves in a project.
// What it holds tells of the user's own servers and files.
func KeepOutOfGit(dir string) error {
	if ignore := filepath.Join(dir, ".gitignore"); filepath.Base(dir) == Folder && !fileio.Exists(ignore) {
		return fileio.WriteCache(ignore, []byte("*\n"), 0o644)
	}
	return nil
}

// Save writes report.json and report.sarif into dir.
func (r *Report) Save(dir string) error {
	if err := KeepOutOfGit(dir); err != nil {
		return err
	}
	for _, format := range []string{"json", "sarif"} {
		var b bytes.Buffer
		if err := Render(&b, r, format, Style{}); err != nil {
			return err
		}
		if err := fileio.Write(filepath.Join(dir, "report."+format), b.Bytes(), 0o644); err != nil {
			return err
		}
	}
	return nil
}

// WriteJSON writes indented JSON that is safe to show in a terminal.
func WriteJSON(w io.Writer, value any) error {
	data, err := plainjson.Indented(value)
	if err == nil {
		_, err = w.Write(escape.JSON(data))
	}
	return err
}

// StyleFor returns the style that suits w.
func StyleFor(w io.Writer, verbose bool) Style {
	page := term.For(w)
	return Style{Color: page.Color, Width: page.Width, Verbose: verbose}
}
