package nodetest

import (
	"slices"
	"testing"

	"perch/node/nodetest/perchtest"
	"perch/node/status"
)

// Options put a perch server on this tailnet under a hostname, with an auth key.
func (l *Lab) Options(hostname string, options perchtest.Options) perchtest.Options {
	options.Env = slices.Concat(l.Env(), []string{"TS_AUTHKEY=" + AuthKey, "PERCH_HOSTNAME=" + hostname}, options.Env)
	return options
}

// Serve runs the real perch on this tailnet, and waits until it is at URL(hostname).
func (l *Lab) Serve(t testing.TB, hostname string, options perchtest.Options) *perchtest.Server {
	t.Helper()
	server := perchtest.Start(t, l.Options(hostname, options))
	AwaitStatus(server, "HTTPS", func(s status.Tailnet) bool { return s.URL == URL(hostname) })
	return server
}

// URL is where a machine on a healthy tailnet serves.
func URL(hostname string) string { return "https://" + hostname + "." + Domain }

// AwaitStatus returns the first status of a server that meets the condition.
func AwaitStatus(server *perchtest.Server, what string, holds func(status.Tailnet) bool) status.Tailnet {
	server.T.Helper()
	var last status.Tailnet
	defer func() {
		if server.T.Failed() {
			server.T.Logf("status while waiting for %s: %+v", what, last)
		}
	}()
	perchtest.Await(server.T, what, func() bool {
		var machine struct{ Tailnet status.Tailnet }
		server.Call("GET", "/api/v1/machine", nil, &machine)
		last = machine.Tailnet
		return holds(last)
	})
	return last
}

// At is this device calling the perch at a URL.
func (d *Device) At(t testing.TB, url string) perchtest.Client {
	return perchtest.Client{T: t, URL: url, HTTP: d.Client, Sockets: d.Sockets}
}
