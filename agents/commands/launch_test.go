package commands_test

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"perch/agents"
	"perch/agents/claude"
	"perch/agents/commands"
	"perch/agents/session"
	"perch/agents/shell"
	"perch/node/nodetest/perchtest"
	"perch/store"
)

func TestAFeatureChoosesTheWrapperAndTheEnvironment(t *testing.T) {
	t.Parallel()
	data := must(os.MkdirTemp("", "perch"))
	defer os.RemoveAll(data)
	db := must(store.Open(t.Context(), filepath.Join(data, "perch.db")))
	defer db.Close()
	sessions := session.NewManager(session.Config{
		Store: db, Dir: data, Drivers: func() []agents.Driver { return []agents.Driver{claude.New()} },
	})
	defer sessions.Close()
	var guest atomic.Bool
	var trees atomic.Int32
	s := must(commands.New(t.Context(), commands.Config{
		Store: db, Sessions: sessions, Dir: data, Launcher: []string{perchtest.Binary(t), "hold"}, HoldFor: time.Minute,
		Login: &shell.Login{Own: []string{"PATH=" + os.Getenv("PATH"), "SERVERS=own"}}, Changed: func(string) {},
		GuestEdits: func(context.Context, string) bool { return guest.Load() },
		Tree:       func(context.Context, agents.Session) string { return strconv.Itoa(int(trees.Add(1))) },
		Wrapper: func(context.Context, agents.Session, []string) ([]string, error) {
			return []string{"/usr/bin/env", "OUTER=1"}, nil
		},
	}))
	ctx, stop := context.WithCancel(t.Context())
	var work sync.WaitGroup
	defer work.Wait()
	defer stop()
	work.Go(func() { s.Run(ctx) })
	id := must(sessions.Create(ctx, agents.Caller{}, agents.NewSession{Dir: t.TempDir()})).Session.ID

	launch := commands.Launch{
		Command: "a step", Owner: "ship", Argv: []string{"/bin/sh", "-c", `echo $OUTER $A $B ${SERVERS-none}`},
		Environ: []string{"A=3", "B=0"}, Env: []string{"B=4"},
	}
	c := must(s.Wait(ctx, id, must(s.Start(ctx, agents.Caller{Key: "step"}, id, launch)).ID))
	equal(t, "passed", c.Passed(), true)
	equal(t, "the output", string(must(s.Read(ctx, id, c.ID, commands.Reading{Limit: 100})).Data), "1 3 4 none\n")
	equal(t, "the trees", c.Tree+c.Result.Tree, "12")
	equal(t, "a repeat", must(s.Start(ctx, agents.Caller{Key: "step"}, id, launch)).Passed(), true)
	_, err := s.Start(ctx, agents.Caller{Key: "step"}, id, commands.Launch{Command: "true"})
	equal(t, "another command with that key", agents.HasCode(err, agents.CodeKeyReused), true)

	c = must(s.Start(ctx, agents.Caller{}, id, commands.Launch{Command: "read line"}))
	guest.Store(true)
	equal(t, "once a guest may edit", must(s.Wait(ctx, id, c.ID)).Result.Problem.Code, commands.CodeGuestCanEdit)
	_, err = s.Start(ctx, agents.Caller{}, id, commands.Launch{Command: "true"})
	equal(t, "a new one is refused", agents.HasCode(err, commands.CodeGuestCanEdit), true)
}
