package binding

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"math/rand/v2"
	"strings"

	"belljar/internal/base/lazy"
	"belljar/internal/secret"
)

const (
	digits = "0123456789"
	lower  = "abcdefghijklmnopqrstuvwxyz"
	upper  = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	// separators stay where they are, since servers split tokens at them.
	separators = "-_.:/+=~| "
	// minHidden is how many letters and digits must be left to replace, for any part of a secret to be kept.
	minHidden = 16
)

// The parts of a token that say what it is, and that servers read: "sk_live_", a bot's number, the
// claims of a JWT, the data centre in "-us6".
var (
	leadingLabels = lazy.Regexp(`^(?:(?:[a-z]{2,10}[0-9]{0,2}[-_.]){1,3}|[0-9]{5,12}:)`)
	claims        = lazy.Regexp(`^(?:(eyJ[\w-]+)\.|(eyJ[A-Za-z0-9+/]+)=*_)`)
	trailingLabel = lazy.Regexp(`[-:][a-z]?[g-z][a-z]{0,2}[0-9]{0,3}$`)
	uuid          = lazy.Regexp(`^[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}$`)
)

func letters(text string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(lower+upper, r) {
			return r
		}
		return -1
	}, text)
}

// Placeholder returns what a server gets in place of a secret. It has the secret's length, alphabet and
// public parts, and is the same for the same key, so that a server can store it. One that stands for a
// secret which is not Distinctive is longer.
func Placeholder(key []byte, value string) string {
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(value))
	random := rand.New(rand.NewChaCha8([32]byte(mac.Sum(nil))))
	fill := func(text []byte, alphabet string) {
		for i := range text {
			text[i] = alphabet[random.IntN(len(alphabet))]
		}
	}
	start, end := hiddenPart(value)
	if !Distinctive(value) || countHidden(value[start:end]) < 8 {
		long := make([]byte, max(len(value), 2*minHidden))
		fill(long, digits+lower+upper)
		return string(long)
	}
	made := []byte(value)
	for at := start; at < end; at++ {
		n := strings.IndexAny(value[at:end]+" ", separators)
		like := value[at : at+n]
		if n < 8 { // too short to show its alphabet, and it would give much of itself away
			like = value[start:end]
		}
		fill(made[at:at+n], alphabetOf(like))
		at += n
	}
	if uuid().MatchString(value) { // validators check its version and variant
		made[14], made[19] = value[14], value[19]
	}
	return string(made)
}

// hiddenPart returns the bounds of what is secret in a token.
func hiddenPart(value string) (start, end int) {
	end = len(value)
	enough := func(rest string) bool {
		// The words of a passphrase look like labels.
		return countHidden(rest) >= minHidden && strings.ContainsAny(rest, digits+upper)
	}
	if uuid().MatchString(value) {
		return 0, end
	}
	if n := len(leadingLabels().FindString(value)); enough(value[n:]) {
		start = n
	}
	for {
		found := claims().FindStringSubmatch(value[start:])
		if found == nil || !isEncodedJSON(found[1]+found[2]) || !enough(value[start+len(found[0]):]) {
			break
		}
		start += len(found[0])
	}
	if n := len(secret.Prefix(value)); n > start && countHidden(value[n:]) >= 8 {
		start = n
	}
	if n := len(trailingLabel().FindString(value[start:])); enough(value[start : end-n]) {
		end -= n
	}
	return start, end
}

func isEncodedJSON(text string) bool {
	data, err := base64.RawURLEncoding.DecodeString(strings.NewReplacer("+", "-", "/", "_").Replace(text))
	return err == nil && json.Valid(data)
}

func countHidden(text string) (n int) {
	for i := range len(text) {
		if strings.IndexByte(separators, text[i]) < 0 {
			n++
		}
	}
	return n
}

// alphabetOf returns the narrowest of the usual alphabets that holds a text.
func alphabetOf(text string) string {
	for _, alphabet := range []string{
		digits, digits + "abcdef", digits + "ABCDEF", lower, upper, upper + "234567",
		digits + lower, digits + upper, lower + upper,
	} {
		if strings.Trim(text, alphabet+separators) == "" {
			return alphabet
		}
	}
	return digits + lower + upper
}
