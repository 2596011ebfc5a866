package telegram

import (
	"context"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"

	"perch/agents"
	"perch/agents/eventlog"
	"perch/node/telegram/botapi"
	"perch/node/telegram/format"
)

const (
	never = time.Duration(math.MaxInt64)

	draftPace = 700 * time.Millisecond
	// A draft lasts 30 seconds, and typing five.
	draftRenewal  = 20 * time.Second
	typingRenewal = 4 * time.Second
	// previewLimit is short because finished messages wait behind a preview that hangs.
	previewLimit = 5 * time.Second
)

// stream is what a chat shows of a running turn. None of it is durable: the finished message comes as an item.
type stream struct {
	session string
	feed    *eventlog.Feed
	working bool
	item    string
	text    []byte
	draft   int

	shown            int // bytes of text
	shownAt, typedAt time.Time
	buried           bool // an item has gone out below the preview
}

func (s *stream) close() {
	if s.feed != nil {
		s.feed.Close()
	}
	*s = stream{}
}

// overtaken notes that a message was sent, which ends both a draft and typing.
func (s *stream) overtaken() { s.shown, s.typedAt, s.buried = 0, time.Time{}, true }

func (c *sender) catchUp(ctx context.Context, id string) error {
	s := &c.stream
	if s.session != id {
		s.close()
		s.session, s.feed = id, c.Sessions.Follow(id, eventlog.Cursor{}, func() { signal(c.news) })
	}
	for behind := id != ""; behind; {
		u, err := s.feed.Next(ctx)
		if err != nil {
			s.working, s.text = false, nil
			if agents.HasCode(err, agents.CodeNotFound) {
				return nil
			}
			return err
		}
		for _, e := range u.Events {
			if e.Kind != (*agents.Message)(nil).Kind() {
				continue
			}
			payload, _ := e.Payload()
			if m, ok := payload.(*agents.Message); ok && m.Item == s.item {
				s.item, s.text = "", nil
			}
		}
		if u.State != nil {
			s.working = u.State.Running() && u.State.Status == agents.StatusWorking
			if !u.State.Running() {
				s.item, s.text = "", nil
			}
		}
		for _, d := range u.Deltas {
			if d.Offset == 0 && !d.Thinking {
				s.item, s.text, s.shown, s.draft = d.Item, nil, 0, int(time.Now().UnixMilli()%math.MaxInt32)+1
			}
			if d.Item == s.item {
				s.text = append(s.text, d.Text...)
			}
		}
		behind = u.Behind
	}
	return nil
}

// show makes at most one request for the running turn, and returns when the next may be due.
func (c *sender) show(ctx context.Context, id string) (wait time.Duration, err error) {
	if err := c.catchUp(ctx, id); err != nil {
		return 0, err
	}
	ctx, cancel := context.WithTimeout(ctx, previewLimit)
	defer cancel()
	s, editing := &c.stream, time.Now().Before(c.editsUntil)
	if c.preview != 0 && (len(s.text) == 0 || s.buried) {
		if _, err := c.api.DeleteMessage(ctx,
			&bot.DeleteMessageParams{ChatID: c.address, MessageID: c.preview}); err != nil && !botapi.Refused(err) {
			return 0, err
		}
		c.preview = 0
		c.remember(ctx)
		return 0, nil
	}
	s.buried, wait = false, never
	if text := tail(s.text); text != "" {
		switch changed := len(s.text) != s.shown; {
		case changed && editing:
			wait = time.Until(c.nextMessage)
		case changed:
			wait = draftPace - time.Since(s.shownAt)
		case !editing:
			wait = draftRenewal - time.Since(s.shownAt)
		}
		if wait <= 0 {
			return 0, c.showText(ctx, text, editing)
		}
	}
	if s.working {
		if due := typingRenewal - time.Since(s.typedAt); due > 0 {
			return min(wait, due), nil
		}
		s.typedAt = time.Now()
		if _, err := c.api.SendChatAction(ctx,
			&bot.SendChatActionParams{ChatID: c.address, Action: models.ChatActionTyping}); !botapi.Refused(err) {
			return 0, err
		}
		return 0, nil
	}
	return wait, nil
}

// showText steps down from rich drafts to plain ones, and from those to edits, each time that Telegram refuses.
func (c *sender) showText(ctx context.Context, text string, editing bool) (err error) {
	s := &c.stream
	var fallback *time.Time
	switch {
	case editing && c.preview != 0:
		err = c.edit(ctx, c.preview, text, nil)
	case editing:
		c.preview, err = c.send(ctx, text, nil, true)
		c.remember(ctx)
	case time.Now().After(c.plainDraftsUntil):
		_, err = c.api.SendRichMessageDraft(ctx,
			&bot.SendRichMessageDraftParams{ChatID: c.address, DraftID: s.draft, RichMessage: format.Rich(text)})
		fallback = &c.plainDraftsUntil
	default:
		_, err = c.api.SendMessageDraft(ctx,
			&bot.SendMessageDraftParams{ChatID: c.address, DraftID: strconv.Itoa(s.draft), Text: text})
		fallback = &c.editsUntil
	}
	if botapi.Refused(err) && fallback != nil {
		botapi.Warn(ctx, "a draft was refused, so the chat gets a simpler preview for now", err)
		*fallback = time.Now().Add(fallbackLife)
		return nil
	} else if err != nil && !botapi.Refused(err) {
		return err
	}
	s.shown, s.shownAt, c.pause, c.failures = len(s.text), time.Now(), 0, 0
	return nil
}

// tail is as much of the end of an open message as a preview holds.
func tail(text []byte) string {
	start := max(0, len(text)-format.PlainLimit.Bytes+10)
	lines := strings.Split(strings.ToValidUTF8(string(text[start:]), ""), "\n")
	end := strings.TrimSpace(strings.Join(lines[max(0, len(lines)-format.RichLimit.Lines):], "\n"))
	if start > 0 || len(lines) > format.RichLimit.Lines {
		return "…" + end
	}
	return end
}
