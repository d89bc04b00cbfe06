package policy

import (
	"net/netip"
	"slices"
	"strings"

	"example.org/commons/api"
)

// addressKind says who could be listening at an address.
type addressKind int

const (
	offLimits addressKind = iota
	private
	public
)

func prefixes(list string) (out []netip.Prefix) {
	for p := range strings.FieldsSeq(list) {
		out = append(out, netip.MustParsePrefix(p))
	}
	return out
}

var (
	// Link-local and "this network"; the clouds' metadata services that lie elsewhere; multicast
	// and reserved; and the tunnels of IPv6, which hide another address.
	offLimitsRanges = prefixes(`169.254.0.0/16 fe80::/10 0.0.0.0/8
		100.100.100.200/32 168.63.129.16/32 192.0.0.0/24 fd00:ec2::/32 fd20:ce::254/128
		224.0.0.0/3 ff00::/8 ::/96 2001::/32 2002::/16 64:ff9b:1::/48`)
	privateRanges = prefixes(`10.0.0.0/8 172.16.0.0/12 192.168.0.0/16 127.0.0.0/8 100.64.0.0/10 198.18.0.0/15 fc00::/7 fec0::/10`)
	nat64         = netip.MustParsePrefix("64:ff9b::/96")
	globalIPv6    = netip.MustParsePrefix("2000::/3")
)

// plain gives an address as IPv4 where it only wraps one.
func plain(addr netip.Addr) netip.Addr {
	addr = addr.WithZone("").Unmap()
	if nat64.Contains(addr) {
		bytes := addr.As16()
		return netip.AddrFrom4([4]byte(bytes[12:]))
	}
	return addr
}

func classify(addr netip.Addr) addressKind {
	addr = plain(addr)
	contains := func(p netip.Prefix) bool { return p.Contains(addr) }
	switch {
	case addr == netip.IPv6Loopback():
		return private
	case slices.ContainsFunc(offLimitsRanges, contains):
		return offLimits
	case slices.ContainsFunc(privateRanges, contains):
		return private
	case addr.Is4() || globalIPv6.Contains(addr):
		return public
	}
	return offLimits
}

// PrivateAddress reports whether an address is on a private network or on loopback.
func PrivateAddress(addr netip.Addr) bool { return classify(addr) == private }

// Listeners is where this node itself can be reached.
type Listeners struct {
	Ports     []uint16
	Addresses []netip.Addr // of its machine, besides loopback
}

// MayDial is the gateway's address rule. It is given the address that is about to be dialled, whatever name led to it.
func MayDial(to netip.AddrPort, allowPrivate bool, own Listeners) error {
	addr := plain(to.Addr())
	refuse := func(why string) *api.Error {
		return api.Errorf(api.CodeForbidden, "the gateway does not dial this host, since it is at %s", why)
	}
	switch kind := classify(addr); {
	case kind == offLimits:
		return refuse("a link-local or reserved address").WithHint("No route can allow that.")
	case slices.Contains(own.Ports, to.Port()) && (addr.IsLoopback() || slices.Contains(own.Addresses, addr)):
		return refuse("one of Commons' own listeners").WithHint("Call Commons directly, with its host in NO_PROXY.")
	case kind == private && !allowPrivate:
		return refuse("a private address").WithHint("If that is meant, an operator can set private on its route.")
	}
	return nil
}
