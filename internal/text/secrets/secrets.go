// Package secrets finds credentials in text, by their known shapes.
//
// It is a pure check that runs on every write, so a rule's pattern is compiled
// and run only once its cue has been seen. A finding never leaves it as a value,
// but for Commons's own tokens, which are to be revoked.
package secrets

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unsafe"
)

// Finding is the first secret in a text.
type Finding struct {
	Kind string
	Line int
	// Tokens are all the Commons tokens in the text, whatever came first.
	Tokens []string
}

type rule struct {
	kind    string
	cues    []string // one of them is in every match
	pattern func() *regexp.Regexp
}

// The pattern's first group is the part that would be random in a real secret.
func shape(kind, pattern string, cues ...string) rule {
	return rule{kind, cues, sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })}
}

// wordStart also takes an escape that ends in a letter or a digit: a terminal's, however its ESC is spelled, a string's or a URL's.
const wordStart = `(?:^|[^A-Za-z0-9]|\[[0-9;?]*[A-Za-z]|\(B|\x1b[A-Za-z0-9]|\\[abefnrtv]|\\[0-7]{1,3}|(?:%|\\x|\\u[0-9A-Fa-f]{2})[0-9A-Fa-f]{2})`

// token is shape for a secret that starts a word.
func token(kind, pattern string, cues ...string) rule {
	return shape(kind, wordStart+pattern, cues...)
}

const (
	kindOwn        = "a Commons token"
	kindPrivateKey = "a private key"
	kindURL        = "a URL with a password"
	kindQuery      = "a password in a URL's query"
)

var rules = []rule{
	shape(kindOwn, `cmn_([a-z2-7]{40})`, "cmn_"),
	shape("a Commons invite or sign-in code", `cm[il]_([a-z2-7]{40})`, "cmi_", "cml_"),
	shape(kindPrivateKey, `-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----(?s:.){0,200}?([A-Za-z0-9+/]{32,})`, "PRIVATE KEY"),
	token("an age private key", `AGE-SECRET-KEY-1([0-9A-Z]{58})`, "AGE-SECRET-KEY-"),
	shape(kindURL, `[A-Za-z0-9]://[^\s/:@?#"']*:([^\s/@"'\x60]{3,200})@[A-Za-z0-9\[]`, "://"),
	shape(kindQuery, `(?i)(?:[?&;]|\\u0026)(?:ssl)?pass(?:word|wd)=([^\s&;"'\x60\\]{8,200})`, "word=", "WORD=", "wd=", "WD="),

	token("an AWS access key", `(?:AKIA|ASIA)([A-Z0-9]{16})\b`, "AKIA", "ASIA"),
	shape("an AWS secret key", `(?i)secret_?access_?key\W{1,6}([A-Za-z0-9/+]{40})`, "ccess_key", "CCESS_KEY", "ccessKey"),
	token("a Google API key", `AIza([\w-]{35})`, "AIza"),
	token("a Google OAuth secret", `(?:GOCSPX-|ya29\.)([\w-]{28,})`, "GOCSPX-", "ya29."),
	shape("an Azure storage key", `(?:AccountKey|SharedAccessKey)=([A-Za-z0-9+/]{43,})=`, "Key="),
	token("a DigitalOcean token", `do[opr]_v1_([a-f0-9]{64})`, "_v1_"),
	token("a Vault token", `hv[sbr]\.([\w-]{24,})`, "hvs.", "hvb.", "hvr."),
	token("a Terraform Cloud token", `[A-Za-z0-9]{14}\.atlasv1\.([\w-]{60,})`, ".atlasv1."),
	token("a Databricks token", `dapi([a-f0-9]{32})\b`, "dapi"),
	token("a Tailscale key", `tskey-([\w-]{30,})`, "tskey-"),

	token("a GitHub token", `gh[pousr]_([A-Za-z0-9]{36,})`, "ghp_", "gho_", "ghu_", "ghs_", "ghr_"),
	token("a GitHub token", `github_pat_(\w{60,})`, "github_pat_"),
	token("a GitLab token", `gl(?:pat|rt|dt|ptt)-([\w-]{20,})`, "glpat-", "glrt-", "gldt-", "glptt-"),
	token("an Atlassian token", `AT[AC]TT3([\w=-]{80,})`, "TT3"),

	token("an npm token", `npm_([A-Za-z0-9]{36})`, "npm_"),
	token("a PyPI token", `pypi-AgE([\w-]{50,})`, "pypi-AgE"),
	token("a RubyGems key", `rubygems_([a-f0-9]{48})`, "rubygems_"),
	token("a Docker Hub token", `dckr_[po]at_([\w-]{27,})`, "dckr_"),

	token("a Slack token", `(?:xox[abeprs]|xapp)-\d+-([A-Za-z0-9-]{20,})`, "xox", "xapp-"),
	shape("a Slack webhook", `hooks\.slack\.com/(?:services|workflows|triggers)/[A-Z0-9/]+/([A-Za-z0-9]{20,})`, "hooks.slack.com"),
	shape("a Discord webhook", `discord(?:app)?\.com/api/webhooks/\d+/([\w-]{60,})`, "/api/webhooks/"),
	shape("a Telegram bot token", `\d{8,10}:AA([\w-]{33})`, ":AA"),

	token("an Anthropic key", `sk-ant-[a-z]+\d\d-([\w-]{40,})`, "sk-ant-"),
	token("an OpenRouter key", `sk-or-v1-([a-f0-9]{64})`, "sk-or-"),
	token("an OpenAI key", `sk-(?:proj|svcacct|admin)-([\w-]{40,})`, "sk-proj-", "sk-svcacct-", "sk-admin-"),
	token("a model provider's key", `sk-([A-Za-z0-9]{32,})`, "sk-"),
	token("a Hugging Face token", `hf_([A-Za-z0-9]{34,})`, "hf_"),
	token("a Groq key", `gsk_([A-Za-z0-9]{48,})`, "gsk_"),
	token("an xAI key", `xai-([A-Za-z0-9]{70,})`, "xai-"),
	token("a Replicate token", `r8_([A-Za-z0-9]{37})`, "r8_"),

	token("a Stripe key", `[sr]k_live_([A-Za-z0-9]{24,})`, "k_live_"),
	token("a webhook signing secret", `whsec_([A-Za-z0-9+/]{32,})`, "whsec_"),
	token("a SendGrid key", `SG\.[\w-]{22}\.([\w-]{43})`, "SG."),
	token("a Shopify token", `shp(?:at|ca|pa|ss)_([a-fA-F0-9]{32})`, "shpat_", "shpca_", "shppa_", "shpss_"),
}

