package traveltest

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"perch/agents"
	"perch/agents/travel"
	"perch/node/move"
	"perch/node/nodetest"
	"perch/node/nodetest/perchtest"
)

// lives reports whether a machine would run a session's prompts.
func (m *machine) lives(id string) bool {
	var state agents.Session
	r := m.Do("GET", "/api/v1/sessions/"+id, nil)
	return r.Status == 200 && json.Unmarshal([]byte(r.Body), &state) == nil && state.PauseOf(agents.PauseSealed) == nil
}

// strike kills one machine or both, or cuts the link, and calls meanwhile before it mends that.
func (p pair) strike(random *rand.Rand, meanwhile func()) {
	victims := [][]*machine{{p.laptop}, {p.studio}, {p.laptop}, {p.studio}, {p.laptop, p.studio}, nil}[random.IntN(6)]
	if victims == nil {
		p.lab.SetMachine("laptop", nodetest.Machine{Cut: true})
		meanwhile()
		p.lab.SetMachine("laptop", nodetest.Machine{})
	} else {
		for _, m := range victims {
			m.Stop(syscall.SIGKILL)
		}
		meanwhile()
		for _, m := range victims {
			m.Start()
		}
	}
}

func TestChaosDuringMoves(t *testing.T) {
	t.Parallel()
	p, random := newPair(t, nodetest.Machine{}, nil), rand.New(rand.NewPCG(*seed, 0))
	from, to := p.laptop, p.studio
	repo := from.repo("app", "")
	s := from.NewSession(object{"dir": repo, "worktree": object{}})
	var sent []string
	stages, usual := map[string]int{}, 300*time.Millisecond
	for round, struck := 0, 0; struck < *faults; round++ {
		s.Change(object{"mode": "yolo"})
		sent = append(sent, fmt.Sprint("put file-", round, " x"))
		s.Run(sent[round])
		files := from.look(s.Dir)
		neverBoth := func() {
			// Once the target lives the source never does again, so the order matters.
			if to.lives(s.ID) && from.lives(s.ID) {
				t.Fatalf("round %d: it is live on both", round)
			}
		}
		var offer travel.Offer
		var ticket move.Ticket
		from.Call("GET", s.Path+"/offer", nil, &offer)
		to.Call("POST", "/api/v1/arrivals", move.Invitation{Offer: offer, From: from.name}, &ticket)
		began := time.Now()
		s.Call("POST", s.Path+"/move", move.Departure{To: to.name, Ticket: ticket.ID}, nil)
		var m move.Move
		if round > 0 {
			time.Sleep(time.Duration(random.Int64N(int64(usual))))
			s.Call("GET", s.Path+"/move", nil, &m)
		}
		if round > 0 && !m.Over() {
			p.strike(random, func() {
				neverBoth()
				time.Sleep(
					time.Duration(random.IntN(100)) * time.Millisecond)
				neverBoth()
			})
			struck, stages[m.Stage] = struck+1, stages[m.Stage]+1
		}
		perchtest.Await(t, "the move", func() bool {
			neverBoth()
			s.Call("GET", s.Path+"/move", nil, &m)
			return m.Over()
		})
		if round == 0 {
			usual = time.Since(began)
		}
		if m.Stage != "moved" || from.lives(s.ID) || !to.lives(s.ID) {
			t.Fatalf("round %d: %+v, %v", round, m, m.Problem)
		}
		from, to = to, from
		s = from.session(s.ID)
		if got := from.look(s.Dir); got != files || !slices.Equal(prompts(s), sent) {
			t.Fatalf("round %d: the prompts are %q, and the files\n%s\nwhere they were\n%s", round, prompts(s), got,
				files)
		}
	}
	t.Logf("%d moves; faults by stage: %v", len(sent), stages)
}

func TestChaosAroundTakeovers(t *testing.T) {
	t.Parallel()
	p, random := newPair(t, nodetest.Machine{}, nil), rand.New(rand.NewPCG(*seed, 1))
	laptop, studio := p.laptop, p.studio
	laptop.run("standby", "studio")
	repo := laptop.repo("app", "")
	type fact struct{ session, prompt, file string }
	var acknowledged []fact
	// work has a turn if the machine takes the prompt and runs it.
	work := func(m *machine, id string) {
		file := fmt.Sprint("file-", len(acknowledged))
		s := perchtest.Session{Client: m.Client, ID: id, Path: "/api/v1/sessions/" + id}
		if s.Do("PATCH", s.Path, object{"mode": "yolo"}).Status != 200 ||
			s.Do("POST", s.Path+"/prompts", object{"text": "put " + file + " x"}).Status/100 != 2 {
			return
		}
		f := fact{id, "put " + file + " x", ""}
		if state := s.AwaitRest(); state.Status == agents.StatusIdle && slices.Contains(prompts(s), f.prompt) &&
			state.Turn.Outcome == agents.OutcomeCompleted {
			f.file = file
		}
		acknowledged = append(acknowledged, f)
	}
	var s perchtest.Session
	takeovers := 0
	for range *faults {
		if s.ID == "" {
			s = laptop.NewSession(object{"dir": repo, "worktree": object{}})
			work(laptop, s.ID)
			laptop.awaitCopy(s)
		}
		work(laptop, s.ID)
		time.Sleep(time.Duration(random.IntN(80)) * time.Millisecond)
		taken := false
		p.strike(random, func() {
			if random.IntN(2) == 0 {
				taken = studio.Do("POST", "/api/v1/copies/"+s.ID+"/takeover", object{"anyway": true}).Status == 201
			}
			for _, m := range []*machine{laptop, studio} {
				if random.IntN(2) == 0 {
					work(m, s.ID)
				}
			}
		})
		if taken {
			s, takeovers = perchtest.Session{}, takeovers+1
		}
	}
	perchtest.Await(t, "every takeover to be known", func() bool {
		return strings.Contains(studio.Do("GET", "/api/v1/copies", nil).Body, `"taken":[]`)
	})
	for _, f := range acknowledged {
		found := false
		for _, m := range []*machine{laptop, studio} {
			if !m.lives(f.session) {
				continue
			}
			s := m.session(f.session)
			_, missing := os.Stat(filepath.Join(s.Dir, f.file))
			found = found || missing == nil && (slices.Contains(prompts(s), f.prompt) ||
				slices.ContainsFunc(s.State().Queue, func(p agents.Prompt) bool { return p.Text.Text == f.prompt }))
		}
		if !found {
			t.Errorf("no live session has %+v", f)
		}
		if laptop.lives(f.session) && studio.lives(f.session) {
			says(t, "a session on both", laptop.session(f.session).State().Title, "Fork of")
		}
	}
	t.Logf("%d prompts, %d takeovers", len(acknowledged), takeovers)
}
