package share_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/uuid"

	"perch/agents"
	"perch/agents/agenttest"
	"perch/agents/agenttest/isolate"
	"perch/node/nodetest"
	"perch/node/nodetest/perchtest"
	"perch/node/share"
)

func TestMain(m *testing.M) { isolate.Main(m) }

const (
	host  = "box"
	pixel = "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x00\x00\x01\x00\x00\x00\x01\x08\x06\x00\x00\x00\x1f\x15\xc4\x89" +
		"\x00\x00\x00\rIDATx\xdacd\xf8\xcfP\x0f\x00\x03\x86\x01\x80Z4}k\x00\x00\x00\x00IEND\xaeB`\x82"
)

// world is a real perch with the real Claude Code, on a tailnet whose relay brings visitors from the internet.
type world struct {
	*perchtest.Server
	t      *testing.T
	lab    *nodetest.Lab
	relay  *nodetest.Device
	model  *agenttest.Model
	public perchtest.Client
}

func start(t *testing.T, env ...string) *world {
	t.Parallel()
	w := &world{t: t, lab: nodetest.Start(t), model: agenttest.Start(t)}
	w.relay = w.lab.Join(t, "relay", nodetest.Machine{Tags: []string{"tag:ingress"}})
	w.Server = w.lab.Serve(t, host, perchtest.Options{Env: append(w.model.Claude(t), env...)})
	w.public = w.relay.Visitor(t, host, "203.0.113.7")
	return w
}

// write makes a file under the server's home folder.
func (w *world) write(name, content string) string {
	path := filepath.Join(w.Home, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		w.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o700); err != nil {
		w.t.Fatal(err)
	}
	return path
}

func (w *world) project() string { return filepath.Dir(w.write("project/notes.txt", "plain notes\n")) }

func sharePath(s perchtest.Session) string { return "/api/v1/sessions/" + s.State().ID + "/share" }

// share returns a visitor who holds a new link.
func (w *world) share(s perchtest.Session, request share.NewShare) perchtest.Client {
	w.t.Helper()
	var made share.Share
	w.Call("POST", sharePath(s), request, &made)
	return w.open(made.URL)
}

func (w *world) open(url string) perchtest.Client {
	w.t.Helper()
	visitor, found := w.public, false
	visitor.Token, found = strings.CutPrefix(url, visitor.URL+"/#")
	if !found {
		w.t.Fatalf("the link is %q", url)
	}
	return visitor
}

// ask returns a visitor who has asked to join, and the code on their page.
func ask(visitor perchtest.Client, name string) (perchtest.Client, string) {
	var reply struct{ Key string }
	visitor.Call("POST", "/guest/pair", map[string]string{"name": name}, &reply)
	visitor.Token += "." + reply.Key
	return visitor, watch(visitor).await("a code", func(p *page) bool { return p.state.You != nil }).You.Code
}

func (w *world) pair(s perchtest.Session, visitor perchtest.Client) perchtest.Client {
	guest, code := ask(visitor, "Ann")
	w.Call("PUT", sharePath(s)+"/guests/"+code[:3]+"%20"+code[3:], nil, nil)
	return guest
}

func prompt(text string, images ...string) share.GuestPrompt {
	return share.GuestPrompt{Key: uuid.NewString(), Text: text, Images: images}
}

func wantCode(t *testing.T, r perchtest.Response, code string, words ...string) {
	t.Helper()
	if r.Code() != code ||
		slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(r.Body, word) }) {
		t.Errorf("got %d %.300s, want %q %q", r.Status, r.Body, code, words)
	}
}

// page is all that has reached one open guest page.
type page struct {
	t      testing.TB
	mu     sync.Mutex
	raw    string
	events []agents.Event
	stream string
	state  share.GuestState
	ended  bool
	closed bool
}

func watch(visitor perchtest.Client) *page {
	visitor.T.Helper()
	offering := *visitor.Sockets
	offering.EnableCompression = true
	visitor.Sockets = &offering
	socket, answer := visitor.Dial("/guest/socket")
	if taken := answer.Header.Get("Sec-WebSocket-Extensions"); taken != "" {
		visitor.T.Errorf("the socket takes %s, so Safari may get a compressed message in several frames", taken)
	}
	if socket == nil {
		visitor.T.Fatalf("no socket: %d %s", answer.Status, answer.Body)
	}
	p := &page{t: visitor.T}
	go func() {
		for open := true; open; {
			_, data, err := socket.ReadMessage()
			var frame share.GuestFrame
			open = err == nil && json.Unmarshal(data, &frame) == nil
			p.mu.Lock()
			p.raw, p.events, p.ended, p.closed = p.raw+string(data), append(p.events, frame.Events...), p.ended ||
				frame.Ended, !open
			for _, delta := range frame.Deltas {
				p.stream += delta.Text
			}
			if frame.State != nil {
				p.state = *frame.State
			}
			p.mu.Unlock()
		}
	}()
	return p
}

func (p *page) await(what string, holds func(*page) bool) (state share.GuestState) {
	p.t.Helper()
	perchtest.Await(p.t, what, func() bool {
		p.mu.Lock()
		defer p.mu.Unlock()
		state = p.state
		return holds(p)
	})
	return state
}

// seen returns all that the page has got, once that holds the words and the session rests.
func (p *page) seen(words string) (raw string) {
	p.t.Helper()
	p.await(words, func(p *page) bool {
		raw = p.raw
		return strings.Contains(raw, words) && p.state.Status == agents.StatusIdle
	})
	return raw
}

func (p *page) awaitEnd() {
	p.t.Helper()
	p.await("the socket to end", func(p *page) bool { return p.closed })
	if !p.ended {
		p.t.Error("the page was not told that its link ended")
	}
}
