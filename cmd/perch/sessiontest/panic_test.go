package sessiontest

import (
	"bytes"
	"context"
	"path/filepath"
	"testing"
	"time"

	"perch/agents"
	"perch/agents/agenttest/fake"
	"perch/agents/claude"
	"perch/agents/session"
	"perch/node/nodetest/perchtest"
	"perch/store"
)

// brittle is Claude Code's driver with faults: it panics at a line that is not JSON, at a prompt, and in Save once it
// has read an unknown frame.
type brittle struct{ agents.Driver }

func (b brittle) Conversation(l agents.Launch, saved []byte) (agents.Conversation, error) {
	c, err := b.Driver.Conversation(l, saved)
	return brittleConversation{c}, err
}

type brittleConversation struct{ agents.Conversation }

func (c brittleConversation) Read(line []byte, out agents.Output) {
	if !bytes.HasPrefix(line, []byte("{")) {
		panic("read")
	}
	c.Conversation.Read(line, out)
}

func (c brittleConversation) Prompt(in agents.Input, out agents.Output) {
	if in.Text == "panic" {
		panic("prompt")
	}
	c.Conversation.Prompt(in, out)
}

func (c brittleConversation) Save() []byte {
	saved := c.Conversation.Save()
	if bytes.Contains(saved, []byte("from_the_future")) {
		panic("save")
	}
	return saved
}

// The binary has no driver that panics, so this drives sessions directly.
func TestADriversPanicStaysInItsRun(t *testing.T) {
	t.Parallel()
	ctx, place := t.Context(), perchtest.New(t, perchtest.Options{Env: fake.New(t).Env()})
	db, err := store.Open(ctx, filepath.Join(place.Home, "perch.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	m := session.NewManager(session.Config{
		Store: db, Dir: place.Home, Drivers: func() []agents.Driver { return []agents.Driver{brittle{claude.New()}} },
		Launcher: []string{perchtest.Binary(t), "hold"}, Environ: place.Command(ctx).Env, IdleTimeout: time.Minute,
		HoldFor: time.Minute, MaxAgents: 1,
	})
	defer func() { _ = m.HaltAndClose(context.Background()) }()
	reply, err := m.Create(ctx, agents.Caller{}, agents.NewSession{Dir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	state := reply.Session
	for _, turn := range []struct {
		prompt string
		want   agents.Outcome
	}{
		{"garbage; say fine", agents.OutcomeCompleted},
		{"panic", agents.OutcomeFailed},
		{"unknown; say so; wait never", agents.OutcomeFailed},
		{"say fine", agents.OutcomeCompleted},
	} {
		if _, err := m.Send(ctx, agents.Caller{}, state.ID, agents.NewPrompt{Text: turn.prompt}); err != nil {
			t.Fatal(err)
		}
		perchtest.Await(t, "the turn to end", func() bool {
			state, _ = m.Get(ctx, reply.Session.ID)
			return state.Status == agents.StatusIdle
		})
		equal(t, turn.prompt, state.Turn.Outcome, turn.want)
	}
}
