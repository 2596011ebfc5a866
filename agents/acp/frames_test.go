package acp

import (
	"slices"
	"strings"
	"testing"

	"perch/agents"
	"perch/agents/agenttest"
)

const twoModels = `"configOptions":[{"id":"m","category":"model","currentValue":"opencode/free","options":[` +
	`{"group":"all","options":[{"value":"opencode/free"},{"value":"own/paid"}]}]}]`

func opened(t *testing.T, driver agents.Driver, launch agents.Launch, capabilities string) *agenttest.Recorder {
	launch.Spec.Dir = "/project"
	r := &agenttest.Recorder{T: t, Driver: driver, Launch: launch}
	r.Do(func(c agents.Conversation) { c.Start(r) })
	r.Read(`{"id":1,"result":{"protocolVersion":1,"agentCapabilities":{`+capabilities+`}}}`,
		notice(`"sessionUpdate":"agent_message_chunk","content":{"text":"Old words."}`),
		`{"id":2,"result":{"sessionId":"S",`+twoModels+`}}`)
	return r
}

func prompt(r *agenttest.Recorder, in agents.Input) {
	r.Do(func(c agents.Conversation) { c.Prompt(in, r) })
}

func notice(fields string) string {
	return `{"method":"session/update","params":{"update":{` + fields + `}}}`
}

var plain = CustomAgent{"plain", "Plain", "plain"}

func TestLoadedHistoryIsNotLoggedAgain(t *testing.T) {
	r := opened(t, plain, agents.Launch{Resume: "S"}, `"loadSession":true`)
	prompt(r, agents.Input{Text: "Go."})
	r.Read(notice(`"sessionUpdate":"agent_message_chunk","content":{"text":"New "}`),
		notice(`"sessionUpdate":"agent_message_chunk","content":{"text":"words."}`),
		notice(`"sessionUpdate":"usage_update","cost":{"amount":5,"currency":"USD"}`),
		`{"id":3,"result":{"stopReason":"end_turn"}}`)
	messages := agenttest.Emitted[*agents.Message](r)
	if !strings.Contains(r.Frames[1], "session/load") || len(messages) != 1 || messages[0].Text.Text != "New words." {
		t.Errorf("sent %s, messages %+v", r.Frames[1], messages)
	}
	if cost := agenttest.Emitted[*agents.TurnEnded](r)[0].CostUSD; cost != nil {
		t.Errorf("the turn was charged %v, the cost of earlier runs included", *cost)
	}
}

func TestWhatAnAgentLacksIsSaid(t *testing.T) {
	r := opened(t, plain, agents.Launch{Resume: "old"}, "")
	if r.Failure == nil || r.Failure.Code != agents.CodeResumeFailed || len(r.Frames) != 1 {
		t.Errorf("failure %+v, sent %s", r.Failure, r.Frames)
	}
	r = opened(t, plain, agents.Launch{}, "")
	prompt(r, agents.Input{Text: "Look.", Images: []agents.Image{{MediaType: "image/png", Data: []byte("png")}}})
	notices := agenttest.Emitted[*agents.Notice](r)
	if len(notices) != 1 || !strings.Contains(notices[0].Detail, "no pictures") ||
		strings.Contains(r.LastFrame(), "image") {
		t.Errorf("notices %+v, sent %s", notices, r.LastFrame())
	}
}

func TestRefusedModelSendsNoPrompt(t *testing.T) {
	r := opened(t, plain, agents.Launch{Spec: agents.Spec{Model: "gone"}}, "")
	prompt(r, agents.Input{Text: "Go."})
	r.Read(`{"id":3,"error":{"code":-32602,"message":"model not found"}}`)
	if ended := agenttest.Emitted[*agents.TurnEnded](r)[0]; ended.Outcome != agents.OutcomeFailed ||
		!strings.Contains(r.LastFrame(), setOption) {
		t.Errorf("ended %+v, last sent %s", ended, r.LastFrame())
	}
}

