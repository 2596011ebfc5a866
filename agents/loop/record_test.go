package loop

import (
	"testing"
	"time"

	"perch/agents"
)

func TestWhichTurnsAreTheLoops(t *testing.T) {
	turn := func(p agents.Prompt, continues bool) []agents.Payload {
		return []agents.Payload{&agents.PromptQueued{Prompt: p, First: continues}, &agents.TurnStarted{Prompt: &p}}
	}
	looped, owners := turn(agents.Prompt{ID: "1", Author: owner}, false), turn(agents.Prompt{ID: "2"}, false)
	moved, unprompted := turn(agents.Prompt{ID: "3"}, true), []agents.Payload{&agents.TurnStarted{}}
	for name, c := range map[string]struct {
		log [][]agents.Payload
		own bool
	}{
		"its own":                     {[][]agents.Payload{owners, looped}, true},
		"the owner's":                 {[][]agents.Payload{looped, owners}, false},
		"its own, continued":          {[][]agents.Payload{looped, moved}, true},
		"the owner's, continued":      {[][]agents.Payload{looped, owners, moved}, false},
		"the agent's, after its own":  {[][]agents.Payload{looped, unprompted}, true},
		"the agent's, after another":  {[][]agents.Payload{looped, owners, unprompted}, false},
		"one that is already stopped": {[][]agents.Payload{looped, {&agents.StopRequested{}}}, false},
	} {
		var r record
		for _, events := range c.log {
			for _, e := range events {
				r.take(e, time.Time{})
			}
		}
		if r.Own != c.own {
			t.Errorf("%s: own is %v", name, r.Own)
		}
	}
}
