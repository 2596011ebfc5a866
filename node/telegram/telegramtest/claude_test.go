package telegramtest

import (
	"bytes"
	"image"
	"image/png"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"perch/agents/agenttest"
	"perch/node/nodetest/perchtest"
)

type (
	step = agenttest.Step
	tool = agenttest.Call
)

func withClaude(t *testing.T) (person, *agenttest.Model, perchtest.Session) {
	t.Parallel()
	model := agenttest.Start(t)
	w := newWorld(t, append(model.Claude(t), "PERCH_TELEGRAM_TOKEN= "+token+"\r\n")...)
	owner := w.paired(1)
	return owner, model, owner.start("my shop")
}

func TestClaudeCodeFromAChat(t *testing.T) {
	owner, model, s := withClaude(t)
	owner.say(agenttest.Prompt("make it", step{
		Text: "I am **writing** ", Gate: "draft", More: "it now.", Call: tool{Run: "env > made.txt"},
	}, step{Text: "It is made."}))
	owner.awaitRequest("sendRichMessageDraft", "I am **writing**")
	owner.awaitRequest("sendChatAction", "typing")
	model.Release("draft")
	if reply := owner.await("I am **writing** it now."); reply.method != "sendRichMessage" {
		t.Errorf("the reply came by %s", reply.method)
	}

	card := owner.await("Allow Bash?")
	if !strings.Contains(card.text, "withheld") || !strings.Contains(card.text, "/s/"+s.ID+"?ask=") {
		t.Errorf("the card says %q", card.text)
	}
	stranger := owner.person(2).in(owner.chat)
	stranger.press(card, "Allow")
	owner.awaitRequest("answerCallbackQuery", "not paired")
	s.AwaitAsk()
	owner.press(card, "Allow")
	if closed := owner.await("Allowed by User1 on Telegram"); closed.id != card.id || len(closed.buttons) > 0 {
		t.Errorf("the card became %+v", closed)
	}
	owner.await("It is made.")

	owner.say("/get made.txt")
	if file := owner.await("made.txt").file; !strings.Contains(file, "HOME=") || strings.Contains(file, "TELEGRAM") {
		t.Errorf("the agent's environment is %q", file)
	}
	owner.write(".claude/login", "private")
	if err := os.Symlink(owner.Home+"/.claude/login", s.Dir+"/link"); err != nil {
		t.Fatal(err)
	}
	owner.say("/get link")
	owner.await("outside the session's folder")

	var picture bytes.Buffer
	_ = png.Encode(&picture, image.NewGray(image.Rect(0, 0, 40, 40)))
	owner.send(object{"photo": []object{owner.upload("small", []byte("x")), owner.upload("large", picture.Bytes())},
		"caption": agenttest.Prompt("look at this", step{Text: "A black square."})})
	owner.await("A black square.")
	if !slices.ContainsFunc(model.Requests("look at this"), func(r agenttest.Request) bool { return r.Images == 1 }) {
		t.Error("the model got no picture")
	}
}

func TestTheReplyOutlasts429sTimeoutsAndARestart(t *testing.T) {
	owner, model, s := withClaude(t)
	owner.fail("sendRichMessageDraft", fault{code: 429, retryAfter: 1}, fault{})
	update := owner.say(agenttest.Prompt("tell", step{Text: "The first half, ", Gate: "half", More: "and the second."}))
	perchtest.Await(t, "a draft after the faults", func() bool {
		return owner.requested("sendRichMessageDraft", "The first half") >= 3
	})

	owner.Stop(syscall.SIGKILL)
	owner.deliver(update)
	owner.fail("getUpdates", fault{cut: true}, fault{code: 502})
	owner.fail("sendRichMessage", fault{cut: true}, fault{code: 429, retryAfter: 3})
	model.Release("half")
	owner.Start()
	perchtest.Await(t, "the 429", func() bool { return owner.requested("sendRichMessage", "and the second") >= 2 })
	s.AwaitRest()
	owner.awaitStored429()
	owner.Restart(syscall.SIGTERM)

	owner.await("The first half, and the second.")
	owner.say("/status")
	owner.await("is idle")
	replies := slices.DeleteFunc(owner.shown(), func(m message) bool {
		return !strings.Contains(m.text, "The first half, and the second.") || strings.Contains(m.text, "@@")
	})
	if len(replies) != 1 || replies[0].method != "sendRichMessage" || owner.requested("sendMessageDraft", "") > 0 ||
		len(prompts(s)) != 1 {
		t.Errorf("got %+v, %d plain drafts and %d prompts", replies,
			owner.requested("sendMessageDraft", ""), len(prompts(s)))
	}
}

func TestACanaryLeavesOnlyWithDetail(t *testing.T) {
	owner, model, s := withClaude(t)
	const canary = "yellow-canary"
	owner.write("my shop/secret.txt", canary+"-in-a-file\n")
	owner.write("my shop/leak.sh", "echo "+canary+"-in-output; echo "+canary+" >&2; exit 1")
	s.Change(object{"title": "Canaries"})
	owner.say(agenttest.Prompt("dig", step{Call: tool{Read: "secret.txt"}}, step{Call: tool{Run: "sh leak.sh"}},
		step{Call: tool{Write: "secret.txt", Content: canary + "-written"}}, step{Text: "All dug."}))
	owner.press(owner.await("Allow Bash?"), "Allow")
	owner.press(owner.await("Allow Write?"), "Allow")
	owner.await("All dug.")
	owner.say("/status")
	owner.await("Canaries")
	for _, where := range []string{"-in-a-file", "-in-output"} {
		if len(model.Requests(canary+where)) == 0 {
			t.Errorf("the agent never saw the canary%s", where)
		}
	}
	if owner.requested("", canary)+owner.requested("", "leak.sh") > 0 || owner.requested("sendMessage", "→ Read") == 0 {
		t.Error("the canary left, or the tool's name did not")
	}

	owner.Call("PATCH", "/api/v1/telegram", object{"detail": true}, nil)
	owner.say(agenttest.Prompt("again", step{Call: tool{Run: "sh leak.sh"}}))
	owner.press(owner.await("$ sh leak.sh"), "Allow")
	owner.await(canary + "-in-output")
}

func TestQuestionsTakeTapsAndWords(t *testing.T) {
	owner, model, _ := withClaude(t)
	owner.say(agenttest.Prompt("ask", step{Call: tool{Ask: []agenttest.Question{
		{Text: "Which sizes?", Choices: []string{"Small", "Medium", "Large"}, Multiple: true},
		{Text: "Which colour?", Choices: []string{"Red", "Blue"}},
	}}}))
	card := owner.await("1 of 2: Which sizes?")
	owner.press(card, "Large")
	owner.press(card, "Small")
	owner.await("✓ Small")
	owner.press(card, "Done")
	owner.press(card, "Done")
	owner.await("2 of 2: Which colour?")
	owner.send(object{"text": "Mauve", "reply_to_message": object{"message_id": card.id}})
	owner.await("on Telegram: Small, Large, Mauve")
	perchtest.Await(t, "the model to get the answers", func() bool { return len(model.Requests("Mauve")) > 0 })
}
