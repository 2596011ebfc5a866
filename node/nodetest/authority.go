package nodetest

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/letsencrypt/pebble/v2/ca"
	"github.com/letsencrypt/pebble/v2/db"
	"github.com/letsencrypt/pebble/v2/va"
	"github.com/letsencrypt/pebble/v2/wfe"
	"github.com/miekg/dns"
	"tailscale.com/tailcfg"
)

// authority is Pebble, checking for real the DNS challenge that a node sets through control.
type authority struct {
	// RootPEM is the root of the tailnet's certificates, for a browser to trust.
	RootPEM []byte

	directoryURL     string
	endpointCertFile string
	challenges       sync.Map // record name to text
	down             atomic.Bool
	requests         atomic.Int64
}

func startAuthority(t testing.TB, lifetime time.Duration) *authority {
	// Pebble otherwise sleeps and fails at random, to exercise its clients.
	for name, value := range map[string]string{
		"PEBBLE_VA_NOSLEEP": "1", "PEBBLE_WFE_NONCEREJECT": "0", "PEBBLE_AUTHZREUSE": "0",
	} {
		os.Setenv(name, value)
	}
	a, silent, records := &authority{}, log.New(io.Discard, "", 0), db.NewMemoryStore()
	issuer := ca.New(silent, records, "", "ecdsa", 0, 1,
		map[string]ca.Profile{"default": {ValidityPeriod: uint64(lifetime.Seconds())}})
	validator := va.New(silent, 0, 0, false, a.startDNS(t), records)
	front := wfe.New(silent, records, validator, issuer, []string{Domain}, false, false, 0, 0)
	server := httptest.NewTLSServer(a.before(front.Handler()))
	t.Cleanup(server.Close)

	a.RootPEM, a.directoryURL = issuer.GetRootCert(0).PEM(), server.URL+wfe.DirectoryPath
	a.endpointCertFile = filepath.Join(t.TempDir(), "roots.pem")
	roots := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), a.RootPEM...)
	if err := os.WriteFile(a.endpointCertFile, roots, 0o600); err != nil {
		t.Fatal(err)
	}
	return a
}

func (a *authority) before(pebble http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		a.requests.Add(1)
		if a.down.Load() {
			http.Error(w, "the authority is switched off", http.StatusForbidden)
			return
		}
		// Tailscale's client polls the order at a Location that Pebble leaves out.
		if order, ok := strings.CutPrefix(r.URL.Path, "/finalize-order/"); ok {
			w.Header().Set("Location", "https://"+r.Host+"/my-order/"+order)
		}
		pebble.ServeHTTP(w, r)
	})
}

func (a *authority) setChallenge(r *tailcfg.SetDNSRequest) error {
	a.challenges.Store(dns.Fqdn(r.Name), r.Value)
	return nil
}

// startDNS answers Pebble's questions, which come over TCP, and returns its address.
func (a *authority) startDNS(t testing.TB) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	answer := func(w dns.ResponseWriter, query *dns.Msg) {
		reply, question := new(dns.Msg).SetReply(query), query.Question[0]
		if text, ok := a.challenges.Load(question.Name); ok && question.Qtype == dns.TypeTXT {
			header := dns.RR_Header{Name: question.Name, Rrtype: dns.TypeTXT, Class: dns.ClassINET}
			reply.Answer = append(reply.Answer, &dns.TXT{Hdr: header, Txt: []string{text.(string)}})
		}
		_ = w.WriteMsg(reply)
	}
	go func() { _ = dns.ActivateAndServe(listener, nil, dns.HandlerFunc(answer)) }()
	return listener.Addr().String()
}

// TLS trusts the tailnet's certificates, and no others.
func (a *authority) TLS() *tls.Config {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(a.RootPEM)
	return &tls.Config{RootCAs: roots}
}

// AuthorityRequests counts all requests to the certificate authority.
func (a *authority) AuthorityRequests() int64 { return a.requests.Load() }
