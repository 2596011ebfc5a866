package copies

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"os"
	"time"

	"github.com/google/uuid"

	"perch/agents"
	"perch/agents/auth"
	"perch/agents/feature"
	"perch/agents/handover"
	"perch/agents/travel"
)

// CodeMachineOn refuses a takeover of a session that could be moved.
const CodeMachineOn = "machine_on"

// helloPatience is how long a machine has to show that it is on.
const helloPatience = 2 * time.Second

// Takeover tells a machine that its standby has gone on with a session.
type Takeover struct {
	Session string `json:"session"`
	As      string `json:"as" doc:"The session's id on the standby. Empty while the takeover is under way."`
	Move    string `json:"move"`
	// These say how much of the session the standby had.
	Epoch string `json:"epoch"`
	Seq   int64  `json:"seq"`
	Turn  int64  `json:"turn"`
	State string `json:"state,omitempty"`
}

// TakeoverList has those that a machine has yet to settle.
type TakeoverList struct {
	Takeovers []Takeover `json:"takeovers"`
}

// TakeoverChoice says how a copy goes on.
type TakeoverChoice struct {
	Agent  string `json:"agent,omitempty" maxLength:"100" doc:"Another agent to go on with."`
	Dir    string `json:"dir,omitempty" maxLength:"4096" doc:"This machine's copy of the repository. By default it is looked for."`
	Anyway bool   `json:"anyway,omitempty" doc:"Also if its machine is on."`
}

// taken is a session's takeover, or nil. It settles one that a crash has left open. The shelf is locked.
func (s *Service) taken(ctx context.Context, sh shelf, id string) (*Takeover, error) {
	t := &Takeover{}
	if !readJSON(sh.takeover(id), t) {
		return nil, nil
	} else if t.As != "" {
		return t, nil
	}
	var err error
	defer s.Changed()
	if t.As, err = s.Travel.Abandon(ctx, t.Move); err != nil {
		return nil, err
	} else if t.As == "" {
		return nil, os.Remove(sh.takeover(id))
	} else if err := sh.remove(id); err != nil {
		return nil, err
	}
	return t, writeJSON(sh.takeover(id), t)
}

// conclude settles the takeovers that a crash has left open. The shelf is locked.
func (s *Service) conclude(ctx context.Context, sh shelf) (err error) {
	for _, id := range namesIn(sh.takeover("")) {
		_, failure := s.taken(ctx, sh, id)
		err = cmp.Or(err, failure)
	}
	return err
}

// takeovers takes no lock, since a turn waits for the answer.
func (sh shelf) takeovers() []Takeover {
	all := []Takeover{}
	for _, id := range namesIn(sh.takeover("")) {
		if t := (Takeover{}); isID(id) && readJSON(sh.takeover(id), &t) {
			all = append(all, t)
		}
	}
	return all
}

// settled forgets a takeover that its machine has acted on. forked says that this had gone on too.
func (s *Service) settled(ctx context.Context, id string, forked bool) error {
	principal := auth.PrincipalOf(ctx)
	sh := s.shelfOf(principal.DeviceID)
	defer s.Changed()
	return s.locked(ctx, sh, func() error {
		if !isID(id) {
			return agents.NoSession()
		}
		t, err := s.taken(ctx, sh, id)
		if t == nil || err != nil {
			return err
		}
		if forked {
			notice := &agents.Notice{Level: agents.LevelWarning, Problem: *agents.Problemf(agents.CodeForked,
				"This session also went on, on %s. Both histories and both sets of files are kept.", principal.Device).
				WithRemedy("The other is a session of its own there.")}
			_, err = s.Sessions.Record(ctx, agents.Caller{Key: "forked:" + t.Move}, t.As, notice, nil)
		}
		if err != nil && !agents.HasCode(err, agents.CodeNotFound) {
			return err
		}
		return os.Remove(sh.takeover(id))
	})
}

func (s *Service) takeOver(ctx context.Context, id string, choice TakeoverChoice) (agents.Session, error) {
	sh, c, err := s.find(id)
	if err != nil {
		for _, t := range s.list().Taken {
			if t.Session == id { // A repeat.
				return s.Sessions.Get(ctx, t.As)
			}
		}
		return agents.Session{}, err
	}
	if choice.Agent = agents.NameOf(s.Sessions.Agents.Drivers(), choice.Agent); choice.Agent != "" {
		if p := s.Travel.AgentProblem(ctx, choice.Agent); p != nil && p.Code != agents.CodeSignedOut {
			return agents.Session{}, p
		}
	}
	if !choice.Anyway && c.ID == c.Session && s.answers(ctx, c.Machine.ID) {
		return agents.Session{}, agents.Problemf(CodeMachineOn, "%s is on, and may have more of this session.",
			c.Machine.Name).WithRemedy("Move the session from there instead.")
	}
	var t *Takeover
	ctx = context.WithoutCancel(ctx)
	if err := s.locked(ctx, sh, func() (err error) {
		t, err = s.arrive(ctx, sh, c, choice.Dir)
		return err
	}); err != nil {
		return agents.Session{}, err
	}
	if choice.Agent == "" {
		return s.Sessions.Get(ctx, t.As)
	}
	reply, err := s.Handovers.Switch(ctx, agents.Caller{Actor: "owner"}, t.As,
		handover.AgentChoice{Agent: choice.Agent}, nil)
	return reply.Session, err
}

func (s *Service) answers(ctx context.Context, machine string) bool {
	ctx, cancel := context.WithTimeout(ctx, helloPatience)
	defer cancel()
	return !s.Fleet.Absent(machine) &&
		s.Fleet.Client(machine).Do(ctx, http.MethodGet, feature.Prefix+"/hello", nil, nil) == nil
}

// arrive notes the takeover first, so that no crash leaves one that its machine cannot learn of.
func (s *Service) arrive(ctx context.Context, sh shelf, c Copy, dir string) (*Takeover, error) {
	if t, err := s.taken(ctx, sh, c.ID); t != nil || err != nil {
		return t, err
	}
	m, err := sh.manifest(c.ID)
	a := travel.Arrival{
		Move: uuid.NewString(), Bundle: sh.bundle(c.ID), Packs: sh.packs(sh.entry(c.ID).History), From: c.Machine.Name,
	}
	if err == nil {
		a.Repository, err = s.Travel.FindFor(ctx, m, dir)
	}
	t := Takeover{Session: c.ID, Move: a.Move, Epoch: m.Epoch, Seq: m.Seq, Turn: m.Turn}
	if m.Checkout != nil {
		t.State = m.Checkout.State
	}
	if err != nil {
		return nil, err
	} else if err := writeJSON(sh.takeover(c.ID), t); err != nil {
		return nil, err
	}
	_, failure := s.Travel.Arrive(ctx, a)
	taken, err := s.taken(ctx, sh, c.ID)
	if taken == nil {
		return nil, cmp.Or(failure, err)
	}
	return taken, err
}

// run finishes what a crash or a full disk has left half done.
func (s *Service) run(ctx context.Context) {
	for ctx.Err() == nil {
		for _, sh := range s.shelves() {
			if err := s.locked(ctx, sh, func() error {
				err := s.conclude(ctx, sh)
				for _, id := range namesIn(sh.copyDir("")) {
					err = cmp.Or(err, sh.unpack(id))
				}
				return err
			}); err != nil && ctx.Err() == nil {
				slog.Warn("a copy of another machine's session is not whole", "err", err)
			}
		}
		select {
		case <-time.After(time.Minute):
		case <-ctx.Done():
		}
	}
}
