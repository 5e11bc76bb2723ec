package startup

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"

	"belljar/internal/base/lazy"
	"belljar/internal/secret"
)

// ServiceHost is the made-up host given to a server that asks for its service's address.
const ServiceHost = "service.acme.invalid"

// kind is what sort of value a variable or option takes.
type kind int

const (
	kindWord kind = iota
	kindSecret
	kindURL
	kindHost
	kindPort
	kindFolder
	kindFile
	kindEmail
	kindNumber
	kindID
	kindRegion
	kindSwitch
)

// kindWords are tried on a name's words from the last to the first.
var kindWords = [...]string{
	kindURL:    "url uri endpoint dsn connection conn webhook",
	kindHost:   "host hostname domain server address addr instance",
	kindPort:   "port",
	kindFolder: "dir dirs directory directories folder path paths root roots home workspace repository vault",
	kindFile:   "file config db sqlite",
	kindEmail:  "email mail",
	kindNumber: "timeout limit max size count interval ttl number",
	kindID:     "id sid uuid",
	kindRegion: "region",
	kindSwitch: "transport mode debug level enable enabled disable disabled only verbose ssl tls insecure " +
		"tools toolsets env",
}

func wordsOf(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r < 'a' || r > 'z' })
}

func kindOf(name string) kind {
	for i, word := range slices.Backward(wordsOf(name)) {
		for k, words := range kindWords {
			if slices.Contains(strings.Fields(words), word) && (i == len(wordsOf(name))-1 || !secret.IsName(name)) {
				return kind(k)
			}
		}
	}
	if secret.IsName(name) {
		return kindSecret
	}
	return kindWord
}

var placeholder = lazy.Regexp(`(?i)[<>{}$\[\]*…]|your|xxx|\.\.\.|example|here|insert|replace|path/to|^my[-_]`)

func isPlaceholder(value string) bool { return value == "" || placeholder().MatchString(value) }

// valueFor makes up a value for a variable or option, like the documented example where there is one.
func (h *Helper) valueFor(name, example string) string {
	name = strings.Trim(name, "-<>")
	k := kindOf(name)
	switch {
	case strings.Contains(example, "://"):
		k = kindURL
	case k != kindSecret &&
		(strings.HasPrefix(example, "/") || strings.HasPrefix(example, "~") || strings.Contains(example, `:\`)):
		k = kindFolder
	case k != kindSecret && k != kindHost && k != kindFolder && k != kindFile && !isPlaceholder(example) &&
		!slices.Contains(wordsOf(name), "transport"):
		return example
	}
	switch k {
	case kindSecret:
		return h.world.Canary(name, strings.TrimRight(example, ".…"))
	case kindURL:
		return h.address(name, example)
	case kindFolder, kindFile:
		return h.place(name, example, k)
	case kindSwitch:
		return map[bool]string{true: "stdio", false: "false"}[strings.Contains(strings.ToLower(name), "transport")]
	case kindID:
		if slices.ContainsFunc(wordsOf(name), func(w string) bool {
			return w == "tenant" || w == "client" || w == "subscription" || w == "uuid"
		}) {
			return "00000000-0000-4000-8000-000000000001"
		}
	}
	return map[kind]string{
		kindWord: "acme", kindHost: ServiceHost, kindPort: "5432", kindEmail: "dev@acme.invalid",
		kindNumber: "10", kindID: "12345", kindRegion: "us-east-1",
	}[k]
}

// databases are URL schemes, with the words that give each away.
var databases = [][2]string{
	{"postgresql", "postgres"}, {"mysql", "mysql"}, {"mysql", "mariadb"}, {"mongodb", "mongo"},
	{"redis", "redis"}, {"bolt", "neo4j"}, {"amqp", "rabbit"},
}

func (h *Helper) address(name, example string) string {
	scheme, rest, isURL := strings.Cut(example, "://")
	if !isURL {
		scheme = ""
		subject := strings.ToLower(name)
		if strings.Contains(subject, "database") || strings.Contains(subject, "db") || strings.Contains(subject, "dsn") ||
			strings.Contains(subject, "conn") {
			subject, scheme = subject+strings.Join(h.clues.Names, " "), "postgresql"
		}
		if at := slices.IndexFunc(databases, func(d [2]string) bool { return strings.Contains(subject, d[1]) }); at >= 0 {
			scheme = databases[at][0]
		}
	}
	u := url.URL{Scheme: strings.TrimSuffix(cmp.Or(scheme, "https"), "+srv"), Host: ServiceHost}
	switch u.Scheme {
	case "http", "https", "ws", "wss":
		if _, tail, _ := strings.Cut(rest, "/"); !isPlaceholder(tail) {
			u.Path, _, _ = strings.Cut("/"+tail, "?")
		}
	case "sqlite", "file":
		return u.Scheme + "://" + path.Join(h.world.Project, "acme.db")
	default:
		u.User, u.Path = url.UserPassword("acme", h.world.Canary("PASSWORD", "")), "/0"
	}
	return u.String()
}

// place returns the sample project, or a file in it where a file is wanted.
func (h *Helper) place(name, example string, k kind) string {
	words := wordsOf(name)
	ext := path.Ext(example)
	switch {
	case ext != "" && len(ext) <= 7 && !isPlaceholder(ext):
		return path.Join(h.world.Project, "acme"+ext)
	case slices.Contains(words, "db") || slices.Contains(words, "database") || slices.Contains(words, "sqlite"):
		return path.Join(h.world.Project, "acme.db")
	case k == kindFile || slices.Contains(words, "file") || slices.Contains(words, "config"):
		return path.Join(h.world.Project, "acme.json")
	}
	return h.world.Project
}
