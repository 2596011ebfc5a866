package session

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"perch/agents"
	"perch/agents/eventlog"
	"perch/agents/session/run"
	"perch/agents/specs"
)

func TestAnIdleAgentIsParkedUnlessItIsInUse(t *testing.T) {
	var inUse atomic.Bool
	inUse.Store(true)
	inBubble(t, func(r *rig) {
		id := r.create("one")
		r.latest().say("ready")
		r.latest().say("end")
		time.Sleep(time.Hour)
		r.want("while in use", r.state(id).Process, agents.ProcessRunning)
		inUse.Store(false)
		time.Sleep(inUseRecheck)
		r.want("afterwards", r.state(id).Process, agents.ProcessParked)
	}, Hooks{InUse: func(string) bool { return inUse.Load() }})
}

func TestAStopThatIsIgnoredEndsTheProcess(t *testing.T) {
	inBubble(t, func(r *rig) {
		id := r.create("one")
		r.latest().say("ready")
		r.did(r.Stop(r.Context(), agents.Caller{}, id))
		time.Sleep(interruptGrace - time.Millisecond)
		r.want("within its grace", r.state(id).Status, agents.StatusWorking)
		time.Sleep(time.Millisecond)
		r.want("the outcome", r.state(id).Turn.Outcome, agents.OutcomeStopped)
		r.want("the frames", r.latest().frames(), "hello|prompt one|interrupt")
	})
}

func TestAnAgentThatNeverGetsReadyKeepsThePrompt(t *testing.T) {
	inBubble(t, func(r *rig) {
		id := r.create("one")
		time.Sleep(run.ReadyWithin)
		s := r.state(id)
		r.want("the status", s.Status, agents.StatusWaiting)
		r.want("the queue", len(s.Queue), 1)
	})
}

func TestARestartKeepsTheOpenMessageAndTheAsk(t *testing.T) {
	inBubble(t, func(r *rig) {
		id := r.create("one")
		r.latest().say("ready")
		r.latest().say("say Half ", "ask Tool")
		r.Close()
		r.latest().say("say and half.")
		r.start()
		ask, allow := r.state(id).Asks[0].ID, agents.Answer{Allow: true}
		r.did(r.Answer(r.Context(), agents.Caller{Key: "k"}, id, ask, allow))
		r.did(r.Answer(r.Context(), agents.Caller{Key: "k"}, id, ask, allow))
		_, err := r.Answer(r.Context(), agents.Caller{}, id, ask, agents.Answer{})
		r.want("a late answer is refused", agents.HasCode(err, agents.CodeAnswered), true)
		r.latest().say("end")
		r.want("the message", strings.Contains(string(r.last(id, &agents.Message{}).Data), "Half and half."), true)
		r.want("the frames", r.latest().frames(), "hello|prompt one|answer")
	})
}

func TestAPromptWaitsForASlotThatAnIdleAgentGivesUp(t *testing.T) {
	inBubble(t, func(r *rig) {
		first, busy := r.create("one"), r.latest()
		busy.say("ready")
		second := r.create("two")
		r.want("the pause", r.state(second).Pauses[0].Owner, agents.PauseCapacity)
		busy.say("end")
		r.want("the first", r.state(first).Process, agents.ProcessParked)
		r.want("the second", r.state(second).Process, agents.ProcessStarting)
	})
}

func TestHooksRunInOrder(t *testing.T) {
	var open atomic.Bool
	step := func(name string) Hooks {
		return Hooks{
			Spec: func(_ context.Context, draft *specs.Draft) error {
				draft.Model += name
				return nil
			},
			Launch: func(_ context.Context, plan *run.Plan) error {
				plan.Wrapper, plan.Environ = append(plan.Wrapper, name), agents.LayOver(plan.Environ,
					[]string{"BY=" + name})
				return nil
			},
		}
	}
	gate := Hooks{PauseOwner: "test", Gate: func(context.Context, agents.Session) error {
		if open.Load() {
			return nil
		}
		return agents.Problemf("shut", "Not yet.")
	}}
	inBubble(t, func(r *rig) {
		id := r.create("one")
		r.want("the model", r.state(id).Spec.Model, "ab")
		r.want("the pause", r.state(id).Pauses[0].Owner, "test")
		open.Store(true)
		r.did(r.SetPause(r.Context(), agents.Caller{}, id, "test", nil))
		p := r.latest()
		r.want("the command", p.Path+" "+strings.Join(p.Args, " ")+" "+p.Env[0], "a b /bin/sh BY=b")
	}, step("a"), gate, step("b"))
}

func TestEventsSayWhoActedAndWhetherTheyWereImported(t *testing.T) {
	inBubble(t, func(r *rig) {
		id := r.create("one")
		r.latest().say("ready")
		r.latest().say("end")
		r.want("who began the turn", r.last(id, &agents.TurnStarted{}).Actor, "owner")
		ended := r.last(id, &agents.TurnEnded{})
		r.want("who ended it", ended.Actor, "")
		r.want("it is imported", ended.Imported, false)
		history := []eventlog.Past{{At: time.Now(), Payload: &agents.TurnStarted{}}}
		r.check(r.Extend(r.Context(), id, eventlog.Extension{After: 1, History: history}))
		r.want("a terminal's turn is imported", r.last(id, &agents.TurnEnded{}).Imported, true)
	})
}
