package telegram

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-telegram/bot"

	"perch/agents"
	"perch/node/channel"
	"perch/node/telegram/botapi"
	"perch/node/telegram/format"
	"perch/store"
)

// maxInCard is the most of a request that its card holds. A longer one goes ahead of the card, whole.
const maxInCard = 2500

// card is the message that shows an ask in one chat.
type card struct {
	message int
	heading string
	form    form
}

// form is how far a person has come with an ask's questions.
type form struct {
	Done   [][]string `json:"done,omitempty"`
	Ticked []int      `json:"ticked,omitempty"` // choices of the next question
}

func (r *relay) card(ctx context.Context, chat int64, session, ask string) (c card, err error) {
	var data []byte
	err = r.Store.QueryRow(ctx,
		`SELECT message, heading, form FROM telegram_cards WHERE chat = ? AND session = ? AND ask = ?`,
		chat, session, ask).Scan(&c.message, &c.heading, &data)
	if err == nil && data != nil {
		err = json.Unmarshal(data, &c.form)
	}
	return c, err
}

// openAsk fails with CodeAnswered if the ask is not open.
func (r *relay) openAsk(ctx context.Context, session, id string) (agents.Ask, error) {
	s, err := r.Sessions.Get(ctx, session)
	if i := slices.IndexFunc(s.Asks, func(a agents.Ask) bool { return a.ID == id }); i >= 0 {
		return s.Asks[i], nil
	} else if err == nil || agents.HasCode(err, agents.CodeNotFound) {
		err = agents.Problemf(agents.CodeAnswered, "That is already answered.")
	}
	return agents.Ask{}, err
}

// opening is the items that put an ask to a chat.
func (r *relay) opening(ctx context.Context, session string, ask agents.Ask) (items []outboxItem) {
	if request, _ := r.policy().Request(ask, r.whole(ctx, session)); ask.Type == agents.AskPlan {
		items = append(items, outboxItem{Kind: kindReply, Text: request})
	} else if len(request) > maxInCard {
		items = append(items, outboxItem{Kind: kindAside, Text: request, detail: true})
	}
	return append(items, outboxItem{Kind: kindCard, Session: session, Ask: ask.ID})
}

// closeCards queues a verdict for each card of an ask, or of all the session's asks if none is named.
func (r *relay) closeCards(session, ask, verdict string) func(*store.Tx) error {
	return func(tx *store.Tx) error {
		defer r.wakeAll()
		return tx.Exec(`INSERT INTO telegram_outbox (chat, detail, letter)
			SELECT chat, 0, CAST(json_object('kind', ?1, 'text', ?2, 'session', session, 'ask', ask) AS BLOB)
			FROM telegram_cards WHERE session = ?3 AND ?4 IN ('', ask)`, kindVerdict, verdict, session, ask)
	}
}

func verdict(closed agents.AskClosed) string {
	if closed.Answer == nil {
		return "No longer open."
	}
	by := ""
	if closed.By != "" {
		by = " by " + closed.By
	}
	switch {
	case !closed.Answer.Allow:
		return "Denied" + by + "."
	case len(closed.Answer.Answers) > 0:
		return "Answered" + by + ": " + channel.Excerpt(strings.Join(slices.Concat(closed.Answer.Answers...), ", "))
	}
	return "Allowed" + by + "."
}

