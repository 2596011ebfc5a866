package codex

import (
	"slices"
	"strings"
	"testing"

	"perch/agents"
	"perch/agents/agenttest"
)

func started(t *testing.T, resume string) *agenttest.Recorder {
	r := &agenttest.Recorder{
		T: t, Driver: Driver{}, Launch: agents.Launch{Run: "run", Resume: resume, Spec: agents.Spec{Dir: "/project"}},
	}
	r.Do(func(c agents.Conversation) { c.Start(r) })
	r.Read(`{"id":1,"result":{}}`, `{"id":2,"result":{}}`, `{"id":3,"result":{}}`,
		`{"id":4,"result":{}}`, `{"id":5,"result":{}}`, `{"id":6,"result":{}}`, `{"id":7,"result":{}}`,
		`{"id":8,"error":{"code":-32603,"message":"offline"}}`)
	return r
}

func working(t *testing.T) *agenttest.Recorder {
	r := started(t, "T")
	r.Read(`{"id":9,"result":{"thread":{"id":"T"},"model":"m"}}`)
	r.Do(func(c agents.Conversation) { c.Prompt(agents.Input{Text: "Go."}, r) })
	r.Read(`{"method":"turn/started","params":{"threadId":"T","turn":{"id":"U"}}}`)
	return r
}

func TestOnlyASystemShellIsTakenOffACommand(t *testing.T) {
	for line, want := range map[string]string{
		`/bin/bash -lc 'touch y'`:              `touch y`,
		`/usr/bin/zsh -c ls`:                   `ls`,
		`/bin/bash -lc "echo 'a' "'$HOME * ~'`: `echo 'a' $HOME * ~`,
		`/project/bin/bash -lc 'git status'`:   `/project/bin/bash -lc 'git status'`,
		`./bash -lc 'git status'`:              `./bash -lc 'git status'`,
		`/bin/bash -lc 'git status' more`:      `/bin/bash -lc 'git status' more`,
		`/bin/bash -lc 'unfinished`:            `/bin/bash -lc 'unfinished`,
	} {
		if got := unwrap(line); got != want {
			t.Errorf("%s gives %s", line, got)
		}
	}
}

func TestOnlyAPersonAllowsAToolThatTheirConfigAsksAbout(t *testing.T) {
	for meta, want := range map[string]bool{
		`{"codex_approval_kind":"mcp_tool_call","persist":["session","always"]}`: false,
		`{"codex_approval_kind":"mcp_tool_call"}`:                                true,
	} {
		r := working(t)
		r.Read(`{"id":0,"method":"` + askForServer + `","params":{"threadId":"T","mode":"form","_meta":` + meta + `}}`)
		if ask := agenttest.Emitted[*agents.AskOpened](r)[0].Ask; ask.Personal != want || (ask.Reason != "") != want {
			t.Errorf("%s gives %+v", meta, ask)
		}
	}
}

func TestAsksForMoreThanACommandMatchNoAllowlist(t *testing.T) {
	for _, c := range []struct{ method, params, allowed, denied string }{
		{
			askCommand, `"command":"git status","networkApprovalContext":{"host":"example.com"}`, `"decision":"accept"`,
			`"decision":"decline"`,
		},
		{askCommand, `"command":"git status","kind":"writeStdin"`, `"decision":"accept"`, `"decision":"decline"`},
		{askEdit, `"grantRoot":"/"`, `"decision":"accept"`, `"decision":"decline"`},
		{
			askPermissions, `"permissions":{"network":{"enabled":true}}`, `"permissions":{"network":{"enabled":true}}`,
			`"permissions":{}`,
		},
		{
			askForServer, `"serverName":"db","mode":"form","message":"Run query?"`,
			`"action":"accept"`, `"action":"decline"`,
		},
	} {
		for allow, want := range map[bool]string{true: c.allowed, false: c.denied} {
			r := working(t)
			r.Read(`{"id":0,"method":"` + c.method + `","params":{"threadId":"T",` + c.params + `}}`)
			ask := agenttest.Emitted[*agents.AskOpened](r)[0].Ask
			r.Do(func(c agents.Conversation) { c.Answer(ask.ID, agents.Answer{Allow: allow}, r) })
			// Allowlists answer only asks of the type tool.
			unmatched := ask.Type == agents.AskServer && ask.Call == nil ||
				ask.Cautious && ask.Call.Command == nil && ask.Call.Paths == nil
			if !unmatched || !strings.Contains(r.LastFrame(), want) {
				t.Errorf("%s: ask %+v for %+v, reply %s", c.params, ask, ask.Call, r.LastFrame())
			}
		}
	}
}

