package secret

import "strings"

// maxPart bounds how far ahead one word makes the search look, which keeps it linear on hostile text.
const maxPart = 1024

// inText finds the secrets in free text, in one pass over its words.
func inText(text string) []span {
	var spans []span
	urlEnd := 0
	for at := 0; at < len(text); {
		if !isWord(text[at]) {
			at++
			continue
		}
		end := at
		for end < len(text) && isWord(text[end]) {
			end++
		}
		word, rest := text[at:end], text[end:]
		from, to := referenceAround(text, at)
		variable, operator, defaultAt := splitReference(text[from:to])
		if to > from && strings.HasPrefix(text[to:], ":") {
			spans = append(spans, shift(inDSN("", text[to:]), to)...) // the reference stands for the user
		}
		switch {
		case strings.HasPrefix(rest, "://"):
			spans = append(spans, shift(inUserinfo(rest[3:]), end+3)...)
			if end >= urlEnd && (strings.HasPrefix(word, "http") || strings.HasPrefix(word, "ws")) {
				urlEnd = end + lengthTo(rest, " \t\r\n\"'<>")
			}
		case word == "-----BEGIN" && strings.Contains(rest[:min(len(rest), 40)], "PRIVATE KEY"):
			end += keyBlockLength(rest)
			spans = append(spans, span{at, end, "PRIVATE_KEY"})
		case strings.Contains(word, placeholderPrefix):
			spans = append(spans, span{at + strings.Index(word, placeholderPrefix), end, ""})
		case kindOf(word) != nil:
			end += tokenTail(rest)
			spans = append(spans, span{at, end, ""})
		case operator != 0:
			// What follows the name in ${TOKEN:-} is no value, unless it is a default.
			if IsName(variable) {
				spans = append(spans, shift(inDefault(variable, text[from:to]), from)...)
			}
			end = from + defaultAt
		case at < urlEnd && isKeyInURL(text[at-1], word):
			spans = append(spans, span{at, end, ""})
		case isPasswordPair(text[:at], word, rest):
			spans = append(spans, shift(inPasswordPair(rest), end)...)
		case word == "-u" || word == "--user":
			spans = append(spans, shift(inLogin(rest), end)...)
		case to == from && strings.HasPrefix(rest, ":") && inDSN(word, rest) != nil:
			spans = append(spans, shift(inDSN(word, rest), end)...)
		case at > 0 && text[at-1] == '/' && strings.HasPrefix(rest, ":") && !strings.HasPrefix(rest, ": "):
			// A volume or an image, whose last name may be any word: /srv/token:/data.
		default:
			found := afterName(word, rest, at < urlEnd)
			spans = append(spans, shift(found, end)...)
			if len(found) > 0 {
				end = found[len(found)-1].end
			}
		}
		at = end
	}
	return spans
}

// inUserinfo finds the password in what follows a URL's "://". A user with no
// password is a token if it is long.
func inUserinfo(rest string) []span {
	rest = rest[:min(len(rest), maxPart)]
	rest = rest[:lengthTo(rest, " \t\r\n\"<>")]
	at := strings.LastIndexByte(rest[:lengthTo(rest, "/")], '@')
	if later := strings.LastIndexByte(rest, '@'); at >= 0 && later > at && rest[later-1] != '/' &&
		!strings.ContainsAny(rest[at:later], ".:?") {
		at = later // the password has both @ and / in it
	} else if at < 0 {
		// People leave slashes in passwords; a port number tells a host from a user.
		user, after, _ := strings.Cut(rest, ":")
		port := after[:lengthTo(after, "/")]
		if strings.ContainsAny(user, "/[$") || strings.Trim(port, "0123456789") == "" || referenceLength(port) > 0 {
			return nil
		}
		if at = strings.IndexByte(rest, '@'); at < 0 {
			return nil
		}
	}
	skip := referenceLength(rest[:at])
	if colon := strings.IndexByte(rest[skip:at], ':'); colon >= 0 {
		return shift(named("PASSWORD", rest[skip+colon+1:at]), skip+colon+1)
	}
	if at >= 16 {
		return named("TOKEN", rest[:at])
	}
	return nil
}

