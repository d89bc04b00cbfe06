package policy_test

import (
	"net/netip"
	"strings"
	"testing"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
)

func TestParseHost(t *testing.T) {
	for in, want := range map[string]string{
		"example.org": "example.org:80", "Example.ORG.:443": "example.org:443", "a_b-c.example:8080": "a_b-c.example:8080",
		"10.0.0.1:1": "10.0.0.1:1", "[::1]": "[::1]:80", "[2001:DB8:0::1]:65535": "[2001:db8::1]:65535", "[::ffff:10.0.0.1]:1": "10.0.0.1:1",

		"": "", ":80": "", "a:": "", "a:0": "", "a:65536": "", "a:+80": "", "a:80:80": "", "::1": "", "[10.0.0.1]": "", "[fe80::1%eth0]": "", "[a]": "",
		"a..b": "", ".a": "", "a..": "", "a b": "", "a/b": "", "me@a": "", "*.a": "", "a%2eb": "", "bücher.example": "", "\u212aelvin.example": "",
		strings.Repeat("a", 64): "", strings.Repeat("a.", 127) + "a": "",
	} {
		got := ""
		if h, ok := policy.ParseHost(in, 80); ok {
			got = h.String()
		}
		if got != want {
			t.Errorf("%q gives %q, want %q", in, got, want)
		}
	}
}

func TestParseHostPatterns(t *testing.T) {
	for in, want := range map[string]string{
		"a.example, B.example\r\n\r\na.example": "a.example b.example",
		"HTTPS://A.example/":                    "a.example",
		"*.example.org:8443 [::1]:1":            "*.example.org:8443 [::1]:1",
		"a.example https://b.example/path":      "item 2 has a path or a user",
		"me:secret@a.example":                   "has a path or a user",
		"*":                                     "item 1 is not",
		"a.*.example":                           "item 1 is not",
		"*.10.0.0.1":                            "item 1 is not",
		"169.254.169.254":                       "never dialled",
		"[::ffff:169.254.0.1]:80":               "never dialled",
	} {
		patterns, err := policy.ParseHostPatterns("hosts", []string{in})
		if got := strings.Join(patterns, " "); err == nil && got != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %q and %v, want %q", in, got, err, want)
		}
	}
}

func TestTheMostExactHostWins(t *testing.T) {
	var all []policy.Route
	for _, pattern := range strings.Fields("example.org example.org:443 *.example.org *.b.example.org a.b.example.org *.example.org:8080 10.0.0.1 *.0.0.2") {
		all = append(all, policy.Route{Resource: pattern, Hosts: []string{pattern}})
	}
	routes := policy.IndexRoutes(all)
	for host, want := range map[string]string{
		"example.org:80": "example.org", "example.org:443": "example.org:443", "example.org:8080": "",
		"b.example.org:443": "*.example.org", "x.y.example.org:80": "*.example.org", "c.b.example.org:443": "*.b.example.org",
		"a.b.example.org:443": "a.b.example.org", "a.b.example.org:8080": "*.example.org:8080", "a.b.example.org:22": "",
		"notexample.org:443": "", "example.org.test:443": "", "10.0.0.1:443": "10.0.0.1", "10.0.0.2:443": "",
	} {
		h, _ := policy.ParseHost(host, 0)
		got := ""
		if r := routes.To(h); r != nil {
			got = r.Resource
		}
		if got != want {
			t.Errorf("%s goes by %q, want %q", host, got, want)
		}
	}
}

// The rule is a pure function, and this dials nothing.
func TestTheAddressRule(t *testing.T) {
	own := policy.Listeners{Ports: []uint16{7420}, Addresses: []netip.Addr{netip.MustParseAddr("10.9.9.9"), netip.MustParseAddr("203.0.113.9")}}
	for _, c := range []struct {
		addresses           string
		port                uint16
		public, withPrivate api.Code
	}{
		{"203.0.113.1 203.0.113.9 172.32.0.1 100.128.0.1 2001:db8::1 ::ffff:203.0.113.1 64:ff9b::203.0.113.1", 443, "", ""},
		{"203.0.113.1", 7420, "", ""},
		{"10.0.0.1 10.9.9.9 172.16.0.1 172.31.255.255 192.168.0.1 127.0.0.1 127.9.9.9 100.64.0.1 198.18.0.1 ::1 fd00::1 fec0::1 ::ffff:127.0.0.1 64:ff9b::10.0.0.1", 443, api.CodeForbidden, ""},
		{"10.0.0.1", 7420, api.CodeForbidden, ""},
		{"127.0.0.1 127.9.9.9 ::1 ::ffff:127.0.0.1 10.9.9.9 203.0.113.9", 7420, api.CodeForbidden, api.CodeForbidden},
		{`169.254.169.254 ::ffff:169.254.169.254 64:ff9b::169.254.169.254 fe80::1 fe80::1%eth0 100.100.100.200 168.63.129.16 192.0.0.192 fd00:ec2::254
			0.0.0.0 0.1.2.3 :: ::127.0.0.1 224.0.0.1 255.255.255.255 ff02::1 2002:7f00:1:: 2001::1 64:ff9b:1::1 100::1`, 80, api.CodeForbidden, api.CodeForbidden},
	} {
		for address := range strings.FieldsSeq(c.addresses) {
			to := netip.AddrPortFrom(netip.MustParseAddr(address), c.port)
			expect(t, to.String(), policy.MayDial(to, false, own), c.public)
			expect(t, to.String()+" with private", policy.MayDial(to, true, own), c.withPrivate)
		}
	}
	expect(t, "no address", policy.MayDial(netip.AddrPort{}, true, own), api.CodeForbidden)
}

// A host that is taken reads the same when written out, and is found by its own pattern.
func FuzzHost(f *testing.F) {
	for _, seed := range []string{"Example.org.:443", "[::ffff:10.0.0.1]:1", "[2001:db8::1]", "a:080", "1.2.3.4."} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		h, ok := policy.ParseHost(text, 443)
		if !ok {
			return
		}
		if again, ok := policy.ParseHost(h.String(), 0); !ok || again != h {
			t.Fatalf("%q gives %v, and that gives %v", text, h, again)
		}
		if patterns, err := policy.ParseHostPatterns("hosts", []string{h.Pattern()}); err == nil && policy.IndexRoutes([]policy.Route{{Hosts: patterns}}).To(h) == nil {
			t.Fatalf("%v is not found by %q", h, patterns)
		}
	})
}
