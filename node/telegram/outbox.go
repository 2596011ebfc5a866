package telegram

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"strings"

	"github.com/go-telegram/bot/models"

	"perch/node/telegram/format"
	"perch/store"
)

// Kinds of item.
const (
	kindSay     = "say"     // the bot's own words, as plain text
	kindAside   = "aside"   // the same with no sound; several in a row go as one message
	kindReply   = "reply"   // the agent's Markdown
	kindCard    = "card"    // an open ask, shown as it is when the item is sent
	kindVerdict = "verdict" // what became of an ask
	kindFile    = "file"    // Text is a path in the session's folder
)

const (
	maxButtonData = 64
	maxButtonText = 60
	maxJoined     = 100
)

// outboxItem is one entry of a chat's outbox.
type outboxItem struct {
	Kind    string   `json:"kind"`
	Text    string   `json:"text,omitempty"`
	Buttons []button `json:"buttons,omitempty"`
	Session string   `json:"session,omitempty"`
	Ask     string   `json:"ask,omitempty"`

	id     int64
	detail bool
}

type button struct {
	Label string `json:"label"`
	Data  string `json:"data"`
}

func say(text string, buttons ...button) outboxItem {
	return outboxItem{Kind: kindSay, Text: text, Buttons: buttons}
}

// keyboard has a button on each row. One that Telegram would refuse is left out, so that the message still arrives.
func keyboard(buttons []button) models.ReplyMarkup {
	var rows [][]models.InlineKeyboardButton
	for _, b := range buttons {
		if label := []rune(b.Label); len(label) > maxButtonText {
			b.Label = string(label[:maxButtonText]) + "…"
		}
		if len(b.Data) <= maxButtonData && strings.TrimSpace(b.Label) != "" {
			rows = append(rows, []models.InlineKeyboardButton{{Text: b.Label, CallbackData: b.Data}})
		}
	}
	if rows == nil {
		return nil
	}
	return &models.InlineKeyboardMarkup{InlineKeyboard: rows}
}

func (r *relay) post(ctx context.Context, chat int64, items ...outboxItem) error {
	return r.Store.Write(ctx, func(tx *store.Tx) error { return r.enqueue(tx, chat, items...) })
}

// enqueue does nothing for a chat that is gone.
func (r *relay) enqueue(tx *store.Tx, chat int64, items ...outboxItem) (err error) {
	for _, l := range items {
		if l.Kind == kindCard {
			err = errors.Join(err,
				tx.Exec(
					`INSERT OR IGNORE INTO telegram_cards (chat, session, ask) SELECT id, ?, ? FROM channel_chats
					WHERE id = ?`, l.Session, l.Ask, chat))
		}
		err = errors.Join(err,
			tx.Exec(
				`INSERT INTO telegram_outbox (chat, detail, letter) SELECT id, ?, ? FROM channel_chats WHERE id = ?`,
				l.detail, encode(l), chat))
	}
	r.wake(chat)
	return err
}

// next returns the first item of the outbox, with the asides that follow an aside, and the last id that it covers.
func (c *sender) next(ctx context.Context) (first outboxItem, through int64, err error) {
	policy := c.policy()
	err = c.Store.Query(ctx, func(rows *sql.Rows) (bool, error) {
		var l outboxItem
		var data []byte
		if err := rows.Scan(&l.id, &l.detail, &data); err != nil {
			return false, err
		}
		if json.Unmarshal(data, &l) != nil || l.detail && !policy.Detail {
			l.Kind, l.Text = kindAside, ""
		}
		if through == 0 {
			first = l
		} else if l.Kind != kindAside || len(first.Text)+len(l.Text) >= format.PlainLimit.Bytes {
			return false, nil
		} else {
			first.Text = strings.TrimSpace(first.Text + "\n" + l.Text)
		}
		through = l.id
		return first.Kind == kindAside, nil
	}, `SELECT id, detail, letter FROM telegram_outbox WHERE chat = ? ORDER BY id LIMIT ?`, c.id, maxJoined)
	return first, through, err
}

// settle takes items off the outbox, but for the text that has yet to be sent. It also runs while perch stops, so
// that what was sent is not sent again.
func (c *sender) settle(ctx context.Context, l outboxItem, through int64, rest string) error {
	return c.Store.Write(context.WithoutCancel(ctx), func(tx *store.Tx) error {
		l.Text = rest
		if rest != "" {
			return errors.Join(tx.Exec(`UPDATE telegram_outbox SET letter = ? WHERE id = ?`, encode(l), l.id),
				tx.Exec(`DELETE FROM telegram_outbox WHERE chat = ? AND id > ? AND id <= ?`, c.id, l.id, through))
		}
		return tx.Exec(`DELETE FROM telegram_outbox WHERE chat = ? AND id <= ?`, c.id, through)
	})
}

// encode is for this package's own types, which always encode.
func encode(v any) []byte {
	data, _ := json.Marshal(v)
	return data
}
