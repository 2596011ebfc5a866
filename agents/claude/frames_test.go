package claude_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"perch/agents"
)

const (
	initFrame = `{"type":"system","subtype":"init","session_id":"S"}`
	success   = `{"type":"result","subtype":"success","model_usage_since_last_result":{"m":{"outputTokens":5,"costUSD":0.25}}}`
)

func lifecycle(id, state string) string {
	return fmt.Sprintf(`{"type":"command_lifecycle","command_uuid":%q,"state":%q}`, id, state)
}

// prompted is a conversation that has been sent the prompt P.
func prompted(t *testing.T) *recorder {
	r := &recorder{t: t, launch: agents.Launch{Run: "run", Spec: agents.Spec{Dir: "/project"}}}
	r.do(func(c agents.Conversation) { c.Start(r) })
	r.read(`{"type":"control_response","response":{"subtype":"success","request_id":"perch-1","response":{}}}`)
	r.do(func(c agents.Conversation) { c.Prompt(agents.Input{ID: "P", Text: "hello"}, r) })
	r.frames = nil
	return r
}

func TestOddOutputGivesANoticeAndTheTurnGoesOn(t *testing.T) {
	for line, want := range map[string]string{
		"Segmentation fault \xff":                    "not_json",
		`{"type":"assistant"`:                        "not_json",
		`[1, 2]`:                                     "not_json",
		`{"type":"hologram"}`:                        "",
		`{"type":"system","subtype":"hologram"}`:     "",
		`{"type":"assistant","message":7}`:           "",
		`{"type":"user","message":{"content":null}}`: "",
		" \r": "",
	} {
		r := prompted(t)
		r.read(initFrame, line, line, success)
		var codes []string
		for _, notice := range emitted[*agents.Notice](r) {
			codes = append(codes, notice.Code)
		}
		if ended := emitted[*agents.TurnEnded](r); strings.Join(codes, " ") != want || len(ended) != 1 ||
			ended[0].Outcome != agents.OutcomeCompleted {
			t.Errorf("%q: notices %q, ended %+v", line, codes, ended)
		}
	}
	r := prompted(t)
	for i := range 1000 {
		r.read(fmt.Sprint("noise ", i))
	}
	if len(r.events) != 10 {
		t.Errorf("a flood gave %d notices", len(r.events))
	}
}

func TestATitleIsAskedForOnceAndOnlyWhereItIsCheap(t *testing.T) {
	for _, c := range []struct {
		account, resume string
		asks            int
	}{
		{`{"subscriptionType":"max"}`, "", 1}, {`{"subscriptionType":"max"}`, "S", 0},
		{`{"apiKeySource":"env"}`, "", 0},
	} {
		r := &recorder{t: t, launch: agents.Launch{Run: "run", Resume: c.resume}}
		r.do(func(c agents.Conversation) { c.Start(r) })
		r.read(`{"type":"control_response","response":{"request_id":"perch-1","response":{"account":` + c.account + `}}}`)
		for range 2 {
			r.do(func(c agents.Conversation) { c.Prompt(agents.Input{ID: "P", Text: "hello"}, r) })
		}
		r.read(`{"type":"control_response","response":{"request_id":"perch-2","response":{"title":"A greeting"}}}`)
		asks, offers := strings.Count(fmt.Sprintf("%s", r.frames), "generate_session_title"),
			emitted[*agents.TitleOffered](r)
		if asks != c.asks || len(offers) != c.asks {
			t.Errorf("%+v: asked %d times, and offered %v", c, asks, offers)
		}
	}
}

func TestRequestsAlwaysGetAReply(t *testing.T) {
	for request, want := range map[string]string{
		`{"subtype":"teleport"}`: `"subtype":"error"`,
		`"nonsense"`:             `"subtype":"error"`,
		`{"subtype":"hook_callback","input":{"tool_name":7}}`: `"permissionDecision":"deny"`,
	} {
		r := prompted(t)
		r.read(`{"type":"control_request","request_id":"X","request":` + request + `}`)
		if len(r.frames) != 1 || !strings.Contains(r.frames[0], want) ||
			!strings.Contains(r.frames[0], `"request_id":"X"`) {
			t.Errorf("%s: wrote %q", request, r.frames)
		}
	}
}

func TestAskShowsTheKeyThatTheToolReads(t *testing.T) {
	r := prompted(t)
	r.read(
		`{"type":"control_request","request_id":"X","request":{"subtype":"can_use_tool","tool_name":"Bash","input":{"command":"rm x","Command":"ls"}}}`)
	if command := emitted[*agents.AskOpened](r)[0].Ask.Call.Command.Text; command != "rm x" {
		t.Errorf("shown %q", command)
	}
}

