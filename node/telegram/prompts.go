package telegram

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/go-telegram/bot/models"

	"perch/agents"
	"perch/node/telegram/botapi"
	"perch/node/voice"
)

const downloadTries = 3

// read takes one message, or the messages of an album.
func (v *updateHandler) read(ctx context.Context, messages []*models.Message) error {
	m := messages[0]
	if name, argument, ours := parseCommand(m.Text, v.username()); !ours {
		return nil
	} else if run := commandNamed(name); run != nil {
		return run(v, ctx, argument)
	}
	if m.Text == "" && m.Voice == nil && fileOf(m).id == "" {
		if m.Sticker == nil && m.Location == nil && m.Contact == nil && m.VideoNote == nil && m.Poll == nil {
			return nil // Telegram's own notes, such as who has joined, are messages too.
		}
		return agents.Problemf(agents.CodeUnsupported, "That kind of message cannot be passed on.").
			WithRemedy("Send text, a photo, a file or a voice note.")
	}
	s, err := v.current(ctx)
	if err != nil {
		return err
	}
	prompt, err := v.compose(ctx, messages)
	if err != nil {
		return err
	}
	if m.ReplyToMessage != nil && len(prompt.Attachments) == 0 {
		if answered, err := v.answerInWords(ctx, m.ReplyToMessage.ID, prompt.Text); answered || err != nil {
			return err
		}
	}
	reply, err := v.Sessions.Send(ctx, v.caller("prompt"), s.ID, prompt)
	if err == nil && (s.Status == agents.StatusAsking || s.Running() || reply.Session.Status == agents.StatusWaiting) {
		v.say("Queued. " + v.statusText(reply.Session))
	}
	return err
}

func (v *updateHandler) compose(ctx context.Context, messages []*models.Message) (prompt agents.NewPrompt, err error) {
	var texts []string
	for _, m := range messages {
		texts = append(texts, m.Text, m.Caption)
		if m.Voice != nil {
			heard, err := v.hear(ctx, m.Voice)
			if err != nil {
				return prompt, err
			}
			v.say("Heard: " + heard)
			texts = append(texts, heard)
		} else if file := fileOf(m); file.id != "" {
			data, err := v.fetch(ctx, file)
			if err != nil {
				return prompt, err
			}
			attachment, err := v.Sessions.Upload(ctx, v.chat.Session, file.name, data)
			if err != nil {
				return prompt, err
			}
			prompt.Attachments = append(prompt.Attachments, attachment)
		}
	}
	prompt.Text = strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n\n")
	return prompt, nil
}

func (v *updateHandler) hear(ctx context.Context, note *models.Voice) (string, error) {
	if note.Duration > voice.MaxSeconds {
		return "", voice.TooLong()
	}
	audio, err := v.fetch(ctx, incoming{id: note.FileID, size: note.FileSize})
	if err != nil {
		return "", err
	}
	return v.Transcribe(ctx, audio)
}

// incoming is a file that waits at Telegram.
type incoming struct {
	id, name string
	size     int64
}

func fileOf(m *models.Message) incoming {
	switch {
	case len(m.Photo) > 0:
		largest := slices.MaxFunc(m.Photo, func(a, b models.PhotoSize) int {
			return a.Width*a.Height - b.Width*b.Height
		})
		return incoming{largest.FileID, "photo.jpg", int64(largest.FileSize)}
	case m.Document != nil:
		return incoming{m.Document.FileID, m.Document.FileName, m.Document.FileSize}
	case m.Video != nil:
		return incoming{m.Video.FileID, cmp.Or(m.Video.FileName, "video.mp4"), m.Video.FileSize}
	case m.Audio != nil:
		return incoming{m.Audio.FileID, cmp.Or(m.Audio.FileName, "audio"), m.Audio.FileSize}
	}
	return incoming{}
}

func (v *updateHandler) fetch(ctx context.Context, file incoming) ([]byte, error) {
	if file.size > botapi.MaxDownload {
		return nil, agents.Problemf(agents.CodeTooLarge,
			"Telegram gives bots no file over 20 MB, so nothing was sent.").WithRemedy("Attach it in the app.")
	}
	for try := 1; ; try++ {
		data, err := v.api.Download(ctx, file.id)
		if err == nil {
			return data, nil
		} else if botapi.Refused(err) || try == downloadTries || botapi.RetryAfter(err) > time.Minute {
			return nil, &agents.Problem{
				Code: agents.CodeUnavailable, Detail: "The file could not be fetched (" + botapi.Redacted(err) +
					"), so nothing was sent.", Remedy: "Send it again.",
			}
		}
		sleep(ctx, max(time.Duration(try)*time.Second, botapi.RetryAfter(err)))
	}
}
