package telegram

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"perch/agents"
	"perch/store"
)

// What a card's buttons do. Those of a question are t, u or d (tick, untick, done), its number, a dot and a choice's.
const (
	actionAllow  = "y"
	actionAlways = "a"
	actionDeny   = "n"
)

// pressCard takes "action:ask:session". A client can send any data, so only an ask that was put to this chat counts.
func (v *updateHandler) pressCard(ctx context.Context, data string) error {
	action, rest, _ := strings.Cut(data, ":")
	id, session, _ := strings.Cut(rest, ":")
	ask, err := v.openAsk(ctx, session, id)
	if err != nil {
		return err
	}
	shown, err := v.card(ctx, v.chat.ID, session, id)
	if errors.Is(err, store.ErrNotFound) {
		return agents.Problemf(agents.CodeNotFound, "That ask was not put to this chat.").
			WithRemedy("Choose its session with /sessions.")
	} else if err != nil {
		return err
	}
	if action == actionAllow || action == actionAlways || action == actionDeny {
		_, err = v.Sessions.Answer(ctx, v.caller("answer"), session, id,
			agents.Answer{Allow: action != actionDeny, Always: action == actionAlways})
		return err
	}
	var verb rune
	var n, choice int
	f := shown.form
	if _, err := fmt.Sscanf(action, "%c%d.%d", &verb, &n, &choice); err != nil || n != len(f.Done) ||
		n >= len(ask.Questions) {
		return nil // It is a second tap on a question that is done.
	}
	question := ask.Questions[n]
	if verb != 'd' {
		f.Ticked = slices.DeleteFunc(f.Ticked, func(i int) bool { return i == choice })
	}
	if verb == 't' && choice >= 0 && choice < len(question.Choices) {
		f.Ticked = append(f.Ticked, choice)
	}
	if verb == 'd' || !question.Multiple {
		f = f.completed(question)
	}
	return v.fill(ctx, session, ask, f)
}

// completed moves on to the next question.
func (f form) completed(question agents.Question, typed ...string) form {
	answers := []string{}
	for _, i := range slices.Sorted(slices.Values(f.Ticked)) {
		answers = append(answers, question.Choices[i].Label)
	}
	return form{Done: append(f.Done, append(answers, typed...))}
}

// fill submits a form that is complete, and otherwise stores it and shows the card anew.
func (v *updateHandler) fill(ctx context.Context, session string, ask agents.Ask, f form) error {
	if len(f.Done) == len(ask.Questions) {
		_, err := v.Sessions.Answer(ctx, v.caller("answer"), session, ask.ID,
			agents.Answer{Allow: true, Answers: f.Done})
		return err
	}
	v.replies = append(v.replies, outboxItem{Kind: kindCard, Session: session, Ask: ask.ID})
	v.also = func(tx *store.Tx) error {
		return tx.Exec(`UPDATE telegram_cards SET form = ? WHERE chat = ? AND session = ? AND ask = ?`, encode(f),
			v.chat.ID, session, ask.ID)
	}
	return nil
}

// answerInWords takes a reply to a question's card. A reply to any other message is a prompt.
func (v *updateHandler) answerInWords(ctx context.Context, message int, text string) (answered bool, err error) {
	var session, id string
	err = v.Store.QueryRow(ctx, `SELECT session, ask FROM telegram_cards WHERE chat = ? AND message = ?`, v.chat.ID,
		message).Scan(&session, &id)
	if errors.Is(err, store.ErrNotFound) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	ask, err := v.openAsk(ctx, session, id)
	if err != nil {
		return false, err
	}
	shown, err := v.card(ctx, v.chat.ID, session, id)
	if err != nil || ask.Server != nil || len(shown.form.Done) >= len(ask.Questions) {
		return false, err
	}
	return true, v.fill(ctx, session, ask, shown.form.completed(ask.Questions[len(shown.form.Done)], text))
}
