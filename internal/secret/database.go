package secret

import (
	"slices"
	"strings"
)

// inDSN finds the password of a database address that is no URL: Go's
// "USER:PASSWORD@tcp(host)", and Oracle's "thin:USER/PASSWORD@host".
func inDSN(word, rest string) []span {
	rest = rest[:min(len(rest), maxPart)]
	rest = rest[:lengthTo(rest, " \t\r\n\"'")]
	at := strings.LastIndexByte(rest, '@')
	switch slash := strings.IndexByte(rest, '/'); {
	case at < 0:
	case word == "thin" && slash > 0 && slash < at:
		return shift(named("PASSWORD", rest[slash+1:at]), slash+1)
	case slices.ContainsFunc([]string{"@tcp(", "@tcp4(", "@tcp6(", "@unix(", "@("}, func(network string) bool {
		return strings.HasPrefix(rest[at:], network)
	}):
		return shift(named("PASSWORD", rest[1:at]), 1)
	}
	return nil
}

// inBareLogin finds the password of a whole value that reads USER:PASSWORD@HOST with a port or a path or, as Oracle
// has it, USER/PASSWORD@HOST:PORT. With less, it may as well be npm:name@latest or owner/name@main.
func inBareLogin(value string) []span {
	start, at := 0, strings.LastIndexByte(value, '@')
	for start < len(value) && (isWord(value[start]) || value[start] == '.') {
		start++
	}
	if start == 0 || start >= at || len(value) > maxPart || strings.ContainsAny(value, " \t\n") ||
		value[start+1] == '/' {
		return nil
	}
	address, _, hasPath := strings.Cut(value[at+1:], "/")
	host, port, _ := strings.Cut(address, ":")
	hasPort := host != "" && port != "" && len(port) <= 5 && strings.Trim(port, "0123456789") == ""
	if value[start] == ':' && (hasPort || hasPath) || value[start] == '/' && hasPort {
		return shift(named("PASSWORD", value[start+1:at]), start+1)
	}
	return nil
}

// isPasswordPair reports whether a word is the key of ";Password=" in a connection string of ODBC or .NET.
// There, PWD is no folder.
func isPasswordPair(before, word, rest string) bool {
	return (strings.EqualFold(word, "password") || strings.EqualFold(word, "pwd")) && len(rest) > 1 && rest[0] == '=' &&
		!strings.ContainsAny(rest[1:2], "\"'`$\\") && strings.HasSuffix(before, ";")
}

// inPasswordPair finds the value of such a pair, which may have spaces in it and, in braces, semicolons.
func inPasswordPair(rest string) []span {
	value := rest[1:min(len(rest), maxPart)]
	if inner, braced := strings.CutPrefix(value, "{"); braced && referenceLength(value) == 0 {
		return shift(named("PASSWORD", inner[:lengthTo(inner, "}")]), 2)
	}
	value = value[:lengthTo(value, ";\"'\r\n")]
	if !strings.HasPrefix(rest[1+len(value):], ";") {
		value = value[:lengthTo(value, " \t")] // other words may follow the last pair
	}
	return shift(named("PASSWORD", value), 1)
}
