package account_test

import (
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"perch/agents"
	"perch/agents/account"
	"perch/agents/agenttest"
	"perch/agents/agenttest/isolate"
	"perch/node/nodetest/perchtest"
)

func TestMain(m *testing.M) { isolate.Main(m) }

const route = "/api/v1/accounts"

type (
	object = map[string]any
	step   = agenttest.Step
)

func list(s *perchtest.Server) (all account.Accounts) {
	s.Call("GET", route, nil, &all)
	return all
}

// find gives the zero account if there is none.
func find(s *perchtest.Server, agent, name string) account.Account {
	for _, a := range list(s).Accounts {
		if a.Agent == agent && a.Name == name {
			return a
		}
	}
	return account.Account{}
}

// subscriptions is a server with the real Claude Code, on which the default account and "work" have a subscription
// whose token is their name.
func subscriptions(t *testing.T) (*perchtest.Server, *agenttest.Model) {
	model := agenttest.Start(t)
	server := perchtest.Start(t,
		perchtest.Options{Env: append(model.Claude(t), "ANTHROPIC_API_KEY=", "CLAUDE_CODE_OAUTH_TOKEN=default")})
	server.Call("POST", route, object{"name": "work", "env": object{"CLAUDE_CODE_OAUTH_TOKEN": "work"}}, nil)
	return server, model
}

func spent(key string) step {
	return step{Text: "Answered.", Key: key, Quota: &agenttest.Quota{Spent: true}}
}

func awaitQuotaStop(s perchtest.Session, turn int64) {
	s.T.Helper()
	s.Await("the quota to stop it", func(state agents.Session) bool {
		return len(state.Pauses) == 1 && state.Pauses[0].Code == agents.CodeQuotaSpent && state.Turn.Number == turn
	})
}

func awaitCompleted(s perchtest.Session, turn int64) agents.Session {
	s.T.Helper()
	return s.Await("the turn to complete", func(state agents.Session) bool {
		return state.Turn.Number == turn && state.Turn.Outcome == agents.OutcomeCompleted
	})
}

func notices(s perchtest.Session) string {
	var codes []string
	for _, notice := range perchtest.Payloads[agents.Notice](s) {
		codes = append(codes, notice.Code)
	}
	return strings.Join(codes, " ")
}

func keys(model *agenttest.Model, says string) (keys []string) {
	for _, request := range model.Requests(says) {
		keys = append(keys, request.Key)
	}
	return keys
}

func TestASessionMovesWithItsConversation(t *testing.T) {
	t.Parallel()
	server, model := subscriptions(t)
	s := server.NewSession(nil)
	s.Run(agenttest.Prompt("The password is marzipan.", step{Quota: &agenttest.Quota{Used: 0.97, WeekUsed: 0.25}}))
	perchtest.Await(t, "a quota", func() bool { return find(server, "claude-code", "default").Quota != nil })
	if q := find(server, "claude-code", "default").Quota; q.Spent || len(q.Windows) != 2 || q.Windows[0].Used != 0.97 ||
		q.Windows[1].Resets.IsZero() {
		t.Errorf("a warning is not a spent quota: %+v", q)
	}
	if work := find(server, "claude-code", "work"); work.Quota != nil ||
		!strings.HasPrefix(work.NoQuota, "No report yet") {
		t.Errorf("work is %+v", work)
	}

	s.Send(agenttest.Prompt("The colour is teal.", spent("default")))
	awaitQuotaStop(s, 2)
	perchtest.Await(t, "the quota to be spent", func() bool {
		return find(server, "claude-code", "default").Quota.Spent
	})
	if all := list(server); all.Failover || len(all.Plans) > 0 ||
		time.Until(all.Accounts[0].Quota.Resets) < 50*time.Minute {
		t.Errorf("failover must be off, and the reset known: %+v", all)
	}
	s.Call("POST", s.Path+"/wall", object{"action": "move", "account": " WORK "}, nil)
	if again := s.Do("POST", s.Path+"/wall",
		object{"action": "move", "account": "work"}); again.Code() != agents.CodeAnswered {
		t.Errorf("a second device got %d %s", again.Status, again.Body)
	}
	moved, requests := awaitCompleted(s, 3), model.Requests("teal")
	if last := requests[len(requests)-1]; moved.Spec.Account != "work" || last.Key != "work" || !last.Says("marzipan") {
		t.Fatalf("on %q the model got %+v", moved.Spec.Account, last)
	}

	// Removing the account keeps the conversation, and the session waits for a choice.
	s.Run("The animal is a heron.")
	server.Call("DELETE", route+"/claude-code/work", nil, nil)
	s.Send("What do you know?")
	if pauses := s.AwaitRest().Pauses; len(pauses) != 1 || pauses[0].Code != "account_missing" {
		t.Fatalf("pauses %+v", pauses)
	}
	s.Change(object{"account": "default"})
	s.Call("POST", s.Path+"/resume", object{"action": "queue"}, nil)
	awaitCompleted(s, 5)
	if last := model.Requests("What do you know?")[0]; last.Key != "default" || !last.Says("marzipan") ||
		!last.Says("heron") {
		t.Errorf("back on the default, the model got %+v", last)
	}
}

