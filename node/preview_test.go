package node_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"perch/agents"
	"perch/agents/agenttest"
	"perch/node/nodetest"
	"perch/node/nodetest/perchtest"
	"perch/node/preview"
)

// echoServer answers with the headers that it got.
const echoServer = `require('http').createServer((request, response) => {
	response.setHeader('Location', 'http://localhost:' + request.socket.localPort + '/next')
	response.setHeader('Set-Cookie', 'id=1; Domain=localhost; Path=/')
	response.end(JSON.stringify(request.headers))
}).listen(process.argv[2], '127.0.0.1')`

func serversOf(s perchtest.Session) []preview.SessionServer {
	var list preview.SessionServers
	s.Call("GET", s.Path+"/previews", nil, &list)
	if list.Problem != nil {
		s.T.Fatal(list.Problem)
	}
	return list.Servers
}

func awaitServers(s perchtest.Session, want ...string) []preview.SessionServer {
	s.T.Helper()
	var servers []preview.SessionServer
	defer func() { s.T.Logf("servers: %+v", servers) }()
	perchtest.Await(s.T, fmt.Sprint("the servers ", want), func() bool {
		servers = serversOf(s)
		return slices.EqualFunc(servers, want, func(a preview.SessionServer, name string) bool {
			return a.Name == name
		})
	})
	return servers
}

func setPreview(s perchtest.Session, port int, state preview.ServerState) preview.SessionServer {
	var list preview.SessionServers
	s.Call("PUT", fmt.Sprint(s.Path, "/previews/", port), map[string]any{"state": state}, &list)
	return list.Servers[slices.IndexFunc(list.Servers, func(found preview.SessionServer) bool {
		return found.Port == port
	})]
}

