package secret

import (
	"slices"
	"strings"
)

// kind is a family of tokens that can be told by their first letters.
type kind struct {
	prefixes string // separated by spaces
	service  string // a key of services
	broad    string // why it grants more than one server needs
}

// A longer prefix comes before one that it starts with.
var kinds = [...]kind{
	{"ghp_", "github", "a classic GitHub token, which covers every repository of its owner"},
	{"gho_", "github", "a GitHub OAuth token, which covers every repository of its owner"},
	{"github_pat_ ghs_ ghu_ ghr_", "github", ""},
	{"glpat- gldt-", "gitlab", ""},
	{"xoxp- xoxc- xoxd-", "slack", "a Slack user token, which acts as the person in every channel"},
	{"xoxb- xoxa- xoxe- xapp-", "slack", ""},
	{"sk-ant-admin", "anthropic", "an Anthropic admin key, which manages the whole organisation"},
	{"sk-ant-", "anthropic", ""},
	{"sk-or-", "openrouter", ""},
	{"sk-admin-", "openai", "an OpenAI admin key, which manages the whole organisation"},
	{"sk-proj- sk-svcacct-", "openai", ""},
	{"sk_live_", "stripe", "an unrestricted live Stripe key"},
	{"sk_test_ rk_live_ rk_test_ whsec_", "stripe", ""},
	{"AKIA", "aws", "a long-lived AWS access key"},
	{"ASIA", "aws", ""},
	{"AIza GOCSPX-", "google", ""},
	{"hf_", "huggingface", ""},
	{"ntn_", "notion", ""},
	{"lin_api_", "linear", ""},
	{"sbp_", "supabase", "a Supabase personal token, which manages every project of its owner"},
	{"sntrys_ sntryu_", "sentry", ""},
	{"figd_", "figma", ""},
	{"ATATT", "atlassian", ""},
	{"dop_v1_", "digitalocean", ""},
	{"shpat_", "shopify", ""},
	{"tvly-", "tavily", ""},
	{"pplx-", "perplexity", ""},
	{"gsk_", "groq", ""},
	{"sk- npm_ pypi- eyJ", "", ""},
}

// services lists the domains of those who issue tokens, by the words that
// their variables carry.
var services = [...]struct{ words, domains string }{
	{"github gh", "github.com githubusercontent.com githubcopilot.com"},
	{"gitlab", "gitlab.com"},
	{"slack", "slack.com"},
	{"anthropic claude", "anthropic.com"},
	{"openai", "openai.com"},
	{"openrouter", "openrouter.ai"},
	{"stripe", "stripe.com"},
	{"aws", "amazonaws.com aws.amazon.com api.aws"},
	{"google gemini gcp youtube", "googleapis.com google.com"},
	{"azure", "azure.com microsoft.com microsoftonline.com windows.net"},
	{"huggingface hf", "huggingface.co hf.co"},
	{"notion", "notion.com notion.so"},
	{"linear", "linear.app"},
	{"supabase", "supabase.com supabase.co"},
	{"sentry", "sentry.io"},
	{"figma", "figma.com"},
	{"atlassian jira confluence", "atlassian.com atlassian.net"},
	{"digitalocean", "digitalocean.com"},
	{"cloudflare", "cloudflare.com"},
	{"shopify", "shopify.com myshopify.com"},
	{"tavily", "tavily.com"},
	{"perplexity", "perplexity.ai"},
	{"groq", "groq.com"},
	{"brave", "brave.com"},
	{"discord", "discord.com"},
	{"telegram", "telegram.org"},
	{"hubspot", "hubapi.com hubspot.com"},
	{"datadog dd", "datadoghq.com datadoghq.eu"},
}

// kindOf returns the kind of the token that starts with word, or nil.
func kindOf(word string) *kind {
	if len(word) < 16 {
		return nil
	}
	for i := range kinds {
		if !strings.Contains(kinds[i].prefixes, word[:3]) {
			continue
		}
		for prefix := range strings.SplitSeq(kinds[i].prefixes, " ") {
			// Names such as npm_config_registry have neither digits nor capitals.
			if rest, ok := strings.CutPrefix(word, prefix); ok && strings.Trim(rest, "abcdefghijklmnopqrstuvwxyz_-") != "" {
				return &kinds[i]
			}
		}
	}
	return nil
}

// Issuers returns the domains to which a token belongs, subdomains included,
// judging by its shape or else by its variable's name. It is nil if neither tells.
func Issuers(name, value string) []string {
	words := wordsOf(name, wordsOf(strings.ToLower(name), nil))
	if k := kindOf(value[schemeLength(value):]); k != nil && k.service != "" {
		words = []string{k.service}
	}
	var domains []string
	for _, s := range services {
		if slices.ContainsFunc(strings.Fields(s.words), func(w string) bool { return slices.Contains(words, w) }) {
			domains = append(domains, strings.Fields(s.domains)...)
		}
	}
	return domains
}

// Broad describes a token of a kind known to grant a great deal, and is empty for any other.
func Broad(value string) string {
	if k := kindOf(value); k != nil {
		return k.broad
	}
	return ""
}
