package api

import (
	"context"
	"net/http"
	"time"

	"perch/agents"
	"perch/agents/auth"
	"perch/agents/feature"
	"perch/agents/session"
)

// PromptEdit is the new text of a queued prompt.
type PromptEdit struct {
	Text string `json:"text"`
}

// SendPromptRequest is the request of SendPrompt.
type SendPromptRequest struct {
	feature.Command
	Body agents.NewPrompt
}

var SendPrompt = feature.Endpoint[SendPromptRequest, agents.Reply]{
	Permission: auth.Owner, Method: "POST", Path: "/sessions/{id}/prompts", ID: "sendPrompt", Doc: "Queue a prompt",
	Status: http.StatusAccepted, MaxBody: maxPromptBody, Tolerant: true,
}

// AnswerAskRequest is the request of AnswerAsk.
type AnswerAskRequest struct {
	feature.Command
	Ask  string `path:"ask"`
	Body agents.Answer
}

var AnswerAsk = feature.Endpoint[AnswerAskRequest, agents.Reply]{
	Permission: auth.Owner, Method: "POST", Path: "/sessions/{id}/asks/{ask}", ID: "answerAsk",
	Doc: "Decide an ask; the first answer wins",
}

func promptRoutes(m *session.Manager) []feature.Route {
	return []feature.Route{
		feature.Serve(SendPrompt, func(ctx context.Context, in *SendPromptRequest) (agents.Reply, error) {
			return m.Send(ctx, in.Caller(ctx), in.ID, in.Body)
		}),
		feature.Handle(feature.Op{
			Permission: auth.Owner, Method: "PATCH", Path: "/sessions/{id}/prompts/{prompt}", ID: "editPrompt",
			Doc: "Edit a queued prompt", MaxBody: maxPromptBody, Tolerant: true,
		}, func(ctx context.Context, in *struct {
			feature.Command
			Prompt string `path:"prompt"`
			Body   PromptEdit
		}) (agents.Reply, error) {
			return m.EditPrompt(ctx, in.Caller(ctx), in.ID, in.Prompt, in.Body.Text)
		}),
		feature.Handle(feature.Op{
			Permission: auth.Owner, Method: "PUT", Path: "/sessions/{id}/prompts/{prompt}/hold", ID: "holdPrompt",
			Doc: "Keep a queued prompt from starting while it is edited",
		}, func(ctx context.Context, in *struct {
			feature.Command
			Prompt  string `path:"prompt"`
			Seconds int    `query:"seconds" default:"120" minimum:"1" maximum:"600" doc:"How long, unless renewed."`
		}) (agents.Reply, error) {
			return m.HoldPrompt(ctx, in.Caller(ctx), in.ID, in.Prompt, time.Duration(in.Seconds)*time.Second)
		}),
		feature.Handle(feature.Op{
			Permission: auth.Owner, Method: "DELETE", Path: "/sessions/{id}/prompts/{prompt}/hold", ID: "releasePrompt",
			Doc: "Let a held prompt run as it is",
		}, func(ctx context.Context, in *struct {
			feature.Command
			Prompt string `path:"prompt"`
		}) (agents.Reply, error) {
			return m.ReleasePrompt(ctx, in.Caller(ctx), in.ID, in.Prompt)
		}),
		feature.Handle(feature.Op{
			Permission: auth.Owner, Method: "DELETE", Path: "/sessions/{id}/prompts/{prompt}", ID: "removePrompt",
			Doc: "Remove a queued prompt",
		}, func(ctx context.Context, in *struct {
			feature.Command
			Prompt string `path:"prompt"`
		}) (agents.Reply, error) {
			return m.RemovePrompt(ctx, in.Caller(ctx), in.ID, in.Prompt)
		}),
		feature.Handle(feature.Op{
			Permission: auth.Owner, Method: "POST", Path: "/sessions/{id}/prompts/{prompt}/steer", ID: "steerPrompt",
			Doc: "Send a queued prompt into the running turn",
		}, func(ctx context.Context, in *struct {
			feature.Command
			Prompt string `path:"prompt"`
		}) (agents.Reply, error) {
			return m.Steer(ctx, in.Caller(ctx), in.ID, in.Prompt)
		}),
		feature.Serve(AnswerAsk, func(ctx context.Context, in *AnswerAskRequest) (agents.Reply, error) {
			return m.Answer(ctx, in.Caller(ctx), in.ID, in.Ask, in.Body)
		}),
	}
}
