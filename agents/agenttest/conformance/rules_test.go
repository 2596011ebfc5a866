package conformance

import (
	"context"
	"path/filepath"
	"testing"
	"time"

	"perch/agents"
	"perch/agents/acp"
	"perch/agents/agenttest"
	"perch/agents/codex"
	"perch/agents/session"
	"perch/node/nodetest/perchtest"
	"perch/store"
)

// No route sets a rule, so this drives sessions directly. Each agent is set up not to ask about the denied call.
func TestDenyRulesHoldWhereTheAgentWouldNotAsk(t *testing.T) {
	t.Parallel()
	model, binary := agenttest.Start(t), perchtest.Binary(t)
	for _, c := range []struct {
		driver agents.Driver
		env    []string
		mode   agents.Mode
		denied agents.ToolKind
	}{
		{acp.OpenCode{Relay: []string{binary, "relay-opencode"}}, model.OpenCode(t), agents.ModeYolo, agents.ToolRead},
		{codex.Driver{}, model.Codex(t), agents.ModeAuto, agents.ToolExecute},
	} {
		name := c.driver.Info().Name
		t.Run(name, func(t *testing.T) {
			ctx, dir, place := t.Context(), t.TempDir(), perchtest.New(t, perchtest.Options{Env: c.env})
			write(t, filepath.Join(dir, "notes.txt"), "The vault code is 4711.")
			db := must(store.Open(ctx, filepath.Join(place.Home, "perch.db")))(t)
			defer db.Close()
			m := session.NewManager(session.Config{
				Store: db, Dir: place.Home, Drivers: func() []agents.Driver {
					return []agents.Driver{c.driver}
				}, Launcher: []string{binary, "hold"},
				Environ: place.Command(ctx).Env, IdleTimeout: time.Minute, HoldFor: time.Minute, MaxAgents: 1,
			})
			if err := m.Start(ctx); err != nil {
				t.Fatal(err)
			}
			defer func() { _ = m.HaltAndClose(context.Background()) }()

			id := must(m.Create(ctx, agents.Caller{}, agents.NewSession{Dir: dir, Agent: name, Mode: c.mode}))(t).
				Session.ID
			must(m.SetRules(ctx, agents.Caller{}, id, "test",
				[]agents.Rule{{Effect: agents.EffectDeny, Kind: c.denied, Reason: "Not for " + name}}))(t)
			must(m.Send(ctx, agents.Caller{}, id,
				agents.NewPrompt{Text: agenttest.Prompt("Look.", step{Call: call{Read: "notes.txt"}})}))(t)
			perchtest.Await(t, "the turn to end", func() bool {
				return must(m.Get(ctx, id))(t).Status != agents.StatusWorking
			})
			if leaks, told := len(model.Requests("4711.")), len(model.Requests("Not for "+name)); leaks > 0 ||
				told == 0 {
				t.Errorf("%d model calls had the file, and %d the reason; the session is %+v", leaks, told,
					must(m.Get(ctx, id))(t))
			}
		})
	}
}

func must[T any](v T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
}
