package decoy

import (
	"crypto/rand"
	"slices"
	"strings"
)

const (
	digits    = "0123456789"
	hexDigits = digits + "abcdef"
	upper     = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	lower     = "abcdefghijklmnopqrstuvwxyz"
	mixed     = digits + upper + lower
)

// shape is the form of one kind of token.
type shape struct {
	prefix   string
	alphabet string
	length   int    // of the random part
	words    string // a variable that holds all of these words holds such a token
	issuers  string
}

var plainToken = shape{alphabet: mixed, length: 32}

// shapes lists longer prefixes and more words first, as the first match wins.
var shapes = []shape{
	{"ghp_", mixed, 36, "GITHUB", githubHosts},
	{"gho_", mixed, 36, "GH", githubHosts},
	{"github_pat_", mixed, 82, "", githubHosts},
	{"glpat-", mixed, 20, "GITLAB", "gitlab.com"},
	{"sk-ant-api03-", mixed, 93, "ANTHROPIC", "anthropic.com"},
	{"sk-or-v1-", hexDigits, 64, "OPENROUTER", "openrouter.ai"},
	{"sk-proj-", mixed, 48, "", "openai.com"},
	{"sk-", mixed, 48, "OPENAI", "openai.com"},
	{"AIza", mixed, 35, "GOOGLE KEY", "googleapis.com google.com"},
	{"AIza", mixed, 35, "GEMINI", "googleapis.com google.com"},
	{"hf_", upper + lower, 34, "HF", "huggingface.co hf.co"},
	{"AKIA", upper + "234567", 16, "AWS ID", awsHosts},
	{"", mixed, 40, "AWS", awsHosts},
	{"npm_", mixed, 36, "NPM", ""},
	{"pypi-", mixed, 64, "PYPI", ""},
	{"xoxp-", mixed, 48, "SLACK USER", "slack.com"},
	{"xapp-", mixed, 48, "SLACK APP", "slack.com"},
	{"xoxb-", mixed, 48, "SLACK", "slack.com"},
	{"sk_live_", mixed, 32, "STRIPE", "stripe.com"},
	{"sk_test_", mixed, 32, "", "stripe.com"},
	{"rk_live_", mixed, 32, "", "stripe.com"},
	{"rk_test_", mixed, 32, "", "stripe.com"},
	{"figd_", mixed, 40, "FIGMA", "figma.com"},
	{"ntn_", mixed, 46, "NOTION", "notion.com notion.so"},
	{"lin_api_", mixed, 40, "LINEAR", "linear.app"},
	{"sntryu_", hexDigits, 64, "SENTRY", "sentry.io"},
	{"sbp_", hexDigits, 40, "SUPABASE", "supabase.com supabase.co"},
	{"tvly-", mixed, 32, "TAVILY", "tavily.com"},
	{"fc-", hexDigits, 32, "FIRECRAWL", "firecrawl.dev"},
	{"nfp_", mixed, 36, "NETLIFY", "netlify.com"},
	{"dop_v1_", hexDigits, 64, "DIGITALOCEAN", "digitalocean.com"},
	{"hvs.", mixed, 24, "VAULT", ""},
}

const (
	githubHosts = "github.com githubusercontent.com githubcopilot.com ghcr.io"
	awsHosts    = "amazonaws.com api.aws"
)

// shapeFor picks a shape by the real value's prefix, else by the variable's
// name, else by the real value's alphabet.
func shapeFor(name, real string) shape {
	for _, s := range shapes {
		if s.prefix != "" && strings.HasPrefix(real, s.prefix) {
			return s
		}
	}
	words := strings.FieldsFunc(strings.ToUpper(name), func(r rune) bool { return r < 'A' || r > 'Z' })
	lacks := func(word string) bool { return !slices.Contains(words, word) }
	for _, s := range shapes {
		if s.words != "" && !slices.ContainsFunc(strings.Fields(s.words), lacks) {
			return s
		}
	}
	if len(real) >= 24 && len(real) <= 128 && strings.Trim(real, hexDigits) == "" {
		return shape{alphabet: hexDigits, length: len(real)}
	}
	return plainToken
}

func random(alphabet string, length int) string {
	b := make([]byte, length)
	_, _ = rand.Read(b) // it never fails
	for i := range b {
		b[i] = alphabet[int(b[i])%len(alphabet)]
	}
	return string(b)
}
