package isolate

import (
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
)

func TestMain(m *testing.M) { Main(m) }

func TestNoWayOut(t *testing.T) {
	if os.Getenv(modeVar) == modeRelay {
		request, _ := http.NewRequest(http.MethodGet, "https://example.com", nil)
		if proxy, _ := http.ProxyFromEnvironment(request); proxy == nil || proxy.Hostname() != "127.0.0.1" {
			t.Errorf("outside requests go to %v", proxy)
		}
		return
	}
	interfaces, err := net.Interfaces()
	if err != nil {
		t.Fatal(err)
	}
	for _, i := range interfaces {
		if up, loopback := i.Flags&net.FlagUp != 0, i.Flags&net.FlagLoopback != 0; up != loopback {
			t.Errorf("interface %s has flags %v", i.Name, i.Flags)
		}
	}
}

func TestLoginsAreScrubbed(t *testing.T) {
	t.Setenv("ANTHROPIC_API_KEY", "secret")
	t.Setenv("TS_AUTHKEY", "secret")
	t.Setenv("PERCH_TEST_OPTION", "kept")
	env := scrubbedEnv()
	if strings.Contains(strings.Join(env, "\n"), "=secret") || !slices.Contains(env, "PERCH_TEST_OPTION=kept") {
		t.Errorf("environment: %q", env)
	}
	if home := os.Getenv("HOME"); !strings.Contains(home, "perch-home-") {
		t.Errorf("HOME is %s", home)
	}
}
