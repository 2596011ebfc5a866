package historytest

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"perch/agents"
	"perch/agents/agenttest/isolate"
	"perch/agents/eventlog"
	"perch/agents/history"
	"perch/node/nodetest/perchtest"
)

func TestMain(m *testing.M) { isolate.Main(m) }

const historyPath = "/api/v1/history/"

type object = map[string]any

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal(t testing.TB, what string, got, want any) {
	t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("%s: got %.500v, want %v", what, fmt.Sprint(got), want)
	}
}

// cli runs a command that prints JSON.
func cli[T any](s *perchtest.Server, args ...string) (result T) {
	s.T.Helper()
	out, err := s.Command(s.T.Context(), append(args, "--json")...).Output()
	check(s.T, err)
	check(s.T, json.Unmarshal(out, &result))
	return result
}

func recent(s *perchtest.Server) []history.Conversation {
	return cli[[]history.Conversation](s, "history")
}

func search(s *perchtest.Server, query string) []history.Hit {
	return cli[[]history.Hit](s, "search", query)
}

func page(s *perchtest.Server, id, query string) (p eventlog.Page) {
	s.T.Helper()
	s.Call("GET", historyPath+id+"/events?"+query, nil, &p)
	return p
}

// made is the session that a POST returns.
func made(s *perchtest.Server, path string, body any) perchtest.Session {
	s.T.Helper()
	var reply agents.Reply
	s.Call("POST", path, body, &reply)
	return perchtest.Session{
		Client: s.Client, ID: reply.Session.ID, Path: "/api/v1/sessions/" + reply.Session.ID,
		Dir: reply.Session.Spec.Dir,
	}
}

// prompts are the first words of the events' prompts.
func prompts(t testing.TB, events []agents.Event) (words []string) {
	for _, e := range events {
		payload, err := e.Payload()
		check(t, err)
		if started, ok := payload.(*agents.TurnStarted); ok && started.Prompt != nil {
			words = append(words, strings.Fields(started.Prompt.Text.Text)[0])
		}
	}
	return words
}

// writer writes a transcript as Claude Code does.
type writer struct {
	strings.Builder
	dir   string
	count int
	last  any
}

func (w *writer) line(kind string, content any, more object) (id string) {
	w.count++
	id = fmt.Sprintf("00000000-0000-4000-8000-%012d", w.count)
	line := object{"type": kind, "uuid": id, "parentUuid": w.last, "cwd": w.dir,
		"message":   object{"role": kind, "content": content},
		"timestamp": time.Unix(1700000000+int64(w.count), 0).UTC().Format(time.RFC3339)}
	for name, value := range more {
		line[name] = value
	}
	data, _ := json.Marshal(line)
	w.Write(append(data, '\n'))
	w.last = id
	return id
}

func (w *writer) turn(prompt, reply string) string {
	w.line("user", prompt, nil)
	return w.line("assistant", []object{{"type": "text", "text": reply}}, nil)
}

func (w *writer) command(output string) {
	call := fmt.Sprint("call", w.count)
	w.line("assistant", []object{{"type": "tool_use", "id": call, "name": "Bash", "input": object{"command": "make"}}},
		nil)
	w.line("user", []object{{"type": "tool_result", "tool_use_id": call, "content": output}}, nil)
}

// flush appends what has been written to a conversation's file, and returns its path.
func (w *writer) flush(s *perchtest.Server, t testing.TB, id string) string {
	path := filepath.Join(s.Home, ".claude", "projects", "-any [name] é", id+".jsonl")
	check(t, os.MkdirAll(filepath.Dir(path), 0o700))
	file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	check(t, err)
	_, err = file.WriteString(w.String())
	check(t, err)
	check(t, file.Close())
	w.Reset()
	return path
}
