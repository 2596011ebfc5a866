package sessiontest

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"perch/agents"
	"perch/node/nodetest/perchtest"
)

var (
	faults = flag.Int("faults", 60, "how many faults the chaos test injects")
	seed   = flag.Uint64("seed", 1, "the seed of the chaos test")
)

// chaos is two devices at work on four sessions.
type chaos struct {
	rig
	client   perchtest.Client
	random   *rand.Rand
	sessions []perchtest.Session
	viewers  []*viewer
	calls    sync.WaitGroup

	mu       sync.Mutex
	prompts  int
	accepted map[string]bool   // prompts, by text
	won      map[string][]bool // by ask: the answers that were acknowledged
}

func TestChaos(t *testing.T) {
	r := start(t, "--max-agents", "3", "--idle-timeout", "300ms")
	c := &chaos{
		rig: r, client: r.Client, random: rand.New(rand.NewPCG(*seed, 0)), accepted: map[string]bool{},
		won: map[string][]bool{},
	}
	var ids []string
	for range 4 {
		c.sessions = append(c.sessions, r.NewSession(nil))
		ids = append(ids, c.sessions[len(ids)].ID)
	}
	for _, allow := range []bool{true, false} {
		c.viewers = append(c.viewers, view(c.client, func(id string, ask agents.Ask) {
			c.answer(id, ask, allow)
		}, ids...))
	}
	injected := map[string]int{}
	for range *faults {
		c.prompt(1)
		// The pause varies where a fault lands. Nothing waits on it.
		time.Sleep(time.Duration(c.random.IntN(120)) * time.Millisecond)
		injected[c.inject()]++
	}
	c.settle()

	outcomes := map[agents.Outcome]int{}
	for _, s := range c.sessions {
		c.checkLog(s, outcomes)
	}
	if len(c.accepted) > 0 {
		t.Errorf("acknowledged but never run: %v", c.accepted)
	}
	r.awaitNoProcess()
	t.Logf("seed %d: faults %v; %d prompts, turns %v; %d asks answered", *seed, injected,
		c.prompts, outcomes, len(c.won))
}

func (c *chaos) inject() string {
	switch roll := c.random.IntN(10); {
	case roll < 3:
		c.Restart(syscall.SIGKILL)
		return "server kill -9"
	case roll < 4:
		c.Restart(syscall.SIGTERM)
		return "server SIGTERM"
	case roll < 6:
		role := []string{"agent", "holder"}[roll%2]
		if live := slices.DeleteFunc(c.processes(), func(p spawned) bool { return p.role != role }); len(live) > 0 {
			_ = live[c.random.Int()%len(live)].Kill()
			return role + " kill -9"
		}
		fallthrough
	case roll < 8:
		c.viewers[roll%2].cut()
		return "cut socket"
	}
	c.prompt(3)
	return "duplicated command"
}

// insist repeats a command until a server has answered it.
func (c *chaos) insist(key, path string, body any) perchtest.Response {
	for ; ; time.Sleep(10 * time.Millisecond) {
		if r := c.client.With("Idempotency-Key", key).Do("POST", path, body); r.Status != 0 && r.Status != 503 &&
			r.Body != "" || c.client.T.Context().Err() != nil {
			return r
		}
	}
}

func (c *chaos) prompt(copies int) {
	c.prompts++
	s, key := c.sessions[c.random.IntN(len(c.sessions))], fmt.Sprint("p", c.prompts)
	text := fmt.Sprintf("say %s begins here; deltas 8 200; child; ask run %[1]s; say %[1]s ends here", key)
	for range copies {
		c.calls.Go(func() {
			if r := c.insist(key, s.Path+"/prompts", object{"text": text}); r.Status == 202 {
				c.mu.Lock()
				defer c.mu.Unlock()
				c.accepted[text] = true
			} else if r.Code() != agents.CodeQueueFull {
				c.client.T.Errorf("%s: %+v", key, r)
			}
		})
	}
}

