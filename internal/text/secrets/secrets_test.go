package secrets_test

import (
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/iotest"

	"example.org/commons/internal/text/secrets"
)

// madeUp assembles secrets at run time, so that no scanner finds one in this file.
func madeUp() map[string]string {
	random := rand.New(rand.NewPCG(1, 2))
	from := func(alphabet string) func(int) string {
		return func(n int) string {
			b := make([]byte, n)
			for i := range b {
				b[i] = alphabet[random.IntN(len(alphabet))]
			}
			return string(b)
		}
	}
	const lower, upper, digits = "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "0123456789"
	mixed, hex, caps, base32 := from(lower+upper+digits), from("0123456789abcdef"), from(upper+digits), from(lower+"234567")
	return map[string]string{
		"Commons token": "cmn_" + base32(40), "invite": "cmi_" + base32(40),
		"a private key": "-----BEGIN RSA PRIVATE" + " KEY-----\r\nProc-Type: 4,ENCRYPTED\r\n\r\n" + mixed(64),
		"age":           "AGE-SECRET-KEY-1" + caps(58), "URL": "postgres://app:" + mixed(7) + "@db.internal/app",
		"query":      "jdbc:postgresql://db/app?user=app&password=" + mixed(12),
		"AWS access": "AKIA" + caps(16), "AWS secret": "aws_secret_access_key = " + mixed(40),
		"Google API": "AIza" + mixed(35), "Google OAuth": "GOCSPX-" + mixed(28), "Azure": "AccountKey=" + mixed(86) + "==",
		"DigitalOcean": "dop_v1_" + hex(64), "Vault": "hvs." + mixed(90), "Terraform": mixed(14) + ".atlasv1." + mixed(67),
		"Databricks": "dapi" + hex(32), "Tailscale": "tskey-auth-" + mixed(40),
		"GitHub": "ghp_" + mixed(36), "GitHub token": "github_pat_" + mixed(22) + "_" + mixed(59), "GitLab": "glpat-" + mixed(20),
		"Atlassian": "ATATT3" + mixed(180), "npm": "npm_" + mixed(36), "PyPI": "pypi-AgE" + mixed(150),
		"RubyGems": "rubygems_" + hex(48), "Docker": "dckr_pat_" + mixed(27),
		"Slack token":   "xoxb-" + from(digits)(12) + "-" + from(digits)(12) + "-" + mixed(24),
		"Slack webhook": "https://hooks.slack.com/services/T" + caps(8) + "/B" + caps(8) + "/" + mixed(24),
		"Discord":       "https://discord.com/api/webhooks/" + from(digits)(18) + "/" + mixed(68), "Telegram": from(digits)(9) + ":AA" + mixed(33),
		"Anthropic": "sk-ant-api03-" + mixed(95), "OpenRouter": "sk-or-v1-" + hex(64), "OpenAI": "sk-proj-" + mixed(120),
		"model provider": "sk-" + mixed(48), "Hugging Face": "hf_" + mixed(34), "Groq": "gsk_" + mixed(52), "xAI": "xai-" + mixed(80),
		"Replicate": "r8_" + mixed(37), "Stripe": "sk_live_" + mixed(24), "signing": "whsec_" + mixed(32),
		"SendGrid": "SG." + mixed(22) + "." + mixed(43), "Shopify": "shpat_" + hex(32),
	}
}

func TestSecretsAreFoundByKindAndLine(t *testing.T) {
	for kind, secret := range madeUp() {
		for _, around := range [][2]string{{"one\ntwo\n", ""}, {"one\r\n\r\nKEY=\"", "\"\n"}, {strings.Repeat("a ", 400) + "\n\nsee `", "`."}} {
			text := around[0] + secret + around[1]
			var stream secrets.Scanner
			if _, err := io.Copy(&stream, iotest.OneByteReader(strings.NewReader(text))); err != nil {
				t.Fatal(err)
			}
			for _, got := range []*secrets.Finding{secrets.Find(text), stream.Found()} {
				if got == nil || !strings.Contains(got.Kind, kind) || got.Line != 3 {
					t.Errorf("%s: %+v", kind, got)
				}
			}
		}
	}
}

func TestPlaceholdersAndHashesPass(t *testing.T) {
	for _, text := range []string{
		"AKIAIOSFODNN7" + "EXAMPLE", "ghp_" + strings.Repeat("x", 36), "sk-ant-api03-...", "cmn_<token>", "xoxb-your-token-goes-here",
		"postgres://user:password@localhost/db", "postgres://app:${PGPASSWORD}@db", "https://ci:$TOKEN@host", "redis://:****@cache",
		"postgres://postgres:postgres@localhost/app", "amqp://guest:guest@mq", "postgres://app:#{pw}@db", "postgres://app:%(pw)s@db",
		"https://db?password=${PW}", "https://db?password=%(password)s", "https://db/app?user=postgres&password=postgres", "/login?password=password.",
		"mysql://root:<password>@db", "https://host:8080/a@b", "git@host:org/repo.git", "ssh://git@host:22/repo",
		"a file starts with -----BEGIN PRIVATE" + " KEY----- and then the key",
		"sha256:9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08", "commit 2fd4e1c67a2d28fced849ee1bb76e7391b93eb12",
		"task-4f9c2b7e8a1d4c3fa0b1c2d3e4f5a6b7", "550e8400-e29b-41d4-a716-446655440000", "ASIAPACIFIC",
	} {
		if got := secrets.Find(text); got != nil {
			t.Errorf("%q is taken for %s", text, got.Kind)
		}
	}
}

func TestAnEscapeHidesNoSecret(t *testing.T) {
	for kind, secret := range madeUp() {
		texts := []string{"word\x1b[31m" + secret + "\x1b[0m", secret[:3] + "\x1b[m\x1b[K" + secret[3:]}
		for _, escape := range []string{"\x1b[1;32m", "\x1b[2J", "\x1b(B", "\x1bM", `\u001b[0m`, `\033[31m`, `^[[0m`, `\u003d`, `\x20`, `\040`, `\f`, "%20", "%3D"} {
			texts = append(texts, "see"+escape+secret)
		}
		for _, text := range texts {
			if got := secrets.Find(text); got == nil || !strings.Contains(got.Kind, kind) {
				t.Errorf("%s in %.24q: %+v", kind, text, got)
			}
		}
	}
}
