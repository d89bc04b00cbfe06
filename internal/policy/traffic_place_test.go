package policy_test

import (
	"strings"
	"testing"

	"example.org/commons/internal/policy"
)

func TestTrafficPlace(t *testing.T) {
	long := strings.Repeat("x", 300)
	for what, want := range map[string]string{
		"GET https://a.test/npm/lodash/-/lodash.tgz": "https://a.test/npm/lodash/",
		"GET https://a.test/lodash?from=/x/y/":       "https://a.test/",
		"GET http://a.test:8080":                     "http://a.test:8080",
		"MKCOL /repo/a%20note/":                      "/repo/a%20note/",
		"PUT /repo/" + long + "/file":                "/repo/",
		"GET https://" + long + "/":                  "",
		"GET /":                                      "/",
		"CONNECT a.test:443":                         "a.test:443",
		"SELECT /* a/b/ */ 1":                        "",
		"select 1":                                   "",
		"COMMIT":                                     "",
	} {
		if got := policy.TrafficPlace(what); got != want {
			t.Errorf("%.40q is at %q, want %q", what, got, want)
		}
	}
}
