package report

import (
	"bufio"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"
	"time"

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
	// maxPrinted is the most servers whose details are all printed, open or not.
	maxPrinted = 25
)

// page is what the templates read.
type page struct {
	*Report
	Summary  *Summary
	Rows     []serverView
	PrintAll bool
	Policy   string
	CSS      template.CSS
	JS       template.JS
}

func writeHTML(w io.Writer, r *Report) error {
	p := page{
		Report: r, Summary: r.Fleet, PrintAll: len(r.Servers) <= maxPrinted,
		CSS: template.CSS(pageCSS), JS: template.JS(pageJS),
		Policy: fmt.Sprintf("default-src 'none'; style-src %s; script-src %s; base-uri 'none'; form-action 'none'",
			sourceHash(pageCSS), sourceHash(pageJS)),
	}
	servers := slices.Clone(r.Servers)
	Rank(servers)
	if r.Fleet == nil {
		p.Summary = NewSummary()
	}
	parts := partsByWhole(servers)
	for i := range servers {
		p.Rows = append(p.Rows, serverView{&servers[i], i, i < maxDetailed, parts[&servers[i]]})
		if r.Fleet == nil {
			p.Summary.Add(&servers[i])
		}
	}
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
	if err := t.Execute(out, p); err != nil {
		return err
	}
	return out.Flush()
}

// sourceHash lets exactly this inline text through the content security policy.
func sourceHash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