func TestWaitingForTheResetOutlastsACrash(t *testing.T) {
	t.Parallel()
	server, model := subscriptions(t)
	s := server.NewSession(object{"mode": "yolo", "prompt": agenttest.Prompt("Work.",
		step{Call: agenttest.Call{Run: "touch begun"}},
		step{Times: 1, Quota: &agenttest.Quota{Spent: true, ResetsIn: 2}})})
	awaitQuotaStop(s, 1)
	perchtest.Await(t, "a quota", func() bool { return find(server, "claude-code", "default").Quota != nil })
	s.Call("POST", s.Path+"/wall", object{"action": "wait"}, nil)
	server.Restart(syscall.SIGKILL)
	awaitCompleted(s, 2)
	turns := perchtest.Payloads[agents.TurnStarted](s)
	if again := turns[1].Prompt.Text.Text; strings.Contains(again, "Work.") || len(model.Requests(again)) != 1 {
		t.Errorf("a turn that had begun must be continued, not sent again: %q", again)
	}
	if all := list(server); len(all.Plans) > 0 || all.Accounts[0].Quota.Spent {
		t.Errorf("after the reset: %+v", all)
	}
}

func TestFailover(t *testing.T) {
	t.Parallel()
	server, model := subscriptions(t)
	server.Call("POST", route, object{"name": "a key", "env": object{"ANTHROPIC_API_KEY": "key"}}, nil)
	if out, err := server.Run("account", "failover", "ON"); err != nil {
		t.Fatal(out, err)
	}

	// A switch by hand during the turn is left alone.
	byHand := server.NewSession(object{"mode": "yolo", "prompt": agenttest.Prompt("By hand.",
		step{Gate: "switched", Call: agenttest.Call{Run: "true"}}, spent("default"))})
	perchtest.Await(t, "the gate", func() bool { return model.Reached("switched") })
	byHand.Change(object{"account": "a key"})
	model.Release("switched")
	awaitQuotaStop(byHand, 1)

	s := server.NewSession(object{"model": "haiku", "prompt": agenttest.Prompt("First.", spent("default"))})
	awaitQuotaStop(s, 1)
	if state := awaitCompleted(s, 2); state.Spec.Account != "work" || notices(s) != "failover account_moved" {
		t.Errorf("moved to %q with the notices %q", state.Spec.Account, notices(s))
	}
	if got := keys(model, "First."); !slices.Equal(got, []string{"default", "work"}) ||
		!strings.Contains(model.Requests("First.")[1].Model, "haiku") {
		t.Errorf("the prompt went to %q", got)
	}

	// A prompt that is refused again goes no further, though the key is left.
	s.Change(object{"account": "default"})
	s.Send(agenttest.Prompt("Second.", spent("")))
	perchtest.Await(t, "failover to decline", func() bool { return strings.HasSuffix(notices(s), "failover_declined") })
	if got := keys(model, "Second."); !slices.Equal(got, []string{"default", "work"}) || len(list(server).Plans) > 0 {
		t.Errorf("the prompt went to %q", got)
	}
	if state := byHand.State(); state.Spec.Account != "a key" || state.Turn.Number != 1 || notices(byHand) != "" {
		t.Errorf("the session that was switched by hand: %+v, notices %q", state, notices(byHand))
	}
	out, err := server.Run("account", "list")
	if err != nil || strings.Count(out, "spent, 100% of 5h") != 2 || !strings.Contains(out, "Billed by use") {
		t.Errorf("%v: %s", err, out)
	}
}