func (c *chaos) answer(id string, ask agents.Ask, allow bool) {
	c.calls.Go(func() {
		if r := c.insist(fmt.Sprint(id, ask.ID, allow), "/api/v1/sessions/"+id+"/asks/"+ask.ID,
			object{"allow": allow}); r.Status == 200 {
			c.mu.Lock()
			defer c.mu.Unlock()
			c.won[id+ask.ID] = append(c.won[id+ask.ID], allow)
		} else if r.Code() != agents.CodeAnswered {
			c.client.T.Errorf("ask %s: %+v", ask.ID, r)
		}
	})
}

// settle lets every queue run out, every agent park and both devices catch up.
func (c *chaos) settle() {
	c.calls.Wait()
	for _, s := range c.sessions {
		for turn := int64(-1); ; {
			state := s.Await("progress", func(state agents.Session) bool {
				s.Call("POST", s.Path+"/resume", object{"action": "queue"}, nil)
				return state.Turn != nil && state.Turn.Number > turn ||
					state.Status == agents.StatusIdle && state.Process == agents.ProcessParked
			})
			if state.Status == agents.StatusIdle && state.Process == agents.ProcessParked {
				break
			}
			turn = state.Turn.Number
		}
		for _, v := range c.viewers {
			s.Await("a device to catch up", func(state agents.Session) bool {
				return int64(len(v.transcript(s.ID))) == state.Seq
			})
		}
	}
	c.calls.Wait()
}

func (c *chaos) checkLog(s perchtest.Session, outcomes map[agents.Outcome]int) {
	t, events := c.client.T, s.Events()
	for _, v := range c.viewers {
		if diff := cmp.Diff(events, v.transcript(s.ID)); diff != "" {
			t.Errorf("a device's transcript differs: %s", diff)
		}
	}
	heard, decisions := c.journal("prompt"), c.journal("decision")
	var prompt, key string
	var said []string
	open := map[string]bool{}
	for _, e := range events {
		switch payload, _ := e.Payload(); p := payload.(type) {
		case *agents.TurnStarted:
			prompt, key, said = p.Prompt.Text.Text, p.Prompt.Key, nil
			equal(t, key+" was acknowledged and has not run before", c.accepted[prompt], true)
			delete(c.accepted, prompt)
		case *agents.Message:
			said = append(said, p.Text.Text)
		case *agents.AskOpened:
			open[p.Ask.ID] = true
		case *agents.AskClosed:
			equal(t, key+": its ask was open", open[p.ID], true)
			delete(open, p.ID)
			var winners []bool
			if p.Answer != nil {
				winners = []bool{p.Answer.Allow}
			}
			equal(t, key+": acknowledged answers", fmt.Sprint(c.won[s.ID+p.ID]), fmt.Sprint(winners))
			for word, allow := range map[string]bool{"allow": true, "deny": false} {
				if n := count(decisions, word+" run "+key); n > 1 || n == 1 && !slices.Contains(winners, allow) {
					t.Errorf("%s: the agent was told %s %d times, and the log has %v", key, word, n, winners)
				}
			}
		case *agents.TurnEnded:
			outcomes[p.Outcome]++
			equal(t, key+": asks left open", len(open), 0)
			whole := len(said) == 3 && said[0] == key+" begins here" && len(strings.Fields(said[1])) == 8 &&
				said[2] == key+" ends here"
			n := count(heard, prompt)
			ran, interrupted := p.Outcome == agents.OutcomeCompleted && n == 1 &&
				whole, p.Outcome == agents.OutcomeInterrupted && n <= 1
			if !ran && !interrupted {
				t.Errorf("%s reached the agent %d times and ended %s, saying %q", key, n, p.Outcome, said)
			}
		}
	}
	if i := slices.IndexFunc(decisions, func(d string) bool { return strings.HasPrefix(d, "repeated") }); i >= 0 {
		t.Errorf("the agent got an answer twice: %s", decisions[i])
	}
}

func count(list []string, text string) (n int) {
	for _, item := range list {
		if item == text {
			n++
		}
	}
	return n
}
