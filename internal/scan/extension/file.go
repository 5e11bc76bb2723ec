package extension

import (
	"bytes"
	"path"
	"strings"

	"belljar/internal/base/clip"
	"belljar/internal/base/fileio"
	"belljar/internal/base/shellcalls"
	"belljar/internal/base/words"
	"belljar/internal/evidence"
	"belljar/internal/secret"
)

const (
	// maxDataText is how much is kept of a file that is neither prose nor a script.
	maxDataText = 256 << 10
	// shortestString is the least run of printable characters that is taken from compiled code.
	shortestString = 8
)

// file is one file of an extension.
type file struct {
	name string // as in evidence.Content
	at   string // its path in the sandbox
	data []byte
	form evidence.Form
	text string // all of it, decoded; empty for a binary file

	loaded   bool // the agent loads it by itself, and runs its inline commands
	sealed   bool // it is an archive that could not be unpacked whole
	unpinned bool // it is packed into another, or changes with use
}

func newFile(name, at string, data []byte) file {
	f := file{name: name, at: at, data: data, form: evidence.FormBinary}
	text := fileio.DecodeText(data)
	ext := strings.ToLower(path.Ext(name))
	isMarkdown := words.Listed(".md .mdx .mdc .markdown", ext)
	isProse := isMarkdown || words.Listed(".txt .rst .prompt", ext)
	// A stray NUL does not keep a model from reading a text, or a shell from running it.
	if bytes.IndexByte(text[:min(len(text), 8000)], 0) >= 0 && !isMarkdown && !bytes.HasPrefix(data, []byte("#!")) &&
		(!isProse || isArchive(data)) {
		return f
	}
	f.text = strings.ReplaceAll(strings.ToValidUTF8(string(text), "\uFFFD"), "\r\n", "\n")
	switch {
	case !isMarkdown && f.interpreter() != "" || words.Listed(".ps1 .bat .cmd", ext):
		f.form = evidence.FormCode
	case isProse:
		f.form, f.text = evidence.FormProse, strings.ReplaceAll(f.text, "\r", "\n")
	default:
		f.form = evidence.FormData
	}
	return f
}

// interpreter returns the program that runs a script, or "".
func (f file) interpreter() string {
	if line, ok := strings.CutPrefix(f.text, "#!"); ok {
		line, _, _ = strings.Cut(line, "\n")
		for word := range strings.FieldsSeq(line) {
			switch name := path.Base(word); {
			case shellcalls.IsShell(name):
				return "bash"
			case strings.HasPrefix(name, "python"), name == "uv":
				return "python3"
			case shellcalls.IsInterpreter(name):
				return name
			}
		}
	}
	return map[string]string{
		".sh": "bash", ".bash": "bash", ".zsh": "bash", ".command": "bash", ".py": "python3", ".pyc": "python3",
		".pyz": "python3",
		".js":  "node", ".mjs": "node", ".cjs": "node", ".ts": "node", ".rb": "ruby", ".pl": "perl", ".php": "php",
	}[strings.ToLower(path.Ext(f.name))]
}

func (f file) isExecutable() bool { return bytes.HasPrefix(f.data, []byte("\x7fELF")) }

// isCompiled reports a program for any system.
func (f file) isCompiled() bool {
	return f.form == evidence.FormBinary && (f.isExecutable() ||
		words.Listed(".pyc .class .wasm .so .dylib .node .dll .exe .bin .dat .pkl .pickle .scpt", path.Ext(f.name)) ||
		path.Ext(f.name) == "")
}

// runnable returns the file as a sandbox gets it. A script that was saved on Windows runs there too.
func (f file) runnable() []byte {
	if f.form == evidence.FormCode && bytes.IndexByte(f.data, 0) < 0 {
		return fileio.PlainText(f.data)
	}
	return f.data
}

func (f file) content() evidence.Content {
	c := evidence.Content{Path: f.name, Form: f.form, Text: f.text}
	// Git changes line endings from one machine to the next, and editors add a byte order mark.
	if pinned := f.data; !f.unpinned {
		if f.form != evidence.FormBinary {
			pinned = fileio.PlainText(f.data)
		}
		c.Digest = evidence.ContentDigest(pinned)
	}
	if f.isCompiled() {
		c.Text = stringsOf(f.data)
	}
	if f.form == evidence.FormData || f.form == evidence.FormBinary {
		c.Text = clip.Head(c.Text, maxDataText)
	}
	if c.Text = secret.Mask(c.Text); f.sealed {
		c.Form = evidence.FormSealed
	}
	return c
}

// stringsOf returns the runs of printable characters in compiled code, a line each.
func stringsOf(data []byte) string {
	var b strings.Builder
	for run := range bytes.FieldsFuncSeq(data, func(r rune) bool { return r < ' ' || r > '~' }) {
		if len(run) >= shortestString && bytes.ContainsAny(run, " /") && b.Len() < maxDataText {
			b.Write(run)
			b.WriteByte('\n')
		}
	}
	return b.String()
}
