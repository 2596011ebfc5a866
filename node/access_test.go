package node_test

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"tailscale.com/tailcfg"

	"perch/agents/auth"
	"perch/node/nodetest"
	"perch/node/nodetest/perchtest"
	"perch/node/status"
)

var ownerGrant = []tailcfg.PeerCapability{"perch.internal/cap/owner"}

// route is one request that an entry of the route table matches.
type route struct {
	method, path string
	permission   auth.Permission
	// harmless means that an owner changes nothing by it: it reads, or names something that does not exist.
	harmless bool
}

var wildcard = regexp.MustCompile(`\{[^$}]*\}`)

// routeTable asks the server for its routes, so that none is left out.
func routeTable(server *perchtest.Server) (routes []route) {
	var table struct {
		Routes []struct {
			Pattern    string
			Permission auth.Permission
		}
	}
	server.Call("GET", "/api/v1/routes", nil, &table)
	for _, entry := range table.Routes {
		methods, path := []string{"GET", "POST", "PUT", "PATCH", "DELETE"}, entry.Pattern
		if method, rest, ok := strings.Cut(path, " "); ok {
			methods, path = []string{method}, rest
		}
		filled := wildcard.ReplaceAllString(path, "0")
		for _, method := range methods {
			routes = append(routes,
				route{method, strings.TrimSuffix(filled, "{$}"), entry.Permission, method == "GET" || filled != path})
		}
	}
	return routes
}

// knock sends the route's request, and for a GET also a WebSocket handshake.
func (r route) knock(caller perchtest.Client) []perchtest.Response {
	answers := []perchtest.Response{caller.Do(r.method, r.path, nil)}
	if r.method == "GET" {
		_, answer := caller.Dial(r.path)
		answers = append(answers, answer)
	}
	return answers
}