// pairs is the set of a text's neighbouring bytes, and a few more. It rules out
// most cues in one pass, where seeking them would take a pass for each.
type pairs [1 << 14]bool

func pair(text string, i int) int { return int(text[i-1]&127)<<7 | int(text[i]&127) }

func (p *pairs) add(text string) {
	for i := 1; i < len(text); i++ {
		p[pair(text, i)] = true
	}
}

func (p *pairs) mayHold(cue string) bool {
	for i := 1; i < len(cue); i++ {
		if !p[pair(cue, i)] {
			return false
		}
	}
	return true
}

func (r rule) cued(text string, p *pairs) bool {
	if r.kind == kindURL && !strings.Contains(text, "@") {
		return false
	}
	return slices.ContainsFunc(r.cues, func(cue string) bool { return p.mayHold(cue) && strings.Contains(text, cue) })
}

// colours are a terminal's, which may stand inside a secret too, as where grep has marked a part of one.
var colours = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:\x1b|\\u001[bB]|\\x1[bB]|\\033|\\e)\[[0-9;]*[mK]`)
})

// Find gives the first secret in text, or nil.
func Find(text string) *Finding {
	for _, cue := range []string{"\x1b[", `1b[`, `1B[`, `\033[`, `\e[`} {
		if strings.Contains(text, cue) {
			// A colour may lie within a word, or end one.
			return cmp.Or(findIn(colours().ReplaceAllString(text, "")), findIn(text))
		}
	}
	return findIn(text)
}

func findIn(text string) *Finding {
	const shortest = 10
	if len(text) < shortest {
		return nil
	}
	var found *Finding
	var p pairs
	p.add(text)
	first := len(text)
	for _, r := range rules {
		if !r.cued(text, &p) {
			continue
		}
		for _, m := range r.pattern().FindAllStringSubmatchIndex(text, -1) {
			value := text[m[2]:m[3]]
			if placeholder(r.kind, text[m[0]:m[2]], value) {
				continue
			}
			if found == nil {
				found = &Finding{}
			}
			// A token's match begins with the character before it, which may end the line above.
			if at := m[0] + 1; at < first {
				first, found.Kind, found.Line = at, r.kind, 1+strings.Count(text[:at], "\n")
			}
			if r.kind == kindOwn {
				found.Tokens = append(found.Tokens, "cmn_"+value)
			}
		}
	}
	return found
}

// Scanner finds the first secret in a stream that is written to it, in bounded memory.
type Scanner struct {
	found *Finding
	tail  []byte // the end of what was written, in case a secret straddles two writes
	lines int    // before the tail
}

// Write never fails.
func (s *Scanner) Write(p []byte) (int, error) {
	const longest = 512 // of the shortest match of any rule
	if s.found == nil {
		s.tail = append(s.tail, p...)
		// A copy would make as much garbage as the file is long.
		text := unsafe.String(unsafe.SliceData(s.tail), len(s.tail)) //nolint:gosec // Find keeps no part of its text.
		if s.found = Find(text); s.found != nil {
			s.found.Line += s.lines
		}
		cut := max(0, len(text)-longest)
		s.lines += strings.Count(text[:cut], "\n")
		s.tail = slices.Delete(s.tail, 0, cut)
	}
	return len(p), nil
}

// Found gives the first secret so far, or nil.
func (s *Scanner) Found() *Finding { return s.found }
