package proxy

import (
	"bufio"
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"

	"perch/agents/hosts"
)

// FuzzRequest refuses every host, so nothing is ever looked up or dialled.
func FuzzRequest(f *testing.F) {
	for _, line := range []string{
		"CONNECT a.test:443", "CONNECT [::1]:22", "CONNECT 0x7f.1:80", "GET http://A.test./x",
		"GET http://u@a.test:8080/",
		"GET /", "CONNECT *.test:443", "GET http://[::ffff:10.0.0.1]/",
	} {
		f.Add(line + " HTTP/1.1\r\nHost: other.test\r\n\r\n")
	}
	f.Fuzz(func(t *testing.T, raw string) {
		request, err := http.ReadRequest(bufio.NewReader(strings.NewReader(raw)))
		if err != nil {
			return
		}
		p := Proxy{Report: func(_, _ string) {}}
		p.Permit = func(_ context.Context, target string, mayAsk bool) Verdict {
			host, _ := hosts.Split(target)
			address, notLiteral := netip.ParseAddr(host)
			if again, ok := hosts.Clean(target); !ok || again != target || strings.Contains(target, "*") {
				t.Errorf("the owner would be shown %q, which is not a clean entry", target)
			} else if mayAsk && (host == "localhost" || notLiteral == nil && !hosts.IsPublic(address)) {
				t.Errorf("the owner would be asked about %q", target)
			}
			return Verdict{Why: "no"}
		}
		near, far := net.Pipe()
		defer near.Close()
		go p.ServeHTTP(hijackable{httptest.NewRecorder(), far}, request)
		reply, err := http.ReadResponse(bufio.NewReader(near), nil)
		if err != nil {
			t.Fatal(err)
		}
		defer reply.Body.Close()
		if reply.StatusCode < http.StatusBadRequest {
			t.Errorf("a refused request got %+v", reply)
		}
	})
}

type hijackable struct {
	http.ResponseWriter
	conn net.Conn
}

func (h hijackable) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	return h.conn, bufio.NewReadWriter(bufio.NewReader(h.conn), bufio.NewWriter(h.conn)), nil
}
