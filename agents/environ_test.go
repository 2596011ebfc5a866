package agents

import (
	"strings"
	"testing"
)

func TestLoopbackJoinsTheHostsThatBypassAProxy(t *testing.T) {
	const loopback = "localhost,127.0.0.1,::1"
	for environ, want := range map[string]string{
		"no_proxy=a":                        "",
		"http_proxy=p":                      "no_proxy=" + loopback + " NO_PROXY=" + loopback,
		"ALL_PROXY=p NO_PROXY=a,localhost":  "no_proxy=a," + loopback + " NO_PROXY=a," + loopback,
		"ALL_PROXY=p no_proxy=a NO_PROXY=b": "no_proxy=a," + loopback + " NO_PROXY=b," + loopback,
		"HTTPS_PROXY=p no_proxy=*":          "no_proxy=* NO_PROXY=*",
	} {
		if got := strings.Join(DirectLoopback(strings.Fields(environ)), " "); got != want {
			t.Errorf("%s gives %s", environ, got)
		}
	}
}
