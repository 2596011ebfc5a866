package share_test

import (
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"perch/agents/auth"
	"perch/node/access"
	"perch/node/nodetest"
	"perch/node/nodetest/perchtest"
	"perch/node/share"
	"perch/node/status"
)

// routes reads a route table from the running server, as requests that match it.
func (w *world) routes(table string) (routes []access.Route) {
	var reply struct{ Routes []access.Route }
	w.Call("GET", table, nil, &reply)
	for _, route := range reply.Routes {
		filled := regexp.MustCompile(`\{[^}]*\}`).ReplaceAllString(strings.TrimSuffix(route.Pattern, "{$}"), "0")
		route.Pattern = filled
		if !strings.Contains(filled, " ") {
			route.Pattern = "GET " + filled
		}
		routes = append(routes, route)
	}
	return routes
}

func TestEveryRouteAtTheFunnelDoor(t *testing.T) {
	w := start(t)
	s := w.NewSession(object{"dir": w.project()})
	visitor := w.share(s, share.NewShare{Tier: share.TierWork})
	paired := w.pair(s, visitor)
	waiting, _ := ask(visitor, "Bo")
	removed, code := ask(visitor, "Cy")
	w.Call("PUT", sharePath(s)+"/guests/"+code, nil, nil)
	w.Call("DELETE", sharePath(s)+"/guests/"+code, nil, nil)
	_, key, _ := strings.Cut(paired.Token, ".")
	elsewhere := w.share(w.NewSession(object{"dir": w.project()}), share.NewShare{Tier: share.TierWork}).Token + "." +
		key

	guestRoutes, ownerRoutes := w.routes("/api/v1/shares"), w.routes("/api/v1/routes")
	if len(guestRoutes) != 9 || len(ownerRoutes) < 50 {
		t.Fatalf("docs/reference/sharing.md must list exactly these: %v", guestRoutes)
	}
	public := []auth.Permission{auth.Public}
	watches := []auth.Permission{auth.Public, auth.Watch}
	visitors := 0
	for _, caller := range []struct {
		name, token, header, value string
		holds                      []auth.Permission
	}{
		{"a paired guest", paired.Token, "Origin", visitor.URL, []auth.Permission{
			auth.Public, auth.Watch, auth.Prompt,
		}},
		{"the link alone", visitor.Token, "Origin", visitor.URL, watches},
		{"a guest who waits", waiting.Token, "Origin", visitor.URL, watches},
		{"a removed guest", removed.Token, "Origin", visitor.URL, watches},
		{"a key of another link", elsewhere, "Origin", visitor.URL, watches},
		{"no link, and the owner's name", "", "Tailscale-User-Login", nodetest.Owner, public},
		{"a key with no link", "." + key, "Origin", visitor.URL, public},
		{"the local token", w.Token, "Origin", visitor.URL, public},
		{"a foreign page", paired.Token, "Origin", "https://example.com", nil},
		{"the app's page", paired.Token, "Origin", nodetest.URL(host), nil},
		{"the app's Host", paired.Token, "Host", host + "." + nodetest.Domain, nil},
	} {
		var client perchtest.Client
		for i, route := range slices.Concat(guestRoutes, ownerRoutes) {
			if i%50 == 0 { // One address would run into the rate limit.
				visitors++
				client = w.relay.Visitor(t, host, "198.51.100."+strconv.Itoa(visitors)).With(caller.header,
					caller.value)
				client.Token = caller.token
			}
			method, path, _ := strings.Cut(route.Pattern, " ")
			own := slices.IndexFunc(guestRoutes, func(r access.Route) bool { return r.Pattern == route.Pattern })
			admitted := own >= 0 && slices.Contains(caller.holds, guestRoutes[own].Permission)
			answers := []perchtest.Response{client.Do(method, path, nil)}
			if strings.HasSuffix(path, "socket") || strings.Contains(path, "/ws") {
				_, answer := client.Dial(path)
				answers = append(answers, answer)
			}
			for _, answer := range answers {
				refused := answer.Status == http.StatusUnauthorized || answer.Status == http.StatusForbidden
				lax := answer.Status != http.StatusSwitchingProtocols &&
					!strings.Contains(answer.Header.Get("Content-Security-Policy"), "default-src 'self'")
				if refused == admitted || lax {
					t.Errorf("%s, %s: %d %.200s", caller.name, route.Pattern, answer.Status, answer.Body)
				}
			}
		}
	}

	// Each door has its own page, and a link opens no other door.
	for _, asset := range regexp.MustCompile(`/assets/[^"]+\.js`).FindAllString(w.Do("GET", "/", nil).Body, -1) {
		if page := w.public.Do("GET", "/", nil); page.Status != 200 || w.public.Do("GET", asset, nil).Status != 404 {
			t.Errorf("the guest page is %d, or the app's %s is public", page.Status, asset)
		}
	}
	local, stranger := w.Client, w.relay.At(t, nodetest.URL(host))
	local.Token, stranger.Token = paired.Token, paired.Token
	for _, path := range []string{"/guest/events", "/api/v1/sessions"} {
		wantCode(t, local.Do("GET", path, nil), "wrong_token")
		wantCode(t, stranger.Do("GET", path, nil), "not_owner")
	}
	// On the tailnet, the owner's own phone is a guest there like any other.
	phone := w.lab.Join(t, "phone", nodetest.Machine{}).At(t, visitor.URL)
	wantCode(t, phone.Do("GET", "/guest/events", nil), "link_ended")
	phone.Token = visitor.Token
	phone.Call("GET", "/guest/events", nil, nil)
	wantCode(t, phone.With("Origin", nodetest.URL(host)).Do("GET", "/guest/events", nil), "foreign_origin")
	if got := phone.Do("GET", "/api/v1/sessions", nil); got.Status != 401 && got.Status != 403 {
		t.Errorf("the owner's phone got %d from the app's API at the guests' door", got.Status)
	}
	app := w.public
	app.URL = nodetest.URL(host)
	if !strings.Contains(app.Do("GET", "/healthz", nil).Body, "no Funnel") {
		t.Error("the app's port is public")
	}

	greedy, sockets := w.relay.Visitor(t, host, "2001:db8::1"), 0
	for greedy.Token = visitor.Token; sockets < 100; sockets++ {
		if socket, _ := greedy.Dial("/guest/socket"); socket == nil {
			break
		}
	}
	if sockets != 24 || w.relay.Visitor(t, host, "2001:db8::2").Do("GET", "/", nil).Status != 0 {
		t.Errorf("one network held %d sockets, or could open more", sockets)
	}
	greedy = w.relay.Visitor(t, host, "203.0.113.99")
	for sent := 0; greedy.Do("GET", "/guest/events", nil).Status != http.StatusTooManyRequests; sent++ {
		if sent == 5000 {
			t.Fatal("requests are not limited")
		}
	}
	visitor.Call("GET", "/guest/events", nil, nil)
}

