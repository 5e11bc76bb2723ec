package report

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"
	"time"

	"belljar/internal/base/clip"
	"belljar/internal/base/escape"
)

var (
	//go:embed page/page.html
	pageHTML string
	//go:embed page/server.html
	serverHTML string
	//go:embed page/page.css
	pageCSS string
	//go:embed page/page.js
	pageJS string
)

const (
	// maxDetailed bounds the page's size: further servers get only their row.
	maxDetailed = 2000
	// maxPrinted is the most servers whose details are all printed. Of more, a closed row prints only its findings.
	maxPrinted = 25
)

// page is what the templates read.
type page struct {
	*Report
	Summary  *Summary
	Rows     []serverView
	Filters  []*filter
	PrintAll bool
	Policy   string
	CSS      template.CSS
	JS       template.JS
}

func newPage(r *Report) page {
	p := page{
		Report: r, Summary: cmp.Or(r.Fleet, NewSummary()), Filters: newFilters(), PrintAll: len(r.Servers) <= maxPrinted,
		CSS: template.CSS(pageCSS), JS: template.JS(pageJS),
		Policy: fmt.Sprintf("default-src 'none'; style-src %s; script-src %s; base-uri 'none'; form-action 'none'",
			sourceHash(pageCSS), sourceHash(pageJS)),
	}
	parts, taken := partsByWhole(r.Servers), map[string]bool{}
	for i := range r.Servers {
		s := &r.Servers[i]
		row := serverView{Server: s, key: freeKey(taken, s.Name), parts: parts[s], values: map[string][]string{}}
		for _, f := range p.Filters {
			if values := f.of(s); len(values) > 0 {
				row.values[f.Name] = values
			}
		}
		if p.Rows = append(p.Rows, row); r.Fleet == nil {
			p.Summary.Add(s)
		}
	}
	// Among equals, kinds keep their order, so that hundreds of clean skills do not bury the servers.
	slices.SortStableFunc(p.Rows, func(a, b serverView) int {
		return cmp.Or(a.urgency()-b.urgency(), b.Worst().Rank()-a.Worst().Rank(),
			slices.Index(kinds, a.Kind)-slices.Index(kinds, b.Kind), cmp.Compare(a.Name, b.Name))
	})
	for i := range p.Rows {
		p.Rows[i].N, p.Rows[i].Detailed = i, i < maxDetailed
	}
	for _, f := range p.Filters {
		f.count(p.Rows)
	}
	return p
}

// freeKey returns what names a server in the address: its name, with a number if another has that.
func freeKey(taken map[string]bool, name string) string {
	name = cmp.Or(escape.Line(clip.Head(name, foldBytes)), "unnamed")
	key := name
	for n := 2; taken[key]; n++ {
		key = fmt.Sprint(name, "-", n)
	}
	taken[key] = true
	return key
}

func (p page) filter(name string) *filter {
	return p.Filters[slices.IndexFunc(p.Filters, func(f *filter) bool { return f.Name == name })]
}

// Sentence is the verdict.
func (p page) Sentence() string {
	if len(p.Servers) == 0 {
		return "Nothing was scanned."
	}
	return verdictOn(p.Report).Sentence
}

// Days says when the scans were made, if that is known.
func (p page) Days() string {
	days := slices.DeleteFunc(mapped(p.Rows, func(v serverView) string { return v.Detail.Day }), func(day string) bool { return day == "" })
	if len(days) == 0 {
		return ""
	}
	return strings.Join(distinct([]string{slices.Min(days), slices.Max(days)}), " to ")
}

func writeHTML(w io.Writer, r *Report) error {
	t, err := template.New("page").Funcs(template.FuncMap{
		// The template escapes markup; these spell out what would be invisible or reorder the text.
		"line": escape.Line,
		"lines": func(text string) string {
			return strings.Join(mapped(strings.Split(strings.TrimSpace(text), "\n"), escape.Line), "\n")
		},
		"proof":     func(p Proof) string { return escape.Line(proofText(p)) },
		"reproduce": func(f Finding) string { return escape.Line(reproduction(f)) },
		"seconds":   func(d time.Duration) string { return fmt.Sprintf("%.2f s", d.Seconds()) },
		"number":    Thousands,
		"plural":    Plural,
	}).Parse(pageHTML + serverHTML)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	if err := t.Execute(out, newPage(r)); err != nil {
		return err
	}
	return out.Flush()
}

// sourceHash lets exactly this inline text through the content security policy.
func sourceHash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
