package schedule

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"perch/agents"
	"perch/agents/account"
	"perch/store"
)

func TestAYearOfADailySchedule(t *testing.T) {
	r := newRig(t, "2027-01-01T00:00:00+01:00")
	id := r.add(NewSchedule{Prompt: "say hello", Cron: "30 2 * * *", Zone: "Europe/Berlin", Session: r.session()})
	berlin := must(time.LoadLocation("Europe/Berlin"))
	for day := range 365 {
		next, date := r.get(id).Next, time.Date(2027, 1, 1+day, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
		want := date + " 02:30"
		if date == "2027-03-28" {
			want = date + " 03:00"
		}
		if got := next.In(berlin).Format("2006-01-02 15:04"); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
		r.at(next.Add(-time.Millisecond))
		if !r.get(id).Next.Equal(next) {
			t.Fatalf("%s fired early", date)
		}
		r.at(next)
		r.settle()
		r.at(next.Add(time.Hour)) // On 31 October, it is 02:30 again.
		if last := r.get(id).Runs[0]; last.Outcome != agents.OutcomeCompleted || !last.Due.Equal(next) {
			t.Fatalf("%s: %+v", date, last)
		}
	}
	r.expect(id, strings.TrimSpace(strings.Repeat("completed ", keptRuns)), 365)
}

func TestACrashAtEachCommitOfFiring(t *testing.T) {
	r := newRig(t, "2027-01-01T00:00:00Z")
	for i, c := range []struct {
		commit string
		down   time.Duration
	}{
		{`schedule_runs`, 0},
		{`commands WHEN NEW.key LIKE '%:create'`, 0},
		{`commands WHEN NEW.key LIKE '%:send'`, 0},
		{`schedule_runs WHEN CAST(NEW.record AS TEXT) LIKE '%started_at%'`, 0},
		{`schedule_runs WHEN CAST(NEW.record AS TEXT) LIKE '%started_at%'`, 48 * time.Hour},
	} {
		id := r.add(NewSchedule{Prompt: "say hello", At: r.clock.Add(time.Minute)})
		r.check(r.store.Exec(t.Context(),
			`CREATE TRIGGER crash BEFORE INSERT ON `+c.commit+` BEGIN SELECT RAISE(ABORT, 'crash'); END`))
		r.clock = r.clock.Add(time.Minute)
		_, _, first := r.step(t.Context())
		if _, _, second := r.step(t.Context()); first == nil && second == nil {
			t.Fatalf("nothing crashed at %s", c.commit)
		}
		r.check(r.store.Exec(t.Context(), `DROP TRIGGER crash`))
		r.restart()
		r.at(r.clock.Add(c.down))
		r.settle()
		r.expect(id, "completed", i+1)
		if sessions := must(store.Column[string](t.Context(), r.store,
			`SELECT id FROM sessions`)); len(sessions) != i+1 || r.get(id).State != Done {
			t.Fatalf("after a crash at %s: %d sessions, and %+v", c.commit, len(sessions), r.get(id))
		}
	}
}

func TestALongSleep(t *testing.T) {
	r := newRig(t, "2027-01-01T00:00:00Z")
	id := r.add(NewSchedule{Prompt: "say hello", Cron: "0 3 * * *", Zone: "UTC"})
	r.at(r.clock.Add(10*24*time.Hour + 3*time.Hour + 59*time.Minute))
	r.settle()
	r.expect(id, "skipped completed", 1)
	if runs := r.get(id).Runs; !strings.Contains(runs[1].Detail, "the next 9") ||
		runs[0].Started.Sub(runs[0].Due) != 59*time.Minute {
		t.Errorf("%+v", runs)
	}
	r.at(r.clock.Add(24*time.Hour + 2*time.Minute))
	r.expect(id, "skipped completed skipped", 1)
	if notices := must(r.store.Announced(t.Context(), "notice", 0)); len(notices) != 1 ||
		!strings.Contains(string(notices[0]), "schedule/missed") {
		t.Errorf("notices: %s", notices)
	}
	r.at(r.clock.Add(-3 * 24 * time.Hour)) // A clock that is set back repeats nothing.
	r.expect(id, "skipped completed skipped", 1)
}

func TestAResetTriggerKeepsToTheResetThatWasObserved(t *testing.T) {
	r := newRig(t, "2027-01-01T00:00:00Z")
	report := func(resets time.Time) {
		r.quota = &account.AccountQuota{
			Windows: []agents.QuotaWindow{
				{Minutes: 300, Resets: resets}, {Minutes: 10080, Resets: resets.Add(50 * time.Hour)},
			},
		}
	}
	s := r.session()
	must(r.sessions.Send(t.Context(), agents.Caller{}, s, agents.NewPrompt{Text: "fail"}))
	for appended := r.store.Appended(); len(must(r.sessions.Get(t.Context(), s)).
		Pauses) == 0; appended = r.store.Appended() {
		<-appended
	}
	id := r.add(NewSchedule{Prompt: "say hello", Session: s, Reset: &ResetTrigger{OffsetSeconds: 600, Repeat: true}})
	weekly := r.add(NewSchedule{Prompt: "say hello", Reset: &ResetTrigger{WindowMinutes: 10080}})
	r.at(r.clock)
	if r.get(id).State != Waiting {
		t.Fatalf("with no report: %+v", r.get(id))
	}
	reset := r.clock.Add(2 * time.Hour)
	report(reset)
	r.at(r.clock)

	report(reset.Add(5 * time.Hour))
	r.restart()
	r.at(reset.Add(599 * time.Second))
	r.expect(id, "", 1)
	r.at(reset.Add(600 * time.Second))
	r.settle()
	r.expect(id, "completed", 2)
	if next := r.get(id).Next; !next.Equal(reset.Add(5*time.Hour + 600*time.Second)) {
		t.Errorf("it is next due at %v", next)
	}
	r.check(r.Remove(t.Context(), id))
	report(reset.Add(500 * time.Hour))
	r.at(reset.Add(50 * time.Hour))
	r.settle()
	r.expect(weekly, "completed", 3)
	if r.get(weekly).State != Done {
		t.Errorf("%+v", r.get(weekly))
	}
}

func TestRunsNeverOverlapAndShowTheirRealOutcome(t *testing.T) {
	r := newRig(t, "2027-01-01T00:00:00Z")
	id := r.add(NewSchedule{Prompt: "wait go; fail", Cron: "@hourly", Zone: "UTC"})
	r.at(r.clock.Add(time.Hour))
	r.at(r.clock.Add(time.Hour))
	r.agent.Open("go")
	r.settle()
	r.expect(id, "failed skipped", 1)
	if state := must(r.sessions.Get(t.Context(),
		r.get(id).Runs[1].Session)); state.Spec.Mode != agents.ModeAcceptEdits {
		t.Errorf("its session: %+v", state)
	}
	r.check(os.Remove(r.dir))
	r.at(r.clock.Add(time.Hour))
	r.expect(id, "failed skipped failed", 1)

	must(r.SetPaused(t.Context(), id, true))
	r.at(r.clock.Add(5 * time.Hour))
	must(r.SetPaused(t.Context(), id, false))
	r.at(r.clock)
	r.expect(id, "failed skipped failed", 1)

	backup := filepath.Join(t.TempDir(), "backup.db")
	r.check(store.Backup(t.Context(), r.database(), backup))
	must(store.StageRestore(t.Context(), r.database(), backup))
	r.restart()
	r.at(r.clock.Add(time.Hour))
	r.expect(id, "failed skipped failed", 1)
	if r.get(id).State != Paused {
		t.Errorf("after a restore: %+v", r.get(id))
	}
}
