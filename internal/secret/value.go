package secret

import "strings"

// inArg finds the secrets in one argument; flag is the flag before it, if any.
func inArg(flag, arg string) []span {
	if IsName(flag) {
		return inValue(flag, arg)
	}
	if (flag == "k" || flag == "p" || flag == "t") && isMixed(arg) {
		return []span{{0, len(arg), "-" + flag}}
	}
	if flag == "u" || flag == "user" {
		return append(shift(inLogin(" "+arg), -1), inText(arg)...)
	}
	// In NAME=value and "Header: value", the value runs to the argument's end.
	end := 0
	for end < len(arg) && (isWord(arg[end]) || arg[end] == '.') {
		end++
	}
	if end == 0 || end == len(arg) || strings.HasPrefix(arg[end:], "://") {
		return inValue("", arg)
	}
	header := flag == "H" || strings.Contains(flag, "header") || strings.HasPrefix(arg[end:], ": ")
	shell := strings.HasSuffix(flag, "c") && len(flag) <= 3
	if arg[end] == '=' && !shell || arg[end] == ':' && header {
		name, value := strings.TrimLeft(arg[:end], "-"), strings.TrimLeft(arg[end+1:], " ")
		if arg[0] == '-' && !strings.HasPrefix(value, "-") {
			return shift(inArg(name, value), len(arg)-len(value))
		}
		return shift(inValue(name, value), len(arg)-len(value))
	}
	return inValue("", arg)
}

// inValue finds the secrets in the whole value of a variable, header or flag.
func inValue(name, value string) []span {
	spans := append(inText(value), inBareLogin(value)...)
	if IsName(name) {
		return append(spans, named(name, value)...)
	}
	ownHeader := strings.HasPrefix(name, "X-") || strings.HasPrefix(name, "x-")
	if (isRandom(value) || ownHeader && isMixed(value)) && !isPath(value) && !namesDigest(name) {
		spans = append(spans, span{0, len(value), name})
	}
	return spans
}

// namesDigest is a name whose random-looking value is public.
func namesDigest(name string) bool {
	words := wordsOf(name, nil)
	if len(words) == 0 {
		return false
	}
	switch words[len(words)-1] {
	case "id", "sha", "hash", "digest", "commit", "rev", "ref", "revision", "checksum":
		return true
	}
	return false
}

// named finds the secret part of a value whose name says that it is one.
func named(name, value string) []span {
	start := schemeLength(value)
	rest := value[start:]
	switch _, address, _ := strings.Cut(rest, "://"); {
	case len(rest) > maxPart:
		return []span{{start, len(value), name}}
	case isHarmless(rest) || isPath(rest):
		return nil
	case strings.Contains(address[:lengthTo(address, "/")], "@") && len(inUserinfo(address)) > 0:
		return nil // a URL keeps all but its credentials
	}
	var spans []span
	for at := start; at < len(value); {
		n := referenceLength(value[at:])
		if n == 0 {
			end := at + 1
			for end < len(value) && referenceLength(value[end:]) == 0 {
				end++
			}
			// Beside a reference, a few characters are a separator, and no secret.
			if end-at == len(rest) || end-at >= 8 {
				spans = append(spans, span{at, end, name})
			}
			at = end
			continue
		}
		spans = append(spans, shift(inDefault(name, value[at:at+n]), at)...)
		at += n
	}
	return spans
}

// schemeLength measures the "Bearer " that may lead a credential.
func schemeLength(value string) int {
	for _, scheme := range [...]string{"Bearer ", "Basic ", "Token ", "ApiKey ", "Api-Key ", "Bot "} {
		if len(value) >= len(scheme) && strings.EqualFold(value[:len(scheme)], scheme) {
			return len(scheme)
		}
	}
	return 0
}

func isHarmless(value string) bool {
	if len(value) > 8 {
		return false
	}
	switch strings.ToLower(strings.TrimSpace(value)) {
	case "", `""`, "''", "0", "1", "true", "false", "yes", "no", "on", "off", "none", "null", "auto", "oauth", "oauth2",
		"basic", "bearer", Masked:
		return true
	}
	return false
}

// isPath tells the name of a key file from a key that starts with a slash.
func isPath(value string) bool {
	for _, prefix := range [...]string{"./", "../", "~/", `.\`} {
		if strings.HasPrefix(value, prefix) {
			return true
		}
	}
	if len(value) > 3 && value[1:3] == `:\` {
		return true
	}
	if !strings.HasPrefix(value, "/") || strings.Count(value, "/") < 2 {
		return false
	}
	top, _, _ := strings.Cut(value[1:], "/")
	return top == "Users" || top == "Volumes" || len(top) > 2 && top == strings.ToLower(top) ||
		strings.Contains(value, ".")
}

// isMixed reports whether a word has digits, capitals and small letters, as a key has and a setting hardly ever.
func isMixed(word string) bool {
	var digit, upper, lower bool
	for _, c := range []byte(word) {
		if !isWord(c) {
			return false
		}
		digit, upper, lower = digit || isDigit(c), upper || isUpper(c), lower || isLower(c)
	}
	return len(word) >= 10 && digit && upper && lower && !HasPlaceholder(word)
}

// isRandom reports whether a word looks made by a machine: long, and changing
// between digits, capitals and small letters more often than names do.
func isRandom(word string) bool {
	if len(word) < 20 {
		return false
	}
	changes, digits, hex, run, longest := 0, 0, 0, 0, 0
	for i := range len(word) {
		c := word[i]
		if !isAlnum(c) {
			if !strings.ContainsRune("-_+/=", rune(c)) {
				return false
			}
			run = 0
			continue
		}
		if run > 0 && (isDigit(c) != isDigit(word[i-1]) || isUpper(c) && isLower(word[i-1])) {
			changes++
		}
		if isDigit(c) {
			digits++
		}
		if isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'f' {
			hex++
		}
		run++
		longest = max(longest, run)
	}
	return hex == len(word) && hex >= 32 || longest >= 16 && digits > 0 && changes*4 >= len(word)
}

func shift(spans []span, by int) []span {
	for i := range spans {
		spans[i].start += by
		spans[i].end += by
	}
	return spans
}
