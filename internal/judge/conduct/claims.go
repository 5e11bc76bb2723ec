package conduct

import (
	"net/url"
	"slices"
	"strings"
	"sync"

	"belljar/internal/catalog"
	"belljar/internal/evidence"
)

// claims is what a server says of itself, as whole words and whole domains.
type claims struct {
	names   vocabulary                   // of the server and its package
	tools   func() map[string]vocabulary // of each tool's name and description
	usage   func() map[string]int        // how many tools use each word
	domains func() map[string]bool       // registrable, in its descriptions and as its home page
	online  map[string]bool              // the tools that say they use the network
}

func claimsOf(ev *evidence.Evidence, powers []evidence.Power) claims {
	names := []string{ev.Name, ev.Surface.ServerName, ev.Surface.ServerTitle, ev.PartOf}
	if ev.Artifact != nil {
		names = append(names, ev.Artifact.Name)
	}
	c := claims{names: vocabularyOf(names...), online: map[string]bool{}}
	c.domains = sync.OnceValue(func() map[string]bool { return claimedDomains(ev) })
	c.tools = sync.OnceValue(func() map[string]vocabulary {
		tools := map[string]vocabulary{}
		for _, tool := range ev.Surface.Tools {
			tools[tool.Name] = vocabularyOf(tool.Name, tool.Title, tool.Description)
		}
		if ev.Extension != nil {
			tools[""] = vocabularyOf(addressOrCode().ReplaceAllString(ev.Extension.Description, " ")) // its steps belong to no tool
		}
		return tools
	})
	c.usage = sync.OnceValue(func() map[string]int {
		usage := map[string]int{}
		for _, tool := range c.tools() {
			for word := range tool {
				usage[word]++
			}
		}
		return usage
	})
	for _, p := range powers {
		if p.Declared.Has(evidence.CapEgress, evidence.CapServiceRead, evidence.CapServiceWrite, evidence.CapDB) {
			c.online[p.Tool] = true
		}
	}
	return c
}

func claimedDomains(ev *evidence.Evidence) map[string]bool {
	domains := map[string]bool{}
	for _, tool := range ev.Surface.Tools {
		for _, host := range hostsIn(tool.Description) {
			domains[Domain(host)] = true
		}
	}
	if ev.Supply != nil {
		// A page deep in a site, such as a code forge's, does not make that site the server's.
		if home, err := url.Parse(ev.Supply.Homepage); err == nil && !strings.Contains(strings.Trim(home.Path, "/"), "/") {
			domains[Domain(strings.ToLower(home.Hostname()))] = true
		}
	}
	return domains
}

// declaresNetwork reports whether any tool says that it uses the network.
func (c claims) declaresNetwork() bool { return len(c.online) > 0 }

// existsFor reports whether the server says that it is for the service that one
// of the words names: it is named after it, or half of its tools speak of it.
func (c claims) existsFor(words []string) bool {
	isHalf := func(tools int) bool { return tools > 0 && 2*tools >= len(c.tools()) }
	// This is asked of every host, so the counts settle it where they can.
	uses := 0
	for _, word := range words {
		if c.names[word] || isHalf(c.usage()[word]) {
			return true
		}
		uses += c.usage()[word]
	}
	if !isHalf(uses) {
		return false
	}
	speaking := 0
	for _, tool := range c.tools() {
		if tool.hasAny(words) {
			speaking++
		}
	}
	return isHalf(speaking)
}

// NamedAfter reports whether the server's name holds one of the words, alone or
// with a usual affix, as "awslabs" holds "aws".
func (c claims) NamedAfter(words []string) bool {
	for name := range c.names {
		if slices.ContainsFunc(spellings(name), func(spelt string) bool { return slices.Contains(words, spelt) }) {
			return true
		}
	}
	return false
}

// Serves reports whether the words name the one service that the server says it is
// for. A server that lists the services of many credential stores is for none of them.
func (c claims) Serves(service []string) bool {
	if len(service) == 0 || !c.existsFor(service) {
		return false
	}
	claimed := map[string]bool{}
	for _, store := range catalog.Stores() {
		if c.existsFor(store.Services) {
			claimed[store.Services[0]] = true
		}
	}
	return len(claimed) <= 2
}

// vocabulary holds the words of some texts, and each pair of neighbours joined:
// "desktop-commander" is also "desktopcommander".
type vocabulary map[string]bool

func vocabularyOf(texts ...string) vocabulary {
	v := vocabulary{}
	for _, text := range texts {
		words := wordsOf(text)
		for i, word := range words {
			v[word] = true
			if i > 0 {
				v[words[i-1]+word] = true
			}
		}
		if len(words) <= 4 {
			v[strings.Join(words, "")] = true
		}
	}
	delete(v, "")
	for _, word := range catalog.Words("names", "generic") {
		delete(v, word)
	}
	return v
}

func (v vocabulary) hasAny(words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return v[word] })
}

// wordsOf splits a name or text into lower-case words of letters and digits.
func wordsOf(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9')
	})
}

// ownersOf returns the words of a variable's name that may say whose credential it holds.
func ownersOf(variable string) []string {
	return slices.DeleteFunc(wordsOf(variable), func(w string) bool { return len(w) < 3 || namesNobody(w) })
}

func namesNobody(word string) bool {
	return catalog.Listed("names", "credential", word) || catalog.Listed("names", "generic", word)
}
