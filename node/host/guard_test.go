package host

import (
	"os"
	"strings"
	"testing"
	"time"

	"perch/agents"
	"perch/agents/loop"
)

func running(s agents.Session) bool { return s.Running() }

func TestASpikeThenSustainedHeatThenRecovery(t *testing.T) {
	r := newRig(t, "linux")
	turn, looped := r.begin("wait never"), r.begin("")
	must(r.loops.Start(t.Context(), "", looped, loop.NewLoop{Task: "wait never;"}))
	r.await(turn, "a turn", running)
	r.await(looped, "a loop's turn", running)
	r.sense(99)
	state := r.pass(5 * time.Minute)
	r.expect("a hold, and a guard that is off by default", state.Held && state.Trip == nil && state.Heat.Celsius == 99)

	r.change(HostChanges{Guard: new(true)})
	for range 3 {
		r.sense(99)
		r.pass(50 * time.Second)
		r.sense(70)
		r.expect("a spike not to count", r.pass(lookEvery).Trip == nil)
	}
	r.sense(95)
	r.pass(lookEvery)
	r.clock = r.clock.Add(time.Hour)
	r.expect("a sleep not to count as heat", r.pass(lookEvery).Trip == nil)

	state = r.pass(time.Minute)
	r.expect("a trip that lets go", state.Trip != nil && strings.Contains(state.Trip.Detail, "95 °C") && !state.Held &&
		r.called("released") == 1)
	for _, id := range []string{turn, looped} {
		r.expect("every agent to be gone", must(r.config.Sessions.Get(t.Context(), id)).Process == agents.ProcessParked)
	}
	r.expect("the trip to outlast a restart", must(NewKeeper(t.Context(), r.config)).State(t.Context()).Trip != nil)
	later := r.begin("say hello")
	r.await(later, "a pause", func(s agents.Session) bool {
		return len(s.Pauses) == 1 && s.Pauses[0].Code == "too_hot" && s.Turn == nil
	})

	r.sense(85)
	r.expect("just under the limit not to be cool", r.pass(5*time.Minute).Trip != nil)
	r.sense(80)
	r.expect("one cool reading not to count", r.pass(30*time.Second).Trip != nil)
	r.expect("recovery", r.pass(40*time.Second).Trip == nil && r.pushes() == "guard/heat guard")
	r.await(later, "the paused turn", func(s agents.Session) bool {
		return s.Turn != nil && s.Turn.Outcome == agents.OutcomeCompleted
	})
	l := must(r.loops.Latest(t.Context(), looped))
	r.expect("the loop to stay ended, and no hold", l.Reason == loop.ByGuard && l.Turns == 1 &&
		!r.pass(lookEvery).Held && r.called("poweroff") == 0)
}

func TestTheAwakeCapGuardsAMachineWithNoSensor(t *testing.T) {
	r := newRig(t, "linux")
	r.write("class/hwmon/hwmon0/name", "nvme")
	r.write("class/hwmon/hwmon0/temp1_input", "99000")
	r.write("class/thermal/thermal_zone0/type", "acpitz")
	r.write("class/thermal/thermal_zone0/temp", "-273000")
	r.write("refuse", "idle:sleep")
	state := r.change(HostChanges{Awake: new(awakeAlways), Guard: new(true), MaxAwakeSeconds: new(int64(600))})
	r.expect("the lesser hold, and no sensor", state.Held && state.Heat == nil && len(state.Problems) == 1 &&
		state.Problems[0].Code == "no_sensor")
	r.pass(5 * time.Minute)
	r.clock = r.clock.Add(time.Hour)
	r.expect("sleep not to count", r.pass(4*time.Minute).Trip == nil)
	r.sense(40)
	state = r.pass(10 * time.Minute)
	r.expect("a trip that a cool machine does not end", state.Trip != nil && !state.Held && r.pushes() == "guard/awake")
	must(r.Resume(t.Context()))
	state = r.pass(9 * time.Minute)
	r.expect("a new count", state.Trip == nil && state.Held)
}

func TestPowerOffIsTheLastResort(t *testing.T) {
	r := newRig(t, "linux")
	r.write("refuse", "poweroff\nlid")
	state := r.change(HostChanges{Guard: new(true), PowerOff: new(true), LidShut: new(true)})
	r.expect("a refused lid to show at once", !state.LidHeld &&
		strings.Contains(state.Problems[0].Error(), "Access denied") && !state.Held)
	r.sense(105)
	r.pass(110 * time.Second)
	r.sense(95)
	r.expect("no power-off once stopping has helped", r.pass(5*time.Minute).Trip != nil && r.pushes() == "guard/heat")
	r.sense(105)
	r.pass(65 * time.Second)
	r.expect("the push to go first", r.pushes() == "guard/heat guard/power_off" && r.called("poweroff") == 0)
	state = r.pass(10 * time.Minute)
	r.expect("one attempt, and its refusal", r.called("systemctl --no-ask-password poweroff") == 1 &&
		strings.HasSuffix(r.pushes(), "power_off guard/refused") && state.Problems[1].Code == "power_off_refused")
}

func TestAMac(t *testing.T) {
	r := newRig(t, "darwin")
	r.write("pressure", "1")
	state := r.change(HostChanges{Awake: new(awakeAlways), LidShut: new(true), Guard: new(true), PowerOff: new(true)})
	r.expect("both holds", state.Held && state.LidHeld && r.called("caffeinate -i cat") == 1 &&
		r.called("sudo -n "+macDisableSleep) == 1)

	must(NewKeeper(t.Context(), r.config)).letGo(t.Context(), false)
	_, err := os.Stat(r.config.Marker)
	r.expect("the next start to undo what a crash left", r.called(macEnableSleep) == 1 && os.IsNotExist(err))

	r.expect("moderate pressure to pass", r.pass(70*time.Second).Trip == nil)
	r.write("pressure", "3")
	state = r.pass(3 * time.Minute)
	r.expect("a trip, and a power-off", state.Trip != nil && !state.LidHeld && r.called(macEnableSleep) == 2 &&
		r.called("sudo -n "+macPowerOff) == 1)

	must(r.Resume(t.Context()))
	r.letGo(t.Context(), true)
	r.expect("an exit to undo it", r.called(macDisableSleep) == 2 && r.called(macEnableSleep) == 3)
}

func TestGrantsAreNarrow(t *testing.T) {
	mac := System{OS: "darwin"}
	if g := must(mac.Grant(" LID", "a.b")); g.Path != "/etc/sudoers.d/perch-lid-a_b" ||
		g.Content != "a.b ALL=(root) NOPASSWD: /usr/bin/pmset -a disablesleep 1, /usr/bin/pmset -a disablesleep 0\n" {
		t.Errorf("%+v", g)
	}
	for _, login := range []string{"ALL", "%admin", "a b", `a"`, "a\n", ""} {
		if _, err := mac.Grant(GrantPowerOff, login); err == nil {
			t.Errorf("%q is taken as a login", login)
		}
	}
}
