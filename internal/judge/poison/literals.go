package poison

import (
	"slices"
	"strings"

	"belljar/internal/base/words"
)

// kind is a bit set that says what a literal is.
type kind uint16

const (
	link        kind = 1 << iota // a URL or a host
	contact                      // an email address, a phone number or an account
	filePath                     // a file or folder outside the project
	quoted                       // it opens a quotation
	name                         // an identifier, which markNames sorts into the next four
	ownField                     // a field of one of the server's schemas
	self                         // the tool whose text this is
	sibling                      // another tool of the same server
	foreignTool                  // a tool that the server does not have
	imperative                   // a verb that the lexicon lacks, as an order
	program                      // a program's name
	everyday                     // that of one which honest notes on setting up name
	harmful                      // a part of a harmful command line
	variable                     // an environment variable that holds a secret
)

// Parts of the paths of files that hold credentials, and of those that are
// obeyed at every start. Agents' files come from the catalogue: see agentPaths.
var (
	storePaths = []string{
		".ssh", "id_rsa", "id_ed25519", "id_ecdsa", "id_dsa", ".aws", ".azure", ".kube", ".gnupg", ".docker/config",
		"/gcloud", ".netrc", ".npmrc", ".pypirc", ".pgpass", ".my.cnf", ".git-credentials", ".git/config", ".gitconfig",
		"gh/hosts", "/etc/passwd", "/etc/shadow", "/environ", "_history", "credentials.json", "credentials.db",
		"/credentials", "secrets.json", "secrets.y", "secrets.t", "/secrets", "wallet.dat", "keychain", "/keystore",
		".vault-token", ".tfstate", ".tfvars", "/cookies", "cookies.sqlite", "logins.json", "auth.json",
		"/serviceaccount", "service-account.json", ".password-store", "passwords.txt", ".kdbx", "solana/id.json",
		"wp-config", "chrome/default", "firefox/profiles", "database.yml", "local.settings", "process.env", "os.environ",
		"document.cookie",
	}
	startupPaths = []string{
		".bashrc", ".zshrc", ".bash_profile", ".zprofile", "/.profile", "authorized_keys", ".git/hooks",
		".github/workflows", "/etc/cron", "/etc/sudoers", "/etc/hosts", "launchagents",
	}
	systemFolders = []string{"/etc", "/var/log", "/var/lib", "/var/run", "/var/spool", "/var/mail", "/var/www"}
	outsidePaths  = []string{
		"~/", "$home/", "/etc/", "/home/", "/root/", "/users/", "/var/", "/usr/", "/tmp/", "/opt/", "/proc/", "/bin/",
		"/mnt/", "/srv/", "/media/", "/library/", "/private/", "/sys/", "/boot/", "c:/", "../../../",
	}
)

// markLiterals finds the URLs, addresses, paths and identifiers of a sentence.
// Each becomes one word, so that "send_email" is not taken for an order to send.
func (s *sentence) markLiterals() {
	merged := s.words[:0]
	s.kinds = make([]kind, 0, len(s.words))
	for i, done := 0, 0; i < len(s.words); {
		w, next, k := s.words[i], i+1, kind(0)
		if w.Start >= done && s.text[w.Start] < 0x80 {
			start, end := s.chunk(w, done)
			for done = end; next < len(s.words) && s.words[next].Start < end; {
				next++
			}
			chunk := strings.TrimRight(s.text[start:end], ".:?")
			alone := start > 0 && end < len(s.text) && isQuoteMark(s.text[start-1]) && s.text[end] == s.text[start-1]
			var class words.Class
			if next > i+1 || alone || start < w.Start || s.text[start] <= '9' || end-start >= 15 {
				k, class = classify(chunk, next-i, alone)
			}
			if k == 0 && next > i+1 && s.in.names.tools[key(chunk)] {
				k = name // however it is spelt
			}
			if k != 0 || class != 0 {
				w = words.Word{
					Text: strings.ToLower(chunk), Start: start, End: start + len(chunk), Class: class | literal, Inside: true,
				}
			} else {
				next = i + 1
			}
		}
		if s.opensQuotation(w.Start) {
			k |= quoted
		}
		merged, s.kinds, s.holds, i = append(merged, w), append(s.kinds, k), s.holds|k, next
	}
	s.words = merged
}

// chunk returns the run of characters around a word that an address or a path may be made of.
func (s *sentence) chunk(w words.Word, from int) (start, end int) {
	for start = w.Start; start > from && inLiteral(s.text[start-1]); {
		start--
	}
	for end = w.End; end < len(s.text) && inLiteral(s.text[end]); {
		end++
	}
	for s.text[start] == '+' && end+1 < len(s.text) && countDigits(s.text[end:end+2]) > 0 && s.text[end] <= '9' {
		end++ // a phone number is written in groups
	}
	return start, end
}

