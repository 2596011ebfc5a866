package machinecmd

import (
	"errors"

	"github.com/spf13/cobra"

	"perch/agents/feature"
	"perch/cmd/perch/cli"
	"perch/node/telegram"
	"perch/node/voice"
)

// Voice gives the transcription server its key, as after a restore on another machine.
func (g Commands) Voice() *cobra.Command {
	speech := &cobra.Command{Use: "voice", Short: "Change the transcription server's key"}
	speech.AddCommand(&cobra.Command{
		Use: "key", Short: "Read the key from standard input; an empty one removes it",
		Args: cobra.NoArgs, RunE: g.setVoiceKey,
	})
	return speech
}

func (g Commands) Telegram() *cobra.Command {
	bot := &cobra.Command{Use: "telegram", Short: "Connect or disconnect the Telegram bot"}
	bot.AddCommand(&cobra.Command{
		Use: "connect", Short: "Read a bot's token from standard input", Args: cobra.NoArgs, RunE: g.connectBot,
	}, &cobra.Command{
		Use: "disconnect", Short: "Forget the token and every pairing", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return telegram.DisconnectTelegram.Call(cmd.Context(), g, struct{}{}, nil)
		},
	})
	return bot
}

func (g Commands) setVoiceKey(cmd *cobra.Command, _ []string) error {
	var status voice.VoiceStatus
	if err := voice.GetVoice.Call(cmd.Context(), g, struct{}{}, &status); err != nil {
		return err
	} else if status.URL == "" {
		return errors.New("no transcription server is set up; choose one in the app's settings, under Voice")
	}
	key, err := readKey(cmd)
	if err != nil {
		return err
	}
	settings := voice.VoiceSettings{Transcriber: status.Transcriber, Key: key}
	return voice.SetVoice.Call(cmd.Context(), g, feature.Body[voice.VoiceSettings]{Body: settings}, nil)
}

func (g Commands) connectBot(cmd *cobra.Command, _ []string) error {
	token, err := readSecret(cmd, "Token: ")
	if err != nil {
		return err
	}
	var request feature.Body[telegram.TelegramToken]
	request.Body.Token = *token
	if err := telegram.ConnectTelegram.Call(cmd.Context(), g, request, nil); err != nil {
		return err
	}
	cli.Say(cmd.OutOrStdout(),
		"Connected. Write to the bot, and approve its code in the app's settings, under Telegram.")
	return nil
}
