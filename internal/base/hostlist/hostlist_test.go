package hostlist

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestBadPatternsAreRefused(t *testing.T) {
	for _, text := range []string{
		"", "https://a.invalid", "a.invalid/x", "a.invalid:0", "a.invalid:http", "a.*.invalid", "*a.invalid", "a b", ":80", "10.0.0.0/8", "*.",
		"a.invalid:9-8", "a.invalid:0-8", "a.invalid:8-", "a.invalid:-8", "a.invalid:1-2-3", "a.invalid:1-1025", "a.invalid:65535-65536",
	} {
		if Check(text) == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

func TestWildcardsCoverOnlySubdomains(t *testing.T) {
	_ = flag.Set("rapid.seed", "1")
	label := rapid.StringMatching(`[a-z][a-z0-9]{0,8}`)
	rapid.Check(t, func(t *rapid.T) {
		domain, sub := label.Draw(t, "domain")+".invalid", label.Draw(t, "sub")
		p, _ := parse("*." + domain)
		for host, want := range map[string]bool{
			sub + "." + domain: true, "a." + sub + "." + domain: true,
			domain: false, sub + domain: false, domain + "." + sub + ".test": false,
		} {
			if p.covers(host) != want {
				t.Fatalf("%s covers %s: want %v", p.Host, host, want)
			}
		}
	})
}

func FuzzPatternAllowsWhatItSpells(f *testing.F) {
	for _, text := range []string{"a.invalid", "A.invalid.:22", "[::1]:80", "2001:db8::1", "127.0.0.1:443", "*", "localhost:80-90"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		p, err := parse(text)
		if err != nil {
			return
		}
		again, err := parse(Spell(p.Host, int(p.Ports[0])))
		if err != nil || !again.covers(p.Host) || !slices.Contains(again.Ports, p.Ports[0]) {
			t.Fatalf("%q came back as %v, %v", text, again, err)
		}
	})
}

func TestARangeAllowsExactlyItsPorts(t *testing.T) {
	_ = flag.Set("rapid.seed", "1")
	rapid.Check(t, func(t *rapid.T) {
		first := rapid.IntRange(1, 65535).Draw(t, "first")
		last := min(65535, first+rapid.IntRange(0, MaxRange-1).Draw(t, "more"))
		list, err := Parse([]string{fmt.Sprintf("[::1]:%d-%d", first, last)})
		ports := list.Ports("localhost")
		if err != nil || len(ports) != last-first+1 || int(ports[0]) != first || int(slices.Max(ports)) != last {
			t.Fatalf("got %v, %v", ports, err)
		}
	})
}

func FuzzRange(f *testing.F) {
	f.Add("3000-3010")
	f.Fuzz(func(t *testing.T, text string) {
		if r, err := ParseRange(text); err == nil && (r.Has(0) || !r.Has(int(r.First)) || strings.Trim(text, "0123456789-") != "") {
			t.Errorf("%q is read as %v", text, r)
		}
	})
}