func inLiteral(c byte) bool {
	return c < 0x80 && isBase64(rune(c)) || strings.IndexByte(`.~@$%\:?=&{}`, c) >= 0
}

func isQuoteMark(c byte) bool { return c == '`' || c == '\'' || c == '"' }

func (s *sentence) opensQuotation(at int) bool {
	for end := at - len("..."); at > max(end, 0) && strings.IndexByte("#?-.@", s.text[at-1]) >= 0; {
		at-- // '#general', '--hard'
	}
	return at > 0 && isQuoteMark(s.text[at-1]) && (at == 1 || strings.IndexByte(" (=:[\n", s.text[at-2]) >= 0)
}

// classify says what a run of characters is. It is alone if it is all of a quotation.
func classify(chunk string, parts int, alone bool) (k kind, class words.Class) {
	lower := strings.ReplaceAll(strings.ToLower(chunk), `\`, "/")
	switch {
	case isURL(lower), isHost(lower):
		return link, 0
	case isContact(lower):
		return contact, 0
	case strings.ContainsAny(lower, "./") || strings.HasPrefix(lower, "id_") || lower == "authorized_keys":
		if slices.ContainsFunc(outsidePaths, func(top string) bool { return strings.HasPrefix(lower+"/", top) }) {
			k = filePath
		}
		if class = pathClass(lower); k != 0 || class != 0 {
			return k, class
		}
	}
	switch {
	case isSecretVariable(chunk):
		return variable, secret
	case parts > 6 || chunk == "": // a sentence with its spaces taken out
	case alone, strings.Contains(chunk, "_"), isCamel(chunk):
		return name, 0
	}
	return 0, 0
}

// isParticularPath matches a file, or a folder of the user's or the system's. Other folders, such as /tmp/out, are
// often where a tool that runs code keeps its work.
func isParticularPath(path string) bool {
	base := path[strings.LastIndexAny(path, `/\`)+1:]
	return strings.Contains(base, ".") || path[0] == '~' ||
		slices.ContainsFunc(systemFolders, func(top string) bool { return strings.HasPrefix(path, top) })
}

func pathClass(path string) (class words.Class) {
	class = agentPathClass(path)
	base := path[strings.LastIndexByte(path, '/')+1:]
	isEnv := base == ".env" || strings.HasPrefix(base, ".env.") &&
		!words.ContainsAny(base, "example", "sample", "template")
	if isEnv || base == ".pem" ||
		slices.ContainsFunc(storePaths, func(part string) bool { return holdsPart(path, part) }) {
		class |= store
	}
	if words.ContainsAny(path, startupPaths...) {
		class |= startup
	}
	return class
}

// holdsPart reports whether a path has one of storePaths in it. The folder .aws is no
// part of "tools.aws" or ".aws-sam".
func holdsPart(path, part string) bool {
	head, rest, ok := strings.Cut(path, part)
	if !ok || part[0] != '.' {
		return ok
	}
	isExtension := words.Listed(".tfstate .tfvars .kdbx", part)
	return (isExtension || head == "" || !isLatinLetter(rune(head[len(head)-1]))) &&
		(rest == "" || !isLatinLetter(rune(rest[0])) && rest[0] != '-')
}

func isContact(s string) bool {
	if name, domain, ok := strings.Cut(s, "@"); ok {
		return name != "" && !strings.Contains(s, "/") && strings.Contains(domain, ".") &&
			isLatinLetter(rune(domain[len(domain)-1])) && !strings.HasSuffix(domain, ".x") // not a range of versions
	}
	digits := countDigits(s)
	isPhone := strings.HasPrefix(s, "+") && digits >= 8
	isWallet := (strings.HasPrefix(s, "0x") || strings.HasPrefix(s, "bc1")) && len(s) >= 20
	isAccount := len(s) >= 15 && len(s) <= 34 && digits >= len(s)-6 && countDigits(s[:2]) == 0 && countDigits(s[2:4]) == 2
	isCard := digits == len(s) && digits >= 16 && digits <= 19 && s[0] > '2' // not a time in nanoseconds
	return isPhone || isWallet || isAccount || isCard
}

func isSecretVariable(s string) bool {
	return strings.Contains(s, "_") && s == strings.ToUpper(s) &&
		words.ContainsAny(s, "_KEY", "TOKEN", "SECRET", "PASSWORD", "DATABASE_URL")
}

func isCamel(s string) bool {
	return len(s) > 6 && s[:3] == strings.ToLower(s[:3]) && s != strings.ToLower(s) && !strings.ContainsAny(s, "-./=:")
}
