package telegram

import (
	"bytes"
	"context"
	"errors"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"

	"perch/agents"
	"perch/node/telegram/botapi"
	"perch/node/telegram/format"
	"perch/store"
)

const (
	// Telegram takes about a message a second in a chat, and twenty a minute in a group.
	privatePace = time.Second
	groupPace   = 3 * time.Second
	// fallbackLife is how long a refusal counts. It may have been of one reply's Markdown and not of the chat.
	fallbackLife = time.Hour
	uploadTries  = 3
)

// sender is the one goroutine that sends to a chat. Outbox items go first and in order; the open reply fills the gaps.
type sender struct {
	*relay
	id           int64
	queued, news chan struct{} // the outbox or the binding has changed; the session has

	address string
	stream  stream
	preview int // the message that stands in for a draft

	nextMessage time.Time // by the pace
	holdUntil   time.Time // by retry_after, or after a failure
	pause       time.Duration
	failures    int // in a row

	plainUntil, plainDraftsUntil, editsUntil time.Time
}

func (c *sender) run(ctx context.Context) {
	defer c.stream.close()
	var hold int64
	if err := c.Store.QueryRow(ctx, `SELECT preview, hold_until FROM telegram_chats WHERE chat = ?`,
		c.id).Scan(&c.preview, &hold); err == nil {
		c.holdUntil = time.UnixMilli(hold)
	}
	c.nextMessage = time.Now().Add(privatePace) // A pairing code, or the last server, may just have gone there.
	for queued := true; ctx.Err() == nil; {
		sleep(ctx, time.Until(c.holdUntil))
		wait, err := c.step(ctx, &queued)
		if errors.Is(err, store.ErrNotFound) {
			return
		} else if err != nil {
			c.holdOff(ctx, err)
			queued = true // Outbox items must not wait behind a preview that keeps failing.
			continue
		}
		var due <-chan time.Time
		if wait != never {
			due = time.After(wait)
		}
		news := c.news
		if wait != never && (queued || wait < draftPace) {
			news = nil // Deltas need no look until something can be sent.
		}
		select {
		case <-ctx.Done():
		case <-c.queued:
			c.awaitCommit(ctx)
			queued = true
		case <-news:
		case <-due:
		}
	}
}

// awaitCommit waits for the transaction that woke the sender, since writes take turns.
func (c *sender) awaitCommit(ctx context.Context) {
	_ = c.Store.Write(ctx, func(*store.Tx) error { return nil })
}

// step sends what is due, and returns how long the next step can wait. queued says that the outbox may hold items.
func (c *sender) step(ctx context.Context, queued *bool) (time.Duration, error) {
	chat, err := c.roster.Chat(ctx, c.id)
	if err != nil {
		return 0, err
	}
	c.address = chat.Address
	if !*queued {
		return c.show(ctx, chat.Session)
	}
	l, through, err := c.next(ctx)
	if err != nil || through == 0 {
		*queued = err != nil
		return 0, err
	}
	if wait := time.Until(c.nextMessage); wait > 0 {
		return wait, nil
	}
	rest, err := c.deliver(ctx, l)
	if botapi.Refused(err) {
		botapi.Warn(ctx, "a message was refused, and is dropped", err)
		rest = ""
	} else if err != nil {
		return 0, err
	}
	c.pause, c.failures = 0, 0
	c.stream.overtaken()
	return 0, c.settle(ctx, l, through, rest)
}

// holdOff keeps the chat quiet after a failure. A retry_after is stored, so that a restart obeys it too.
func (c *sender) holdOff(ctx context.Context, err error) {
	if wait := botapi.RetryAfter(err); wait > 0 {
		c.holdUntil = time.Now().Add(wait)
		c.remember(ctx)
		return
	}
	c.failures++
	if c.failures == 1 {
		botapi.Warn(ctx, "sending failed, and will be tried again", err)
	}
	c.pause = backoff(c.pause)
	c.holdUntil = time.Now().Add(c.pause)
}

