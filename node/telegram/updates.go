package telegram

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strconv"
	"strings"
	"time"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"

	"perch/agents"
	"perch/node/channel"
	"perch/node/telegram/botapi"
	"perch/store"
)

const (
	// updateMemory is twice as long as Telegram keeps an update.
	updateMemory = 48 * time.Hour
	strangerRest = 10 * time.Second
)

// updateHandler acts on one message, album or button press from a paired person.
type updateHandler struct {
	*relay
	chat    channel.Chat
	key     string
	from    models.User
	replies []outboxItem
	also    func(*store.Tx) error // committed with the replies
}

// take acts on an update once. If it fails, the update is not confirmed and comes again.
func (r *relay) take(ctx context.Context, updates []models.Update) error {
	from, place, ok := origin(updates[0])
	if !ok {
		return nil
	}
	person, press := strconv.FormatInt(from.ID, 10), updates[0].CallbackQuery
	if paired, err := r.roster.Paired(ctx, person); err != nil {
		return err
	} else if !paired {
		return r.turnAway(ctx, from, place, press)
	}
	var fresh []*models.Message
	var keys []string
	for _, u := range updates {
		key, seen := fmt.Sprintf("%s:%d:%d", channelName, r.api.ID(), u.ID), false
		if err := r.Store.QueryRow(ctx, `SELECT count(*) FROM telegram_updates WHERE id = ?`,
			key).Scan(&seen); err != nil {
			return err
		} else if !seen {
			fresh, keys = append(fresh, u.Message), append(keys, key)
		}
	}
	if len(keys) == 0 {
		return nil
	}
	chat, err := r.roster.Enter(ctx, strconv.FormatInt(place.ID, 10), person)
	if err != nil {
		return err
	}
	v := &updateHandler{relay: r, chat: chat, key: keys[0], from: from}
	if press != nil {
		err = v.press(ctx, press)
	} else {
		err = v.read(ctx, fresh)
	}
	switch p, told := errors.AsType[*agents.Problem](err); {
	case ctx.Err() != nil:
		return ctx.Err()
	case err == nil, told && p.Code == agents.CodeKeyReused: // It was done before a crash.
	case told && p.Code != agents.CodeDiskFull:
		v.say(p.Error())
	case told, store.IsFull(err):
		return err
	default:
		botapi.Warn(ctx, "a message could not be acted on", err)
		v.say("That did not work, and `perch logs` says why. Send it again.")
	}
	return v.finish(ctx, keys)
}

// finish commits the replies together with the fact that the updates were handled.
func (v *updateHandler) finish(ctx context.Context, keys []string) error {
	return v.Store.Write(ctx, func(tx *store.Tx) error {
		err := tx.Exec(`DELETE FROM telegram_updates WHERE at < ?`, time.Now().Add(-updateMemory).UnixMilli())
		for _, key := range keys {
			err = errors.Join(err,
				tx.Exec(`INSERT OR IGNORE INTO telegram_updates VALUES (?, ?)`, key, time.Now().UnixMilli()))
		}
		if v.also != nil {
			err = errors.Join(err, v.also(tx))
		}
		return errors.Join(err, v.enqueue(tx, v.chat.ID, v.replies...))
	})
}

// origin leaves out what no person can be named for, such as a post in a channel's name.
func origin(u models.Update) (from models.User, place models.Chat, ok bool) {
	switch m, press := u.Message, u.CallbackQuery; {
	case m != nil && m.From != nil && m.SenderChat == nil:
		return *m.From, m.Chat, !m.From.IsBot
	case press != nil && press.Message.Message != nil:
		return press.From, press.Message.Message.Chat, true
	case press != nil && press.Message.InaccessibleMessage != nil:
		return press.From, press.Message.InaccessibleMessage.Chat, true
	}
	return from, place, false
}

// turnAway gives a stranger a code, in a private chat only. Nothing is queued for them: they can write again.
func (r *relay) turnAway(ctx context.Context, from models.User, place models.Chat, press *models.CallbackQuery) error {
	if press != nil {
		r.acknowledge(ctx, press, "You are not paired with this bot.")
		return nil
	}
	maps.DeleteFunc(r.told, func(_ int64, until time.Time) bool { return time.Now().After(until) })
	if _, resting := r.told[from.ID]; resting || place.Type != models.ChatTypePrivate {
		return nil
	}
	code, err := r.roster.Knock(ctx, strconv.FormatInt(from.ID, 10), nameOf(from))
	if err != nil || code == "" {
		return err
	}
	r.Changed()
	_, err = botapi.Call(ctx, r.api.SendMessage, &bot.SendMessageParams{ChatID: place.ID,
		Text: "Your pairing code is " + code +
			". This bot's owner can approve it within an hour, in perch's settings under Telegram."})
	r.told[from.ID] = time.Now().Add(max(strangerRest, botapi.RetryAfter(err)))
	return nil
}

// acknowledge stops a button's spinner, which also stops by itself.
func (r *relay) acknowledge(ctx context.Context, press *models.CallbackQuery, text string) {
	_, _ = botapi.Call(ctx, r.api.AnswerCallbackQuery,
		&bot.AnswerCallbackQueryParams{CallbackQueryID: press.ID, Text: text})
}

func nameOf(u models.User) string {
	name := strings.TrimSpace(u.FirstName + " " + u.LastName)
	if u.Username != "" {
		name += " (@" + u.Username + ")"
	}
	return name
}

// caller makes one step of an update safe to repeat.
func (v *updateHandler) caller(step string) agents.Caller {
	return agents.Caller{Key: v.key + ":" + step, Name: v.from.FirstName + " on Telegram", Actor: channelName}
}

func (v *updateHandler) say(text string, buttons ...button) {
	v.replies = append(v.replies, say(text, buttons...))
}

// current is the session that the chat shows.
func (v *updateHandler) current(ctx context.Context) (agents.Session, error) {
	if v.chat.Session == "" {
		return agents.Session{}, agents.Problemf(agents.CodeNotFound, "This chat has no session, so nothing was done.").
			WithRemedy("Start one with /new, or choose one with /sessions.")
	}
	return v.Sessions.Get(ctx, v.chat.Session)
}

// The first words of a button's data. A colon and the argument follow.
const (
	pressNew    = "new"
	pressUse    = "use"
	pressResume = "resume"
	pressAsk    = "ask"
)

func (v *updateHandler) press(ctx context.Context, press *models.CallbackQuery) (err error) {
	toast := ""
	defer func() { v.acknowledge(ctx, press, toast) }()
	switch verb, argument, _ := strings.Cut(press.Data, ":"); verb {
	case pressNew:
		return v.createInRecent(ctx, argument)
	case pressUse:
		return v.use(ctx, argument)
	case pressResume:
		return v.resume(ctx, argument)
	case pressAsk:
		err = v.pressCard(ctx, argument)
	}
	if agents.HasCode(err, agents.CodeAnswered) {
		toast, err = "That is already answered.", nil
	}
	return err
}