func TestEveryPromptEndsExactlyOnce(t *testing.T) {
	failure := func(cause, fields string) []string {
		return []string{initFrame,
			`{"type":"assistant","error":"` + cause + `","message":{"content":[{"type":"text","text":"No."}]}}`,
			`{"type":"result","subtype":"success","is_error":true,"result":"No.",` + fields + `}`}
	}
	for name, test := range map[string]struct {
		interrupt bool
		lines     []string
		want      string
	}{
		"behind a turn of its own": {false, []string{
			initFrame, lifecycle("P", "queued"), success, lifecycle("P", "started"), initFrame, success,
		}, "completed 10"},
		"stopped while queued": {
			true, []string{lifecycle("P", "queued"), lifecycle("P", "cancelled")}, "stopped 0",
		},
		"dropped": {false, []string{lifecycle("P", "completed")}, "failed 0 agent_failed"},
		"signed out": {
			false, failure("authentication_failed", `"api_error_status":401`), "failed 0 signed_out",
		},
		"throttled": {false, failure("rate_limit", `"api_error_status":429`), "failed 0 rate_limited"},
		"spent": {
			false, failure("rate_limit", `"api_error":"usage_limit_reached"`), "failed 0 quota_spent",
		},
		"overloaded": {false, failure("server_error", `"api_error_status":529`), "failed 0 model_failed"},
	} {
		r := prompted(t)
		if test.interrupt {
			r.do(func(c agents.Conversation) { c.Interrupt(r) })
		}
		r.read(test.lines...)
		var got []string
		for _, ended := range emitted[*agents.TurnEnded](r) {
			got = append(got, string(ended.Outcome), fmt.Sprint(append(ended.Usage, agents.Usage{})[0].Output))
			if ended.Problem != nil {
				got = append(got, ended.Problem.Code)
			}
		}
		if strings.Join(got, " ") != test.want || len(emitted[*agents.Message](r)) > 0 {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestOnlyARejectionIsASpentQuota(t *testing.T) {
	resets := time.Unix(1800000000, 0).UTC()
	for info, want := range map[string]agents.LimitsReported{
		`"status":"allowed_warning","rateLimitType":"seven_day","utilization":0.9`: {
			Windows: []agents.QuotaWindow{{Minutes: 10080, Used: 0.9, Resets: resets}},
		},
		`"status":"rejected","isUsingOverage":true`: {},
		`"status":"rejected"`:                       {Spent: true, Resets: resets},
	} {
		r := prompted(t)
		r.read(`{"type":"rate_limit_event","rate_limit_info":{"resetsAt":1800000000,` + info + `}}`)
		if diff := cmp.Diff([]*agents.LimitsReported{&want}, emitted[*agents.LimitsReported](r)); diff != "" {
			t.Errorf("%s: %s", info, diff)
		}
	}
}

func TestAWakeupCountsAsWorkUntilItFires(t *testing.T) {
	r := prompted(t)
	for id, fields := range map[string]string{
		"due": `"nextFireAt":` + fmt.Sprint(time.Now().UnixMilli()), "hourly": `"recurring":true`,
	} {
		r.read(
			`{"type":"assistant","message":{"content":[{"type":"tool_use","id":"T","name":"CronCreate","input":{}}]}}`,
			`{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"T"}]},"tool_use_result":{"id":"`+
				id+`",`+fields+`}}`)
	}
	for _, want := range [][]string{{"due", "hourly"}, {"hourly"}, {"hourly"}} {
		var ids []string
		changes := emitted[*agents.TasksChanged](r)
		for _, task := range changes[len(changes)-1].Tasks {
			ids = append(ids, task.ID)
		}
		if !slices.Equal(ids, want) {
			t.Errorf("tasks %q, want %q", ids, want)
		}
		r.read(success,
			`{"type":"command_lifecycle","command_uuid":"W","state":"started","wakeup_source":"schedule_wakeup"}`)
	}
}

func TestItsOwnWaysOfNotAskingAreSwitchedOff(t *testing.T) {
	r := prompted(t)
	r.read(`{"type":"system","subtype":"status","permissionMode":"acceptEdits"}`)
	if len(r.frames) != 1 || !strings.Contains(r.frames[0], `"mode":"default"`) {
		t.Errorf("wrote %q", r.frames)
	}
}

func TestARefusedModeIsTakenBack(t *testing.T) {
	r := prompted(t)
	r.do(func(c agents.Conversation) { c.Configure(agents.Spec{Mode: agents.ModeAuto}, r) })
	r.read(
		`{"type":"control_response","response":{"subtype":"error","request_id":"perch-2","error":"Not with this model."}}`)
	if !slices.Equal(r.modes, []agents.Mode{agents.ModeAsk}) || len(emitted[*agents.Notice](r)) != 1 {
		t.Errorf("modes %q, events %+v", r.modes, r.events)
	}
}

func TestARefusedModelIsTakenBack(t *testing.T) {
	r := prompted(t)
	for _, model := range []string{"sonnet", "unheard-of", "unheard-of-too"} {
		r.do(func(c agents.Conversation) { c.Configure(agents.Spec{Model: model}, r) })
	}
	for i, subtype := range []string{"success", "error", "error"} {
		r.read(fmt.Sprintf(`{"type":"control_response","response":{"subtype":%q,"request_id":"perch-%d"}}`, subtype,
			i+2))
	}
	if r.kept != "sonnet " {
		t.Errorf("kept %q", r.kept)
	}
}
