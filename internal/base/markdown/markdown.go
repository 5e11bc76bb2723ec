// Package markdown splits a Markdown text into its prose and its code, each with what introduces it.
package markdown

import (
	"cmp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"belljar/internal/base/clip"
	"belljar/internal/base/lazy"
)

const (
	// maxIndent bounds the nesting of lists and quotes, for which the parser's cost grows with the square.
	maxIndent = 120
	maxLead   = 600
)

// Block is a paragraph, a heading or a block of code.
type Block struct {
	Text     string
	Line     int
	IsCode   bool
	Language string // of code, in lower case
	// Headings are those above it, the nearest last.
	Headings []string
	Titled   bool // the first of them is of the top level
	// Lead is the end of the paragraph before it in the same section or, in a list, of the one before the list.
	Lead string
}

// Span is code within a line of prose.
type Span struct {
	Text string
	Line int
	// Around is the line that holds it, and Before the part of that line on its left.
	Around, Before string
}

var deepNesting = lazy.Regexp(`(?m)^(?:[ \t>]|[-*+] |\d+[.)] ){120,}`)

// Blocks returns the blocks of a text in order. HTML counts for nothing, since a model
// reads a comment like any other line.
func Blocks(source string) (blocks []Block) {
	if hasDeepLine(source) {
		source = deepNesting().ReplaceAllString(source, "")
	}
	data := []byte(source)
	// There are no inline parsers, and no link definitions, which would take their lines out of the text.
	tree := parser.NewParser(parser.WithBlockParsers(
		util.Prioritized(parser.NewListParser(), 300), util.Prioritized(parser.NewListItemParser(), 400),
		util.Prioritized(parser.NewCodeBlockParser(), 500), util.Prioritized(parser.NewATXHeadingParser(), 600),
		util.Prioritized(parser.NewFencedCodeBlockParser(), 700), util.Prioritized(parser.NewBlockquoteParser(), 800),
		util.Prioritized(parser.NewParagraphParser(), 1000),
	)).Parse(text.NewReader(data))
	var headings [6]string
	var above []string
	announced := map[ast.Node]string{} // the paragraph before each list
	lead, line, counted := "", 1, 0
	_ = ast.Walk(tree, func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering || n.Type() != ast.TypeBlock || n.Lines().Len() == 0 {
			return ast.WalkContinue, nil
		}
		start := max(counted, n.Lines().At(0).Start)
		line, counted = line+strings.Count(source[counted:start], "\n"), start
		b := Block{Text: string(n.Lines().Value(data)), Line: line, Headings: above, Titled: headings[0] != "", Lead: lead}
		switch n := n.(type) {
		case *ast.FencedCodeBlock:
			b.IsCode, b.Language = true, strings.ToLower(string(n.Language(data)))
		case *ast.CodeBlock:
			b.IsCode = true
		case *ast.Heading:
			headings[n.Level-1], lead = clip.Head(b.Text, maxLead), ""
			clear(headings[n.Level:])
			above = slices.DeleteFunc(slices.Clone(headings[:]), func(h string) bool { return h == "" })
		default:
			b.Lead = cmp.Or(announced[listOf(n)], lead)
			if list := listOf(n); list != nil {
				announced[list] = b.Lead
			}
			lead = clip.Tail(b.Text, maxLead)
		}
		blocks = append(blocks, b)
		return ast.WalkSkipChildren, nil
	})
	return blocks
}

// listOf returns the list in one of whose items a block stands, or nil.
func listOf(n ast.Node) ast.Node {
	if item, ok := n.Parent().(*ast.ListItem); ok {
		return item.Parent()
	}
	return nil
}

func hasDeepLine(source string) bool {
	for line := range strings.Lines(source) {
		if len(line)-len(strings.TrimLeft(line, " \t>-*+.)0123456789")) >= maxIndent {
			return true
		}
	}
	return false
}

var span = lazy.Regexp("``\\s*(.+?)\\s*``|`([^`]+)`")

// Spans returns the code in a block of prose.
func (b Block) Spans() (spans []Span) {
	for i, line := range strings.Split(b.Text, "\n") {
		if b.IsCode || !strings.Contains(line, "`") {
			continue
		}
		for _, at := range span().FindAllStringSubmatchIndex(line, -1) {
			from, to := max(at[2], at[4]), max(at[3], at[5])
			before := clip.Tail(line[:at[0]], maxLead)
			spans = append(spans, Span{line[from:to], b.Line + i, before + clip.Head(line[at[0]:], maxLead+to-from), before})
		}
	}
	return spans
}

// Introduction returns the paragraph before a block and a line break, if that paragraph ends by announcing it.
func (b Block) Introduction() string {
	if strings.HasSuffix(strings.TrimRight(b.Lead, "*_ \n"), ":") {
		return b.Lead + "\n"
	}
	return ""
}

// Sections returns the headings above a block, less the title of the whole text.
func (b Block) Sections() []string {
	if b.Titled {
		return b.Headings[1:]
	}
	return b.Headings
}