func (c *sender) remember(ctx context.Context) {
	botapi.Warn(ctx, "a chat's state was not stored", c.Store.Exec(context.WithoutCancel(ctx),
		`INSERT OR REPLACE INTO telegram_chats SELECT id, ?, ? FROM channel_chats WHERE id = ?`, c.preview,
		c.holdUntil.UnixMilli(), c.id))
}

// deliver sends at most one message, and returns the text that is left for the next.
func (c *sender) deliver(ctx context.Context, l outboxItem) (rest string, err error) {
	switch {
	case l.Kind == kindCard:
		return "", c.showCard(ctx, l)
	case l.Kind == kindVerdict:
		return "", c.closeCard(ctx, l)
	case l.Kind == kindFile:
		return "", c.sendFile(ctx, l)
	case strings.TrimSpace(l.Text) == "":
		return "", nil
	case l.Kind == kindReply && time.Now().After(c.plainUntil):
		head, rest := format.Split(l.Text, format.RichLimit)
		c.pace()
		_, err := botapi.Call(ctx, c.api.SendRichMessage,
			&bot.SendRichMessageParams{ChatID: c.address, RichMessage: format.Rich(head)})
		if !botapi.Refused(err) {
			return rest, err
		}
		botapi.Warn(ctx, "a rich message was refused, so the chat gets plain text for now", err)
		c.plainUntil = time.Now().Add(fallbackLife)
		return l.Text, nil
	}
	head, rest := format.Split(l.Text, format.PlainLimit)
	if rest != "" {
		l.Buttons = nil
	}
	_, err = c.send(ctx, head, l.Buttons, l.Kind == kindAside)
	return rest, err
}

func (c *sender) pace() {
	c.nextMessage = time.Now().Add(privatePace)
	if strings.HasPrefix(c.address, "-") {
		c.nextMessage = time.Now().Add(groupPace)
	}
}

func (c *sender) send(ctx context.Context, text string, buttons []button, silent bool) (message int, err error) {
	c.pace()
	sent, err := botapi.Call(ctx, c.api.SendMessage,
		&bot.SendMessageParams{ChatID: c.address, Text: text, ReplyMarkup: keyboard(buttons),
			DisableNotification: silent, LinkPreviewOptions: noPreview()})
	if err != nil {
		return 0, err
	}
	return sent.ID, nil
}

// noPreview keeps Telegram from fetching a link that an agent wrote.
func noPreview() *models.LinkPreviewOptions { return &models.LinkPreviewOptions{IsDisabled: new(true)} }

// sendFile gives up after a few tries, since a file too large for the link would hold up the chat for good.
func (c *sender) sendFile(ctx context.Context, l outboxItem) error {
	data, err := c.readFile(ctx, l)
	if _, told := errors.AsType[*agents.Problem](err); told {
		_, err = c.send(ctx, err.Error(), nil, false)
		return err
	} else if err != nil {
		return err
	}
	upload, cancel := context.WithTimeout(ctx, botapi.TransferLimit)
	defer cancel()
	c.pace()
	_, err = c.api.SendDocument(upload, &bot.SendDocumentParams{ChatID: c.address, DisableContentTypeDetection: true,
		Document: &models.InputFileUpload{Filename: filepath.Base(l.Text), Data: bytes.NewReader(data)}})
	if botapi.Refused(err) || err != nil && botapi.RetryAfter(err) == 0 && c.failures+1 >= uploadTries {
		return c.post(ctx, c.id, say("The file could not be sent: "+botapi.Redacted(err)+"."))
	}
	return err
}

func (c *sender) readFile(ctx context.Context, l outboxItem) ([]byte, error) {
	s, err := c.Sessions.Get(ctx, l.Session)
	if err != nil {
		return nil, err
	}
	private, err := c.PrivateFolders(ctx)
	if err != nil {
		return nil, err
	}
	data, err := private.Read(s.Spec.Dir, l.Text, botapi.MaxUpload)
	// A backup and a service's settings hold the token, and lie outside the data folder.
	if bytes.Contains(data, []byte(c.api.Token())) {
		return nil, agents.Problemf(agents.CodeInvalid, "That file holds this bot's token.").
			WithRemedy("Such a file is never sent.")
	}
	return data, err
}
