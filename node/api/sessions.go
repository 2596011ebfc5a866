package api

import (
	"context"
	"net/http"

	"perch/agents"
	"perch/agents/session"
	"perch/node/access"
)

// Keyed gives a handler the idempotency key, to store in the transaction of its effect. A command is safe to repeat
// without it, unless the server dies in the middle. Huma only reads exported embedded structs.
type Keyed struct {
	Key string `header:"Idempotency-Key" maxLength:"200" doc:"Repeating a command with the same key changes nothing."`
}

func (Keyed) takesKey() {}

func (k Keyed) caller(ctx context.Context) session.Caller {
	return session.Caller{Key: k.Key, Name: access.PrincipalOf(ctx).Device}
}

// InSession is the part of a request that names a session.
type InSession struct {
	ID string `path:"id"`
}

// Command is a request to one session.
type Command struct {
	InSession
	Keyed
}

// SessionList is a page of sessions.
type SessionList struct {
	Sessions []storedSession `json:"sessions"`
	Next     string          `json:"next,omitempty" doc:"Pass it as after for the next page."`
}

// Resumption says how to go on after trouble.
type Resumption struct {
	Action session.ResumeAction `json:"action" enum:"continue,retry,queue,fresh"`
}

type replyBody = body[session.Reply]

// maxPromptBody fits the longest prompt however its characters are escaped.
const maxPromptBody = 6*agents.MaxPromptBytes + 64<<10

func (r routes) sessions(m *session.Manager) {
	handle(r, op{
		permission: access.Owner, method: "GET", path: "/sessions", id: "listSessions",
		doc: "List sessions, the most recently active first",
	},
		func(ctx context.Context, in *struct {
			Archived bool   `query:"archived" doc:"List the archived ones instead."`
			After    string `query:"after"`
			Limit    int    `query:"limit" minimum:"1" maximum:"1000" default:"200"`
		}) (*body[SessionList], error) {
			rows, next, err := m.List(ctx, in.Archived, in.After, in.Limit)
			return reply(SessionList{stored(rows), next}, err)
		})
	handle(r, op{
		permission: access.Owner, method: "POST", path: "/sessions", id: "createSession", doc: "Create a session",
		status: http.StatusCreated, maxBody: maxPromptBody,
	},
		func(ctx context.Context, in *struct {
			Keyed
			Body session.NewSession
		}) (*replyBody, error) {
			return reply(m.Create(ctx, in.caller(ctx), in.Body))
		})
	handle(r,
		op{permission: access.Owner, method: "GET", path: "/sessions/{id}", id: "getSession", doc: "Get a session"},
		func(ctx context.Context, in *InSession) (*body[agents.Session], error) {
			return reply(m.Get(ctx, in.ID))
		})
	handle(r, op{
		permission: access.Owner, method: "PATCH", path: "/sessions/{id}", id: "changeSession", doc: "Change a session",
	},
		func(ctx context.Context, in *struct {
			Command
			Body session.Changes
		}) (*replyBody, error) {
			return reply(m.Change(ctx, in.caller(ctx), in.ID, in.Body))
		})
	handle(r, op{
		permission: access.Owner, method: "DELETE", path: "/sessions/{id}", id: "deleteSession",
		doc: "Stop a session's agent and remove its data",
	},
		func(ctx context.Context, in *Command) (*struct{}, error) {
			return nil, m.Delete(ctx, in.caller(ctx), in.ID)
		})
	handle(r, op{permission: access.Owner, method: "POST", path: "/sessions/{id}/seen", id: "markSeen",
		doc:      "Clear the unread mark",
		tolerant: true},
		func(ctx context.Context, in *Command) (*replyBody, error) {
			return reply(m.MarkSeen(ctx, in.caller(ctx), in.ID))
		})
	handle(r, op{permission: access.Owner, method: "POST", path: "/sessions/{id}/stop", id: "stopSession",
		doc:      "End the turn and clear the queue",
		tolerant: true},
		func(ctx context.Context, in *Command) (*replyBody, error) {
			return reply(m.Stop(ctx, in.caller(ctx), in.ID))
		})
	handle(r, op{
		permission: access.Owner, method: "POST", path: "/sessions/{id}/resume", id: "resumeSession",
		doc: "Go on after trouble",
	},
		func(ctx context.Context, in *struct {
			Command
			Body Resumption
		}) (*replyBody, error) {
			return reply(m.Resume(ctx, in.caller(ctx), in.ID, in.Body.Action))
		})
	handle(r, op{permission: access.Owner, method: "POST", path: "/sessions/{id}/tasks/{task}/stop", id: "stopTask",
		doc:      "Stop a background task",
		tolerant: true},
		func(ctx context.Context, in *struct {
			Command
			Task string `path:"task"`
		}) (*replyBody, error) {
			return reply(m.StopTask(ctx, in.caller(ctx), in.ID, in.Task))
		})
}
