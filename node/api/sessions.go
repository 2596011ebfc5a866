package api

import (
	"context"
	"net/http"

	"perch/agents"
	"perch/agents/auth"
	"perch/agents/feature"
	"perch/agents/session"
)

// SessionList is a page of sessions.
type SessionList struct {
	Sessions []storedSession `json:"sessions"`
	Next     string          `json:"next,omitempty" doc:"Pass it as after for the next page."`
}

// Resumption says how to go on after trouble.
type Resumption struct {
	Action agents.ResumeAction `json:"action" enum:"continue,retry,queue,fresh"`
}

// maxPromptBody fits the longest prompt however its characters are escaped.
const maxPromptBody = 6*agents.MaxPromptBytes + 64<<10

// ListSessionsRequest is the request of ListSessions.
type ListSessionsRequest struct {
	Archived bool   `query:"archived" doc:"List the archived ones instead."`
	After    string `query:"after"`
	Limit    int    `query:"limit" minimum:"1" maximum:"1000" default:"200"`
}

var ListSessions = feature.Endpoint[ListSessionsRequest, SessionList]{
	Permission: auth.Owner, Method: "GET", Path: "/sessions", ID: "listSessions",
	Doc: "List sessions, the most recently active first",
}

// CreateSessionRequest is the request of CreateSession.
type CreateSessionRequest struct {
	feature.Keyed
	Body agents.NewSession
}

var CreateSession = feature.Endpoint[CreateSessionRequest, agents.Reply]{
	Permission: auth.Owner, Method: "POST", Path: "/sessions", ID: "createSession", Doc: "Create a session",
	Status: http.StatusCreated, MaxBody: maxPromptBody,
}

var GetSession = feature.Endpoint[feature.InSession, agents.Session]{
	Permission: auth.Owner, Method: "GET", Path: "/sessions/{id}", ID: "getSession", Doc: "Get a session",
}

// ChangeSessionRequest is the request of ChangeSession.
type ChangeSessionRequest struct {
	feature.Command
	Body agents.Changes
}

var ChangeSession = feature.Endpoint[ChangeSessionRequest, agents.Reply]{
	Permission: auth.Owner, Method: "PATCH", Path: "/sessions/{id}", ID: "changeSession",
	Doc: "Change a session",
}

// ResumeSessionRequest is the request of ResumeSession.
type ResumeSessionRequest struct {
	feature.Command
	Body Resumption
}

var ResumeSession = feature.Endpoint[ResumeSessionRequest, agents.Reply]{
	Permission: auth.Owner, Method: "POST", Path: "/sessions/{id}/resume", ID: "resumeSession",
	Doc: "Go on after trouble",
}

var StopSession = feature.Endpoint[feature.Command, agents.Reply]{
	Permission: auth.Owner, Method: "POST", Path: "/sessions/{id}/stop", ID: "stopSession",
	Doc: "End the turn and clear the queue", Tolerant: true,
}

func sessionRoutes(m *session.Manager) []feature.Route {
	return []feature.Route{
		feature.Serve(ListSessions, func(ctx context.Context, in *ListSessionsRequest) (SessionList, error) {
			rows, next, err := m.List(ctx, in.Archived, in.After, in.Limit)
			return SessionList{stored(rows), next}, err
		}),
		feature.Serve(CreateSession, func(ctx context.Context, in *CreateSessionRequest) (agents.Reply, error) {
			return m.Create(ctx, in.Caller(ctx), in.Body)
		}),
		feature.Serve(GetSession, func(ctx context.Context, in *feature.InSession) (agents.Session, error) {
			return m.Get(ctx, in.ID)
		}),
		feature.Serve(ChangeSession, func(ctx context.Context, in *ChangeSessionRequest) (agents.Reply, error) {
			return m.Change(ctx, in.Caller(ctx), in.ID, in.Body)
		}),
		feature.Handle(feature.Op{
			Permission: auth.Owner, Method: "DELETE", Path: "/sessions/{id}", ID: "deleteSession",
			Doc: "Stop a session's agent and remove its data",
		}, func(ctx context.Context, in *feature.Command) (feature.Nothing, error) {
			return nil, m.Delete(ctx, in.Caller(ctx), in.ID)
		}),
		feature.Handle(feature.Op{
			Permission: auth.Owner, Method: "POST", Path: "/sessions/{id}/seen", ID: "markSeen",
			Doc: "Clear the unread mark", Tolerant: true,
		}, func(ctx context.Context, in *feature.Command) (agents.Reply, error) {
			return m.MarkSeen(ctx, in.Caller(ctx), in.ID)
		}),
		feature.Serve(StopSession, func(ctx context.Context, in *feature.Command) (agents.Reply, error) {
			return m.Stop(ctx, in.Caller(ctx), in.ID)
		}),
		feature.Serve(ResumeSession, func(ctx context.Context, in *ResumeSessionRequest) (agents.Reply, error) {
			return m.Resume(ctx, in.Caller(ctx), in.ID, in.Body.Action)
		}),
		feature.Handle(feature.Op{
			Permission: auth.Owner, Method: "POST", Path: "/sessions/{id}/tasks/{task}/stop", ID: "stopTask",
			Doc: "Stop a background task", Tolerant: true,
		}, func(ctx context.Context, in *struct {
			feature.Command
			Task string `path:"task"`
		}) (agents.Reply, error) {
			return m.StopTask(ctx, in.Caller(ctx), in.ID, in.Task)
		}),
	}
}
