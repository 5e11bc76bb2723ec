package secret

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	os.Exit(m.Run())
}

// Tokens are put together here so that no scanner takes this file for a leak.
var classic = "ghp" + "_" + strings.Repeat("a1B2", 9)

func TestIsName(t *testing.T) {
	for _, name := range strings.Fields(`GITHUB_TOKEN api-key apiKey X-Key Authorization PGPASSWORD DB_PASS MYSQL_PWD
		AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY client_secret SENTRY_DSN GH_PAT Cookie SLACK_WEBHOOK_URL accessToken`) {
		if !IsName(name) {
			t.Errorf("%s is a secret's name", name)
		}
	}
	for _, name := range strings.Fields(`PATH PWD OLDPWD HOME MAX_TOKENS TOKEN_FILE SSH_AUTH_SOCK no-auth KEYBOARD
		PUBLIC_KEY GIT_AUTHOR_NAME AUTH_URL pass-env LOG_LEVEL JIRA_PROJECT_KEY monkey`) {
		if IsName(name) {
			t.Errorf("%s is no secret's name", name)
		}
	}
}

func TestMask(t *testing.T) {
	for text, want := range map[string]string{
		"postgres://shop:hunter2@db.invalid/shop":                                  "postgres://shop:****@db.invalid/shop",
		"redis://:p@ss/word@db.invalid":                                            "redis://:****@db.invalid",
		"mysql://me:a/b#c@db.invalid":                                              "mysql://me:****@db.invalid",
		"https://a.invalid/sse?key=abc&page=2":                                     "https://a.invalid/sse?key=****&page=2",
		"https://a.invalid/s/Zk81bQ92xLm3Pw7Rt4Yv6N/mcp":                           "https://a.invalid/s/****/mcp",
		"https://" + classic + "@a.invalid/r.git":                                  "https://****@a.invalid/r.git",
		"Server=db;Password=hunter2;Port=1":                                        "Server=db;Password=****;Port=1",
		`{"apiKey": "two words", "n": 1}`:                                          `{"apiKey": "****", "n": 1}`,
		`{\"Authorization\":\"Bearer abc\"}`:                                       `{\"Authorization\":\"Bearer ****\"}`,
		"TOKEN=abc exec server --password 'x y' --port 1":                          "TOKEN=**** exec server --password '****' --port 1",
		"curl -H 'Authorization: Bearer abc' x":                                    "curl -H 'Authorization: Bearer ****' x",
		"me:hunter2@tcp(db.invalid)/shop":                                          "me:****@tcp(db.invalid)/shop",
		"jdbc:oracle:thin:me/hunter2@db.invalid:1521/shop":                         "jdbc:oracle:thin:me/****@db.invalid:1521/shop",
		"https://a.invalid/bot12:Zk81bQ92xLm3Pw7Rt4Yv6N/send":                      "https://a.invalid/bot12:****/send",
		"curl -u me:hunter2 x":                                                     "curl -u me:**** x",
		"bad credentials " + classic + ".":                                         "bad credentials ****.",
		"TOKEN=${TOKEN:-abc123}":                                                   "TOKEN=${TOKEN:-****}",
		"a -----BEGIN RSA PRIVATE KEY-----\nAAAA\n-----END RSA PRIVATE KEY----- b": "a **** b",
	} {
		if got := Mask(text); got != want {
			t.Errorf("Mask(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestWhatIsNoSecretStays(t *testing.T) {
	args := []string{
		"-y", "@example/token-server@1.2.3", "--no-auth", "example", "--auth", "oauth", "--key-file", "/etc/k.pem",
		"--token", "${TOKEN}", "--header", "Authorization:${AUTH}", "-e", "API_KEY", "KEY={env:KEY}",
		"postgres://me:${PASSWORD}@db.invalid/x", "${BASE:-https://a.invalid}/mcp", "ssh://git@a.invalid/r.git",
		"https://a.invalid:8080/@scope/x", "image@sha256:" + strings.Repeat("0a", 32), "npm_config_registry_url",
		"/tmp/TestSomethingLong1234567890/001", "missing token: please set API_TOKEN", `C:\Users\me\My Documents`,
		"git+https://a.invalid/r.git#" + strings.Repeat("1f", 20), "--credentials", "/home/me/creds.json",
		"-t", "streamable-http", "-p", "project-2024", "-H", "X-Region: eu-west-1",
		"-v", "/srv/token:/data", "--user", "1000:1000", "/srv/keys/auth:/auth:ro", "a.invalid/vault-secret:1.2",
	}
	if got := MaskArgs(args); !slices.Equal(got, args) {
		t.Errorf("got  %q\nwant %q", got, args)
	}
}

func TestOnlyABindingAfterRunStays(t *testing.T) {
	for line, stays := range map[string]bool{
		"run|--secret|API_TOKEN=api.example.com":                   true,
		"run|--secret=API_TOKEN=localhost:3000":                    true,
		"run|--secret|API_TOKEN=api.example.com header:X-Key":      true,
		"run|--secret|api_token=api.example.com":                   true,
		"run|--secret=--api-key=203.0.113.7 query:key":             true,
		"run|--secret|API_TOKEN=intranet:8443":                     true,
		"run|--secret|API_TOKEN=eyJhbGci.eyJzdWIi0123.c2lnbmF0dXI": false,
		"run|--secret|API_TOKEN=0123456789abcdef":                  false,
		"run|--secret|hunter2.example.com":                         false,
		"serve|--secret|API_TOKEN=api.example.com":                 false,
	} {
		if args := strings.Split(line, "|"); slices.Equal(MaskArgs(args), args) != stays {
			t.Errorf("%s is masked as %q", line, MaskArgs(args))
		}
	}
}

func TestReplaceNamesEachSecret(t *testing.T) {
	show := func(name, value string) string { return "<" + name + "|" + value + ">" }
	got := ReplaceArgs([]string{
		"--api-key", "a b", "--token=c", "-e", "DB_PASS=d e", "--header", "X-Key:f", "--to", Placeholder("MAIL_TOKEN"),
		"-k", "Hunter2Again", "-H", "X-Shop: Hunter2Again",
	}, show)
	want := []string{
		"--api-key", "<api-key|a b>", "--token=<token|c>", "-e", "DB_PASS=<DB_PASS|d e>", "--header", "X-Key:<X-Key|f>",
		"--to", "<MAIL_TOKEN|>", "-k", "<-k|Hunter2Again>", "-H", "X-Shop: <X-Shop|Hunter2Again>",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
	for _, c := range [][3]string{
		{"Authorization", "Bearer abc", "Bearer <Authorization|abc>"},
		{"DATABASE_DSN", "pg://u:p@h/d", "pg://u:<PASSWORD|p>@h/d"},
		{"SETTING", "Zk81bQ92xLm3Pw7Rt4Yv6N", "<SETTING|Zk81bQ92xLm3Pw7Rt4Yv6N>"},
		{"PASSWORD", "pa$$word%x", "<PASSWORD|pa$$word%x>"},
		{"LOG_LEVEL", "debug", "debug"},
	} {
		if got := Replace(c[0], c[1], show); got != c[2] {
			t.Errorf("Replace(%q, %q) = %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

func TestIssuers(t *testing.T) {
	if got := Issuers("ANYTHING", classic); !slices.Contains(got, "github.com") {
		t.Errorf("by shape: %v", got)
	}
	if got := Issuers("SLACK_BOT_TOKEN", ""); !slices.Equal(got, []string{"slack.com"}) {
		t.Errorf("by name: %v", got)
	}
	if got := Issuers("API_KEY", "abc"); got != nil {
		t.Errorf("unknown: %v", got)
	}
	if Broad(classic) == "" || Broad("github_pat_"+strings.Repeat("a1", 20)) != "" {
		t.Error("only a classic token is broad")
	}
}

func TestANamedSecretNeverShows(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.StringMatching(`[A-Za-z0-9][A-Za-z0-9_+=.!*-]{7,40}[0-9]`).Draw(t, "value")
		form := rapid.SampledFrom([]string{
			"--token\x00@@", "--api-key=@@", "-e\x00DB_PASSWORD=@@", "--header\x00Authorization: Bearer @@",
			"db://me:@@@host/x",
			"https://host/mcp?a=1&access_token=@@", "-c\x00cd x && SECRET=@@ exec y", `--config` + "\x00" + `{"apiKey":"@@"}`,
			"npx -y server --password @@",
		}).Draw(t, "form")
		masked := MaskArgs(strings.Split(strings.Replace(form, "@@", value, 1), "\x00"))
		if want := strings.Split(strings.Replace(form, "@@", Masked, 1), "\x00"); !slices.Equal(masked, want) {
			t.Fatalf("got %q, want %q", masked, want)
		}
	})
}

// A search that went back over the rest of the text at each of these would never end.
func TestHostileTextIsMaskedInOnePass(t *testing.T) {
	for _, unit := range []string{"key=a://", "key=/a/b/", "key=${", "${KEY:-", "${KEY:-${KEY:-}}", "a://u:",
		"-u ", `key:"\`} {
		if got := Mask(strings.Repeat(unit, 20_000) + "\n" + classic); strings.Contains(got, classic) {
			t.Errorf("after %q the token shows", unit)
		}
	}
}

func FuzzReplace(f *testing.F) {
	for _, seed := range []string{"a://b:c@d?key=e", `"token": "x\"`, "${A:-", "Bearer ", "--key=${B:-}",
		"${KEY:-${B-1}}", "-u a:"} {
		f.Add("TOKEN", seed)
	}
	f.Fuzz(func(t *testing.T, name, value string) {
		same := func(_, value string) string { return value }
		if HasPlaceholder(name + value) {
			return
		}
		if got := Replace(name, value, same); got != value {
			t.Errorf("Replace changed %q to %q", value, got)
		}
		if args := []string{name, value}; !slices.Equal(ReplaceArgs(args, same), args) {
			t.Errorf("ReplaceArgs changed %q", args)
		}
	})
}