// face words an open ask. Its heading stays after the verdict.
func (r *relay) face(
	ctx context.Context, session string, ask agents.Ask, f form,
) (heading, body string, buttons []button) {
	action := func(label, action string) button {
		return button{label, pressAsk + ":" + action + ":" + ask.ID + ":" + session}
	}
	if ask.Server != nil {
		// A form may hold what does not belong in a chat, and only the app can check its fields.
		body, withheld := r.policy().Request(ask, nil)
		if withheld || len(ask.Questions) > 0 || len(body) > maxInCard {
			return "An MCP server has a question.", "Answer it in the app: " + r.Link(session) + "?ask=" + ask.ID,
				[]button{action("Decline", actionDeny)}
		}
		return "Accept this request?", body, []button{action("Accept", actionAllow), action("Decline", actionDeny)}
	}
	if ask.Type == agents.AskQuestion && len(f.Done) < len(ask.Questions) {
		n := len(f.Done)
		question := ask.Questions[n]
		for i, choice := range question.Choices {
			body += strings.TrimSuffix("• "+choice.Label+": "+choice.Description, ": ") + "\n"
			if slices.Contains(f.Ticked, i) {
				buttons = append(buttons, action("✓ "+choice.Label, fmt.Sprintf("u%d.%d", n, i)))
			} else {
				buttons = append(buttons, action(choice.Label, fmt.Sprintf("t%d.%d", n, i)))
			}
		}
		if question.Multiple {
			buttons = append(buttons, action("Done", fmt.Sprintf("d%d.0", n)))
		}
		heading = question.Text
		if len(ask.Questions) > 1 {
			heading = fmt.Sprintf("%d of %d: %s", n+1, len(ask.Questions), heading)
		}
		return heading, body + "\nTo answer in your own words, reply to this message.", append(buttons,
			action("Dismiss", actionDeny))
	}
	if ask.Type == agents.AskPlan {
		return "Go ahead with this plan?", "", []button{
			action("Accept", actionAllow), action("Keep planning", actionDeny),
		}
	}
	heading = "Load this folder's own hooks and agent config?"
	if ask.Call != nil {
		heading = "Allow " + channel.ToolName(*ask.Call) + "?"
	}
	policy := r.policy()
	body, withheld := policy.Request(ask, r.whole(ctx, session))
	if withheld {
		body = "Its content is withheld from Telegram. Read it in the app: " + r.Link(session) + "?ask=" + ask.ID
	} else if len(body) > maxInCard {
		body = "The whole request is above, and in the app: " + r.Link(session) + "?ask=" + ask.ID
	}
	buttons = []button{action("Allow", actionAllow)}
	if always := policy.AlwaysAllows(ask); always != "" && len(always) < 500 {
		body, buttons = body+"\n\nAlways allows: "+always, append(buttons, action("Always", actionAlways))
	}
	return heading, body, append(buttons, action("Deny", actionDeny))
}

// showCard sends an open ask's card, or brings it up to date.
func (c *sender) showCard(ctx context.Context, l outboxItem) error {
	shown, err := c.card(ctx, c.id, l.Session, l.Ask)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	ask, err := c.openAsk(ctx, l.Session, l.Ask)
	if agents.HasCode(err, agents.CodeAnswered) {
		return c.Store.Exec(ctx,
			`DELETE FROM telegram_cards WHERE chat = ? AND session = ? AND ask = ? AND message = 0`,
			c.id, l.Session, l.Ask)
	} else if err != nil {
		return err
	}
	heading, body, buttons := c.face(ctx, l.Session, ask, shown.form)
	text := heading + "\n\n" + body
	if head, rest := format.Split(text, format.Limit{Bytes: format.PlainLimit.Bytes - 300}); rest != "" {
		text = head + "\n\nThe rest is in the app: " + c.Link(l.Session)
	}
	if shown.message != 0 {
		err = c.edit(ctx, shown.message, text, buttons)
	}
	if shown.message == 0 || botapi.Refused(err) { // The person may have deleted it.
		shown.message, err = c.send(ctx, text, buttons, false)
	}
	if err != nil {
		return err
	}
	return c.Store.Exec(context.WithoutCancel(ctx),
		`UPDATE telegram_cards SET message = ?, heading = ? WHERE chat = ? AND session = ? AND ask = ?`,
		shown.message, channel.Excerpt(heading), c.id, l.Session, l.Ask)
}

func (c *sender) closeCard(ctx context.Context, l outboxItem) error {
	shown, err := c.card(ctx, c.id, l.Session, l.Ask)
	if err == nil && shown.message != 0 {
		err = c.edit(ctx, shown.message, shown.heading+"\n"+l.Text, nil)
	}
	if err != nil && !botapi.Refused(err) && !errors.Is(err, store.ErrNotFound) {
		return err
	}
	return c.Store.Exec(ctx, `DELETE FROM telegram_cards WHERE chat = ? AND session = ? AND ask = ?`,
		c.id, l.Session, l.Ask)
}

// edit with no buttons takes away those that the message had.
func (c *sender) edit(ctx context.Context, message int, text string, buttons []button) error {
	c.pace()
	_, err := botapi.Call(ctx, c.api.EditMessageText,
		&bot.EditMessageTextParams{ChatID: c.address, MessageID: message, Text: text,
			ReplyMarkup: keyboard(buttons), LinkPreviewOptions: noPreview()})
	if botapi.Refused(err) && strings.Contains(err.Error(), "not modified") {
		return nil
	}
	return err
}