func TestWhenALinkCanLive(t *testing.T) {
	w := start(t)
	s := w.NewSession(object{"dir": w.project()})
	path, sessionPath := sharePath(s), "/api/v1/sessions/"+s.State().ID
	awaitShut := func() {
		t.Helper()
		w.public.HTTP.CloseIdleConnections()
		perchtest.Await(t, "Funnel to be off", func() bool {
			return strings.Contains(w.public.Do("GET", "/", nil).Body, "no Funnel")
		})
	}
	awaitShut()
	for _, c := range []struct {
		policy  nodetest.Policy
		setting string
	}{{nodetest.Policy{FunnelOff: true}, "nodeAttrs"}, {nodetest.Policy{FunnelPorts: "443"}, "funnel-ports"}, {
		nodetest.Policy{HTTPSOff: true}, "HTTPS certificates",
	}} {
		w.lab.Set(c.policy)
		perchtest.Await(t, c.setting, func() bool { return strings.Contains(w.Do("GET", path, nil).Body, c.setting) })
		wantCode(t, w.Do("POST", path, object{}), "funnel_unavailable", c.setting)
	}
	w.lab.Set(nodetest.Policy{})
	perchtest.Await(t, "Funnel", func() bool {
		return !strings.Contains(w.Do("GET", path, nil).Body, "funnel_unavailable")
	})

	for what, fields := range map[string]object{
		"home folder":    {"dir": w.Home},
		"perch's data":   {"dir": w.Data},
		"account":        {"dir": filepath.Dir(w.write(".claude/projects/x", ""))},
		"cannot confine": {"dir": w.project(), "agent": "codex"},
	} {
		if got := w.Do("POST", sharePath(w.NewSession(fields)),
			share.NewShare{Tier: share.TierAsk}); got.Status != 422 || !strings.Contains(got.Body, what) {
			t.Errorf("%s: %d %s", what, got.Status, got.Body)
		}
	}
	s.Change(object{"mode": "yolo"})
	wantCode(t, w.Do("POST", path, object{}), "busy", "Yolo")
	s.Change(object{"mode": "ask"})
	visitor := w.share(s, share.NewShare{})
	wantCode(t, w.Do("PATCH", sessionPath, object{"mode": "yolo"}), "busy", "Yolo")

	doomed := w.NewSession(object{"dir": w.project()})
	page := watch(w.share(doomed, share.NewShare{}))
	w.Call("DELETE", "/api/v1/sessions/"+doomed.State().ID, nil, nil)
	page.awaitEnd()

	backup := filepath.Join(t.TempDir(), "backup.db")
	if out, err := w.Run("backup", backup); err != nil {
		t.Fatal(err, out)
	}
	w.Stop(syscall.SIGTERM)
	if out, err := w.Run("restore", backup); err != nil {
		t.Fatal(err, out)
	}
	w.Start()
	nodetest.AwaitStatus(w.Server, "HTTPS", func(s status.Tailnet) bool { return s.URL == nodetest.URL(host) })
	awaitShut()
	perchtest.Await(t, "the restore to lift the confinement", func() bool { return s.State().Spec.Confinement == nil })

	page = watch(w.share(s, share.NewShare{Seconds: 5}))
	wantCode(t, visitor.Do("GET", "/guest/events", nil), "link_ended")
	page.awaitEnd()
	awaitShut()
	s.Change(object{"mode": "yolo"})
}
