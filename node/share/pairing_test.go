package share_test

import (
	"encoding/pem"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"perch/node/nodetest"
	"perch/node/nodetest/perchtest"
	"perch/node/share"
	"perch/push/pushtest"
)

func TestARequestToJoinIsPushedWithoutItsWords(t *testing.T) {
	service, roots := &pushtest.Service{}, t.TempDir()
	front := httptest.NewTLSServer(service)
	t.Cleanup(front.Close)
	root := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: front.Certificate().Raw})
	if err := os.WriteFile(filepath.Join(roots, "push.pem"), root, 0o600); err != nil {
		t.Fatal(err)
	}
	w := start(t, "SSL_CERT_DIR="+roots)
	phone := service.NewDevice(front.URL, nodetest.URL(host))
	w.Call("PUT", "/api/v1/push/devices/phone", phone.Subscription, nil)
	s := w.NewSession(object{"dir": w.project()})

	ask(w.share(s, share.NewShare{Tier: share.TierAsk}), "Tap to approve")
	perchtest.Await(t, "a push", func() bool { return len(phone.Messages()) > 0 })
	got := phone.Messages()[0]
	if got.Notification.Title != "A guest asks to join" || !strings.HasSuffix(got.Notification.Navigate, "/s/"+s.ID) ||
		strings.Contains(got.Body, "Tap to") {
		t.Errorf("the push is %s", got.Body)
	}
}
