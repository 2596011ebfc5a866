package fleet_test

import (
	"net/http"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"perch/agents/agenttest/isolate"
	"perch/node/fleet"
	"perch/node/nodetest"
	"perch/node/nodetest/perchtest"
)

func TestMain(m *testing.M) { isolate.Main(m) }

// listed is the other machines, as "name trust" with " off" for one that does not answer.
func listed(c perchtest.Client) (entries []string, members []fleet.Member) {
	var list fleet.MachineList
	c.Call("GET", "/api/v1/machines", nil, &list)
	for _, m := range list.Machines[1:] {
		entry := m.Name + " " + string(m.Trust)
		if !m.Online {
			entry += " off"
		}
		entries = append(entries, entry)
	}
	return entries, list.Machines
}

func awaitListed(server *perchtest.Server, want ...string) (members []fleet.Member) {
	server.T.Helper()
	perchtest.Await(server.T, "the list ["+strings.Join(want, ", ")+"]", func() bool {
		var got []string
		got, members = listed(server.Client)
		return slices.Equal(got, want)
	})
	return members
}

// wantTrust checks that a preflight, a read, a write and a socket from a page all meet the same decision.
func wantTrust(t *testing.T, caller perchtest.Client, origin string, trusted bool) {
	t.Helper()
	page := caller.With("Origin", origin)
	socket, handshake := page.Dial("/api/v1/socket")
	if (socket != nil) != trusted {
		t.Errorf("a socket from %s to %s: %d %s", origin, caller.URL, handshake.Status, handshake.Body)
	}
	for name, r := range map[string]perchtest.Response{
		"preflight": page.With("Access-Control-Request-Method", "PATCH").Do("OPTIONS", "/api/v1/settings", nil),
		"read":      page.Do("GET", "/api/v1/sessions", nil),
		"write":     page.Do("PATCH", "/api/v1/settings", map[string]any{}),
	} {
		shared := r.Header.Get("Access-Control-Allow-Origin")
		if trusted && (r.Status/100 != 2 || shared != origin) ||
			!trusted && (r.Code() != "foreign_origin" || shared != "") {
			t.Errorf("a %s from %s to %s: %d %s, shared with %q", name, origin, caller.URL, r.Status, r.Body, shared)
		}
	}
}

func TestOneUsersMachinesFindEachOther(t *testing.T) {
	t.Parallel()
	lab := nodetest.Start(t)
	lab.SetMachine("perch-eve", nodetest.Machine{Login: "eve@example.com"})
	eve := lab.Serve(t, "perch-eve", perchtest.Options{})
	phone := lab.Join(t, "phone", nodetest.Machine{})
	desk, nas := lab.Serve(t, "desk", perchtest.Options{}), lab.Serve(t, "nas", perchtest.Options{})
	laptop, joined := lab.Serve(t, "laptop", perchtest.Options{}), time.Now()

	members := awaitListed(desk, "laptop automatic", "nas automatic")
	awaitListed(nas, "desk automatic", "laptop automatic")
	awaitListed(laptop, "desk automatic", "nas automatic")
	if took := time.Since(joined); took > 10*time.Second {
		t.Errorf("they listed each other after %v", took)
	}
	awaitListed(eve)
	for _, m := range members {
		if m.URL != nodetest.URL(m.Name) || m.ID == fleet.LocalID || m.Version == "" || m.Self != (m.Name == "desk") {
			t.Errorf("listed as %+v", m)
		}
	}

	atDesk, nasURL := phone.At(t, nodetest.URL("desk")), nodetest.URL("nas")
	wantTrust(t, atDesk, nasURL, true)
	for _, origin := range []string{nodetest.URL("perch-eve"), nodetest.URL("phone"), nasURL + ":8443", "http://nas." +
		nodetest.Domain, nasURL + ".example.com"} {
		wantTrust(t, atDesk, origin, false)
	}
	wantTrust(t, desk.Client, nasURL, false) // The loopback door has no fleet.

	var vitals fleet.MachineVitals
	atDesk.Call("GET", "/api/v1/machine/vitals", nil, &vitals)
	if vitals.CPU == nil || vitals.Memory.Total == 0 || vitals.Disk.Total == 0 || len(vitals.Load) != 3 ||
		vitals.UptimeSeconds == 0 || vitals.Path == "" {
		t.Errorf("vitals: %+v", vitals)
	}

	nas.Stop(syscall.SIGINT)
	desk.Restart(syscall.SIGKILL)
	awaitListed(desk, "laptop automatic", "nas automatic off")
	atDesk.HTTP.CloseIdleConnections()
	wantTrust(t, atDesk, nasURL, true)

	desk.Call("PATCH", "/api/v1/machines/"+members[2].ID, map[string]any{"trusted": false}, nil)
	wantTrust(t, atDesk, nasURL, false)
	desk.Call("POST", "/api/v1/machines", map[string]any{"name": " Perch-Eve "}, nil)
	awaitListed(desk, "laptop automatic", "nas ignored off", "perch-eve confirmed")
	wantTrust(t, atDesk, nodetest.URL("perch-eve"), true)
	awaitListed(eve)
}

func TestTaggedMachinesFindEachOther(t *testing.T) {
	t.Parallel()
	lab := nodetest.Start(t)
	owned := perchtest.Options{Args: []string{"--owner", nodetest.Owner}}
	lab.SetMachine("one", nodetest.Machine{Tags: []string{"tag:perch", "tag:ci"}})
	lab.SetMachine("two", nodetest.Machine{Tags: []string{"tag:perch"}})
	lab.SetMachine("runner", nodetest.Machine{Tags: []string{"tag:ci"}})
	phone := lab.Join(t, "phone", nodetest.Machine{}).At(t, nodetest.URL("one"))
	peer := lab.Join(t, "peer", nodetest.Machine{Tags: []string{"tag:perch"}}).At(t, nodetest.URL("one"))
	lab.Serve(t, "runner", owned)
	one := lab.Serve(t, "one", owned)
	two, joined := lab.Serve(t, "two", owned), time.Now()

	members := awaitListed(one, "runner offered", "two automatic")
	awaitListed(two, "one automatic")
	if took := time.Since(joined); took > 10*time.Second {
		t.Errorf("they listed each other after %v", took)
	}
	wantTrust(t, phone, nodetest.URL("two"), true)
	wantTrust(t, phone, nodetest.URL("peer"), false) // It has the tag, but has not answered the hello.
	wantTrust(t, phone, nodetest.URL("runner"), false)
	phone.Call("PATCH", "/api/v1/machines/"+members[1].ID, map[string]any{"trusted": true}, nil)
	wantTrust(t, phone, nodetest.URL("runner"), true)

	peer.Call("GET", "/api/v1/hello", nil, nil)
	for _, path := range []string{"/api/v1/machines", "/api/v1/sessions", "/api/v1/push", "/"} {
		if r := peer.With("Origin", nodetest.URL("two")).Do("GET", path, nil); r.Status != http.StatusForbidden {
			t.Errorf("a peer got %d for %s", r.Status, path)
		}
	}
}
