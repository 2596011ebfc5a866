package api

import (
	"context"

	"perch/node/access"
	"perch/node/telegram"
)

// TelegramServices are what the routes about the bot call.
type TelegramServices struct{ Telegram *telegram.Service }

// TelegramToken is a bot's token. No reply holds it.
type TelegramToken struct {
	Token string `json:"token" maxLength:"4096"`
}

// TelegramPolicy says what may leave the machine.
type TelegramPolicy struct {
	Detail bool `json:"detail" doc:"Also send commands, diffs and the start of each output."`
}

// PairingCode is what the bot gave a stranger.
type PairingCode struct {
	Code string `json:"code" maxLength:"100"`
}

func (r routes) telegram(s TelegramServices, _ *Topics) {
	type status = body[telegram.TelegramStatus]
	after := func(ctx context.Context, err error) (*status, error) {
		if err != nil {
			return nil, err
		}
		return reply(s.Telegram.Status(ctx))
	}
	handle(r, op{
		permission: access.Admin, method: "GET", path: "/telegram", id: "getTelegram",
		doc: "Show the bot, who is paired and who waits",
	},
		func(ctx context.Context, _ *struct{}) (*status, error) { return after(ctx, nil) })
	handle(r, op{
		permission: access.Admin, method: "PATCH", path: "/telegram", id: "changeTelegram",
		doc: "Say what may leave the machine",
	},
		func(ctx context.Context, in *body[TelegramPolicy]) (*status, error) {
			return after(ctx, s.Telegram.SetDetail(ctx, in.Body.Detail))
		})
	handle(r, op{
		permission: access.Admin, method: "PUT", path: "/telegram/token", id: "connectTelegram",
		doc: "Check a bot's token with Telegram, and store it",
	},
		func(ctx context.Context, in *body[TelegramToken]) (*status, error) {
			return after(ctx, s.Telegram.SetToken(ctx, in.Body.Token))
		})
	handle(r, op{
		permission: access.Admin, method: "DELETE", path: "/telegram/token", id: "disconnectTelegram",
		doc: "Forget the token and every pairing",
	},
		func(ctx context.Context, _ *struct{}) (*status, error) { return after(ctx, s.Telegram.Disconnect(ctx)) })
	handle(r, op{
		permission: access.Admin, method: "POST", path: "/telegram/people", id: "pairTelegram",
		doc: "Approve a pairing code",
	},
		func(ctx context.Context, in *body[PairingCode]) (*status, error) {
			return after(ctx, s.Telegram.Approve(ctx, in.Body.Code))
		})
	handle(r, op{
		permission: access.Admin, method: "DELETE", path: "/telegram/people/{person}", id: "revokeTelegram",
		doc: "Revoke a person, or turn their code down",
	},
		func(ctx context.Context, in *struct {
			Person string `path:"person"`
		}) (*status, error) {
			return after(ctx, s.Telegram.Revoke(ctx, in.Person))
		})
}
