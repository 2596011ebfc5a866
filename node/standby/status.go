package standby

import (
	"cmp"
	"context"
	"log/slog"
	"maps"
	"time"

	"perch/agents"
	"perch/agents/auth"
	"perch/agents/feature"
	"perch/agents/health"
	"perch/agents/session"
)

// behindAfter is how long news may wait before the standby counts as behind.
const behindAfter = 30 * time.Minute

// Standby is how this machine's copies stand.
type Standby struct {
	Machine  *agents.Node         `json:"machine,omitempty" doc:"Absent if there is none."`
	LeaveOut []string             `json:"leave_out"`
	Copies   map[string]Freshness `json:"copies" doc:"By session."`
	Problem  *agents.Problem      `json:"problem,omitempty" doc:"Its code is behind, full or gone."`
	Sent     int64                `json:"sent" doc:"Bytes, since the server started."`
}

func (s *Service) status() Standby {
	s.mu.Lock()
	now := Standby{
		Machine: s.saved.Machine, LeaveOut: append([]string{}, s.saved.LeaveOut...), Copies: maps.Clone(s.copies),
		Sent: s.sent.Load(),
	}
	stale, gone := maps.Clone(s.stale), s.refused
	if s.sending != "" {
		stale[s.sending] = s.sendingSince
	}
	s.mu.Unlock()
	if now.Machine == nil {
		return Standby{LeaveOut: []string{}, Copies: map[string]Freshness{}}
	}
	for id, f := range now.Copies {
		f.Current = stale[id].IsZero() && !f.NoRoom && !f.At.IsZero() && f.LastTurn <= f.Turn+1
		now.Copies[id] = f
	}
	if _, unknown := s.Fleet.Find(now.Machine.ID); unknown != nil && s.Fleet.Viewed() {
		gone = true
	}
	now.Problem = problemOf(now.Machine.Name, gone, now.Copies, stale)
	return now
}

func problemOf(name string, gone bool, copies map[string]Freshness, stale map[string]time.Time) *agents.Problem {
	if gone {
		return agents.Problemf("gone", "%s has left the fleet, or no longer takes this machine's copies.", name).
			WithRemedy("Choose a standby again under Machines.")
	}
	for _, f := range copies {
		if f.NoRoom && !f.Dropped {
			return agents.Problemf("full", "%s has no room for a session.", name).
				WithRemedy("Raise its budget, make room on its disk, or leave a large project out.")
		}
	}
	for _, since := range stale {
		if time.Since(since) > behindAfter {
			return agents.Problemf("behind", "%s has had no copies for over half an hour.", name).
				WithRemedy("Check that it is on. `perch logs` has any other cause.")
		}
	}
	return nil
}

// report sends one notification for a problem, and another only after that was over.
func (s *Service) report(ctx context.Context) {
	now, told := s.status(), s.current().Told
	problem := *cmp.Or(now.Problem, &agents.Problem{})
	settled := !s.silent.Load() && s.Fleet.Viewed() // A restart forgets how long news have waited.
	if problem.Code == told || problem.Code == "" && !settled || ctx.Err() != nil {
		return
	}
	if err := s.change(ctx, func(next *saved) agents.Payload {
		if next.Told = problem.Code; problem.Code == "" {
			return nil
		}
		return &agents.Notice{Level: agents.LevelWarning, Problem: problem, Notify: "standby/" + problem.Code}
	}); err != nil {
		slog.Warn("the standby's state could not be saved", "err", err)
	}
}

func (s *Service) check(context.Context) health.Finding {
	switch now := s.status(); {
	case now.Machine == nil:
		return health.Info("This machine has none.", "With a second machine, run `perch standby MACHINE`.")
	case now.Problem != nil:
		return health.Warn(now.Problem.Detail, now.Problem.Remedy)
	default:
		return health.OK("%s keeps copies of the recent sessions.", now.Machine.Name)
	}
}

var GetStandby = feature.Endpoint[struct{}, Standby]{
	Permission: auth.Owner, Method: "GET", Path: "/standby", ID: "getStandby",
	Doc: "Name this machine's standby, and say how fresh each session's copy is",
}

var SetStandby = feature.Endpoint[feature.Body[StandbyChoice], Standby]{
	Permission: auth.Admin, Method: "PUT", Path: "/standby", ID: "setStandby",
	Doc: "Keep copies of the recent sessions on a machine that has granted this one a place",
}

var EndStandby = feature.Endpoint[struct{}, Standby]{
	Permission: auth.Admin, Method: "DELETE", Path: "/standby", ID: "endStandby",
	Doc: "Stop copying, and have the copies deleted",
}

// Feature plugs it into the server.
func (s *Service) Feature() feature.Feature {
	return feature.Feature{
		Work:     []func(context.Context){s.run, s.watch, s.followDeletions},
		Checks:   health.One("Standby", s.check),
		Sessions: session.Hooks{Gate: s.gate},
		Routes: []feature.Route{
			feature.Serve(GetStandby, func(context.Context, *struct{}) (Standby, error) { return s.status(), nil }),
			feature.Serve(SetStandby, func(ctx context.Context, in *feature.Body[StandbyChoice]) (Standby, error) {
				err := s.choose(ctx, in.Body)
				return s.status(), err
			}),
			feature.Serve(EndStandby, func(ctx context.Context, _ *struct{}) (Standby, error) {
				err := s.replace(ctx, nil, nil)
				return s.status(), err
			}),
		},
	}
}
