package agents

import (
	"cmp"
	"slices"
	"strings"
)

// Getenv is a variable's value in a list of NAME=VALUE entries, of which the last wins.
func Getenv(environ []string, name string) string {
	for _, entry := range slices.Backward(environ) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

// LayOver returns an environment with changes. A change with no "=" removes that variable.
func LayOver(environ, changes []string) []string {
	environ = slices.Clone(environ)
	for _, change := range changes {
		name, _, sets := strings.Cut(change, "=")
		environ = slices.DeleteFunc(environ, func(entry string) bool { return strings.HasPrefix(entry, name+"=") })
		if sets {
			environ = append(environ, change)
		}
	}
	return environ
}

// DirectLoopback returns the variables that keep loopback traffic from the proxy of an environment, if it has one.
func DirectLoopback(environ []string) (added []string) {
	proxied := slices.ContainsFunc([]string{"http_proxy", "https_proxy", "all_proxy"}, func(name string) bool {
		return Getenv(environ, name)+Getenv(environ, strings.ToUpper(name)) != ""
	})
	if !proxied {
		return nil
	}
	for _, name := range []string{"no_proxy", "NO_PROXY"} {
		own := cmp.Or(Getenv(environ, name), Getenv(environ, "no_proxy"), Getenv(environ, "NO_PROXY"))
		hosts := strings.FieldsFunc(own, func(r rune) bool { return r == ',' || r == ' ' })
		for _, host := range []string{"localhost", "127.0.0.1", "::1"} {
			if !slices.Contains(hosts, host) && strings.TrimSpace(own) != "*" {
				hosts = append(hosts, host)
			}
		}
		added = append(added, name+"="+strings.Join(hosts, ","))
	}
	return added
}
