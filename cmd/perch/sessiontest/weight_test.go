package sessiontest

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"perch/agents"
)

func TestAFullSessionStaysLightInTheList(t *testing.T) {
	r := start(t)
	s := r.begin("wait go")
	s.Await("the turn", func(state agents.Session) bool { return state.Running() })
	var prompt string
	for i := range agents.MaxQueued {
		prompt = fmt.Sprint(i, strings.Repeat(" words", 1000))
		s.Send(prompt)
	}
	refused(t, r.Do("PATCH", s.Path, object{"allowlist": []object{{"prefix": prompt}}}),
		http.StatusRequestEntityTooLarge, agents.CodeTooLarge)

	plain := r.With("Accept-Encoding", "identity").Do("GET", "/api/v1/sessions", nil).Body
	packed := r.With("Accept-Encoding", "gzip").Do("GET", "/api/v1/sessions", nil).Body
	if len(plain) > 100<<10 || !strings.HasPrefix(packed, "\x1f\x8b") || len(packed) > len(plain)/4 {
		t.Errorf("the list has %d bytes, and %d for a client that takes gzip", len(plain), len(packed))
	}

	for _, queued := range s.State().Queue[:agents.MaxQueued-1] {
		r.Call("DELETE", s.Path+"/prompts/"+queued.ID, nil, nil)
	}
	r.agent.Open("go")
	s.AwaitRest()
	same(t, "prompts", r.journal("prompt"), "wait go", prompt)
}