// inLogin finds the password in curl's " USER:PASSWORD"; a container's UID:GID has none.
func inLogin(rest string) []span {
	start := len(rest) - len(strings.TrimLeft(rest, ` ="'`))
	login := rest[start:]
	user, password, _ := strings.Cut(login[:lengthTo(login[:min(len(login), maxPart)], " \t\r\n\"'")], ":")
	if start == 0 || strings.Trim(password, "0123456789") == "" || strings.HasPrefix(password, "/") || user == password {
		return nil
	}
	return shift(named("PASSWORD", password), start+len(user)+1)
}

// isKeyInURL recognises the keys that hosted servers put in a path or query.
func isKeyInURL(before byte, word string) bool {
	uuid := len(word) == 36 && strings.Count(word, "-") == 4 && strings.Trim(word, "0123456789abcdef-") == ""
	return (before == '/' || before == '=' || before == ':') && (uuid || isRandom(word))
}

// afterName finds the value that a secret name introduces: NAME=value,
// "name": "value", --name value and "Bearer value".
func afterName(word, rest string, inURL bool) []span {
	bearer := word == "Bearer" || word == "bearer"
	at := len(rest) - len(strings.TrimLeft(rest, `\"'`))
	gap := len(rest[at:]) - len(strings.TrimLeft(rest[at:], " "))
	at += gap
	prose := false
	switch {
	case at == len(rest):
		return nil
	case rest[at] == '=' || rest[at] == ':':
		prose = rest[at] == ':'
		at++
		if prose || gap > 0 {
			at = len(rest) - len(strings.TrimLeft(rest[at:], " "))
		}
	case gap > 0 && rest[at] != '-' && (bearer || strings.HasPrefix(word, "--")):
		prose = bearer
	default:
		return nil
	}
	if !IsName(word) {
		return nil
	}
	start, end, quoted := valueAt(rest, at, inURL)
	value := rest[start:end]
	if prose && !quoted && len(value) <= maxPart && schemeLength(value) == 0 && isPlainWord(value) {
		return nil // "missing token: please set one"
	}
	if bearer {
		word = "" // it goes by the name of its header or variable
	}
	return shift(named(strings.TrimLeft(word, "-"), value), start)
}

// valueAt bounds the quoted or bare value that starts at an offset.
func valueAt(text string, at int, inURL bool) (start, end int, quoted bool) {
	for _, quote := range [...]string{`"`, `'`, `\"`} {
		if !strings.HasPrefix(text[at:], quote) {
			continue
		}
		start = at + len(quote)
		for end = start; end < len(text) && text[end] != '\n' && !strings.HasPrefix(text[end:], quote); end++ {
			if text[end] == '\\' && end+1 < len(text) {
				end++
			}
		}
		return start, end, true
	}
	if strings.HasPrefix(text[at:], "{") && referenceLength(text[at:]) == 0 || strings.HasPrefix(text[at:], "[") ||
		strings.HasPrefix(text[at:], "$(") {
		return at, at, false
	}
	stops := " \t\r\n\"';"
	if inURL {
		stops += "&#"
	}
	end = at + schemeLength(text[at:])
	end += referenceLength(text[end:])
	return at, end + lengthTo(text[end:], stops), false
}

// isPlainWord is a word of a sentence, or the name of a variable.
func isPlainWord(word string) bool {
	word = strings.TrimRight(word, ".,:)")
	return strings.Trim(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_") == "" ||
		len(word) < 16 && strings.Trim(word[1:], "abcdefghijklmnopqrstuvwxyz") == ""
}

// tokenTail measures the dotted parts that follow a token's first word.
func tokenTail(rest string) int {
	n := 0
	for n < len(rest) && (isWord(rest[n]) || rest[n] == '.' && n+1 < len(rest) && isWord(rest[n+1])) {
		n++
	}
	return n
}

func keyBlockLength(rest string) int {
	if _, after, ok := strings.Cut(rest, "-----END"); ok {
		if _, after, ok = strings.Cut(after, "-----"); ok {
			return len(rest) - len(after)
		}
	}
	return len(rest)
}

// lengthTo measures text up to the first of the stops.
func lengthTo(text, stops string) int {
	if i := strings.IndexAny(text, stops); i >= 0 {
		return i
	}
	return len(text)
}
