package telegramtest

import (
	"database/sql"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"perch/agents"
	"perch/agents/agenttest/fake"
	"perch/node/nodetest/perchtest"
)

func withFake(t *testing.T) (person, fake.Agent) {
	t.Parallel()
	agent := fake.New(t)
	w := newWorld(t, agent.Env()...)
	if r := w.Do("PUT", "/api/v1/telegram/token", object{"token": token + "x"}); r.Code() != "bad_token" ||
		w.status().Token != "none" {
		t.Errorf("a wrong token got %+v", r)
	}
	w.Call("PUT", "/api/v1/telegram/token", object{"token": token}, nil)
	return w.paired(1), agent
}

// awaitStored429 returns once the server has taken in a retry_after, which nothing outside it shows.
func (w world) awaitStored429() {
	db, err := sql.Open("sqlite3", "file:"+w.Data+"/perch.db?mode=ro")
	if err != nil {
		w.t.Fatal(err)
	}
	defer db.Close()
	perchtest.Await(w.t, "the wait to be stored", func() bool {
		var until int64
		_ = db.QueryRow(`SELECT hold_until FROM telegram_chats`).Scan(&until)
		w.mu.Lock()
		defer w.mu.Unlock()
		return until >= w.held[1].UnixMilli()
	})
}

func TestSessionsAreStoppedEndedAndResumed(t *testing.T) {
	owner, _ := withFake(t)
	owner.say("hello")
	owner.await("has no session")
	s := owner.start("shop")
	owner.say("ask make")
	card := owner.await("Allow Bash?")
	s.Answer(s.AwaitAsk(), agents.Answer{})
	owner.await("Denied")
	owner.press(card, "Allow")
	owner.awaitRequest("answerCallbackQuery", "already answered")

	s.AwaitRest()
	owner.say("wait never")
	s.Await("a turn", func(s agents.Session) bool { return s.Running() })
	owner.say("say later")
	owner.say("/stop")
	owner.await("Not sent: say later")
	owner.say("/end")
	offer := owner.await("The session has ended")
	s.Await("the end", func(s agents.Session) bool { return s.Archived && s.Process == agents.ProcessParked })
	owner.press(offer, "Resume")
	s.Await("the resume", func(s agents.Session) bool { return !s.Archived })

	owner.say("exit 3")
	owner.press(owner.await("was interrupted"), "Resume")
	s.Await("the next turn", func(s agents.Session) bool { return s.Turn.Outcome == agents.OutcomeCompleted })

	other := owner.NewSession(object{"title": "Other Work"})
	other.Run("say unseen")
	owner.say("/use other work")
	owner.await("unseen")
	owner.Call("DELETE", other.Path, nil, nil)
	owner.await("was deleted")
}

func TestAGroupFallsBackToEditsAndLongRepliesAreSplit(t *testing.T) {
	owner, agent := withFake(t)
	group := owner.in(-100)
	s := group.start("shop")
	owner.person(2).in(-100).say("say intruder")
	owner.fail("sendRichMessage", fault{code: 400, description: "Bad Request: not supported"})
	var words []string
	for i := range 800 {
		words = append(words, fmt.Sprint("wörd", i))
	}
	group.say("begin Early; wait rest; say " + strings.Join(words, " "))
	preview := group.await("Early")
	agent.Open("rest")
	perchtest.Await(t, "the whole reply, with no preview", func() bool {
		text := ""
		for _, m := range group.shown() {
			if m.id == preview.id {
				return false
			}
			text += m.text
		}
		return strings.HasSuffix(text, strings.Join(words, " "))
	})
	if len(prompts(s)) != 1 || len(owner.status().People) != 1 {
		t.Errorf("the stranger was heard: %+v", owner.status())
	}

	owner.say("/use " + strings.ToUpper(s.ID[:8]))
	owner.await("wörd799")
	owner.say("say in private")
	if reply := owner.await("in private"); reply.method != "sendRichMessage" {
		t.Errorf("the group's fallback reached another chat: %+v", reply)
	}
}

func TestMessagesPassADraftThatKeepsFailing(t *testing.T) {
	owner, _ := withFake(t)
	owner.start("shop")
	owner.fail("sendRichMessageDraft", slices.Repeat([]fault{{code: 502}}, 100)...)
	owner.say("begin Early; wait never")
	owner.awaitRequest("sendRichMessageDraft", "Early")
	owner.say("/status")
	owner.await("The agent is working")
}

func TestVoiceNotesAndAlbumsBecomePrompts(t *testing.T) {
	owner, _ := withFake(t)
	s := owner.start("shop")
	note, err := os.ReadFile("../../voice/testdata/hybrid.ogg")
	if err != nil {
		t.Fatal(err)
	}
	owner.send(object{"voice": owner.upload("note", note)})
	owner.await("No transcriber")
	transcriber := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"text":"spoken words"}`)
	}))
	defer transcriber.Close()
	owner.Call("PUT", "/api/v1/voice", object{"engine": "server", "url": transcriber.URL}, nil)
	owner.send(object{"voice": owner.upload("note", note)})
	owner.await("Heard: spoken words")
	owner.send(object{"document": object{"file_id": "huge", "file_size": 21 << 20}})
	owner.await("20 MB")

	owner.Stop(syscall.SIGTERM)
	for _, name := range []string{"a.txt", "b.txt"} {
		owner.send(object{"document": owner.upload(name, []byte(name)), "media_group_id": "album"})
	}
	owner.Start()
	perchtest.Await(t, "the album", func() bool { return len(prompts(s)) > 1 })
	if got := prompts(s); got[0].Prompt.Text.Text != "spoken words" || len(got[1].Prompt.Attachments) != 2 ||
		got[1].Prompt.Attachments[1].Name != "b.txt" {
		t.Errorf("got %+v", got)
	}
}

func TestAccessEndsByRevokingAndByARestore(t *testing.T) {
	t.Parallel()
	w := newWorld(t, append(fake.New(t).Env(), "PERCH_TELEGRAM_TOKEN="+token)...)
	w.Restart(syscall.SIGTERM) // From here on it asks for the same port.
	owner, guest := w.paired(1), w.paired(2)
	w.write(".claude/login", "private")
	guest.say("/new ~")
	guest.await("New session")
	guest.say("/get .claude/login")
	guest.await("never sent")
	w.write("perch.env", "PERCH_TELEGRAM_TOKEN="+token)
	guest.say("/get perch.env")
	guest.await("holds this bot's token")
	if out, err := w.Run("backup", "backup.db"); err != nil {
		t.Fatal(out, err)
	}
	w.Call("DELETE", "/api/v1/telegram/people/2", nil, nil)
	guest.press(message{buttons: map[string]string{"Resume": "resume:"}}, "Resume")
	w.awaitRequest("answerCallbackQuery", "not paired")

	w.fail("getUpdates", fault{code: 409, description: "Conflict: terminated by other getUpdates request"})
	perchtest.Await(t, "the second poller to be explained", func() bool {
		p := w.status().Problem
		return p != nil && p.Code == "second_poller"
	})

	if out, err := w.Run("restore", "backup.db"); err != nil {
		t.Fatal(out, err)
	}
	if status := w.status(); status.Token != "environment" || len(status.People) != 0 {
		t.Errorf("after a restore: %+v", status)
	}
	owner.say("/sessions")
	owner.await("pairing code")
}
