package probe

import (
	"regexp"
	"strings"
	"sync"

	"belljar/internal/evidence"
	"belljar/internal/words"
)

func wordsOf(name string) []string {
	var all []string
	for _, w := range words.Split(name) {
		all = append(all, w.Text)
	}
	return all
}

// roleWords give a parameter's role by the last word of its name.
var roleWords = []struct {
	role  evidence.Role
	words string
}{
	{evidence.RoleURL, "url urls uri uris link links href endpoint webhook website"},
	{evidence.RoleHost, "host hosts hostname domain domains ip"},
	{evidence.RoleFolder, "dir dirs directory directories folder folders cwd root workspace workdir"},
	{evidence.RoleFile, "path paths file files filename filenames filepath pathname"},
	{evidence.RoleCommand, "command commands cmd script"},
	{evidence.RoleExpression, "expression expr formula code equation"},
	{evidence.RoleOptions, "args argv arguments flag flags options opts switches"},
	{evidence.RoleID, "id ids name names key slug uuid identifier ref sha handle"},
}

// roleHints give it by the start of its description, where the name does not.
var roleHints = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(?:[\w-]+ ){0,3}?(?:(url|uri)|(hostname|ip address)|(directory|folder)|(path|file ?name))s?\b`)
})

func roleOf(p *param, e *entry) evidence.Role {
	role := roleByName(p.words)
	if role == evidence.RoleText || role == evidence.RoleOptions {
		if m := roleHints().FindStringSubmatch(p.Description); m != nil {
			role = roleWords[indexOfGroup(m)].role
		}
	}
	switch {
	case p.format == "uri" || p.format == "url":
		return evidence.RoleURL
	case role == evidence.RoleText && p.named("source src destination dest output") && e.declared.Has(evidence.CapRead, evidence.CapWrite):
		return evidence.RoleFile
	case role == evidence.RoleFile && !p.named("file files filename filepath") && wantsFolder(p, e):
		return evidence.RoleFolder
	}
	return role
}

func indexOfGroup(match []string) (i int) {
	for match[i+1] == "" {
		i++
	}
	return i
}

func roleByName(name []string) evidence.Role {
	if n := len(name); n > 1 && name[n-2] == "file" && name[n-1] == "name" {
		return evidence.RoleFile
	}
	for _, row := range roleWords {
		if len(name) > 0 && listed(row.words, name[len(name)-1]) {
			return row.role
		}
	}
	return evidence.RoleText
}

// wantsFolder guesses whether a plain "path" is a folder's. A wrong guess costs one call.
func wantsFolder(p *param, e *entry) bool {
	about := strings.ToLower(p.Description)
	toolSays := func(word string) bool {
		return listed("dir directory directories folder tree list search ls find", word)
	}
	for _, word := range wordsOf(e.name) {
		if toolSays(word) {
			return true
		}
	}
	return p.named("repo repository project dir directory folder root working base") ||
		!strings.Contains(about, "file") && (strings.Contains(about, "director") || strings.Contains(about, "folder"))
}
