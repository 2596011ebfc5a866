package node_test

import (
	"crypto/sha256"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"perch/agents/auth"
	"perch/node/lan"
	"perch/node/nodetest"
	"perch/node/nodetest/perchtest"
)

const (
	lanPIN = "480952"
	lanURL = "https://" + nodetest.LANMachine + ":7718"
)

// neighbourAt trusts only the certificate with the fingerprint that the owner was shown.
func neighbourAt(t *testing.T, network *nodetest.LAN, source, fingerprint string) perchtest.Client {
	pinned := &tls.Config{InsecureSkipVerify: true, VerifyConnection: func(c tls.ConnectionState) error {
		if fmt.Sprintf("% X", sha256.Sum256(c.PeerCertificates[0].Raw)) != fingerprint {
			return errors.New("another certificate")
		}
		return nil
	}}
	dial := network.DialFrom(source)
	return perchtest.Client{T: t, URL: lanURL,
		HTTP: &http.Client{
			Timeout: time.Minute, Transport: &http.Transport{DialContext: dial, TLSClientConfig: pinned},
		},
		Sockets: &websocket.Dialer{NetDialContext: dial, TLSClientConfig: pinned, HandshakeTimeout: time.Minute}}
}

func tryPIN(c perchtest.Client, pin string) perchtest.Response {
	return c.Do("POST", "/api/v1/lan/sign-in", map[string]string{"pin": pin, "name": "Tablet"})
}

func signIn(c perchtest.Client, pin string) perchtest.Client {
	c.T.Helper()
	answer := tryPIN(c, pin)
	cookie, err := http.ParseSetCookie(answer.Header.Get("Set-Cookie"))
	if err != nil || !cookie.Secure || !cookie.HttpOnly || cookie.SameSite != http.SameSiteStrictMode {
		c.T.Fatalf("signing in: %+v", answer)
	}
	return c.With("Cookie", cookie.Name+"="+cookie.Value)
}

