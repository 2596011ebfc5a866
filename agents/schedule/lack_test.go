package schedule

import (
	"context"
	"os"
	"strings"
	"testing"
	"time"

	"perch/agents"
	"perch/agents/account"
)

func TestAScheduleThatLacksSomethingIsMarkedUntilItIsRepaired(t *testing.T) {
	r := newRig(t, "2027-01-01T00:00:00Z")
	want := func(id, lacks string) {
		t.Helper()
		if s := r.get(id); s.Lacks != lacks || (s.State == Broken) != (lacks != "") ||
			s.Next.IsZero() != (lacks != "") {
			t.Errorf("want it to lack %q: %+v", lacks, s)
		}
	}
	session := r.session()
	id := r.add(NewSchedule{Prompt: "say hello", Cron: "@daily", Session: session, Agent: "Claude", Account: "work"})
	want(id, "")
	r.config.Account = func(context.Context, string, string) (account.Account, error) {
		return account.Account{}, agents.Problemf(agents.CodeNotFound, "There is no such account.")
	}
	want(id, "account")
	r.edit(id, func(s *NewSchedule) { s.Account = "" })
	want(id, "")
	r.check(r.sessions.Delete(t.Context(), agents.Caller{}, session))
	want(id, "session")
	r.edit(id, func(s *NewSchedule) { s.Session, s.Dir = "", r.dir })
	want(id, "")
	r.check(os.Remove(r.dir))
	want(id, "folder")
	stored := must(r.find(t.Context(), id))
	stored.Agent = "my-agent"
	r.check(r.write(t.Context(), stored.put))
	want(id, "agent")
}

func TestTheNextResetIsNotTheWeeklyOneAndAStepMustFitItsField(t *testing.T) {
	r := newRig(t, "2027-01-01T00:00:00Z")
	r.quota = &account.AccountQuota{
		Windows: []agents.QuotaWindow{{Minutes: 10080, Resets: r.clock.Add(99 * time.Hour)}},
	}
	id := r.add(NewSchedule{Prompt: "say hello", Reset: &ResetTrigger{}})
	if r.get(id).State != Waiting {
		t.Errorf("with only a weekly reset: %+v", r.get(id))
	}
	reset := r.clock.Add(time.Hour)
	r.quota.Windows = append(r.quota.Windows, agents.QuotaWindow{Minutes: 300, Resets: reset})
	r.at(r.clock)
	if !r.get(id).Next.Equal(reset) {
		t.Errorf("with a five-hour reset: %+v", r.get(id))
	}
	_, err := r.Add(t.Context(), "", NewSchedule{Prompt: "say hello", Dir: r.dir, Cron: "*/90 * * * *"})
	if err == nil || !strings.Contains(err.Error(), "90 minutes") {
		t.Errorf("every 90 minutes: %v", err)
	}
}