func TestAMovedFileNamesBothPaths(t *testing.T) {
	r := working(t)
	r.Read(`{"method":"item/started","params":{"threadId":"T","item":{"type":"fileChange","id":"e","changes":[`+
		`{"path":"/project/a","kind":{"type":"update","move_path":"/etc/b"},"diff":"@@ -1 +1 @@\n-x\n+y\n\n\nMoved to: /etc/b"}]}}}`,
		`{"id":0,"method":"`+askEdit+`","params":{"threadId":"T","itemId":"e"}}`)
	call := agenttest.Emitted[*agents.AskOpened](r)[0].Ask.Call
	if !slices.Equal(call.Paths, []string{"/project/a", "/etc/b"}) ||
		call.Diffs[1].Patch.Text != "@@ -1 +1 @@\n-x\n+y\n" {
		t.Errorf("call %+v", call)
	}
}

func TestAPictureThatCodexDrawsIsAToolsImage(t *testing.T) {
	r := working(t)
	r.Read(
		`{"method":"item/completed","params":{"threadId":"T","item":{"type":"imageGeneration","id":"i","status":"completed","result":"iVBORw0KGgo=","revisedPrompt":"A perch"}}}`)
	call, images := agenttest.Emitted[*agents.ToolCalled](r)[0].Call,
		agenttest.Emitted[*agents.ToolFinished](r)[0].Images
	if call.Title != "A perch" || len(images) != 1 || images[0].MediaType != "image/png" || len(images[0].Data) != 8 {
		t.Errorf("call %+v, images %+v", call, images)
	}
}

func TestUnknownRequestIsRefusedWithANotice(t *testing.T) {
	r := working(t)
	// Its id is also that of the open turn/start.
	r.Read(`{"id":6,"method":"item/novelty/requestApproval","params":{}}`)
	notices := agenttest.Emitted[*agents.Notice](r)
	if !strings.Contains(r.LastFrame(), `"id":6,"error":{"code":-32601`) || len(notices) != 1 ||
		!strings.Contains(notices[0].Detail, "novelty") {
		t.Errorf("reply %s, notices %+v", r.LastFrame(), notices)
	}
	r.Read(`{"method":"novelty/updated"}`, "", "\r")
	r.Read(slices.Repeat([]string{"Loading...", `[1]`, `{"id":99}`}, 10)...)
	notices = agenttest.Emitted[*agents.Notice](r)
	if len(notices) != 4 {
		t.Errorf("a flood of stray lines gave %d notices", len(notices)-1)
	}
}

func TestStopBeforeTheTurnHasAnID(t *testing.T) {
	r := started(t, "")
	r.Read(`{"id":9,"result":{"thread":{"id":"T"}}}`)
	r.Do(func(c agents.Conversation) { c.Prompt(agents.Input{Text: "Go."}, r); c.Interrupt(r) })
	r.Read(`{"method":"turn/started","params":{"threadId":"T","turn":{"id":"U"}}}`)
	if !strings.Contains(r.LastFrame(), "turn/interrupt") || !strings.Contains(r.LastFrame(), `"turnId":"U"`) {
		t.Errorf("sent %s", r.LastFrame())
	}
}

func TestRefusedCallAfterAResumeCountsNoTokens(t *testing.T) {
	r := working(t)
	r.Read(
		`{"method":"thread/tokenUsage/updated","params":{"threadId":"T","tokenUsage":{"total":{"inputTokens":900},"last":{"inputTokens":300}}}}`,
		`{"method":"account/rateLimits/updated","params":{"rateLimits":{"primary":{"usedPercent":100,"windowDurationMins":300,"resetsAt":2000000000}}}}`,
		`{"method":"account/rateLimits/updated","params":{"rateLimits":{"primary":null,"secondary":null}}}`,
		`{"method":"turn/completed","params":{"threadId":"T","turn":{"status":"failed","error":{"codexErrorInfo":"usageLimitExceeded"}}}}`)
	ended, limits := agenttest.Emitted[*agents.TurnEnded](r)[0], agenttest.Emitted[*agents.LimitsReported](r)
	if ended.Usage != nil || len(limits) != 2 || limits[0].Spent || !limits[1].Spent ||
		limits[1].Resets.Unix() != 2000000000 {
		t.Errorf("ended %+v, limits %+v", ended, limits)
	}
}

func TestLostThreadFailsTheResume(t *testing.T) {
	r := started(t, "T")
	r.Read(`{"id":9,"error":{"code":-32600,"message":"no rollout found for thread id T"}}`)
	if r.Failure == nil || r.Failure.Code != agents.CodeResumeFailed {
		t.Errorf("failure %+v", r.Failure)
	}
}

func TestLeavingAutoDuringATurnIsSaidToWait(t *testing.T) {
	r := working(t)
	for _, mode := range []agents.Mode{agents.ModeAuto, agents.ModeAsk, agents.ModePlan} {
		r.Do(func(c agents.Conversation) { c.Configure(agents.Spec{Mode: mode}, r) })
	}
	if notices := agenttest.Emitted[*agents.Notice](r); len(notices) != 1 ||
		!strings.Contains(notices[0].Detail, "stays in Auto") {
		t.Errorf("notices %+v", notices)
	}
}