func TestEveryRouteAtEveryDoor(t *testing.T) {
	t.Parallel()
	lab := nodetest.Start(t)
	server := lab.Serve(t, host, perchtest.Options{Args: []string{"--owner", " Friend@Example.com"}})
	join := func(name string, m nodetest.Machine) perchtest.Client { return lab.Join(t, name, m).At(t, appURL) }
	phone, local := join("phone", nodetest.Machine{}), server.Client
	tokenless, wrongToken := local, local
	tokenless.Token, wrongToken.Token = "", strings.ToLower(local.Token)
	stranger := join("laptop", nodetest.Machine{Login: "stranger@example.com"})
	strangerWithToken := stranger
	strangerWithToken.Token = local.Token

	var (
		nothing  []auth.Permission
		public   = []auth.Permission{auth.Public}
		hello    = []auth.Permission{auth.Public, auth.Peer}
		appFiles = []auth.Permission{auth.Public, auth.App}
		all      = append(auth.OwnerPermissions(), auth.Public)
	)
	callers := []struct {
		name    string
		client  perchtest.Client
		holds   []auth.Permission
		refusal string
	}{
		{"the owner's phone", phone.With("Origin", appURL), all, ""},
		{"an --owner login", join("friend", nodetest.Machine{Login: "friend@example.com"}), all, ""},
		{"a tagged node with the grant", join("robot",
			nodetest.Machine{Tags: []string{"tag:ci"}, Grants: ownerGrant}), all, ""},
		{"loopback with the token", local.With("Origin", local.URL), all, ""},

		{"another user", stranger, hello, "not_owner"},
		{"another user with the local token", strangerWithToken, hello, "not_owner"},
		{
			"another user with the owner's headers",
			stranger.With("Tailscale-User-Login", nodetest.Owner).With("X-Forwarded-For", lab.Address("phone")), hello,
			"not_owner",
		},
		{"a tagged node with the owner's user id", join("tagged",
			nodetest.Machine{Tags: []string{"tag:ci"}}), hello, "not_owner"},
		{"a shared-in node with the owner's user id", join("shared",
			nodetest.Machine{SharedIn: true}), public, "not_owner"},
		{"loopback without the token", tokenless, appFiles, "token_required"},
		{"loopback with a wrong token", wrongToken, appFiles, "wrong_token"},

		{"a foreign page on the phone", phone.With("Origin", "https://example.com"), nothing, "foreign_origin"},
		{"another user's page on the phone", phone.With("Origin", nodetest.URL("laptop")), nothing, "foreign_origin"},
		{"a page on another port", phone.With("Origin", appURL+":8443"), nothing, "foreign_origin"},
		{"a page without HTTPS", phone.With("Origin", "http://"+dnsName), nothing, "foreign_origin"},
		{"a sandboxed page", phone.With("Origin", "null"), nothing, "foreign_origin"},
		{"a foreign Host on the tailnet", phone.With("Host", "example.com"), nothing, "foreign_host"},
		{"a foreign page on loopback", local.With("Origin", "http://localhost:3000"), nothing, "foreign_origin"},
		{"a foreign Host on loopback", local.With("Host", "example.com"), nothing, "foreign_host"},
	}
	routes := routeTable(server)
	for _, known := range []route{
		{"GET", "/api/v1/socket", auth.Owner, true}, {"POST", "/api/v1/sessions", auth.Owner, false},
	} {
		if !slices.Contains(routes, known) {
			t.Fatalf("the table lacks %v: %v", known, routes)
		}
	}
	for _, caller := range callers {
		for _, r := range routes {
			admitted := slices.Contains(caller.holds, r.permission)
			if admitted && !r.harmless {
				continue
			}
			for _, answer := range r.knock(caller.client) {
				// The classic API's own 403, for a session that does not exist, has no code.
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

	plain := phone
	plain.URL = "http://" + dnsName
	var open []string
	for _, r := range routes {
		if answer := plain.Do(r.method, r.path, nil); answer.Status != http.StatusTemporaryRedirect {
			t.Errorf("port 80 served %s %s: %d", r.method, r.path, answer.Status)
		}
		if r.permission == auth.Sender {
			r.method, r.path = "for a sender:", strings.Join(strings.Split(r.path, "/")[:4], "/")
		}
		if r.permission != auth.Owner && r.permission != auth.Admin &&
			(r.permission != auth.App || r.method != "GET") {
			open = append(open, r.method+" "+r.path)
		}
	}
	slices.Sort(open)
	if open = slices.Compact(open); !slices.Equal(open, []string{
		"DELETE /api/v1/arrivals/0", "GET /api/v1/hello", "GET /healthz",
		"POST /api/v1/arrivals/0/commit",
		"POST /api/v1/lan/sign-in", "POST /api/v1/local/token",
		"for a sender: /api/v1/arrivals", "for a sender: /api/v1/shelf",
	}) {
		t.Errorf(
			"besides the app's files, these routes need no owner; docs/reference/security.md "+
				"must list exactly these: %q",
			open)
	}

	page := stranger.With("Accept", "text/html").Do("GET", "/", nil)
	wantText(t, page.Header.Get("Content-Type")+page.Body, "text/html", "stranger@example.com", "laptop", "--owner")
}

func wantStrictHeaders(t *testing.T, r route, h http.Header) {
	t.Helper()
	// The app may connect to the tailnet's other machines. No other wildcard is allowed.
	policy := strings.ReplaceAll(h.Get("Content-Security-Policy"), "://*."+nodetest.Domain, "")
	if !strings.Contains(policy, "default-src 'self'") || !strings.Contains(policy, "frame-ancestors 'none'") ||
		strings.Contains(policy, "unsafe-") || strings.Contains(policy, "*") ||
		h.Get("X-Content-Type-Options") != "nosniff" {
		t.Errorf("%s %s has lax headers: %v", r.method, r.path, h)
	}
}

func TestATaggedMachineAdmitsNobodyUntilItHasAnOwner(t *testing.T) {
	t.Parallel()
	lab := nodetest.Start(t)
	phone := lab.Join(t, "phone", nodetest.Machine{})
	sibling := lab.Join(t, "sibling", nodetest.Machine{Tags: []string{"tag:perch"}})
	server := lab.Serve(t, host, perchtest.Options{Args: []string{"--tag", "Perch"}})
	awaitProblem(server, "no_owner", "--owner")
	for _, device := range []*nodetest.Device{phone, sibling} {
		answer := device.At(t, appURL).Do("GET", "/api/v1/sessions", nil)
		wantText(t, answer.Body, "not_owner", "no owner configured")
	}

	lab.SetMachine("phone", nodetest.Machine{Grants: ownerGrant})
	nodetest.AwaitStatus(server, "the grant to count", func(s status.Tailnet) bool { return len(s.Problems) == 0 })
	awaitAdmission(phone.At(t, appURL))
	lab.SetMachine("phone", nodetest.Machine{})
	awaitProblem(server, "no_owner")

	server.Args = append(server.Args, "--owner", nodetest.Owner)
	server.Restart(syscall.SIGTERM)
	awaitHealth(server, phone)
	sibling.Client.CloseIdleConnections()
	wantText(t, sibling.At(t, appURL).Do("GET", "/api/v1/sessions", nil).Body, "not_owner", "tag:perch")
}

func TestRevokingClosesOpenSockets(t *testing.T) {
	t.Parallel()
	lab := nodetest.Start(t)
	guest := nodetest.Machine{Login: "guest@example.com", Grants: ownerGrant}
	phone, laptop := lab.Join(t, "phone", nodetest.Machine{}), lab.Join(t, "laptop", guest)
	lab.Serve(t, host, perchtest.Options{})
	kept, _ := phone.At(t, appURL).Dial("/api/v1/socket")
	revoked, answer := laptop.At(t, appURL).Dial("/api/v1/socket")
	if kept == nil || revoked == nil {
		t.Fatalf("no socket: %d %s", answer.Status, answer.Body)
	}

	guest.Grants = nil
	lab.SetMachine("laptop", guest)
	deadline := time.Now().Add(30 * time.Second)
	err := revoked.SetReadDeadline(deadline)
	for err == nil {
		_, _, err = revoked.ReadMessage()
	}
	if time.Now().After(deadline) {
		t.Error("the socket outlived its grant by 30 seconds")
	}
	err = kept.WriteJSON(map[string]string{"type": "list"})
	for frame := (struct{ Type string }{}); err == nil && frame.Type != "sessions"; {
		err = kept.ReadJSON(&frame)
	}
	if err != nil {
		t.Errorf("the owner's socket: %v", err)
	}
}
