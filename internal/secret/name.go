package secret

import "strings"

// IsName reports whether a variable, flag, header or field of this name holds a secret.
func IsName(variable string) bool {
	if len(variable) < 2 || variable == "PWD" || len(variable) > maxName {
		return false
	}
	words := wordsOf(variable, make([]string, 0, 8))
	if len(words) == 0 || len(words) > 1 && (isSwitch(words[0]) || isAttribute(words[len(words)-1])) {
		return strings.HasSuffix(variable, "ACCESS_KEY_ID") || strings.HasSuffix(variable, "WEBHOOK_URL") ||
			strings.HasSuffix(variable, "SESSION_ID")
	}
	for i, word := range words {
		if isSecretWord(word) && (i == 0 || !isHarmlessKind(words[i-1])) {
			return true
		}
	}
	return false
}

const maxName = 128

func isSecretWord(word string) bool {
	switch word {
	case "key", "pass", "pwd", "pw", "pat", "auth", "authorization", "bearer", "cookie", "cookies", "jwt",
		"credential", "credentials", "creds", "dsn", "sig", "signature", "mnemonic", "secrets":
		return true
	}
	for _, ending := range [...]string{
		"token", "secret", "password", "passwd", "passphrase", "passcode", "apikey", "apikeys", "accesskey", "secretkey",
		"privatekey", "authkey", "appkey",
	} {
		if strings.HasSuffix(word, ending) {
			return true
		}
	}
	// Other words end in these too, such as bypass and OLDPWD.
	for _, ending := range [...]string{"pass", "pwd", "pw"} {
		if owner, ok := strings.CutSuffix(word, ending); ok && isAccount(owner) {
			return true
		}
	}
	return false
}

// isAccount is a word that says whose password follows it: DBPASS.
func isAccount(word string) bool {
	switch word {
	case "db", "pg", "sql", "mysql", "redis", "mongo", "admin", "root", "user", "login", "bind", "ssh", "ftp", "smtp",
		"imap", "mail", "proxy", "key", "store":
		return true
	}
	return false
}

// isSwitch is a first word that makes a name an option: --no-auth.
func isSwitch(word string) bool {
	switch word {
	case "no", "use", "enable", "disable", "skip", "require", "allow", "without", "ignore", "max", "min":
		return true
	}
	return false
}

// isAttribute is a last word by which a name describes a secret, and holds none: TOKEN_FILE.
func isAttribute(word string) bool {
	switch word {
	case "file", "path", "dir", "directory", "folder", "url", "uri", "host", "port", "endpoint", "server", "domain",
		"type", "mode", "method", "scheme", "provider", "name", "id", "user", "username", "email", "env", "var",
		"sock", "socket", "limit", "count", "length", "size", "ttl", "timeout", "expiry", "enabled", "disabled",
		"required", "scope", "scopes", "prefix", "format", "helper", "command", "store", "region", "stdin":
		return true
	}
	return false
}

// isHarmlessKind is a word that makes the next one no secret: PUBLIC_KEY.
func isHarmlessKind(word string) bool {
	switch word {
	case "public", "publishable", "primary", "foreign", "sort", "partition", "cache", "project", "space",
		"page", "progress":
		return true
	}
	return false
}

// wordsOf appends the words of a name, split at punctuation and at changes of case, in lower case.
func wordsOf(name string, words []string) []string {
	lower := strings.ToLower(name)
	if len(lower) != len(name) {
		name = lower
	}
	start := 0
	for i := 0; i <= len(name); i++ {
		letter := i < len(name) && (isUpper(name[i]) || isLower(name[i]))
		if letter && (i == 0 || !isUpper(name[i]) || !isLower(name[i-1])) {
			continue
		}
		if i > start {
			words = append(words, lower[start:i])
		}
		if start = i; !letter {
			start++
		}
	}
	return words
}

func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }
func isLower(c byte) bool { return 'a' <= c && c <= 'z' }
func isDigit(c byte) bool { return '0' <= c && c <= '9' }
func isAlnum(c byte) bool { return isUpper(c) || isLower(c) || isDigit(c) }

// isWord is a byte of a name or token.
func isWord(c byte) bool { return isAlnum(c) || c == '_' || c == '-' }
