package share_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"perch/agents"
	"perch/agents/agenttest"
	"perch/node/share"
)

func TestWhatAGuestSees(t *testing.T) {
	w := start(t)
	dir, old := w.project(), w.write("project/old.png", pixel)
	if err := os.Chtimes(old, time.Time{}, time.Now().Add(-time.Hour)); err != nil {
		t.Fatal(err)
	}
	w.write("project/job.sh", "echo tool-output; cp old.png chart.png; cp old.png unnamed.png")
	s := w.NewSession(object{"dir": dir})
	s.Change(object{"auto_approve_commands": true})
	id := s.State().ID
	s.Run(agenttest.Prompt("earlier-words", agenttest.Step{Text: "Noted."}))

	out, err := w.Run("share", id, "--from-now", "--json")
	var made share.Share
	if err != nil || json.Unmarshal([]byte(out), &made) != nil {
		t.Fatal(err, out)
	}
	visitor := w.open(made.URL)
	tab := watch(visitor)
	var upload agents.Attachment
	w.Call("POST", "/api/v1/sessions/"+id+"/uploads?name=owners-file.png", []byte(pixel+"owner"), &upload)
	// The padding moves the script out of the part of the prompt that travels with its event.
	text := agenttest.Prompt("Draw"+strings.Repeat(" ", 70_000),
		agenttest.Step{Think: "private-thought", Call: agenttest.Call{Run: "sh job.sh"}},
		agenttest.Step{
			Text: "Saved " + dir + "/chart.png beside old.png in " + w.Home + ".", Gate: "reply",
			More: " All done. Compare `old.png`.",
		})
	w.Call("POST", "/api/v1/sessions/"+id+"/prompts", object{"text": text, "attachments": []agents.Attachment{upload}},
		nil)
	tab.await("streamed words", func(p *page) bool {
		return p.state.Status == agents.StatusWorking && p.stream == "Saved chart.png beside old.png in ~."
	})
	w.model.Release("reply")
	tab.seen("All done.")
	w.Call("POST", "/api/v1/sessions/"+id+"/prompts",
		object{"text": agenttest.Prompt("quoted-line", agenttest.Step{Text: "Addressed."}), "quotes": true}, nil)
	seen := tab.seen("Addressed.")
	for before := range s.State().Seq {
		seen += visitor.Do("GET", "/guest/events?before="+strconv.FormatInt(before, 10), nil).Body
	}
	for _, private := range []string{
		"quoted-line", "earlier-words", "Noted", "private-thought", "job.sh", "tool-output", "owners-file", upload.Blob,
		w.Home, id, "cost", "usage", `"pictures"`,
	} {
		if strings.Contains(seen, private) {
			t.Errorf("the guest saw %q", private)
		}
	}
	var clipped string
	for _, e := range tab.events {
		if payload, _ := e.Payload(); e.Kind == "turn_started" && clipped == "" {
			clipped = payload.(*agents.TurnStarted).Prompt.Blob
		}
		if !slices.Contains([]string{
			"start", "gap", "turn_started", "message", "tool_called", "tool_finished", "turn_ended",
		}, e.Kind) {
			t.Errorf("the guest got a %s event", e.Kind)
		}
	}
	if whole := visitor.Do("GET", "/guest/files/"+clipped, nil).Body; !strings.Contains(whole, "Saved chart.png") {
		t.Errorf("the whole prompt: %s", strings.Join(strings.Fields(whole), " "))
	}
	if got := visitor.Do("GET", "/guest/picture?path=chart.png", nil); got.Body != pixel {
		t.Errorf("the picture that the session made: %d %s", got.Status, got.Body)
	}
	for _, path := range []string{"picture?path=old.png", "picture?path=unnamed.png", "picture?path=notes.txt",
		"picture?path=../project/chart.png", "files/" + upload.Blob,
		"files/picture." + upload.Blob + filepath.Ext(clipped)} {
		wantCode(t, visitor.Do("GET", "/guest/"+path, nil), "not_found")
	}
	wantCode(t, visitor.Do("POST", "/guest/pair", object{"name": "Ann"}), "unsupported")
	if out, err := w.Run("share", id); err == nil || !strings.Contains(out, "has a link already") {
		t.Errorf("a second link: %v %s", err, out)
	}
	if out, err := w.Run("share", id, "--revoke"); err != nil {
		t.Fatal(err, out)
	}
	tab.awaitEnd()

	guest := w.pair(s, w.share(s, share.NewShare{Tier: share.TierAsk, Details: true}))
	tab = watch(guest)
	tab.seen("tool-output")
	wantCode(t, guest.Do("POST", "/guest/uploads", []byte("<svg/>")), "invalid")
	wantCode(t, guest.Do("POST", "/guest/uploads", []byte(pixel+strings.Repeat("x", 3<<20))), "too_large")
	wantCode(t, guest.Do("POST", "/guest/prompts", prompt("Show", upload.Blob)), "not_found")
	var own struct{ Name string }
	guest.Call("POST", "/guest/uploads", []byte(pixel), &own)
	guest.Call("POST", "/guest/prompts",
		prompt(agenttest.Prompt("Look", agenttest.Step{Text: "Looking", Gate: "never"}), own.Name), nil)
	guest.Call("POST", "/guest/prompts", prompt("dropped"), nil)
	tab.await("the guest's turn", func(p *page) bool {
		return p.stream == "Looking" && strings.Contains(p.raw, own.Name)
	})
	if images := w.model.Requests("Look @@")[0].Images; images != 2 ||
		guest.Do("GET", "/guest/files/"+own.Name, nil).Body != pixel {
		t.Errorf("the model got %d pictures, or the guest cannot see their own", images)
	}

	w.Call("DELETE", sharePath(s), nil, nil)
	tab.awaitEnd()
	if state := s.AwaitRest(); state.Turn.Outcome != agents.OutcomeStopped || len(state.Queue) > 0 ||
		len(w.model.Requests("dropped")) > 0 {
		t.Errorf("the guest's work outlived the link: %+v", state)
	}
	files, _ := filepath.Glob(filepath.Join(w.Data, "perch.db*"))
	for _, file := range files {
		data, _ := os.ReadFile(file)
		for secret := range strings.SplitSeq(guest.Token, ".") {
			if strings.Contains(string(data)+w.Output(), secret) {
				t.Errorf("a token is in %s or the log", file)
			}
		}
	}
}
