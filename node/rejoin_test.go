package node_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"perch/node/nodetest"
	"perch/node/nodetest/perchtest"
	"perch/node/status"
)

func awaitMembership(server *perchtest.Server) status.Tailnet {
	server.T.Helper()
	return nodetest.AwaitStatus(server, "an address", func(s status.Tailnet) bool { return s.URL != "" })
}

func TestARemovedMachineSaysSoAndJoinsAgain(t *testing.T) {
	t.Parallel()
	lab := nodetest.Start(t)
	lab.AllowRemoval()
	file := filepath.Join(t.TempDir(), "key")
	writeFile(t, file, "tskey-auth-first")
	server := perchtest.Start(t, lab.Options(host, withEnv(noKey, "PERCH_AUTHKEY_FILE="+file)))
	remove := func() {
		awaitMembership(server)
		lab.RemoveAll()
		s := awaitProblem(server, "machine_removed", "ephemeral key")
		if s.State != status.NeedsLogin || s.URL != "" || len(s.Problems) != 1 {
			t.Errorf("a removed machine reports %+v", s)
		}
	}
	remove()
	writeFile(t, file, "tskey-auth-second")
	for range 2 { // Once from a key, and once from a login.
		remove()
		lab.Set(nodetest.Policy{LoginPage: true})
		logIn(t, server)
	}
	if s := awaitMembership(server); remedyFor(s, "machine_removed") != "" || lab.Address(host) == "" {
		t.Errorf("after a login: %+v", s)
	}
}

func TestAnOAuthSecretJoinsForGoodUnlessItAsksOtherwise(t *testing.T) {
	t.Parallel()
	for option, ephemeral := range map[string]bool{"": false, "&ephemeral=true": true} {
		var asked atomic.Bool
		api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if body, _ := io.ReadAll(r.Body); strings.HasSuffix(r.URL.Path, "/keys") {
				asked.Store(strings.Contains(string(body), `"ephemeral":true`))
			}
			w.Header().Set("Content-Type", "application/json")
			_ = json.NewEncoder(w).Encode(map[string]string{"access_token": "token", "key": nodetest.AuthKey})
		}))
		defer api.Close()
		lab := nodetest.Start(t)
		lab.Control.TagOwners["tag:perch"] = nil
		file := filepath.Join(t.TempDir(), "key")
		writeFile(t, file, "tskey-client-secret?baseURL="+api.URL+option)
		server := lab.Serve(t, host, withEnv(noKey, "PERCH_AUTHKEY_FILE="+file, "PERCH_TAG=perch"))
		writeFile(t, file, "")
		server.Restart(syscall.SIGTERM)
		if s := awaitMembership(server); asked.Load() != ephemeral || (remedyFor(s, "ephemeral") != "") != ephemeral {
			t.Errorf("with %q the key was ephemeral: %v, and the status is %+v", option, asked.Load(), s)
		}
	}
}

func TestTheOwnersCertificateServesWhereNoneIsIssued(t *testing.T) {
	t.Parallel()
	lab := nodetest.Start(t)
	lab.Set(nodetest.Policy{HTTPSOff: true})
	phone := lab.Join(t, "phone", nodetest.Machine{})
	file, roots := filepath.Join(t.TempDir(), "both.pem"), x509.NewCertPool()
	supply := func(name string, life time.Duration) {
		key, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
		template := &x509.Certificate{
			DNSNames: []string{name}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(life),
		}
		der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
		if err != nil {
			t.Fatal(err)
		}
		secret, _ := x509.MarshalPKCS8PrivateKey(key)
		cert := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})
		roots.AppendCertsFromPEM(cert)
		writeFile(t, file, string(cert)+string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: secret})))
	}
	supply("other.example.com", time.Hour)
	server := perchtest.Start(t, lab.Options(host, withEnv("PERCH_TLS_CERT="+file, "PERCH_TLS_KEY="+file)))
	awaitProblem(server, "certificate_failed", "other.example.com", dnsName)
	supply(dnsName, time.Hour)
	awaitProblem(server, "certificate_expiring")
	supply("*."+nodetest.Domain, 90*24*time.Hour)
	phone.Client.Transport.(*http.Transport).TLSClientConfig.RootCAs = roots
	awaitHealth(server, phone)
}
