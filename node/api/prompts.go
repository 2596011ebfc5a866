package api

import (
	"context"
	"net/http"

	"perch/agents"
	"perch/agents/session"
	"perch/node/access"
)

// PromptEdit is the new text of a queued prompt.
type PromptEdit struct {
	Text string `json:"text"`
}

func (r routes) prompts(m *session.Manager) {
	handle(r, op{permission: access.Owner, method: "POST", path: "/sessions/{id}/prompts", id: "sendPrompt",
		doc: "Queue a prompt", status: http.StatusAccepted, maxBody: maxPromptBody,
		tolerant: true},
		func(ctx context.Context, in *struct {
			Command
			Body session.NewPrompt
		}) (*replyBody, error) {
			return reply(m.Send(ctx, in.caller(ctx), in.ID, in.Body))
		})
	handle(r, op{permission: access.Owner, method: "PATCH", path: "/sessions/{id}/prompts/{prompt}", id: "editPrompt",
		doc: "Edit a queued prompt", maxBody: maxPromptBody,
		tolerant: true},
		func(ctx context.Context, in *struct {
			Command
			Prompt string `path:"prompt"`
			Body   PromptEdit
		}) (*replyBody, error) {
			return reply(m.EditPrompt(ctx, in.caller(ctx), in.ID, in.Prompt, in.Body.Text))
		})
	handle(r, op{
		permission: access.Owner, method: "DELETE", path: "/sessions/{id}/prompts/{prompt}", id: "removePrompt",
		doc: "Remove a queued prompt",
	},
		func(ctx context.Context, in *struct {
			Command
			Prompt string `path:"prompt"`
		}) (*replyBody, error) {
			return reply(m.RemovePrompt(ctx, in.caller(ctx), in.ID, in.Prompt))
		})
	handle(r, op{
		permission: access.Owner, method: "POST", path: "/sessions/{id}/prompts/{prompt}/steer", id: "steerPrompt",
		doc: "Send a queued prompt into the running turn",
	},
		func(ctx context.Context, in *struct {
			Command
			Prompt string `path:"prompt"`
		}) (*replyBody, error) {
			return reply(m.Steer(ctx, in.caller(ctx), in.ID, in.Prompt))
		})
	handle(r, op{
		permission: access.Owner, method: "POST", path: "/sessions/{id}/asks/{ask}", id: "answerAsk",
		doc: "Decide an ask; the first answer wins",
	},
		func(ctx context.Context, in *struct {
			Command
			Ask  string `path:"ask"`
			Body agents.Answer
		}) (*replyBody, error) {
			return reply(m.Answer(ctx, in.caller(ctx), in.ID, in.Ask, in.Body))
		})
}
