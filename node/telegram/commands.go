package telegram

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"time"
	"unicode"

	"github.com/go-telegram/bot/models"

	"perch/agents"
)

// endWait covers the longest that a stopped turn takes to end.
const endWait = 10 * time.Second

type command struct {
	name, arguments, does string
	run                   func(v *updateHandler, ctx context.Context, argument string) error
}

func commands() []command {
	return []command{
		{"new", " [agent] [folder]", "Start a session", (*updateHandler).create},
		{"sessions", "", "Choose among recent sessions", (*updateHandler).list},
		{"use", " ID or title", "Switch to a session", (*updateHandler).use},
		{"resume", " [ID or title]", "Go on with an ended or interrupted session", (*updateHandler).resume},
		{"status", "", "Show what the session is doing", (*updateHandler).status},
		{"stop", "", "Stop the turn and clear the queue", (*updateHandler).halt},
		{"end", "", "Stop and archive the session", (*updateHandler).end},
		{"get", " path", "Fetch a file from the session's folder", (*updateHandler).get},
		{"help", "", "List the commands", func(v *updateHandler, _ context.Context, _ string) error {
			v.say(help())
			return nil
		}},
	}
}

// commandNamed is nil for any other name, such as one of the agent's own commands.
func commandNamed(name string) func(*updateHandler, context.Context, string) error {
	for _, c := range commands() {
		if c.name == name || c.name == "help" && name == "start" {
			return c.run
		}
	}
	return nil
}

func menu() (menu []models.BotCommand) {
	for _, c := range commands() {
		menu = append(menu, models.BotCommand{Command: c.name, Description: c.does})
	}
	return menu
}

func help() string {
	var text strings.Builder
	for _, c := range commands() {
		fmt.Fprintf(&text, "/%s%s: %s\n", c.name, c.arguments, c.does)
	}
	return text.String() + "\nAnything else is a prompt: text, photos, files or a voice note."
}

// parseCommand reads "/name@bot argument". The name is empty for other text. ours is false for another bot's command.
func parseCommand(text, username string) (name, argument string, ours bool) {
	word, slashed := strings.CutPrefix(strings.TrimSpace(text), "/")
	if !slashed {
		return "", "", true
	}
	if i := strings.IndexFunc(word, unicode.IsSpace); i >= 0 {
		word, argument = word[:i], strings.TrimSpace(word[i:])
	}
	name, addressee, _ := strings.Cut(strings.ToLower(word), "@")
	return name, argument, !strings.HasSuffix(addressee, "bot") || strings.EqualFold(addressee, username)
}

// unquoted also takes off the curly quotes that phones type.
func unquoted(argument string) string { return strings.Trim(argument, "\"'`“”‘’") }

func (v *updateHandler) status(ctx context.Context, _ string) error {
	s, err := v.current(ctx)
	if err == nil {
		v.say(v.describe(s), resumeOffer(s)...)
	}
	return err
}

func (v *updateHandler) describe(s agents.Session) string {
	return fmt.Sprintf("%s\n%s in %s, mode %s\n%s\n%s", label(s), s.Spec.Agent, s.Spec.Dir, s.Spec.Mode,
		v.statusText(s), v.Link(s.ID))
}

func label(s agents.Session) string {
	return cmp.Or(s.Title, "New session") + " · " + filepath.Base(s.Spec.Dir)
}

func (v *updateHandler) statusText(s agents.Session) string {
	text := "The session is idle."
	switch {
	case s.Status == agents.StatusAsking:
		text = "The agent is waiting for an answer."
	case s.Status == agents.StatusWorking:
		text = "The agent is working."
	case len(s.Pauses) > 0:
		text = "The session is paused. " + v.policy().Trouble(s.Pauses[0].Problem)
	case s.Archived:
		text = "The session has ended."
	}
	if len(s.Queue) > 0 {
		text += fmt.Sprintf(" Prompts in the queue: %d.", len(s.Queue))
	}
	return text
}

func (v *updateHandler) halt(ctx context.Context, _ string) error {
	s, err := v.current(ctx)
	if err != nil {
		return err
	}
	if err := v.stopSession(ctx); err != nil {
		return err
	}
	if !s.Running() { // Otherwise the turn's end says it.
		v.say("No turn is running.")
	}
	return nil
}

// stopSession hands back the prompts that were waiting, as the app does.
func (v *updateHandler) stopSession(ctx context.Context) error {
	reply, err := v.Sessions.Stop(ctx, v.caller("stop"), v.chat.Session)
	for _, prompt := range reply.Returned {
		if prompt.Author == "" {
			v.say("Not sent: " + cmp.Or(v.whole(ctx, v.chat.Session)(prompt.Text), "a file"))
		}
	}
	return err
}

// end leaves the offer to resume to the follower, which also makes it for a session that is archived in the app.
func (v *updateHandler) end(ctx context.Context, _ string) error {
	s, err := v.current(ctx)
	if err != nil {
		return err
	}
	if s.Archived {
		v.replies = append(v.replies, ended(s.ID))
	}
	if err := v.stopSession(ctx); err != nil {
		return err
	}
	if _, err := v.Sessions.Change(ctx, v.caller("end"), s.ID, agents.Changes{Archived: new(true)}); err != nil {
		return err
	}
	// An agent that is still busy after this is parked once it has been idle.
	for began := time.Now(); agents.HasCode(v.Sessions.Park(ctx, s.ID), agents.CodeBusy) &&
		time.Since(began) < endWait; {
		sleep(ctx, 200*time.Millisecond)
	}
	return nil
}

func ended(session string) outboxItem {
	return say("The session has ended, and its conversation is kept: /resume "+session[:min(8, len(session))],
		resumeButton(session))
}

func (v *updateHandler) get(ctx context.Context, path string) error {
	s, err := v.current(ctx)
	if err != nil {
		return err
	} else if path == "" {
		return agents.Problemf(agents.CodeInvalid, "Name a file in the session's folder, as in /get README.md")
	}
	v.replies = append(v.replies, outboxItem{Kind: kindFile, Session: s.ID, Text: unquoted(path)})
	return nil
}
