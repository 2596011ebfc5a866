// Package hosts names the places that a contained program may connect to.
package hosts

import (
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var name = regexp.MustCompile(`^(\*\.)?[a-z0-9_-]{1,63}(\.[a-z0-9_-]{1,63})*$`)

// Clean takes a host, a host and port, or a URL, and returns its entry: lower case, with no port for 80 and 443. A name
// may begin with "*.".
func Clean(typed string) (entry string, ok bool) {
	typed = strings.ToLower(strings.TrimSpace(typed))
	if !strings.Contains(typed, "://") {
		typed = "//" + typed
	}
	u, err := url.Parse(typed)
	if err != nil {
		return "", false
	}
	host := strings.TrimSuffix(u.Hostname(), ".")
	if address, err := netip.ParseAddr(host); err == nil && address.Zone() == "" {
		host = address.Unmap().String()
	} else if len(host) > 190 || !name.MatchString(host) {
		return "", false
	}
	port, err := strconv.ParseUint(u.Port(), 10, 16)
	switch {
	case u.Port() == "" || err == nil && (port == 80 || port == 443):
		return strings.TrimSuffix(net.JoinHostPort(host, ""), ":"), true
	case err != nil || port == 0:
		return "", false
	}
	return net.JoinHostPort(host, strconv.FormatUint(port, 10)), true
}

// Covers reports whether an entry lets a target through. Both are clean.
func Covers(entry, target string) bool {
	below, wild := strings.CutPrefix(entry, "*")
	return entry == target || wild && strings.HasSuffix(target, below)
}

// Split gives an entry's host, and its port or 0.
func Split(entry string) (host string, port int) {
	u := url.URL{Host: entry}
	port, _ = strconv.Atoi(u.Port())
	return u.Hostname(), port
}

// IsLoopback reports whether an entry names the machine itself in one of the usual ways.
func IsLoopback(entry string) bool {
	host, _ := Split(entry)
	return host == "localhost" || host == "127.0.0.1" || host == "::1"
}

var (
	// inner is what IsGlobalUnicast and IsPrivate miss: "this network", tailnets, and ranges that are not routed.
	inner = []netip.Prefix{
		netip.MustParsePrefix("0.0.0.0/8"), netip.MustParsePrefix("100.64.0.0/10"),
		netip.MustParsePrefix("192.0.0.0/24"), netip.MustParsePrefix("198.18.0.0/15"),
		netip.MustParsePrefix("240.0.0.0/4"), netip.MustParsePrefix("::/96"), netip.MustParsePrefix("64:ff9b:1::/48"),
		netip.MustParsePrefix("2002::/16"), netip.MustParsePrefix("fec0::/10"),
	}
	nat64 = netip.MustParsePrefix("64:ff9b::/96")
)

// IsPublic reports whether an address is out on the internet.
func IsPublic(address netip.Addr) bool {
	address = address.Unmap().WithZone("")
	if nat64.Contains(address) {
		address, _ = netip.AddrFromSlice(address.AsSlice()[12:])
	}
	return address.IsGlobalUnicast() && !address.IsPrivate() &&
		!slices.ContainsFunc(inner, func(p netip.Prefix) bool { return p.Contains(address) })
}

// Registries are open to every contained program.
var Registries = []string{
	"registry.npmjs.org", "registry.yarnpkg.com", "repo.yarnpkg.com", "jsr.io", "npm.jsr.io", "nodejs.org",
	"pypi.org", "files.pythonhosted.org", "conda.anaconda.org",
	"proxy.golang.org", "sum.golang.org",
	"crates.io", "index.crates.io", "static.crates.io", "static.rust-lang.org",
	"rubygems.org", "index.rubygems.org", "repo.packagist.org", "api.nuget.org", "pub.dev", "repo.hex.pm",
	"repo.maven.apache.org", "repo1.maven.org", "plugins.gradle.org", "services.gradle.org", "hackage.haskell.org",
}