func writeSource(t *testing.T, path, content string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

// awaitFrame reads until a frame has the text. With none it reads until the socket closes.
func awaitFrame(t *testing.T, socket *websocket.Conn, text string) {
	t.Helper()
	deadline := time.Now().Add(perchtest.Patience)
	_ = socket.SetReadDeadline(deadline)
	for {
		_, frame, err := socket.ReadMessage()
		if err != nil && (text != "" || time.Now().After(deadline)) {
			t.Fatalf("waiting for %q: %v", text, err)
		} else if err != nil || text != "" && strings.Contains(string(frame), text) {
			return
		}
	}
}

func awaitAnswer(caller perchtest.Client, status int) {
	caller.T.Helper()
	perchtest.Await(caller.T, fmt.Sprint(status, " from ", caller.URL), func() bool {
		caller.HTTP.CloseIdleConnections()
		return caller.Do("GET", "/", nil).Status == status
	})
}

func TestPreviews(t *testing.T) {
	t.Parallel()
	vite, _ := filepath.Abs("../ui/node_modules/vite/bin/vite.js")
	if _, err := os.Stat(vite); err != nil {
		t.Fatalf("run `npm ci` in ui: %v", err)
	}
	lab := nodetest.Start(t)
	friendly := nodetest.Machine{Login: "friend@example.com", Grants: ownerGrant}
	phone, friend := lab.Join(t, "phone", nodetest.Machine{}), lab.Join(t, "friend", friendly)
	stranger := lab.Join(t, "laptop", nodetest.Machine{Login: "stranger@example.com"})
	tagged := lab.Join(t, "tagged", nodetest.Machine{Tags: []string{"tag:ci"}})
	server := lab.Serve(t, host, perchtest.Options{Env: agenttest.Start(t).Claude(t)})
	s := server.NewSession(map[string]any{"mode": "yolo"})
	atHome := server.NewSession(map[string]any{"mode": "yolo", "dir": server.Home})
	echo := filepath.Join(s.Dir, "echo.js")
	writeSource(t, echo, echoServer)
	writeSource(t, filepath.Join(s.Dir, "index.html"), `<script type="module" src="/main.js"></script>`)
	writeSource(t, filepath.Join(s.Dir, "main.js"), `document.title = 'before'; import.meta.hot.accept()`)
	byHand := func(dir, name, port string) {
		ctx, stop := context.WithCancel(t.Context())
		cmd := exec.CommandContext(ctx, "node", echo, port)
		cmd.Dir, cmd.Args[0] = dir, name
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { stop(); _ = cmd.Wait() })
	}

	// Vite listens on ::1 alone and checks Host. The orphan works elsewhere, so only its ancestry finds it.
	byHand(server.Home, "node", "0")
	byHand(s.Dir, "api.test", "0")
	byHand(s.Dir, "by-hand", "9001")
	s.Run(agenttest.Prompt("Serve it",
		agenttest.Step{
			Call: agenttest.Call{
				Run: "echo $$ > vite.pid; exec node " + vite + " --host ::1 --port 5173 --strictPort", Background: true,
			},
		},
		agenttest.Step{Call: agenttest.Call{Run: "(cd / && nohup node " + echo + " 8443 >/dev/null 2>&1 &)"}},
		agenttest.Step{Text: "It runs."}))
	atHome.Run("Hello")
	awaitServers(s, "vite", "echo", "by-hand")
	if found := serversOf(atHome); len(found) > 0 {
		t.Errorf("the home folder claims %+v", found)
	}
	site := phone.At(t, appURL+":5173")
	awaitAnswer(site, 0)
	if answer := s.Do("PUT", s.Path+"/previews/"+server.URL[strings.LastIndex(server.URL, ":")+1:],
		map[string]any{"state": "published"}); answer.Status != http.StatusNotFound {
		t.Errorf("publishing perch's own port: %d %s", answer.Status, answer.Body)
	}

	onPhone := s
	onPhone.Client = phone.At(t, appURL).With("Origin", appURL)
	if published := setPreview(onPhone, 5173, preview.Published); published.URL != site.URL {
		t.Fatalf("%+v", published)
	}
	wantText(t, site.Do("GET", "/", nil).Body, "/@vite/client")
	wantText(t, site.Do("GET", "/main.js", nil).Body, "before")
	_, token, _ := strings.Cut(site.Do("GET", "/@vite/client", nil).Body, `const wsToken = "`)
	token, _, _ = strings.Cut(token, `"`)
	hotSocket := func(device *nodetest.Device) *websocket.Conn {
		socket, answer := device.At(t, site.URL).With("Origin", site.URL).With("Sec-WebSocket-Protocol",
			"vite-hmr").Dial("/?token=" + token)
		if socket == nil {
			t.Fatalf("no hot reload: %d %s", answer.Status, answer.Body)
		}
		awaitFrame(t, socket, "connected")
		return socket
	}
	hot, friends := hotSocket(phone), hotSocket(friend)
	friendly.Grants = nil
	lab.SetMachine("friend", friendly)
	s.Run(agenttest.Prompt("Change it", agenttest.Step{
		Call: agenttest.Call{Edit: "main.js", Old: "before", New: "after"},
	}, agenttest.Step{Text: "Changed."}))
	awaitFrame(t, hot, "js-update")
	wantText(t, site.Do("GET", "/main.js", nil).Body, "after")

	mirror := phone.At(t, setPreview(onPhone, 8443, preview.Published).URL)
	answer := mirror.With("Origin", mirror.URL).Do("POST", "/", nil)
	wantText(t, mirror.URL+answer.Body, ":20000", `"host":"localhost:8443"`, `"origin":"http://localhost:8443"`)
	if answer.Header.Get("Location") != mirror.URL+"/next" || answer.Header.Get("Set-Cookie") != "id=1; Path=/" ||
		strings.Contains(answer.Body, server.Token) || strings.Contains(answer.Body, "forwarded") {
		t.Errorf("%v %s", answer.Header, answer.Body)
	}
	walkPreviewDoor(t, server, mirror, stranger, tagged, phone)
	awaitFrame(t, friends, "")

	setPreview(onPhone, 8443, preview.Found)
	awaitAnswer(mirror, 0)
	setPreview(onPhone, 9001, preview.Dismissed)
	server.Restart(syscall.SIGKILL)
	perchtest.Await(t, "the preview to come back", func() bool {
		return slices.Equal(serversOf(s),
			[]preview.SessionServer{{Port: 5173, Name: "vite", State: preview.Published, URL: site.URL},
				{Port: 8443, Name: "echo", State: preview.Found},
				{Port: 9001, Name: "by-hand", State: preview.Dismissed}})
	})
	phone = lab.Join(t, "tablet", nodetest.Machine{}) // The phone's tunnel takes 15 s to notice the restart.
	site = phone.At(t, site.URL)
	awaitAnswer(site, http.StatusOK)

	s.Run(agenttest.Prompt("End it", agenttest.Step{Call: agenttest.Call{Run: "kill $(cat vite.pid)"}},
		agenttest.Step{Text: "Ended."}))
	awaitServers(s, "echo", "by-hand")
	awaitAnswer(site, 0)

	setPreview(s, 9001, preview.Published)
	server.Args = []string{"--idle-timeout", "1s"}
	server.Restart(syscall.SIGTERM)
	atHome.Run("Hello")
	atHome.Await("parking", func(state agents.Session) bool { return state.Process == agents.ProcessParked })
	if s.State().Process != agents.ProcessRunning {
		t.Error("an agent was parked under its preview")
	}

	server.Args = nil
	server.Restart(syscall.SIGTERM)
	backUpAndRestore(server)
	s.Run("Hello")
	if found := awaitServers(s, "by-hand")[0]; found.State != preview.Found || found.URL != "" {
		t.Errorf("after a restore: %+v", found)
	}
}

