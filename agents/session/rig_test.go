package session

import (
	"context"
	"io/fs"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"perch/agents"
	"perch/agents/holder"
	"perch/agents/session/run"
	"perch/store"
)

// toy speaks a protocol of one word and its argument to a line.
type toy struct{}

func (toy) Info() agents.Info {
	return agents.Info{Name: "toy", Executable: "/bin/sh", Modes: []agents.Mode{agents.ModeAsk, agents.ModeYolo}}
}
func (toy) ProjectConfig(string) []string                                   { return nil }
func (toy) Command(agents.Launch) (agents.Command, error)                   { return agents.Command{}, nil }
func (toy) Conversation(agents.Launch, []byte) (agents.Conversation, error) { return toy{}, nil }
func (toy) Start(out agents.Output)                                         { out.Write([]byte("hello")) }
func (toy) Prompt(in agents.Input, out agents.Output)                       { out.Write([]byte("prompt " + in.Text)) }
func (toy) Steer(agents.Input, agents.Output)                               {}
func (toy) Answer(_ string, _ agents.Answer, out agents.Output)             { out.Write([]byte("answer")) }
func (toy) Interrupt(out agents.Output)                                     { out.Write([]byte("interrupt")) }
func (toy) StopTask(string, agents.Output)                                  {}
func (toy) Configure(agents.Spec, agents.Output) bool                       { return false }
func (toy) Save() []byte                                                    { return nil }

func (toy) Read(line []byte, out agents.Output) {
	switch word, rest, _ := strings.Cut(string(line), " "); word {
	case "ready":
		out.Ready()
	case "say":
		out.Delta("m", false, rest)
	case "ask":
		out.Emit(&agents.AskOpened{Ask: agents.Ask{ID: "x", Type: agents.AskTool, Call: &agents.ToolCall{Name: rest}}})
	case "end":
		out.Finish("m")
		out.Emit(&agents.TurnEnded{Outcome: agents.OutcomeCompleted})
	}
}

// process is a holder and its agent, in memory. The test speaks for the agent.
type process struct {
	holder.Config
	changed sync.Cond
	lines   []holder.Line
	got     []string
	exit    *holder.Exit
}

func (p *process) change(edit func()) {
	p.changed.L.Lock()
	defer p.changed.L.Unlock()
	edit()
	p.changed.Broadcast()
}

func (p *process) say(lines ...string) {
	p.change(func() {
		for _, line := range lines {
			p.lines = append(p.lines, holder.Line{Data: []byte(line), End: int64(len(p.lines) + 1)})
		}
	})
	synctest.Wait()
}

func (p *process) frames() (got string) {
	p.change(func() { got = strings.Join(p.got, "|") })
	return got
}

type conn struct {
	*process
	from   int64
	closed bool
}

func (c *conn) Next() (batch holder.Batch, err error) {
	c.change(func() {
		for int(c.from) == len(c.lines) && c.exit == nil && !c.closed {
			c.changed.Wait()
		}
		batch, c.from = holder.Batch{Lines: c.lines[c.from:], Exit: c.exit}, int64(len(c.lines))
		if c.closed {
			err = fs.ErrClosed
		}
	})
	return batch, err
}

func (c *conn) Write(number uint64, data []byte) {
	c.change(func() {
		if int(number) > len(c.got) {
			c.got = append(c.got, strings.TrimSpace(string(data)))
		}
	})
}

func (c *conn) Release(int64) {}
func (c *conn) Stop()         { c.change(func() { c.exit = &holder.Exit{Cause: holder.Stopped} }) }
func (c *conn) Ended() (ended bool) {
	c.change(func() { ended = c.exit != nil })
	return ended
}

func (c *conn) Close() error {
	c.change(func() { c.closed = true })
	return nil
}

// rig is a manager on real SQLite, with its holders in memory and its clock in a bubble.
type rig struct {
	*testing.T
	*Manager
	settings  Config
	mu        sync.Mutex
	processes []*process
}

type holders struct{ *rig }

func (h holders) Start(config holder.Config) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.processes = append(h.processes, &process{Config: config, changed: sync.Cond{L: &sync.Mutex{}}})
	return nil
}

func (h holders) Attach(dir string, from int64) (run.Conn, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, p := range h.processes {
		if p.Dir == dir {
			return &conn{process: p, from: from}, nil
		}
	}
	return nil, fs.ErrNotExist
}

func (holders) Remove(string) error { return nil }

func inBubble(t *testing.T, test func(*rig), hooks ...Hooks) {
	synctest.Test(t, func(t *testing.T) {
		r, dir := &rig{T: t}, t.TempDir()
		db, err := store.Open(context.Background(), filepath.Join(dir, "perch.db"))
		r.check(err)
		defer db.Close()
		r.settings = Config{
			Store: db, Dir: dir, Holders: holders{r}, IdleTimeout: 10 * time.Minute, MaxAgents: 1,
			Drivers: func() []agents.Driver { return []agents.Driver{toy{}} },
		}
		r.start(hooks...)
		defer func() { r.Close() }()
		test(r)
	})
}

func (r *rig) start(hooks ...Hooks) {
	r.Manager = NewManager(r.settings)
	for _, h := range hooks {
		r.Use(h)
	}
	r.check(r.Start(r.Context()))
	synctest.Wait()
}

func (r *rig) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) did(reply agents.Reply, err error) string {
	r.Helper()
	r.check(err)
	synctest.Wait()
	return reply.Session.ID
}

func (r *rig) create(prompt string) string {
	return r.did(r.Create(r.Context(), agents.Caller{Actor: "owner"},
		agents.NewSession{Dir: r.TempDir(), Prompt: prompt}))
}

// latest is the process that was started last.
func (r *rig) latest() *process {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.processes[len(r.processes)-1]
}

func (r *rig) state(id string) agents.Session {
	synctest.Wait()
	s, err := r.Get(r.Context(), id)
	r.check(err)
	return s
}

func (r *rig) last(id string, kind agents.Payload) store.Event {
	e, err := r.store.FirstEvent(r.Context(), store.EventQuery{Session: id, Kinds: store.Kinds(kind), Backwards: true})
	r.check(err)
	return e
}

func (r *rig) want(what string, got, want any) {
	r.Helper()
	if got != want {
		r.Errorf("%s: got %v, want %v", what, got, want)
	}
}
