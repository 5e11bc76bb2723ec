package source

import (
	"slices"
	"strings"

	"belljar/internal/source/ir"
)

// signingCalls are how each language and its usual libraries work with a key, where the key itself is never sent.
var signingCalls = []string{
	"createHmac", "createCipheriv", "createDecipheriv", "subtle.sign(", "HmacSHA", "jwt.sign(", "SignJWT(",
	"hmac.new(", "hmac.digest(", "HMAC(", "jwt.encode(", "Fernet(", "AESGCM(", "DigestAuth(", "OAuth1",
	"hmac.New(", ".SignedString(", "Hmac::", "HmacSha",
}

// tlsSettings are how they skip the check of a certificate, or present one.
var tlsSettings = []string{
	"rejectUnauthorized", "NODE_TLS_REJECT_UNAUTHORIZED", "checkServerIdentity", "strictSSL", "pfx:",
	"verify=", "verify = False", "verify_ssl", "ssl_verify", "ssl=False", "verify_certs", "CERT_NONE",
	"_create_unverified_context",
	"load_cert_chain", "InsecureSkipVerify", "LoadX509KeyPair", "danger_accept_invalid", "Identity::from_",
}

// namesAny reports whether code has one of the texts, outside the libraries that were bundled into it.
func namesAny(code string, libraries []ir.Span, texts []string) bool {
	return slices.ContainsFunc(texts, func(text string) bool {
		for from, n := 0, 0; n < maxTests; n++ {
			at := strings.Index(code[from:], text)
			if at < 0 {
				return false
			}
			pos := int32(from + at)
			if !slices.ContainsFunc(libraries, func(s ir.Span) bool { return s.From <= pos && pos < s.To }) {
				return true
			}
			from += at + len(text)
		}
		return true
	})
}
