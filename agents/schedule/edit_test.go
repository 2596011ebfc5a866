package schedule

import (
	"testing"
	"time"

	"perch/agents"
	"perch/agents/account"
	"perch/agents/loop"
)

func (r *rig) edit(id string, change func(*NewSchedule)) (code string) {
	request := r.get(id).NewSchedule
	change(&request)
	_, err := r.Edit(r.t.Context(), id, request)
	if p := refusal(err); p != nil {
		return p.Code
	}
	r.check(err)
	return ""
}

func TestAnEditRepeatsNoRunAndLosesNone(t *testing.T) {
	r := newRig(t, "2027-01-01T00:00:00Z")
	start := r.clock
	id := r.add(NewSchedule{Prompt: "say old", Cron: "@hourly", Zone: "UTC"})
	r.clock = start.Add(time.Hour + time.Second) // It is due, and has not been claimed.
	r.edit(id, func(s *NewSchedule) { s.Prompt = "wait go" })
	r.at(r.clock)
	if code := r.edit(id, func(s *NewSchedule) { s.Loop = &loop.LoopLimits{} }); code != agents.CodeBusy {
		t.Errorf("becoming a loop during a run: %q", code)
	}
	r.agent.Open("go")
	r.settle()
	r.expect(id, "completed", 1)
	if r.agent.Journal("prompt")[0].Text != "wait go" {
		t.Errorf("the agent got %+v", r.agent.Journal("prompt"))
	}

	if code := r.edit(id, func(s *NewSchedule) {
		s.Cron, s.At = "", start.Add(time.Hour)
	}); code != agents.CodeInvalid {
		t.Errorf("the time of an earlier run: %q", code)
	}
	r.edit(id, func(s *NewSchedule) { s.Cron, s.At = "", start.Add(5*time.Hour) })
	r.at(start.Add(5 * time.Hour))
	r.settle()
	r.clock = start.Add(5*time.Hour + 10*time.Minute)
	if code := r.edit(id, func(s *NewSchedule) { s.Prompt = "say new" }); code != agents.CodeInvalid {
		t.Errorf("a new prompt, which would never run, for one that is done: %q, %+v", code, r.get(id))
	}
	must(r.SetPaused(t.Context(), id, true))
	r.edit(id, func(s *NewSchedule) { s.At = start.Add(6 * time.Hour) })
	r.at(start.Add(6 * time.Hour))
	r.expect(id, "completed completed", 2)
	if r.get(id).State != Paused {
		t.Errorf("a paused one: %+v", r.get(id))
	}
}

func TestANewOffsetKeepsThePinnedReset(t *testing.T) {
	r := newRig(t, "2027-01-01T00:00:00Z")
	reset := r.clock.Add(time.Hour)
	r.quota = &account.AccountQuota{
		Windows: []agents.QuotaWindow{
			{Minutes: 300, Resets: reset}, {Minutes: 10080, Resets: reset.Add(50 * time.Hour)},
		},
	}
	id := r.add(NewSchedule{Prompt: "say hello", Reset: &ResetTrigger{}})
	r.quota.Windows[0].Resets = reset.Add(5 * time.Hour)
	r.edit(id, func(s *NewSchedule) { s.Reset.OffsetSeconds = 60 })
	if !r.get(id).Next.Equal(reset.Add(time.Minute)) {
		t.Errorf("with a new offset: %+v", r.get(id))
	}
	r.edit(id, func(s *NewSchedule) { s.Reset.WindowMinutes = 10080 })
	if !r.get(id).Next.Equal(reset.Add(50*time.Hour + time.Minute)) {
		t.Errorf("with another window: %+v", r.get(id))
	}
}
