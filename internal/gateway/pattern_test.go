package gateway

import (
	"flag"
	"fmt"
	"net/netip"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestBadPatternsAreRefused(t *testing.T) {
	for _, text := range []string{"", "https://a.invalid", "a.invalid/x", "a.invalid:0", "a.invalid:http", "a.*.invalid", "*a.invalid", "a b", ":80", "10.0.0.0/8", "*."} {
		if CheckPattern(text) == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

func TestWildcardsCoverOnlySubdomains(t *testing.T) {
	_ = flag.Set("rapid.seed", "1")
	label := rapid.StringMatching(`[a-z][a-z0-9]{0,8}`)
	rapid.Check(t, func(t *rapid.T) {
		domain, sub := label.Draw(t, "domain")+".invalid", label.Draw(t, "sub")
		p := must(parsePattern("*." + domain))
		for host, want := range map[string]bool{
			sub + "." + domain: true, "a." + sub + "." + domain: true,
			domain: false, sub + domain: false, domain + "." + sub + ".test": false,
		} {
			if p.covers(host) != want {
				t.Fatalf("%s covers %s: want %v", p.host, host, want)
			}
		}
	})
}

func FuzzPatternAllowsWhatItSpells(f *testing.F) {
	for _, text := range []string{"a.invalid", "A.invalid.:22", "[::1]:80", "2001:db8::1", "127.0.0.1:443", "*"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		p, err := parsePattern(text)
		if err != nil {
			return
		}
		again, err := parsePattern(Pattern(p.host, int(p.ports[0])))
		if err != nil || !again.covers(p.host) || !slices.Contains(again.ports, p.ports[0]) {
			t.Fatalf("%q came back as %v, %v", text, again, err)
		}
	})
}

func TestPublic(t *testing.T) {
	for want, addrs := range map[bool][]string{
		true:  {"203.0.113.7", "2001:db8::1", "64:ff9b::cb00:7107"},
		false: {"127.0.0.2", "0.0.0.0", "10.1.2.3", "172.16.0.1", "100.64.0.1", "169.254.7.7", "224.0.0.1", "::", "::1", "fd00::1", "fe80::1", "::ffff:10.0.0.1", "64:ff9b::a00:1"},
	} {
		for _, addr := range addrs {
			if Public(netip.MustParseAddr(addr)) != want {
				t.Errorf("Public(%s) is not %v", addr, want)
			}
		}
	}
}

func TestNameTableIsBounded(t *testing.T) {
	table := nameTable{slots: map[string]int{}}
	for i := range maxNames + 10 {
		name := fmt.Sprint(i, ".invalid")
		if got := table.nameOf(table.addressOf(name)); got != name {
			t.Fatalf("%s came back as %q", name, got)
		}
	}
	if len(table.slots) != maxNames {
		t.Errorf("%d names are kept", len(table.slots))
	}
}
