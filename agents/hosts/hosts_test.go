package hosts

import (
	"net/netip"
	"strings"
	"testing"
)

func TestWhatPeopleTypeBecomesAnEntry(t *testing.T) {
	for typed, want := range map[string]string{
		" Example.COM. ": "example.com", "https://me@example.com:443/a?b": "example.com",
		"*.example.com":   "*.example.com",
		"localhost:05432": "localhost:5432", "[::ffff:10.0.0.1]:80": "10.0.0.1", "http://[::1]": "[::1]",
		"": "", "*": "", "a b": "", "a.*.com": "", "example.com:0": "", "example.com:70000": "", "exämple.com": "",
	} {
		if got, ok := Clean(typed); got != want || ok != (want != "") {
			t.Errorf("%q gave %q, %v", typed, got, ok)
		}
	}
	for target, want := range map[string]bool{
		"a.example.com": true, "example.com": false, "badexample.com": false, "a.example.com:22": false,
	} {
		if Covers("*.example.com", target) != want {
			t.Errorf("%s is covered: %v", target, !want)
		}
	}
}

func TestOnlyTheInternetIsPublic(t *testing.T) {
	for addresses, want := range map[string]bool{
		"8.8.8.8 2606:4700::1 64:ff9b::808:808": true,
		"127.0.0.2 ::1 0.0.0.0 0.1.2.3 :: 10.1.1.1 172.16.0.1 192.168.1.1 169.254.1.1 100.100.100.100 224.0.0.1 " +
			"fd7a:115c:a1e0::1 fe80::1%eth0 ::ffff:127.0.0.1 64:ff9b::a00:1 2002:a00:1::1 255.255.255.255": false,
	} {
		for address := range strings.FieldsSeq(addresses) {
			if IsPublic(netip.MustParseAddr(address)) != want {
				t.Errorf("%s is public: %v", address, !want)
			}
		}
	}
}
