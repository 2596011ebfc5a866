package node_test

import (
	"crypto/tls"
	"crypto/x509"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"perch/node/nodetest"
	"perch/node/nodetest/perchtest"
	"perch/node/status"
)

func TestJoinsWithAKeyAndKeepsItsIdentity(t *testing.T) {
	t.Parallel()
	lab := nodetest.Start(t)
	lab.Set(nodetest.Policy{AuthKey: nodetest.AuthKey})
	server := lab.Serve(t, host, perchtest.Options{})
	ordered := lab.AuthorityRequests()
	phone := lab.Join(t, "phone", nodetest.Machine{})
	perchtest.Await(t, "the QR code", func() bool { return strings.Contains(server.Output(), "█▀") })
	wantText(t, server.Output(), appURL, server.URL)

	response, err := phone.Client.Get(appURL + "/api/v1/sessions")
	if err != nil {
		t.Fatal(err)
	}
	response.Body.Close()
	if response.StatusCode != http.StatusOK || response.ProtoMajor != 2 {
		t.Errorf("the phone got %s over %s, want 200 over HTTP/2", response.Status, response.Proto)
	}
	if ordered == 0 || lab.AuthorityRequests() != ordered {
		t.Errorf("the authority had %d requests before the first handshake and %d after it", ordered,
			lab.AuthorityRequests())
	}
	address := lab.Address(host)
	for _, from := range []string{dnsName, strings.ToUpper(dnsName), dnsName + ".", host, address} {
		r := phone.At(t, "http://"+from).Do("GET", "/s/1?x=%20y", nil)
		if to := r.Header.Get("Location"); r.Status != http.StatusTemporaryRedirect || to != appURL+"/s/1?x=%20y" {
			t.Errorf("http://%s answered %d %q %s", from, r.Status, to, r.Body)
		}
	}

	checkup, _ := server.Run("doctor") // It fails for want of an agent.
	wantText(t, strings.Join(strings.Fields(checkup), " "), "ok Tailnet Joined as "+dnsName, "ok Owner "+nodetest.Owner,
		"ok Certificate Valid until", "ok Key expiry")
	wantText(t, phone.At(t, appURL).Do("GET", "/metrics", nil).Body, "perch_tailnet_up 1\n",
		"perch_certificate_expiry_timestamp_seconds ")

	wantPrivate(t, server.Data)
	if out, err := server.Run("serve", "--local-port=0"); err == nil || !strings.Contains(out, "already running") {
		t.Errorf("a second server on the folder: %v\n%s", err, out)
	}

	// The second run has no key, no control URL and no authority.
	lab.Set(nodetest.Policy{AuthorityDown: true})
	server.Env = append(server.Env, noKey, "TS_CONTROL_URL=")
	server.Restart(syscall.SIGKILL)
	awaitHealth(server, phone)
	if now := lab.Address(host); now != address || len(lab.Control.AllNodes()) != 2 {
		t.Errorf("the machine was %s and is now %s, among %d nodes", address, now, len(lab.Control.AllNodes()))
	}
}

func wantPrivate(t *testing.T, dir string) {
	t.Helper()
	for _, name := range []string{"", "local-token", "logs/perch.log", "tailnet", "tailnet/tailscaled.state"} {
		if info, err := os.Stat(filepath.Join(dir, name)); err != nil {
			t.Error(err)
		} else if info.Mode()&fs.FileMode(0o077) != 0 {
			t.Errorf("%s/%s has the mode %v", dir, name, info.Mode())
		}
	}
}

func TestLogsInInteractivelyAndAgainAfterExpiry(t *testing.T) {
	t.Parallel()
	lab := nodetest.Start(t)
	phone := lab.Join(t, "phone", nodetest.Machine{})
	lab.Set(nodetest.Policy{LoginPage: true})
	server := perchtest.Start(t, lab.Options(host, withEnv(noKey, "PERCH_VERBOSE=true")))
	wantText(t, run(server, "status"), "not joined", "perch login")

	page, printed := logIn(t, server)
	wantText(t, printed, appURL)
	awaitHealth(server, phone)
	wantText(t, run(server, "login"), appURL)
	address := lab.Address(host)

	lab.SetMachine(host, nodetest.Machine{KeyExpiry: time.Now().Add(72 * time.Hour)})
	awaitProblem(server, "key_expiring")
	lab.SetMachine(host, nodetest.Machine{KeyExpiry: time.Now().Add(-time.Hour)})
	if s := awaitProblem(server, "key_expired", "perch login"); s.State != status.NeedsLogin || s.URL != "" {
		t.Errorf("with an expired key: %+v", s)
	}
	secondPage, _ := logIn(t, server)
	awaitHealth(server, phone)
	if now := lab.Address(host); now != address {
		t.Errorf("the machine was %s and is now %s", address, now)
	}
	// Whoever opens a login page first owns the machine.
	wantNowhere(t, server, filepath.Base(page), filepath.Base(secondPage))
}

func TestRenewsItsCertificateAndOutlastsAFailedRenewal(t *testing.T) {
	t.Parallel()
	lab := nodetest.StartWithCertLifetime(t, 9*time.Second)
	phone := lab.Join(t, "phone", nodetest.Machine{})
	server := lab.Serve(t, host, perchtest.Options{})
	served := func() *x509.Certificate {
		conn, err := phone.Dial(t.Context(), "tcp", dnsName+":443")
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close()
		config := lab.TLS()
		config.ServerName = dnsName
		secure := tls.Client(conn, config)
		if secure.HandshakeContext(t.Context()) != nil {
			return nil
		}
		return secure.ConnectionState().PeerCertificates[0]
	}
	serials := map[string]bool{}
	perchtest.Await(t, "a second certificate", func() bool {
		if cert := served(); cert != nil {
			serials[cert.SerialNumber.String()] = true
		}
		time.Sleep(200 * time.Millisecond)
		return len(serials) > 1
	})
	lab.Set(nodetest.Policy{AuthorityDown: true})
	awaitProblem(server, "certificate_failed")
	lab.Set(nodetest.Policy{})
	awaitHealth(server, phone)
}