func TestPlainAnswersHoldForOneCall(t *testing.T) {
	const always, never = `{"optionId":"always","kind":"allow_always"}`, `{"optionId":"never","kind":"reject_always"}`
	const all = always + "," + never + `,{"optionId":"once","kind":"allow_once"},{"optionId":"no","kind":"reject_once"}`
	for _, c := range []struct {
		options string
		answer  agents.Answer
		want    string
	}{
		{all, agents.Answer{Allow: true}, `"once"`},
		{all, agents.Answer{Allow: true, Always: true}, `"once"`},
		{all, agents.Answer{}, `"no"`},
		{all, agents.Answer{Option: "never"}, `"never"`},
		{always + "," + never, agents.Answer{}, `"cancelled"`},
	} {
		r := opened(t, plain, agents.Launch{}, "")
		prompt(r, agents.Input{Text: "Go."})
		r.Read(
			`{"id":"a","method":"session/request_permission","params":{"toolCall":{"toolCallId":"t","title":"Something"},"options":[` + c.options + `]}}`)
		ask := agenttest.Emitted[*agents.AskOpened](r)[0].Ask
		r.Do(func(conversation agents.Conversation) { conversation.Answer(ask.ID, c.answer, r) })
		if ask.Personal != (c.options != all) || c.options == all && len(ask.Options) != 3 {
			t.Errorf("a lasting allow is offered only where there is no other, and only to a person: %+v", ask)
		}
		if !ask.Cautious || !strings.Contains(r.LastFrame(), `"id":"a"`) || !strings.Contains(r.LastFrame(), c.want) {
			t.Errorf("%+v gave %s for %+v", c.answer, r.LastFrame(), ask)
		}
	}
}

func TestOpenCodeUsesAHostedModelOnlyByName(t *testing.T) {
	const efforts = `"efforts":{"opencode/free":null,"own/paid":["low"]}`
	for _, c := range []struct {
		name, setup, chosen string
		refused             bool
	}{
		{"nothing names a model", `"keyless":["opencode"]`, "", true},
		{"the config names one that is gone", `"keyless":["opencode"],"model":"own/gone"`, "", true},
		{"the config names it", `"keyless":["opencode"],"model":"opencode/free"`, "", false},
		{"the session names it", `"keyless":["opencode"]`, "opencode/free", false},
		{"signed in to the host", `"keyless":[]`, "", false},
	} {
		r := opened(t, OpenCode{}, agents.Launch{Spec: agents.Spec{Model: c.chosen}}, "")
		r.Read(`{"id":3,"result":{` + c.setup + `,` + efforts + `}}`)
		if refused := r.Failure != nil; refused != c.refused || len(r.Catalog.Models) != 3 ||
			!slices.Equal(r.Catalog.Models[2].Efforts, []string{"low"}) {
			t.Errorf("%s: failure %+v, models %+v", c.name, r.Failure, r.Catalog.Models)
		}
	}
}

func TestOpenCodeTurnWaitsForItsLateEvents(t *testing.T) {
	event := func(kind, properties string) string {
		return `{"method":"_opencode/event","params":{"type":"` + kind + `","properties":{"sessionID":"S",` +
			properties + `}}}`
	}
	r := opened(t, OpenCode{}, agents.Launch{}, "")
	r.Read(`{"id":3,"result":{}}`)
	prompt(r, agents.Input{Text: "Go."})
	r.Read(event("session.status", `"status":{"type":"busy"}`), `{"id":4,"result":{"stopReason":"end_turn"}}`,
		event("message.part.updated", `"part":{"type":"step-finish","tokens":{"input":7}}`),
		event("session.status", `"status":{"type":"idle"}`))
	if ended := agenttest.Emitted[*agents.TurnEnded](r); len(ended) != 1 || len(ended[0].Usage) != 1 ||
		ended[0].Usage[0].Input != 7 {
		t.Errorf("ended %+v", ended)
	}
}
