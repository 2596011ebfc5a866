package classic

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"perch/agents"
	"perch/agents/installed"
)

const (
	defaultAgent = "claude-code"
	// typedDirKey holds a folder as its client spelled it, where that is not the clean form.
	typedDirKey = "classic:dir"

	statusIdle     = "idle"
	statusRunning  = "running"
	statusAwaiting = "awaiting_approval"
)

type sessionObject struct {
	ID                 string  `json:"id"`
	Name               string  `json:"name"`
	WorkingDir         string  `json:"working_dir"`
	Agent              string  `json:"agent"`
	AgentSessionID     *string `json:"agent_session_id"`
	Status             string  `json:"status"`
	CreatedAt          string  `json:"created_at"`
	LastActiveAt       string  `json:"last_active_at"`
	AutoApproveWrite   bool    `json:"auto_approve_write"`
	AutoApproveCommand bool    `json:"auto_approve_command"`
}

func (s *server) describe(ctx context.Context, state agents.Session) (sessionObject, error) {
	object := sessionObject{
		ID: state.ID, Name: nameOf(state), WorkingDir: state.Spec.Dir, Agent: state.Spec.Agent,
		AgentSessionID: orNull(state.Conversation), Status: statusOf(state),
		CreatedAt: state.Created.UTC().Format(time.RFC3339), LastActiveAt: state.Active.UTC().Format(time.RFC3339),
		AutoApproveWrite: state.Spec.AutoApproveWrites, AutoApproveCommand: state.Spec.AutoApproveCommands,
	}
	_, err := s.store.Setting(ctx, state.ID, typedDirKey, &object.WorkingDir)
	return object, err
}

func nameOf(s agents.Session) string { return cmp.Or(s.Title, filepath.Base(s.Spec.Dir)) }

// statusOf calls a session idle when only a person can move it on, since a client locks its composer otherwise.
func statusOf(s agents.Session) string {
	switch {
	case s.Status == agents.StatusAsking:
		return statusAwaiting
	case s.Status == agents.StatusIdle, stuck(s):
		return statusIdle
	}
	return statusRunning
}

// stuck reports whether prompts wait behind a failure.
func stuck(s agents.Session) bool {
	return s.Status == agents.StatusWaiting &&
		slices.ContainsFunc(s.Pauses, func(p agents.Pause) bool { return p.Owner == agents.PauseTrouble })
}

func (s *server) list(r *http.Request) (any, error) {
	// One page is one snapshot. The protocol has no paging.
	documents, _, err := s.sessions.List(r.Context(), false, "", 1<<30)
	if err != nil {
		return nil, err
	}
	objects := make([]sessionObject, len(documents))
	for i, document := range documents {
		var state agents.Session
		if err := json.Unmarshal(document, &state); err != nil {
			return nil, err
		}
		if objects[i], err = s.describe(r.Context(), state); err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(objects, func(a, b sessionObject) int {
		return cmp.Or(cmp.Compare(b.LastActiveAt, a.LastActiveAt), cmp.Compare(b.CreatedAt, a.CreatedAt))
	})
	return objects, nil
}

func (s *server) create(r *http.Request) (any, error) {
	b, err := readBody(r)
	if err != nil {
		return nil, err
	}
	name, dir := strings.TrimSpace(b.text("name", maxName)), strings.TrimSpace(b.text("working_dir", 0))
	agent := defaultAgent
	if given, present := b.fields["agent"]; given == "" {
		agent = ""
	} else if present {
		agent = b.text("agent", 0)
	}
	if err := b.err(); err != nil {
		return nil, err
	}
	known, err := s.sessions.Agents.List(r.Context())
	switch {
	case err != nil:
		return nil, err
	case !slices.ContainsFunc(known, func(a installed.Agent) bool { return a.Name == agent }):
		return nil, refuse("Unknown agent")
	case name == "":
		return nil, refuse("name cannot be empty")
	case dir == "":
		return nil, refuse("working_dir cannot be empty")
	case !filepath.IsAbs(dir):
		return nil, refuse("working_dir must be absolute")
	}
	if err := os.MkdirAll(filepath.Clean(dir), 0o777); err != nil {
		return nil, refuse("Could not create working directory: " + err.Error())
	}
	// The machine's default mode does not apply: a client could neither see nor change it.
	reply, err := s.sessions.Create(r.Context(), callerOf(r),
		agents.NewSession{Dir: dir, Agent: agent, Title: name, Mode: agents.ModeAsk})
	if err == nil && reply.Session.Spec.Dir != dir {
		err = s.store.SetSetting(r.Context(), reply.Session.ID, typedDirKey, dir)
	}
	if err != nil {
		return nil, err
	}
	return s.describe(r.Context(), reply.Session)
}

func (s *server) change(r *http.Request) (any, error) {
	b, err := readBody(r)
	if err != nil {
		return nil, err
	}
	var changes agents.Changes
	if b.fields["name"] != nil {
		changes.Title = new(b.text("name", maxName))
		if len(b.faults) == 0 && strings.TrimSpace(*changes.Title) == "" {
			b.reject("name", "value_error", "Value error, name cannot be empty")
		}
	}
	changes.AutoApproveWrites, changes.AutoApproveCommands = b.flag("auto_approve_write"),
		b.flag("auto_approve_command")
	if err := b.err(); err != nil {
		return nil, err
	}
	ctx, id := r.Context(), r.PathValue("id")
	before, err := s.sessions.Get(ctx, id)
	if err == nil && changes.Title != nil && strings.TrimSpace(*changes.Title) == nameOf(before) {
		err = s.repeat(ctx, id, "renamed")
	}
	if err != nil {
		return nil, err
	}
	reply, err := s.sessions.Change(ctx, callerOf(r), id, changes)
	if err == nil && cmp.Or(changes.AutoApproveWrites, changes.AutoApproveCommands) != nil &&
		sameSwitches(before.Spec, reply.Session.Spec) {
		err = s.repeat(ctx, id, "settings")
	}
	if err != nil {
		return nil, err
	}
	return s.describe(ctx, reply.Session)
}

func (s *server) delete(r *http.Request) (any, error) {
	return map[string]string{"status": "deleted"}, s.sessions.Delete(r.Context(), callerOf(r), r.PathValue("id"))
}