func backUpAndRestore(server *perchtest.Server) {
	file := filepath.Join(server.Home, "backup.db")
	run(server, "backup", file)
	run(server, "restore", file)
}

// walkPreviewDoor tries every route of perch at a preview of echoServer, and from that preview's page at the app.
func walkPreviewDoor(
	t *testing.T, server *perchtest.Server, owner perchtest.Client, stranger, tagged, phone *nodetest.Device,
) {
	fetch := func(c perchtest.Client, site, mode, dest string) perchtest.Client {
		return c.With("Sec-Fetch-Site", site).With("Sec-Fetch-Mode", mode).With("Sec-Fetch-Dest", dest)
	}
	withToken := stranger.At(t, owner.URL)
	withToken.Token = server.Token
	refused := []struct {
		name, code string
		client     perchtest.Client
	}{
		{"another user with the local token", "not_owner", withToken},
		{"a tagged node", "not_owner", tagged.At(t, owner.URL)},
		{"a foreign page", "foreign_origin", owner.With("Origin", "https://example.com")},
		{"another preview's page", "foreign_origin", owner.With("Origin", appURL+":5173")},
		{"a sandboxed page", "foreign_origin", fetch(owner, "cross-site", "cors", "empty").With("Origin", "null")},
		{"a foreign script tag", "foreign_origin", fetch(owner, "cross-site", "no-cors", "script")},
		{"a frame", "foreign_origin", fetch(owner, "same-site", "navigate", "iframe")},
		{"the app's Host", "foreign_host", owner.With("Host", dnsName)},
		{"the preview's page at the app", "foreign_origin", phone.At(t, appURL).With("Origin", owner.URL)},
	}
	link := fetch(owner, "cross-site", "navigate", "document")
	for _, r := range routeTable(server) {
		if answer := owner.Do(r.method, r.path, nil); !strings.Contains(answer.Body, `"host":"localhost:8443"`) {
			t.Errorf("%s %s did not go to the previewed server: %d %.200s", r.method, r.path,
				answer.Status, answer.Body)
		}
		if answer := link.Do(r.method, r.path, nil); (answer.Status == http.StatusOK) != (r.method == "GET") {
			t.Errorf("a navigation from another site, %s %s: %d", r.method, r.path, answer.Status)
		}
		for _, caller := range refused {
			for _, answer := range r.knock(caller.client) {
				if answer.Status != http.StatusForbidden || answer.Code() != caller.code {
					t.Errorf("%s, %s %s: %d %.200s", caller.name, r.method, r.path, answer.Status, answer.Body)
				}
			}
		}
	}
}
