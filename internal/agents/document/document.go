// Package document reads JSON with comments, TOML and YAML into one tree that
// knows its lines, and edits single values in place, leaving every other byte alone.
package document

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"unsafe"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"belljar/internal/base/clip"
)

// The limits on a document.
const (
	MaxSize  = 64 << 20
	maxDepth = 200
)

type format int

const (
	jsonFormat format = iota
	tomlFormat
	yamlFormat
	frontMatter // YAML at the head of a Markdown file
)

func (f format) String() string { return [...]string{"JSON", "TOML", "YAML", "YAML"}[f] }

// Document is a parsed file. It never changes: an edit returns a new one.
type Document struct {
	Root *Node // nil for a file with no content
	Text string

	format   format
	encoding encoding.Encoding
}

// SyntaxError says where a file is malformed. It never quotes the file, which may hold secrets.
type SyntaxError struct {
	Line  int
	Cause string
}

func (e *SyntaxError) Error() string {
	if e.Line == 0 {
		return e.Cause
	}
	return fmt.Sprintf("line %d: %s", e.Line, e.Cause)
}

// syntaxError keeps a parser's message up to where it starts to quote its input.
func syntaxError(f format, line int, message string) error {
	for at := 0; at < len(message); at++ {
		if rest := message[at:]; len(rest) > 2 && rest[0] == '\'' && rest[2] == '\'' && strings.ContainsAny(rest[1:2], "=,:-[]{}") {
			at += 2 // the punctuation that was expected
		} else if strings.ContainsAny(rest[:1], "'\"`:") {
			message = message[:at]
		}
	}
	return &SyntaxError{line, fmt.Sprintf("not valid %s (%s)", f, clip.Head(strings.TrimSpace(message), 80))}
}

func tooDeep(line int) error {
	return &SyntaxError{line, fmt.Sprintf("nested deeper than the limit of %d levels", maxDepth)}
}

// Parse reads a file's bytes in the format that its name, or else its content, shows.
// The document shares data, which must not change afterwards.
func Parse(name string, data []byte) (*Document, error) {
	enc := encodingOf(data)
	text := unsafe.String(unsafe.SliceData(data), len(data))
	if enc != encoding.Nop {
		var err error
		if text, err = enc.NewDecoder().String(text); err != nil {
			return nil, err
		}
	}
	d := &Document{Text: text, encoding: enc}
	// An agent loads a skill whatever its text holds.
	if strings.IndexByte(text, 0) >= 0 && !strings.EqualFold(filepath.Ext(name), ".md") {
		return nil, &SyntaxError{Cause: "not text in UTF-8, nor in UTF-16 with a byte order mark"}
	}
	switch strings.ToLower(filepath.Ext(name)) {
	case ".json", ".jsonc", ".code-workspace", ".hook":
	case ".toml":
		d.format = tomlFormat
	case ".yaml", ".yml":
		d.format = yamlFormat
	case ".md":
		d.format = frontMatter
	default:
		return d.parseAny()
	}
	return d, d.parse()
}

func (d *Document) parseAny() (*Document, error) {
	if start := strings.TrimSpace(d.Text); strings.HasPrefix(start, "{") || strings.HasPrefix(start, "/") {
		return d, d.parse()
	}
	for _, d.format = range []format{tomlFormat, yamlFormat} {
		if d.parse() == nil {
			return d, nil
		}
	}
	return nil, &SyntaxError{Cause: "neither JSON, TOML nor YAML"}
}

func (d *Document) parse() (err error) {
	switch d.format {
	case jsonFormat:
		d.Root, err = parseJSON(d.Text)
	case tomlFormat:
		d.Root, err = parseTOML(d.Text)
	case yamlFormat:
		d.Root, err = parseYAML(d.Text)
	case frontMatter:
		if end := strings.Index(d.Text, "\n---"); end >= 0 && strings.HasPrefix(d.Text, "---") {
			d.Root = parseFrontMatter(d.Text[:end+1])
		}
	}
	return err
}

// encodingOf returns the encoding that a byte order mark names, so that the
// file can be written back in it.
func encodingOf(data []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(data, []byte("\xef\xbb\xbf")):
		return unicode.UTF8BOM
	case bytes.HasPrefix(data, []byte("\xff\xfe")):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(data, []byte("\xfe\xff")):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	return encoding.Nop
}

// Bytes returns the document in the encoding that it came in. The result may share
// the document's memory, and must not be changed.
func (d *Document) Bytes() ([]byte, error) {
	if d.encoding == encoding.Nop {
		return unsafe.Slice(unsafe.StringData(d.Text), len(d.Text)), nil
	} else if strings.ContainsRune(d.Text, '\uFFFD') {
		return nil, errors.New("it holds bytes that are not text, which an edit would change")
	}
	return d.encoding.NewEncoder().Bytes([]byte(d.Text))
}

// lines turns offsets into line numbers, quickly where they rise.
type lines struct {
	text           string
	offset, before int
}

func (l *lines) at(offset int) int {
	if offset < l.offset {
		l.offset, l.before = 0, 0
	}
	l.before += strings.Count(l.text[l.offset:offset], "\n")
	l.offset = offset
	return l.before + 1
}
