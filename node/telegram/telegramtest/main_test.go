// Package telegramtest drives the real binary from a mock of the Bot API.
package telegramtest

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"perch/agents"
	"perch/agents/agenttest/isolate"
	"perch/node/nodetest/perchtest"
	"perch/node/telegram"
)

func TestMain(m *testing.M) {
	_ = flag.Set("test.parallel", "4") // The tests spend their time on the pace of a message a second.
	isolate.Main(m)
}

type world struct {
	*perchtest.Server
	*mock
	t *testing.T
}

func newWorld(t *testing.T, env ...string) world {
	m := newMock(t)
	w := world{perchtest.Start(t, perchtest.Options{Args: []string{"--telegram-api", m.url + "/"}, Env: env}), m, t}
	t.Cleanup(func() {
		if strings.Contains(w.Output()+w.Do("GET", "/api/v1/telegram", nil).Body, token[7:]) {
			t.Error("the token is in the log or the status")
		}
		m.mu.Lock()
		defer m.mu.Unlock()
		for _, sent := range m.messages {
			if t.Failed() {
				t.Logf("%d %s %.200q %v", sent.chat, sent.method, sent.text, slices.Collect(maps.Keys(sent.buttons)))
			}
		}
	})
	return w
}

func (w world) status() (status telegram.TelegramStatus) {
	w.Call("GET", "/api/v1/telegram", nil, &status)
	return status
}

func (w world) write(name, content string) {
	path := filepath.Join(w.Home, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		w.t.Fatal(err)
	} else if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		w.t.Fatal(err)
	}
}

// requested counts the requests of a method, or of any, that hold the words.
func (w world) requested(method, words string) (n int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, r := range w.requests {
		if (method == "" || r.method == method) && strings.Contains(r.all, words) {
			n++
		}
	}
	return n
}

func (w world) awaitRequest(method, words string) {
	w.t.Helper()
	perchtest.Await(w.t, method+" with "+words, func() bool { return w.requested(method, words) > 0 })
}

// deliver hands the bot an update, which may be one that it has had before.
func (w world) deliver(update object) object {
	w.mu.Lock()
	defer w.mu.Unlock()
	if update["update_id"] == nil {
		w.ids++
		update["update_id"] = w.ids
	}
	w.updates = append(w.updates, update)
	w.announce()
	return update
}

// person is one user in one chat.
type person struct {
	world
	id, chat int64
	read     *int // the id of the last message that await returned
}

func (w world) person(id int64) person { return person{w, id, id, new(0)} }

func (w world) paired(id int64) person {
	w.t.Helper()
	p := w.person(id)
	p.say("/start")
	code := regexp.MustCompile(`[A-Z2-9]{6}`).FindString(p.await("pairing code").text)
	w.Call("POST", "/api/v1/telegram/people", object{"code": strings.ToLower(code)}, nil)
	p.await("You are paired")
	return p
}

func (p person) in(group int64) person { return person{p.world, p.id, group, new(0)} }

func (p person) parts() (from, chat object) {
	return object{"id": p.id, "first_name": fmt.Sprint("User", p.id)}, object{
		"id": p.chat, "type": map[bool]string{true: "private", false: "group"}[p.chat > 0],
	}
}

func (p person) send(fields object) object {
	fields["from"], fields["chat"] = p.parts()
	fields["message_id"], fields["date"] = 1_000_000, 1
	return p.deliver(object{"message": fields})
}

func (p person) say(text string) object { return p.send(object{"text": text}) }

func (p person) upload(id string, content []byte) object {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.files[id] = content
	return object{
		"file_id": id, "file_name": id, "file_size": len(content), "width": len(content), "height": 1, "duration": 1,
	}
}

func (p person) press(m message, label string) {
	p.t.Helper()
	if m.buttons[label] == "" {
		p.t.Fatalf("%q has no button %q among %v", m.text, label, m.buttons)
	}
	from, chat := p.parts()
	p.deliver(object{"callback_query": object{"id": "press", "from": from, "data": m.buttons[label],
		"message": object{"message_id": m.id, "date": 1, "chat": chat}}})
}

// shown is what the chat holds now.
func (p person) shown() (all []message) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, m := range p.messages {
		if m.chat == p.chat && !m.deleted {
			all = append(all, *m)
		}
	}
	return all
}

// await returns the next message with the words, in its text or on a button. The last one counts too, once edited.
func (p person) await(words string) (found message) {
	p.t.Helper()
	perchtest.Await(p.t, "a message with "+words, func() bool {
		for _, found = range p.shown() {
			if found.id >= *p.read && strings.Contains(found.text+fmt.Sprint(found.buttons), words) {
				return true
			}
		}
		return false
	})
	*p.read = found.id
	return found
}

// start makes a session in a new folder under the home.
func (p person) start(folder string) perchtest.Session {
	p.t.Helper()
	p.write(folder+"/README", "hello")
	p.say("/new " + folder)
	id := regexp.MustCompile(`/s/(\S+)`).FindStringSubmatch(p.await("New session · " + folder).text)[1]
	return perchtest.Session{
		Client: p.Client, ID: id, Path: "/api/v1/sessions/" + id, Dir: filepath.Join(p.Home, folder),
	}
}

func prompts(s perchtest.Session) []agents.PromptQueued {
	return perchtest.Payloads[agents.PromptQueued](s)
}
