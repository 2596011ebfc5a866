package main

import (
	"errors"

	"github.com/spf13/cobra"

	"perch/node/voice"
)

const (
	voicePath    = "/api/v1/voice"
	botTokenPath = "/api/v1/telegram/token"
)

// keyCommands give the transcription server and the bot their secrets, as after a restore on another machine.
func keyCommands(g *globals) []*cobra.Command {
	c := &keyCLI{accountCLI{globals: g}}
	speech := &cobra.Command{Use: "voice", Short: "Change the transcription server's key"}
	speech.AddCommand(&cobra.Command{
		Use: "key", Short: "Read the key from standard input; an empty one removes it",
		Args: cobra.NoArgs, RunE: c.setVoiceKey,
	})
	bot := &cobra.Command{Use: "telegram", Short: "Connect or disconnect the Telegram bot"}
	bot.AddCommand(&cobra.Command{
		Use: "connect", Short: "Read a bot's token from standard input", Args: cobra.NoArgs, RunE: c.connectBot,
	}, &cobra.Command{
		Use: "disconnect", Short: "Forget the token and every pairing", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return c.call(cmd, "DELETE", botTokenPath, nil, nil) },
	})
	return []*cobra.Command{speech, bot}
}

type keyCLI struct{ accountCLI }

func (c *keyCLI) setVoiceKey(cmd *cobra.Command, _ []string) error {
	var status voice.VoiceStatus
	if err := c.call(cmd, "GET", voicePath, nil, &status); err != nil {
		return err
	} else if status.URL == "" {
		return errors.New("no transcription server is set up; choose one in the app's settings, under Voice")
	}
	key, err := readKey(cmd)
	if err != nil {
		return err
	}
	return c.call(cmd, "PUT", voicePath, voice.VoiceSettings{Transcriber: status.Transcriber, Key: key}, nil)
}

func (c *keyCLI) connectBot(cmd *cobra.Command, _ []string) error {
	token, err := readSecret(cmd, "Token: ")
	if err != nil {
		return err
	}
	if err := c.call(cmd, "PUT", botTokenPath, map[string]string{"token": *token}, nil); err != nil {
		return err
	}
	say(cmd.OutOrStdout(), "Connected. Write to the bot, and approve its code in the app's settings, under Telegram.")
	return nil
}
