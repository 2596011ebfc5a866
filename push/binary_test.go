package push_test

import (
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"perch/agents"
	"perch/agents/agenttest/fake"
	"perch/agents/agenttest/isolate"
	"perch/node/nodetest"
	"perch/node/nodetest/perchtest"
	"perch/push"
	"perch/push/pushtest"
)

func TestMain(m *testing.M) { isolate.Main(m) }

const devicePath = "/api/v1/push/devices/phone"

func startPhone(t *testing.T) (phone *pushtest.Device, rootPEM []byte) {
	service := &pushtest.Service{}
	front := httptest.NewTLSServer(service)
	t.Cleanup(front.Close)
	return service.NewDevice(front.URL,
		origin), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: front.Certificate().Raw})
}

func awaitPush(t *testing.T, phone *pushtest.Device, count int) pushtest.Message {
	t.Helper()
	perchtest.Await(t, "a push", func() bool { return len(phone.Messages()) >= count })
	return phone.Messages()[count-1]
}

func awaitLast(server *perchtest.Server, result push.Result) {
	server.T.Helper()
	perchtest.Await(server.T, "the outcome "+string(result), func() bool {
		var settings struct{ Devices []push.Device }
		server.Call("GET", "/api/v1/push", nil, &settings)
		return settings.Devices[0].Last != nil && settings.Devices[0].Last.Result == result
	})
}

func TestTheBinaryPushesAcrossACrash(t *testing.T) {
	t.Parallel()
	phone, root := startPhone(t)
	roots := filepath.Join(t.TempDir(), "roots.pem")
	if err := os.WriteFile(roots, root, 0o600); err != nil {
		t.Fatal(err)
	}
	server := perchtest.Start(t, perchtest.Options{Env: append(fake.New(t).Env(), "SSL_CERT_FILE="+roots)})
	server.Call("PUT", devicePath, phone.Subscription, nil)

	phone.Misbehave(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	s := server.NewSession(map[string]any{"prompt": "ask cat /secret", "title": "secret"})
	ask := s.AwaitAsk()
	perchtest.Await(t, "an attempt", func() bool { return len(phone.Attempts()) > 0 })
	server.Stop(syscall.SIGKILL)
	phone.Misbehave(nil)
	server.Start()
	got := awaitPush(t, phone, 1)
	if want := origin + "/app/m/local/s/" + s.ID + "?ask=" + ask.ID; got.Notification.Navigate != want ||
		strings.Contains(got.Body, "secret") {
		t.Errorf("got %s, want only the link %s", got.Body, want)
	}

	// The heartbeat that answers a ping shows that the frame before it has been read.
	socket, _ := server.Dial("/api/v1/socket")
	show := func(sessions ...string) {
		_ = socket.WriteJSON(map[string]any{"type": "visible", "sessions": sessions})
		_ = socket.WriteJSON(map[string]any{"type": "ping"})
		for frame := (struct{ Type string }{}); frame.Type != "heartbeat"; {
			if err := socket.ReadJSON(&frame); err != nil {
				t.Fatal(err)
			}
		}
	}
	show(s.ID)
	s.Answer(ask, agents.Answer{Allow: true})
	awaitLast(server, push.Held)
	show()
	if got := awaitPush(t, phone, 2); got.Notification.Title != finished {
		t.Errorf("once the session left the screen: %s", got.Body)
	}
	awaitLast(server, push.Sent)

	phone.Misbehave(pushtest.Refusal(http.StatusForbidden, "BadJwtToken"))
	var outcome push.Outcome
	server.Call("POST", devicePath+"/test", nil, &outcome)
	checkup, _ := server.Run("doctor")
	if want := "The push service answered 403 BadJwtToken"; outcome.Reason != want || !strings.Contains(checkup, want) {
		t.Errorf("the test gave %+v, and the doctor said:\n%s", outcome, checkup)
	}

	told := server.Do("GET", "/api/v1/push", nil).Body + server.Output()
	if strings.Contains(told, phone.VAPID.Private) || strings.Contains(told, phone.Endpoint) {
		t.Error("the device list or the log gives away the subscription")
	}
	server.Call("DELETE", devicePath, nil, nil)
	if r := server.Do("PUT", devicePath, phone.Subscription); r.Status != http.StatusGone ||
		r.Code() != push.CodeRemoved {
		t.Errorf("a re-sync after removal: %d %s", r.Status, r.Body)
	}
}

func TestTheBinaryWarnsOfItsKeysExpiry(t *testing.T) {
	t.Parallel()
	phone, _ := startPhone(t)
	lab := nodetest.Start(t)
	server := lab.Serve(t, "desk", perchtest.Options{})
	server.Call("PUT", devicePath, phone.Subscription, nil)
	lab.SetMachine("desk", nodetest.Machine{KeyExpiry: time.Now().Add(6 * 24 * time.Hour)})
	if got := awaitPush(t, phone, 1).Notification; !strings.Contains(got.Title, "key expires") ||
		got.Navigate != origin+"/app/machines" {
		t.Errorf("got %+v", got)
	}
}