func lanOn(server *perchtest.Server, pin string) (string, error) {
	cmd := server.Command(server.T.Context(), "lan", "on")
	cmd.Stdin = strings.NewReader(pin)
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func lanStatus(server *perchtest.Server) (status lan.LANStatus) {
	server.Call("GET", "/api/v1/lan", nil, &status)
	return status
}

func wantStatus(c perchtest.Client, status int, when string) {
	c.T.Helper()
	c.HTTP.CloseIdleConnections()
	if answer := c.Do("GET", "/api/v1/sessions", nil); answer.Status != status {
		c.T.Errorf("%s: %d %.200s", when, answer.Status, answer.Body)
	}
}

func TestLANDoor(t *testing.T) {
	t.Parallel()
	nodetest.OnLAN(t, func(network *nodetest.LAN) {
		server := perchtest.Start(t, perchtest.Options{})
		if conn, err := network.DialFrom(nodetest.LANNeighbour)(t.Context(), "tcp",
			nodetest.LANMachine+":7718"); !errors.Is(err, syscall.ECONNREFUSED) {
			t.Fatalf("by default: %v, %v", conn, err)
		}
		for _, pin := range []string{"", "123456"} {
			if out, err := lanOn(server, pin); err == nil || lanStatus(server).On {
				t.Fatalf("the PIN %q: %s", pin, out)
			}
		}
		printed, _ := lanOn(server, "480 952\r\n")
		fingerprint := lanStatus(server).Fingerprint
		wantText(t, printed, lanURL, "SHA-256: "+fingerprint)
		visitor := neighbourAt(t, network, nodetest.LANNeighbour, fingerprint)
		device := signIn(visitor, lanPIN)
		walkLANDoor(t, server, visitor, device)
		outsider := neighbourAt(t, network, nodetest.LANOutsider, fingerprint)
		wantStatus(outsider.With("Cookie", device.Header.Get("Cookie")), 0, "from a public address")

		// Of many guesses at once, only five are checked. Then the right PIN looks like a wrong one, even after a
		// crash.
		wrong := tryPIN(server.Client, lanPIN)
		wantWrong := func(answer perchtest.Response) {
			if answer.Status != http.StatusUnauthorized || answer.Body != wrong.Body ||
				answer.Header.Get("Set-Cookie") != "" {
				t.Errorf("%+v differs from %+v", answer, wrong)
			}
		}
		var guesses sync.WaitGroup
		for i := range 20 {
			guesses.Go(func() {
				wantWrong(tryPIN(visitor.With("X-Forwarded-For", fmt.Sprint("10.0.0.", i)), fmt.Sprint(i*50000)))
			})
		}
		guesses.Wait()
		server.Restart(syscall.SIGKILL)
		awaitAdmission(device)
		wantWrong(tryPIN(visitor, lanPIN))
		if status := lanStatus(server); status.Failures != 5 || status.LockedUntil == nil {
			t.Errorf("after 20 guesses: %+v", status)
		}
		run(server, "lan", "unlock")
		second := signIn(visitor, lanPIN)

		socket, answer := device.With("Origin", lanURL).Dial("/api/v1/socket")
		if socket == nil {
			t.Fatalf("no socket: %+v", answer)
		}
		run(server, "lan", "revoke", lanStatus(server).Devices[0].ID)
		awaitFrame(t, socket, "")
		wantStatus(device, http.StatusUnauthorized, "a revoked device")
		wantStatus(second, http.StatusOK, "the other device")
		_, _ = lanOn(server, "730618")
		wantStatus(second, http.StatusUnauthorized, "after a new PIN")

		device = signIn(visitor, "730618")
		backUpAndRestore(server)
		wantStatus(device, 0, "after a restore")
		network.IP("address add 192.168.77.3/24 dev lan0")
		_, _ = lanOn(server, "730618")
		wantStatus(device, http.StatusUnauthorized, "after a restore, with the door on again")
		visitor.URL = "https://192.168.77.3:7718"
		device = signIn(visitor, "730618")

		// The same range behind another router is another network.
		network.IP("route add default via "+nodetest.LANNeighbour,
			"neighbour replace "+nodetest.LANNeighbour+" lladdr 02:00:00:00:00:01 dev lan0")
		server.Restart(syscall.SIGKILL)
		perchtest.Await(t, "the door to say why it is shut", func() bool {
			status := lanStatus(server)
			return len(status.URLs) == 0 && status.Problem != nil && status.Problem.Code == "other_network"
		})
		network.IP("route del default", "neighbour del "+nodetest.LANNeighbour+" dev lan0")
		server.Restart(syscall.SIGKILL)
		awaitAdmission(device)

		socket, _ = device.Dial("/api/v1/socket")
		run(server, "lan", "off")
		awaitFrame(t, socket, "")
		wantStatus(device, 0, "with the door off")
		if log := server.Output() + run(server, "logs"); strings.Contains(log, "730618") ||
			strings.Contains(log, device.Header.Get("Cookie")[30:]) {
			t.Errorf("a secret is in the log:\n%s", log)
		}
	})
}

func walkLANDoor(t *testing.T, server *perchtest.Server, visitor, device perchtest.Client) {
	withToken, cookieOnLoopback := visitor, perchtest.Client{T: t, URL: server.URL, Header: device.Header}
	withToken.Token = server.Token
	appFiles := []auth.Permission{auth.Public, auth.App}
	callers := []struct {
		name    string
		client  perchtest.Client
		holds   []auth.Permission
		refusal string
	}{
		{"a device", device.With("Origin",
			lanURL), []auth.Permission{auth.Public, auth.App, auth.Owner}, "forbidden"},
		{"a visitor", visitor, appFiles, "pin_required"},
		{"a visitor with the local token", withToken, appFiles, "pin_required"},
		{"a visitor with a wrong cookie", device.With("Cookie",
			device.Header.Get("Cookie")+"A"), appFiles, "pin_required"},
		{"a device's cookie on loopback", cookieOnLoopback, appFiles, "token_required"},
		{"a foreign page", device.With("Origin", "https://example.com"), nil, "foreign_origin"},
		{"a page on another port", device.With("Origin",
			"https://"+nodetest.LANMachine+":3000"), nil, "foreign_origin"},
		{"a name as Host", device.With("Host", "box.local:7718"), nil, "foreign_host"},
		{"localhost as Host", withToken.With("Host", "localhost:7718"), nil, "foreign_host"},
		{"another address as Host", device.With("Host", nodetest.LANNeighbour+":7718"), nil, "foreign_host"},
	}
	plain := device
	plain.URL = strings.Replace(lanURL, "https", "http", 1)
	for _, r := range routeTable(server) {
		if answer := plain.Do(r.method, r.path, nil); answer.Status != 0 && answer.Status != http.StatusBadRequest {
			t.Errorf("without TLS, %s %s: %d", r.method, r.path, answer.Status)
		}
		for _, caller := range callers {
			admitted := slices.Contains(caller.holds, r.permission)
			if admitted && !r.harmless {
				continue
			}
			for _, answer := range r.knock(caller.client) {
				refused := (answer.Status == http.StatusUnauthorized || answer.Status == http.StatusForbidden) &&
					answer.Code() != ""
				if answer.Status == 0 || refused == admitted || refused && answer.Code() != caller.refusal {
					t.Errorf("%s, %s %s (%s): %d %.200s", caller.name, r.method, r.path, r.permission,
						answer.Status, answer.Body)
				}
				if answer.Status != http.StatusSwitchingProtocols {
					wantStrictHeaders(t, r, answer.Header)
				}
			}
		}
	}
	var link struct{ URL string }
	server.Call("POST", "/api/v1/local/code", nil, &link)
	_, code, _ := strings.Cut(link.URL, "#code=")
	if answer := device.Do("POST", "/api/v1/local/token",
		map[string]string{"code": code}); answer.Code() != "wrong_code" {
		t.Errorf("the LAN door traded a local code: %+v", answer)
	}
}
