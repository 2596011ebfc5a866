package history

import (
	"context"
	"net/http"

	"perch/agents"
	"perch/agents/auth"
	"perch/agents/eventlog"
	"perch/agents/feature"
)

const conversationPath = "/history/{conversation}"

// InConversation is the part of a request that names an agent's own conversation.
type InConversation struct {
	Conversation string `path:"conversation"`
}

// ForkRequest says where a fork ends.
type ForkRequest struct {
	Turn int64 `json:"turn,omitempty" minimum:"0" doc:"The last turn that it remembers, as events number it. By default the latest."`
}

// SessionForkRequest may also choose who goes on.
type SessionForkRequest struct {
	ForkRequest
	Agent string `json:"agent,omitempty" maxLength:"100" doc:"By default the session's. Another is told what has happened."`
}

// FromIndex is the part of a request that the index answers.
type FromIndex struct {
	After   string `query:"after"`
	Limit   int    `query:"limit" minimum:"1" maximum:"1000" default:"50"`
	Refresh bool   `query:"refresh" doc:"Also have the agents' folders looked through. The answer does not wait for that."`
}

var ListHistory = feature.Endpoint[FromIndex, Recent]{
	Permission: auth.Owner, Method: "GET", Path: "/history", ID: "listHistory",
	Doc: "List conversations from terminals, the latest first",
}

// SearchRequest is the request of Search.
type SearchRequest struct {
	FromIndex
	Query string `query:"q" maxLength:"2000" doc:"Any text."`
}

var Search = feature.Endpoint[SearchRequest, Hits]{
	Permission: auth.Owner, Method: "GET", Path: "/search", ID: "search",
	Doc: "Search prompts and replies, the latest first",
}

var SessionToTerminal = feature.Endpoint[feature.InSession, TerminalCommand]{
	Permission: auth.Owner, Method: "POST", Path: "/sessions/{id}/terminal", ID: "sessionToTerminal",
	Doc: "Park the agent, and get the command that goes on in a terminal",
}

var GetConversation = feature.Endpoint[InConversation, Standing]{
	Permission: auth.Owner, Method: "GET", Path: conversationPath, ID: "getConversation",
	Doc: "Describe a conversation, and say who has it",
}

var ConversationToTerminal = feature.Endpoint[InConversation, TerminalCommand]{
	Permission: auth.Owner, Method: "POST", Path: conversationPath + "/terminal", ID: "conversationToTerminal",
	Doc: "Get the command that goes on with a conversation in a terminal",
}

func (s *Service) routes() []feature.Route {
	return []feature.Route{
		feature.Serve(ListHistory, func(ctx context.Context, in *FromIndex) (Recent, error) {
			if in.Refresh {
				s.Refresh()
			}
			return s.Recent(ctx, in.After, in.Limit)
		}),
		feature.Serve(Search, func(ctx context.Context, in *SearchRequest) (Hits, error) {
			if in.Refresh {
				s.Refresh()
			}
			return s.Search(ctx, in.Query, in.After, in.Limit)
		}),
		feature.Handle(feature.Op{
			Permission: auth.Owner, Method: "POST", Path: "/sessions/{id}/fork", ID: "forkSession",
			Doc: "Fork a session from a turn", Status: http.StatusCreated,
		}, func(ctx context.Context, in *struct {
			feature.Command
			Body SessionForkRequest
		}) (agents.Reply, error) {
			return asReply(s.Fork(ctx, in.Key, in.ID, in.Body.Turn, in.Body.Agent))
		}),
		feature.Serve(SessionToTerminal, func(ctx context.Context, in *feature.InSession) (TerminalCommand, error) {
			return s.ToTerminal(ctx, in.ID)
		}),
		feature.Handle(feature.Op{
			Permission: auth.Owner, Method: "POST", Path: "/sessions/{id}/catch-up", ID: "catchUp",
			Doc: "Add the turns that were made in a terminal", Harmless: true,
		}, func(ctx context.Context, in *feature.InSession) (feature.Nothing, error) {
			return nil, s.CatchUp(ctx, in.ID)
		}),
		feature.Serve(GetConversation, func(ctx context.Context, in *InConversation) (Standing, error) {
			return s.Get(ctx, in.Conversation)
		}),
		feature.Handle(feature.Op{
			Permission: auth.Owner, Method: "GET", Path: conversationPath + "/events", ID: "listConversationEvents",
			Doc: "Read a page of a transcript as events, whose seqs have holes",
		}, func(ctx context.Context, in *struct {
			InConversation
			Before int64 `query:"before" minimum:"0" doc:"By default the end."`
			After  int64 `query:"after" minimum:"0"`
		}) (eventlog.Page, error) {
			return s.Events(ctx, in.Conversation, in.Before, in.After)
		}),
		feature.Handle(feature.Op{
			Permission: auth.Owner, Method: "GET", Path: conversationPath + "/blobs/{blob}", ID: "getConversationBlob",
			Doc: "Get a whole text or a picture from a transcript",
		}, func(ctx context.Context, in *struct {
			InConversation
			Blob string `path:"blob"`
		}) (feature.File, error) {
			data, err := s.Blob(ctx, in.Conversation, in.Blob)
			return feature.NewFile(data, "private, max-age=86400"), err
		}),
		feature.Handle(feature.Op{
			Permission: auth.Owner, Method: "POST", Path: conversationPath + "/continue", ID: "continueConversation",
			Doc: "Get the session that goes on with a conversation, making it if need be",
		}, func(ctx context.Context, in *InConversation) (agents.Reply, error) {
			return asReply(s.Continue(ctx, in.Conversation))
		}),
		feature.Handle(feature.Op{
			Permission: auth.Owner, Method: "POST", Path: conversationPath + "/fork", ID: "forkConversation",
			Doc: "Fork a conversation from a turn", Status: http.StatusCreated,
		}, func(ctx context.Context, in *struct {
			InConversation
			feature.Keyed
			Body ForkRequest
		}) (agents.Reply, error) {
			return asReply(s.ForkConversation(ctx, in.Key, in.Conversation, in.Body.Turn))
		}),
		feature.Serve(ConversationToTerminal, func(ctx context.Context, in *InConversation) (TerminalCommand, error) {
			return s.Command(ctx, in.Conversation)
		}),
	}
}

func asReply(state agents.Session, err error) (agents.Reply, error) {
	return agents.Reply{Session: state}, err
}
