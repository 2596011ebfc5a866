package api

import (
	"context"
	"net/http"

	"perch/agents"
	"perch/agents/history"
	"perch/agents/session"
	"perch/node/access"
)

// HistoryServices are what the routes about terminal conversations, forks and search call.
type HistoryServices struct{ Service *history.Service }

// InConversation is the part of a request that names an agent's own conversation.
type InConversation struct {
	Conversation string `path:"conversation"`
}

// ForkRequest says where a fork ends.
type ForkRequest struct {
	Turn int64 `json:"turn,omitempty" minimum:"0" doc:"The last turn that it remembers, as events number it. By default the latest."`
}

// FromIndex is the part of a request that the index answers.
type FromIndex struct {
	After   string `query:"after"`
	Limit   int    `query:"limit" minimum:"1" maximum:"1000" default:"50"`
	Refresh bool   `query:"refresh" doc:"Also have the agents' folders looked through. The answer does not wait for that."`
}

func (r routes) history(services HistoryServices, _ *Topics) {
	s := services.Service
	handle(r, op{
		permission: access.Owner, method: "GET", path: "/history", id: "listHistory",
		doc: "List conversations from terminals, the latest first",
	},
		func(ctx context.Context, in *FromIndex) (*body[history.Recent], error) {
			if in.Refresh {
				s.Refresh()
			}
			return reply(s.Recent(ctx, in.After, in.Limit))
		})
	handle(r, op{
		permission: access.Owner, method: "GET", path: "/search", id: "search",
		doc: "Search prompts and replies, the latest first",
	},
		func(ctx context.Context, in *struct {
			FromIndex
			Query string `query:"q" maxLength:"2000" doc:"Any text."`
		}) (*body[history.Hits], error) {
			if in.Refresh {
				s.Refresh()
			}
			return reply(s.Search(ctx, in.Query, in.After, in.Limit))
		})
	r.conversations(s)

	handle(r, op{
		permission: access.Owner, method: "POST", path: "/sessions/{id}/fork", id: "forkSession",
		doc: "Fork a session from a turn", status: http.StatusCreated,
	},
		func(ctx context.Context, in *struct {
			Command
			Body ForkRequest
		}) (*replyBody, error) {
			return asReply(s.Fork(ctx, in.Key, in.ID, in.Body.Turn))
		})
	handle(r, op{
		permission: access.Owner, method: "POST", path: "/sessions/{id}/terminal", id: "sessionToTerminal",
		doc: "Park the agent, and get the command that goes on in a terminal",
	},
		func(ctx context.Context, in *InSession) (*body[history.TerminalCommand], error) {
			return reply(s.ToTerminal(ctx, in.ID))
		})
	handle(r, op{permission: access.Owner, method: "POST", path: "/sessions/{id}/catch-up", id: "catchUp",
		doc:      "Add the turns that were made in a terminal",
		harmless: true},
		func(ctx context.Context, in *InSession) (*struct{}, error) { return nil, s.CatchUp(ctx, in.ID) })
}

func (r routes) conversations(s *history.Service) {
	const path = "/history/{conversation}"
	handle(r, op{
		permission: access.Owner, method: "GET", path: path, id: "getConversation",
		doc: "Describe a conversation, and say who has it",
	},
		func(ctx context.Context, in *InConversation) (*body[history.Standing], error) {
			return reply(s.Get(ctx, in.Conversation))
		})
	handle(r, op{
		permission: access.Owner, method: "GET", path: path + "/events", id: "listConversationEvents",
		doc: "Read a page of a transcript as events, whose seqs have holes",
	},
		func(ctx context.Context, in *struct {
			InConversation
			Before int64 `query:"before" minimum:"0" doc:"By default the end."`
			After  int64 `query:"after" minimum:"0"`
		}) (*body[session.Page], error) {
			return reply(s.Events(ctx, in.Conversation, in.Before, in.After))
		})
	handle(r, op{
		permission: access.Owner, method: "GET", path: path + "/blobs/{blob}", id: "getConversationBlob",
		doc: "Get a whole text or a picture from a transcript",
	},
		func(ctx context.Context, in *struct {
			InConversation
			Blob string `path:"blob"`
		}) (*file, error) {
			data, err := s.Blob(ctx, in.Conversation, in.Blob)
			return newFile(data, "private, max-age=86400"), err
		})
	handle(r, op{
		permission: access.Owner, method: "POST", path: path + "/continue", id: "continueConversation",
		doc: "Get the session that goes on with a conversation, making it if need be",
	},
		func(ctx context.Context, in *InConversation) (*replyBody, error) {
			return asReply(s.Continue(ctx, in.Conversation))
		})
	handle(r, op{
		permission: access.Owner, method: "POST", path: path + "/fork", id: "forkConversation",
		doc: "Fork a conversation from a turn", status: http.StatusCreated,
	},
		func(ctx context.Context, in *struct {
			InConversation
			Keyed
			Body ForkRequest
		}) (*replyBody, error) {
			return asReply(s.ForkConversation(ctx, in.Key, in.Conversation, in.Body.Turn))
		})
	handle(r, op{
		permission: access.Owner, method: "POST", path: path + "/terminal", id: "conversationToTerminal",
		doc: "Get the command that goes on with a conversation in a terminal",
	},
		func(ctx context.Context, in *InConversation) (*body[history.TerminalCommand], error) {
			return reply(s.Command(ctx, in.Conversation))
		})
}

func asReply(state agents.Session, err error) (*replyBody, error) {
	return reply(session.Reply{Session: state}, err)
}
