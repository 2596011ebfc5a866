package contain

import (
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"perch/agents"
	"perch/agents/contain/box"
	"perch/agents/contain/proxy"
	"perch/agents/hosts"
	"perch/store"
)

const (
	// answerLasts is how long an answer covers new connections, since one download makes many.
	answerLasts = time.Minute
	maxAsks     = 5
)

// serveWardens listens once anything has been contained.
func (s *Service) serveWardens(ctx context.Context) {
	if _, err := os.Stat(s.state); err != nil {
		select {
		case <-s.listening:
		case <-ctx.Done():
			return
		}
	}
	listener, err := s.listener()
	if err != nil {
		slog.Warn("contained programs cannot ask for hosts", "err", err)
		return
	}
	mux := http.NewServeMux()
	handle(mux, box.PermitPath, s.permit)
	handle(mux, box.ReportPath, s.takeReport)
	server := &http.Server{Handler: mux, ReadHeaderTimeout: time.Minute}
	defer context.AfterFunc(ctx, func() { server.Close() })()
	_ = server.Serve(listener) // It ends by being closed.
}

func handle[In, Out any](mux *http.ServeMux, path string, serve func(context.Context, In) (Out, error)) {
	mux.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
		var in In
		body, err := io.ReadAll(r.Body)
		if err != nil || json.Unmarshal(body, &in) != nil {
			return
		}
		// A warden asks again after an empty reply.
		if out, err := serve(r.Context(), in); err == nil {
			_ = json.NewEncoder(w).Encode(out)
		}
	})
}

// permit waits for the owner. All that it goes by is in the log, so a new server carries on where the last one died.
func (s *Service) permit(ctx context.Context, r box.Request) (proxy.Verdict, error) {
	defer s.wait(r)()
	for {
		state, err := s.Sessions.Get(ctx, r.Session)
		if agents.HasCode(err, agents.CodeNotFound) {
			return proxy.Verdict{Why: "the session has been deleted"}, nil
		} else if err != nil {
			return proxy.Verdict{}, err
		}
		if verdict := s.listed(state, r.Target); verdict.Allowed || !r.MayAsk {
			return verdict, nil
		}
		if !slices.ContainsFunc(state.Asks, func(a agents.Ask) bool { return a.Host == r.Target }) {
			if verdict, decided, err := s.decision(ctx, r); decided || err != nil {
				return verdict, err
			} else if len(state.Asks) >= maxAsks {
				return proxy.Verdict{Why: "too many questions are waiting for the owner"}, nil
			}
			if err := s.Sessions.AskHost(ctx, r.Session, askFor(r.Target), true); err != nil {
				return proxy.Verdict{}, err
			}
		}
		select {
		case <-ctx.Done():
			return proxy.Verdict{}, ctx.Err()
		case <-time.After(200 * time.Millisecond):
		}
	}
}

// wait counts a connection as waiting. An ask that none has waited on for a while is withdrawn.
func (s *Service) wait(r box.Request) (done func()) {
	key := [2]string{r.Session, r.Target}
	count := func(more int) int {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.waiting[key] += more; s.waiting[key] == 0 {
			delete(s.waiting, key)
		}
		return s.waiting[key]
	}
	count(1)
	return func() {
		time.AfterFunc(answerLasts, func() {
			if count(-1) == 0 && r.MayAsk {
				_ = s.Sessions.AskHost(context.Background(), r.Session, askFor(r.Target), false) // It may be gone.
			}
		})
	}
}

func askFor(target string) agents.Ask {
	return agents.Ask{
		Type: agents.AskTool, Host: target, Always: []agents.Allowance{{Host: target}},
		Call: &agents.ToolCall{ID: "host:" + target, Name: "Network", Kind: agents.ToolFetch,
			Title: "Connect to " + target},
		Reason: "This host is not on the session's list. It could be sent anything that the agent can read.",
	}
}

func (s *Service) listed(state agents.Session, target string) (verdict proxy.Verdict) {
	for _, a := range slices.Concat(state.Spec.Allowlist, s.Projects.Of(state).Allowlist) {
		verdict.Allowed = verdict.Allowed || a.Host != "" && hosts.Covers(a.Host, target)
		verdict.Named = verdict.Named || a.Typed && a.Host == target
	}
	return verdict
}

// decision finds the last answer about a host, if it is recent enough to cover a request.
func (s *Service) decision(ctx context.Context, r box.Request) (verdict proxy.Verdict, decided bool, err error) {
	query := store.EventQuery{Session: r.Session, Backwards: true, Kinds: store.Kinds(&agents.AskClosed{})}
	err = s.Store.EachEvent(ctx, query, func(e store.Event) bool {
		var closed agents.AskClosed
		switch {
		case e.At.Before(r.Since.Add(-answerLasts)):
			return false
		case json.Unmarshal(e.Data, &closed) != nil || closed.Host != r.Target:
			return true
		case closed.Answer == nil:
			verdict.Why, decided = "the question was withdrawn", e.At.After(r.Since)
		case closed.Answer.Always:
			// The list decides, unless a project's has yet to be written.
			verdict.Allowed, decided = true, e.At.After(r.Since.Add(-time.Second))
		default:
			verdict.Allowed, decided = closed.Answer.Allow, true
			verdict.Why = strings.TrimSuffix("the owner said no: "+closed.Answer.Reason, ": ")
		}
		return false
	})
	return verdict, decided, err
}

func (s *Service) takeReport(ctx context.Context, r box.Report) (none struct{}, err error) {
	ctx = context.WithoutCancel(ctx)
	if r.Published {
		_, err = s.Sessions.Record(ctx, agents.Caller{}, r.Session, &CarriedOut{}, nil)
	}
	if len(r.Kept) > 0 {
		problem := agents.Problemf("kept_aside",
			"A stash or another branch was made inside. Your repository has it as %s.", agents.Some(r.Kept))
		_, err = s.Sessions.Record(ctx, agents.Caller{}, r.Session,
			&agents.Notice{Level: agents.LevelInfo, Problem: *problem}, nil)
	}
	if r.Reach != nil {
		s.Changed()
	}
	if r.Reach != nil && r.Reach.Refused != "" {
		problem := agents.Problemf("host_refused", "The connection to %s was refused: %s.", r.Reach.Host,
			r.Reach.Refused).
			WithRemedy("To allow it, add the host to the session's allowlist.")
		once := agents.Caller{Key: "contain:" + store.Hash([]byte(r.Session+problem.Detail))}
		_, err = s.Sessions.Tell(ctx, once, r.Session, problem.Detail,
			&agents.Notice{Level: agents.LevelInfo, Problem: *problem})
	}
	if r.Failure != "" {
		problem := agents.Problemf("not_carried_out",
			"Commits or the conversation could not be carried out of the container: %s",
			agents.Shorten(r.Failure, 500)).WithRemedy("The files themselves are in the checkout. perch keeps trying.")
		_, err = s.Sessions.Record(ctx, agents.Caller{}, r.Session,
			&agents.Notice{Level: agents.LevelWarning, Problem: *problem}, nil)
	}
	return none, err
}
