package telegram

import (
	"context"

	"perch/agents/auth"
	"perch/agents/feature"
)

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

var ConnectTelegram = feature.Endpoint[feature.Body[TelegramToken], TelegramStatus]{
	Permission: auth.Admin, Method: "PUT", Path: "/telegram/token", ID: "connectTelegram",
	Doc: "Check a bot's token with Telegram, and store it",
}

var DisconnectTelegram = feature.Endpoint[struct{}, TelegramStatus]{
	Permission: auth.Admin, Method: "DELETE", Path: "/telegram/token", ID: "disconnectTelegram",
	Doc: "Forget the token and every pairing",
}

func (s *Service) routes() []feature.Route {
	after := func(ctx context.Context, err error) (TelegramStatus, error) {
		if err != nil {
			return TelegramStatus{}, err
		}
		return s.Status(ctx)
	}
	return []feature.Route{
		feature.Handle(feature.Op{
			Permission: auth.Admin, Method: "GET", Path: "/telegram", ID: "getTelegram",
			Doc: "Show the bot, who is paired and who waits",
		}, func(ctx context.Context, _ *struct{}) (TelegramStatus, error) { return after(ctx, nil) }),
		feature.Handle(feature.Op{
			Permission: auth.Admin, Method: "PATCH", Path: "/telegram", ID: "changeTelegram",
			Doc: "Say what may leave the machine",
		}, func(ctx context.Context, in *feature.Body[TelegramPolicy]) (TelegramStatus, error) {
			return after(ctx, s.SetDetail(ctx, in.Body.Detail))
		}),
		feature.Serve(ConnectTelegram,
			func(ctx context.Context, in *feature.Body[TelegramToken]) (TelegramStatus, error) {
				return after(ctx, s.SetToken(ctx, in.Body.Token))
			}),
		feature.Serve(DisconnectTelegram, func(ctx context.Context, _ *struct{}) (TelegramStatus, error) {
			return after(ctx, s.Disconnect(ctx))
		}),
		feature.Handle(feature.Op{
			Permission: auth.Admin, Method: "POST", Path: "/telegram/people", ID: "pairTelegram",
			Doc: "Approve a pairing code",
		}, func(ctx context.Context, in *feature.Body[PairingCode]) (TelegramStatus, error) {
			return after(ctx, s.Approve(ctx, in.Body.Code))
		}),
		feature.Handle(feature.Op{
			Permission: auth.Admin, Method: "DELETE", Path: "/telegram/people/{person}", ID: "revokeTelegram",
			Doc: "Revoke a person, or turn their code down",
		}, func(ctx context.Context, in *struct {
			Person string `path:"person"`
		}) (TelegramStatus, error) {
			return after(ctx, s.Revoke(ctx, in.Person))
		}),
	}
}
