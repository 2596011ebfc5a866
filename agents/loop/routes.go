package loop

import (
	"cmp"
	"context"
	"net/http"

	"github.com/google/uuid"

	"perch/agents"
	"perch/agents/auth"
	"perch/agents/feature"
)

// LoopList is the loops that have not ended.
type LoopList struct {
	Loops []Loop `json:"loops"`
}

var GetLoop = feature.Endpoint[feature.InSession, Loop]{
	Permission: auth.Owner, Method: "GET", Path: "/sessions/{id}/loop", ID: "getLoop", Doc: "Get a session's last loop",
}

// StartLoopRequest is the request of StartLoop.
type StartLoopRequest struct {
	feature.Command
	Body NewLoop
}

var StartLoop = feature.Endpoint[StartLoopRequest, Loop]{
	Permission: auth.Owner, Method: "POST", Path: "/sessions/{id}/loop", ID: "startLoop", Doc: "Start a loop",
	Status: http.StatusCreated,
}

var StopLoop = feature.Endpoint[feature.InSession, Loop]{
	Permission: auth.Owner, Method: "POST", Path: "/sessions/{id}/loop/stop", ID: "stopLoop",
	Doc: "End a loop and its turn", Tolerant: true,
}

var ResumeLoop = feature.Endpoint[feature.InSession, Loop]{
	Permission: auth.Owner, Method: "POST", Path: "/sessions/{id}/loop/resume", ID: "resumeLoop",
	Doc: "Let a paused loop go on",
}

func (s *Service) routes() []feature.Route {
	return []feature.Route{
		feature.Handle(feature.Op{
			Permission: auth.Owner, Method: "GET", Path: "/loops", ID: "listLoops",
			Doc: "List the loops that have not ended",
		}, func(ctx context.Context, _ *struct{}) (LoopList, error) {
			loops, err := s.Open(ctx)
			return LoopList{loops}, err
		}),
		feature.Serve(GetLoop, func(ctx context.Context, in *feature.InSession) (Loop, error) {
			return s.Latest(ctx, in.ID)
		}),
		feature.Serve(StartLoop, func(ctx context.Context, in *StartLoopRequest) (Loop, error) {
			id, err := s.place(ctx, in)
			if err != nil {
				return Loop{}, err
			}
			return s.Start(ctx, in.Key, id, in.Body)
		}),
		feature.Serve(StopLoop, func(ctx context.Context, in *feature.InSession) (Loop, error) {
			return s.Stop(ctx, in.ID)
		}),
		feature.Serve(ResumeLoop, func(ctx context.Context, in *feature.InSession) (Loop, error) {
			return s.Resume(ctx, in.ID)
		}),
	}
}

// place is the session in which a new loop is to run. A repeat gets the same one.
func (s *Service) place(ctx context.Context, in *StartLoopRequest) (string, error) {
	request, err := in.Body.Clean()
	if err != nil || !request.Contained {
		return in.ID, err
	}
	state, err := s.sessions.Get(ctx, in.ID)
	if err != nil {
		return "", err
	}
	spec, caller := state.Spec, in.Caller(ctx)
	caller.Key = "loop-session:" + cmp.Or(in.Key, uuid.NewString())
	apart := agents.NewSession{
		Dir: spec.Dir, Agent: spec.Agent, Account: spec.Account, Model: spec.Model, Effort: spec.Effort,
		Mode:  agents.ModeContained,
		Title: agents.Prompt{Text: agents.Text{Text: request.Task}}.Title(), Workspace: state.Workspace,
	}
	if state.Branch != "" {
		apart.Worktree = &agents.NewWorktree{Base: state.Branch}
	}
	reply, err := s.sessions.Create(ctx, caller, apart)
	return reply.Session.ID, err
}
