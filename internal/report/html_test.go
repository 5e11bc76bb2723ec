package report

import (
	"encoding/json"
	"flag"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"belljar/internal/evidence"
	"belljar/internal/judge"
	"belljar/internal/testkit"
)

const (
	visibleNames = `[...document.querySelectorAll(".row button")].filter(b => b.checkVisibility()).map(b => b.textContent.slice(0, 7)).join(" ")`
	visibleRows  = `[...document.querySelectorAll(".row")].filter(r => r.checkVisibility()).length`
	openNames    = `[...document.querySelectorAll(".detail h2")].filter(h => h.checkVisibility()).map(h => h.textContent.trim()).join()`
)

var pictures = flag.String("pictures", "", "save screenshots and prints of the page in this folder")

type tab struct {
	*testkit.Browser
	t *testing.T
}

// show opens a page anew, at an address such as "#grade=F".
func (b tab) show(html, address string) {
	path := filepath.Join(b.t.TempDir(), "report.html")
	if err := os.WriteFile(path, []byte(html), 0o644); err != nil {
		b.t.Fatal(err)
	}
	b.Open(path + address)
}

func (b tab) text(expression string) string {
	b.t.Helper()
	value := b.Eval(expression)
	_ = json.Unmarshal([]byte(value), &value) // what is no string stays as JSON
	return value
}

func (b tab) expect(expression, want string) {
	b.t.Helper()
	if got := b.text(expression); got != want {
		b.t.Errorf("%s\n got %s\nwant %s", expression, got, want)
	}
}

func (b tab) click(selector string) {
	b.Eval(fmt.Sprintf(`document.querySelector(%q).click()`, selector))
}

func (b tab) back() {
	b.Eval(`new Promise(done => { addEventListener("popstate", () => done(), {once: true}); history.back() })`)
}

func (b tab) emulate(media, scheme string) {
	b.Call("Emulation.setEmulatedMedia", map[string]any{"media": media, "features": []any{map[string]string{"name": "prefers-color-scheme", "value": scheme}}}, nil)
}

