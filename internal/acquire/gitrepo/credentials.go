package gitrepo

import (
	"slices"

	"belljar/internal/base/lazy"
	"belljar/internal/base/words"
	"belljar/internal/secret"
)

// A user name alone counts too, as that is where a token goes.
var signedInURL = lazy.Regexp(`(?i)(?:https?|ftps?|socks\w*|smtps?|imaps?)://[^/\s]*@`)

// WithoutCredentials returns the settings that neither hold a credential nor say how to get one.
func (c Config) WithoutCredentials() Config {
	return slices.DeleteFunc(slices.Clone(c), Setting.isCredential)
}

func (s Setting) isCredential() bool {
	switch text := s.Subsection + " " + s.Value; {
	case s.Is("user.signingkey", "user.name", "user.email"):
		return false
	case signedInURL().MatchString(text), words.Listed("credential sendemail imap", s.Section), s.Is("core.askpass"):
		return true
	case s.Section == "http":
		return !words.Listed("version postbuffer sslverify lowspeedlimit lowspeedtime", s.Key)
	case s.Section == "alias" || s.Section == "filter" || s.Key == "path" ||
		words.Listed("core commit tag gpg safe", s.Section):
		return secret.Mask(text) != text
	default:
		return words.ContainsAny(s.Key, "token", "secret", "pass", "apikey", "api-key", "cookie") ||
			secret.Mask(text) != text
	}
}
