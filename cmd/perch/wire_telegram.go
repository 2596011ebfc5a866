package main

import (
	"context"
	"net/url"
	"os"
	"strings"

	"perch/node/channel"
	"perch/node/doctor"
	"perch/node/tailnet"
	"perch/node/telegram"
)

// takeTelegramToken keeps the token from agents. giveBack is for when the server has stopped, since an update or a
// restore starts the next one with this environment.
func (w *wiring) takeTelegramToken() (giveBack func()) {
	w.telegramToken = strings.TrimSpace(tailnet.TakeEnv(telegram.TokenVariable))
	return func() {
		if w.telegramToken != "" {
			os.Setenv(telegram.TokenVariable, w.telegramToken)
		}
	}
}

func wireTelegram(ctx context.Context, w *wiring) error {
	service, err := telegram.Open(ctx, telegram.Config{
		Store: w.store, Sessions: w.sessions, API: w.flags.telegramAPI, Token: w.telegramToken,
		Transcribe: w.api.Voice.Voice.Transcribe, Vault: w.vault,
		Changed: func() { w.api.Topics.Changed("telegram") },
		Link: func(session string) string {
			origin := w.node.LocalURL
			if now, _ := w.node.Tailnet.Status(); now.URL != "" {
				origin = now.URL
			}
			return strings.TrimSuffix(origin, "/") + "/app/m/local/s/" + url.PathEscape(session)
		},
	})
	if err != nil {
		return err
	}
	w.api.Telegram.Telegram = service
	w.run(service.Run)
	w.doctor.Add("Telegram", func(ctx context.Context) doctor.Finding {
		switch status, err := service.Status(ctx); {
		case err != nil:
			return doctor.Fail("The pairings cannot be read: "+err.Error()+".", "Check the data folder's disk.")
		case status.Problem != nil:
			return doctor.Warn(status.Problem.Detail, status.Problem.Remedy)
		case status.Token == "none":
			return doctor.Info("No bot is connected.", "Paste a bot's token in the app's settings, under Telegram.")
		case status.Bot == "":
			return doctor.Info("The bot is connecting.", "")
		default:
			return doctor.OK("polling as @%s", status.Bot)
		}
	})
	return nil
}

// vault names the folders from which no file is sent to a chat.
func (w *wiring) vault(ctx context.Context) (channel.Vault, error) {
	vault := channel.Vault{Data: w.data}
	var err error
	vault.Accounts, err = w.api.Accounts.Service.Folders(ctx)
	return vault, err
}