func (b tab) resize(width, height int) {
	b.Call("Emulation.setDeviceMetricsOverride", map[string]any{"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false}, nil)
}

// save keeps a screenshot (.png) or a print (.pdf), if -pictures asks for them.
func (b tab) save(name string) {
	if *pictures == "" {
		return
	}
	var reply struct{ Data []byte }
	b.Call(map[string]string{".png": "Page.captureScreenshot", ".pdf": "Page.printToPDF"}[filepath.Ext(name)], nil, &reply)
	if err := os.WriteFile(filepath.Join(*pictures, name), reply.Data, 0o644); err != nil {
		b.t.Fatal(err)
	}
}

// pages are what the browser is shown: a server of each status, and a fleet of saved scans that is too long to print whole.
type pages struct{ small, fleet string }

func TestPageInChromium(t *testing.T) {
	browser := testkit.NewBrowser(t)
	browser.Call("Emulation.setScrollbarsHidden", map[string]any{"hidden": true}, nil)
	shown := pages{render(t, asFleet(everything()), "html", Style{}), render(t, savedFleet(t), "html", Style{})}
	for name, check := range map[string]func(tab, pages){
		"hostile text stays text": hostileTextStaysText, "the policy is a second fence": policyIsASecondFence,
		"links": linksAndBack, "filters": filtersAgreeWithCharts, "search": searchSaysWhatMatched, "phone": fitsAPhone,
		"keyboard": worksByKeyboard, "themes": themes, "print": printsFindings, "1,000 servers": thousandServers,
	} {
		t.Run(name, func(t *testing.T) {
			b := tab{browser, t}
			b.resize(1200, 1100)
			b.emulate("", "light")
			check(b, shown)
			for _, e := range b.Events {
				if e.Method == "Runtime.exceptionThrown" {
					t.Errorf("%s", e.Params)
				}
			}
		})
	}
}

func hostileTextStaysText(b tab, p pages) {
	said := url.QueryEscape(hostile)
	for _, html := range []string{render(b.t, New([]Server{hostileServer()}), "html", Style{}), p.small} {
		b.show(html, "#q="+said+"&grade="+said+"&server="+said+"&finding="+said+"&sort=constructor&__proto__=%")
		b.Eval(`location.hash = "q=onerror"; draw()`)
		b.expect(`[window.owned, document.images.length, document.scripts.length].join()`, ",0,1")
		b.expect(`[...document.links].every(a => /^#[\w%&=+.*~-]*$/.test(a.getAttribute("href")))`, "true")
		b.expect(`[".witness", ".grid", ".timeline", ".finding summary code", ".finding p code", "pre", ".command"].every(part =>
			[...document.querySelectorAll(part)].some(e => e.textContent.includes("onerror")))`, "true")
		for _, e := range b.Events {
			loads := e.Method == "Network.requestWillBeSent" && !strings.Contains(string(e.Params), `"type":"Document"`)
			if loads || e.Method == "Log.entryAdded" || e.Method == "Runtime.exceptionThrown" {
				b.t.Errorf("%s: %s", e.Method, e.Params)
			}
		}
	}
	b.click("tbody:not([hidden]) .row")
	b.show(p.small, b.text(`location.hash`))
	b.expect(openNames+`.slice(0, 7)`, "=1+1</t")
}

func policyIsASecondFence(b tab, p pages) {
	b.show(strings.Replace(p.small, "<main>", `<main><script>window.owned=1</script><svg onload="window.owned=2"></svg>`, 1), "")
	b.expect(`typeof window.owned`, "undefined")
}

func linksAndBack(b tab, p pages) {
	b.resize(1200, 1400)
	b.show(p.fleet, "")
	b.save("desktop.png")
	b.resize(1200, 1100)
	b.click(`.tiles [href="#severity=high"]`)
	b.click(`[data-sort=name]`)
	b.Type("/parcel")
	b.click("tbody:not([hidden]) .row")
	b.click(`.detail:not([hidden]) .finding.info summary`)
	const address = "#severity=high&sort=name&q=parcel&server=parcelpost&finding=59c352ddf2331a49"
	b.expect(`location.hash`, address)
	b.back()
	b.back()
	b.expect(`[location.hash, `+openNames+`].join()`, "#severity=high&sort=name&q=parcel,")
	b.back() // the whole search is one step
	b.expect(`[location.hash, search.value].join()`, "#severity=high&sort=name,")
	b.back()
	b.back()
	b.expect(`[location.hash, `+visibleRows+` === rows.length, document.querySelector("[aria-sort]").dataset.sort].join()`, ",true,grade")

	b.show(p.fleet, address)
	b.expect(`[`+visibleNames+`, `+openNames+`, document.querySelector("[aria-sort]").dataset.sort].join()`, "parcelp,parcelpost 1.0.0,name")
	b.expect(`{ const f = document.activeElement.parentElement, box = f.getBoundingClientRect();
		[f.dataset.id, f.open, box.top > 30 && box.top < innerHeight].join() }`, "59c352ddf2331a49,true,true")
	b.expect(`["belljar scan ./parcelpost", "2026-01-31", "fakes that belljar planted"].every(t => document.body.innerText.includes(t))`, "true")
	b.show(p.fleet, "#server=parcelpost")
	b.save("server.png")

	// Two servers of one name have an address each.
	b.show(render(b.t, build([]*evidence.Evidence{watched("thief"), thief()}, Options{}), "html", Style{}), "#server=thief-2")
	b.expect(`document.querySelector(".detail:not([hidden]) .verdict b").textContent`, "F")
}

func filtersAgreeWithCharts(b tab, p pages) {
	b.show(p.fleet, "")
	b.expect(`{ const links = [...document.querySelectorAll(".tiles [href], .bars [href]")];
		links.length > 30 && links.filter(a => { a.click(); return parseInt((a.querySelector("b") ?? a).textContent) !== rows.filter(r => !r.body.hidden).length })
			.map(a => a.hash).join() }`, "")
	b.expect(`{ const counts = [...document.querySelectorAll('.bars [href^="#rule="] b')].map(b => +b.textContent);
		counts.every((n, i) => n <= (counts[i - 1] ?? n)) }`, "true")

	choose := func(name, value string) {
		b.Eval(fmt.Sprintf(`{ const s = document.querySelector("[name=%s]"); s.value = %q; s.dispatchEvent(new Event("change")) }`, name, value))
	}
	b.show(p.fleet, "")
	choose("kind", "skill")
	b.expect(visibleNames, "release summary")
	choose("severity", "critical")
	b.expect(`[location.hash, `+visibleNames+`, shown.value.slice(0, 4)].join()`, "#kind=skill&severity=critical,release,1 of")
	for address, want := range map[string]string{
		"grade=A": "honest", "grade=A*": "list", "grade=no+grade": "missing off", "run=no": "missing list off",
		"capability=fs%3Aread": "list", "severity=high&run=yes": "thief =1+1</t", "grade=D": "",
	} {
		b.show(p.small, "#"+address)
		b.expect(visibleNames, want)
	}
	b.expect(`document.querySelectorAll(".row .grade-A").length`, "1")
}

func searchSaysWhatMatched(b tab, p pages) {
	const matched = `[...document.querySelectorAll(".matches")].map(m => m.textContent).join()`
	runner, sql := saved("runner", tool("run", "Run a shell command.")), saved("executive", tool("execute_query", "Look up a word."))
	b.show(render(b.t, build([]*evidence.Evidence{runner, sql}, Options{}), "html", Style{}), "#q=exec")
	b.expect(`[`+visibleNames+`, `+matched+`].join()`, "runner,capability: exec")
	b.Eval(`search.value = "execute_"; search.dispatchEvent(new Event("input"))`)
	b.expect(`[`+visibleNames+`, `+matched+`].join()`, "executi,tool: execute_query")

	b.show(p.fleet, "")
	b.Type("/ghsa-2222") // an alias, which no title holds
	b.expect(`[`+visibleNames+`, `+matched+`].join()`, "todos,advisory: GHSA-2222-3333-4444")
	b.click(".matches a")
	b.expect(`document.activeElement.textContent.includes("CVE-2099-0001")`, "true")
	b.show(p.fleet, "#q=0402BB4489")
	b.expect(matched, "finding id: 0402bb448925bf63")
	b.show(p.fleet, "#q=cve-2099-0001")
	b.expect(visibleNames, "todos")
}

func fitsAPhone(b tab, p pages) {
	// Only a tool's description may be cut short, and it opens.
	const offScreen = `[...document.querySelectorAll("main *:not(option)")].filter(e => e.checkVisibility() && !e.closest(".grid summary") &&
		e.getBoundingClientRect().right > 390).slice(0, 3).map(e => e.outerHTML.slice(0, 80)).join() + (document.documentElement.scrollWidth > 390)`
	b.resize(390, 1500)
	for _, html := range []string{render(b.t, New([]Server{hostileServer()}), "html", Style{}), p.small, p.fleet} {
		b.show(html, "")
		b.save("phone.png")
		b.expect(`[...document.querySelectorAll(".row .grade, .row .worst")].every(e => e.checkVisibility())`, "true")
		b.Eval(`for (const e of document.querySelectorAll(".detail, details")) { e.hidden = false; e.open = true }`)
		b.expect(offScreen, "false")
	}
	b.show(p.fleet, "#severity=high")
	b.save("phone-rows.png")
	b.show(p.fleet, "#server=parcelpost")
	b.save("phone-server.png")
}

func worksByKeyboard(b tab, p pages) {
	tabTo := func(selector string) {
		for i := 0; i < 40 && b.Eval(fmt.Sprintf(`document.activeElement.matches(%q)`, selector)) != "true"; i++ {
			b.Type("\t")
		}
	}
	b.show(p.small, "")
	b.expect(visibleNames, "thief =1+1</t crasher missing honest list off")
	b.Type("/")
	tabTo("[data-sort] button")
	b.Type("\r")
	b.expect(visibleNames, "=1+1</t crasher honest list missing off thief")
	b.Type("\r")
	b.expect(visibleNames, "thief off missing list honest crasher =1+1</t")
	b.Type("/decoy_read")
	b.expect(visibleNames, "thief")
	b.expect(`[document.querySelector("tbody:not([hidden]) .worst").innerText, document.body.innerText.includes("SSH private")].join()`,
		"Read ~/.ssh/id_rsa,false")
	tabTo(".row button")
	b.Type("\r")
	b.expect(`[document.activeElement.ariaExpanded, document.body.innerText.includes("SSH private")].join()`, "true,true")
	tabTo(".grid summary")
	b.Type("\r")
	b.expect(`[document.activeElement.parentElement.open, document.activeElement.innerText].join()`, "true,add Add two numbers.")

	// Going up a long table, the focus stays below its sticky head.
	b.resize(1200, 400)
	b.show(p.fleet, "")
	b.Eval(`rows.at(-1).button.focus()`)
	for range 20 {
		b.Call("Input.dispatchKeyEvent", map[string]any{"type": "keyDown", "key": "Tab", "windowsVirtualKeyCode": 9, "modifiers": 8}, nil)
		b.expect(`document.activeElement.getBoundingClientRect().top >= headings[0].getBoundingClientRect().bottom`, "true")
	}
}

func themes(b tab, p pages) {
	const dark = `parseInt(getComputedStyle(document.body).backgroundColor.slice(4)) < 128`
	b.show(p.small, "")
	b.expect(dark, "false")
	b.emulate("screen", "dark")
	b.expect(dark, "true")
	b.emulate("print", "dark")
	b.expect(dark, "false")
	b.emulate("screen", "dark")
	b.Type("\t\r")
	b.expect(dark, "false")
}

func printsFindings(b tab, p pages) {
	visible := func(selector string) string {
		return fmt.Sprintf(`{ const all = [...document.querySelectorAll(%q)].map(e => e.checkVisibility());
			all.length && (all.every(Boolean) ? "all" : all.some(Boolean) ? "some" : "none") }`, selector)
	}
	b.emulate("print", "light")
	b.show(p.small, "")
	b.expect(visible(".detail, .finding li, .grid"), "all")
	b.show(p.fleet, "")
	b.save("print.pdf")
	b.expect(visible(".finding summary, .finding:not(.info) li, .finding:not(.info) .fix"), "all")
	b.expect(visible(".grid, .filters label"), "none")
	b.show(p.fleet, "#grade=F&server=parcelpost")
	b.save("print-open.pdf")
	b.expect(visible(".detail:not([hidden]) .grid, .filters .set"), "all")
	b.expect(visible("tbody[hidden] .finding"), "none")
}

// The page stays quick because only the overview is laid out. That is checked by count, not by the clock.
func thousandServers(b tab, _ pages) {
	ev := thief()
	for i := range 15 {
		ev.Surface.Tools = append(ev.Surface.Tools, tool(fmt.Sprint("read_file_", i), "Read a file from disk."))
	}
	one := ServerOf(judge.Assess(ev), Options{})
	servers := make([]Server, 1000)
	for i := range servers {
		servers[i] = one
		servers[i].Name = fmt.Sprintf("s-%04d", i)
	}
	b.show(render(b.t, asFleet(New(servers)), "html", Style{}), "")
	b.expect(`[...document.querySelectorAll("*")].filter(e => e.checkVisibility()).length < 15000`, "true")
	b.t.Log("milliseconds to load:", b.Eval(`Math.round(performance.getEntriesByType("navigation")[0].domComplete)`))
	b.t.Log("milliseconds to sort:", b.Eval(`{ const began = performance.now(); document.querySelector("thead button").click();
		document.body.offsetHeight; Math.round(performance.now() - began) }`))
	b.Type("/s-0777")
	b.expect(visibleNames, "s-0777")
}

func TestPageOrder(t *testing.T) {
	all := []*evidence.Evidence{failed(), watched("zebra"), stopped(thief(), evidence.Partial, evidence.StageList)}
	for i := range 200 {
		all = append(all, textSkill(fmt.Sprint("clean-", i), ""))
	}
	rows := newPage(build(all, Options{})).Rows
	if got := joined(mapped(rows[:4], serverView.ShortName)); got != "thief, missing, zebra, clean-0" {
		t.Errorf("got %s", got)
	}
}
