package isolate

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// noPower leaves a server no program that holds off sleep or powers off. A namespace does not keep those from the host.
const noPower = "PERCH_POWER_PATH=/nonexistent"

// Env is what a child with an explicit environment needs to stay isolated.
// Append it to the environment of every node, agent and browser a test starts.
func Env() []string {
	if os.Getenv(modeVar) == modeRelay {
		return relayEnv()
	}
	return []string{modeVar + "=" + modeNamespace, noPower}
}

// relayEnv stands in for a namespace: nodes talk through the test relay alone,
// and every other outside request goes to a proxy port where nothing listens.
func relayEnv() []string {
	env := []string{modeVar + "=" + modeRelay, noPower, "TS_DEBUG_ALWAYS_USE_DERP=true", "TS_DISABLE_PORTMAPPER=true"}
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"} {
		env = append(env, name+"=http://127.0.0.1:1")
	}
	return append(env, "NO_PROXY=localhost,127.0.0.1,::1", "no_proxy=localhost,127.0.0.1,::1")
}

// scrubbedEnv keeps what tools need to run, and nothing that could be a login.
func scrubbedEnv() []string {
	kept := []string{"PATH", "TMPDIR", "TERM", "LANG", "LC_ALL", "TZ", "USER", "LOGNAME", "CI", "NO_COLOR",
		"GOMAXPROCS", "GOTRACEBACK", "GORACE", "GOCOVERDIR", "SDKROOT", "DEVELOPER_DIR"}
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return !slices.Contains(kept, name) && !strings.HasPrefix(name, "PERCH_TEST_") &&
			!strings.HasPrefix(name, "PLAYWRIGHT_")
	})
	if cache, err := os.UserCacheDir(); err == nil && os.Getenv("PLAYWRIGHT_BROWSERS_PATH") == "" {
		env = append(env, "PLAYWRIGHT_BROWSERS_PATH="+filepath.Join(cache, "ms-playwright"))
	}
	return append(append(env, noPower), goEnv()...)
}

// goEnv lets `go build` find its caches offline, under another HOME.
func goEnv() []string {
	env := []string{"GOPROXY=off", "GOTOOLCHAIN=local"}
	out, err := exec.Command("go", "env", "-json",
		"GOROOT", "GOPATH", "GOCACHE", "GOMODCACHE", "GOFLAGS", "CC", "CGO_ENABLED", "CGO_CFLAGS",
		"CGO_LDFLAGS").Output()
	var settings map[string]string
	if err != nil || json.Unmarshal(out, &settings) != nil {
		return env
	}
	// The module's toolchain may be newer than the `go` on PATH.
	env = append(env, "PATH="+filepath.Join(settings["GOROOT"], "bin")+string(filepath.ListSeparator)+os.Getenv("PATH"))
	for name, value := range settings {
		env = append(env, name+"="+value)
	}
	return env
}
