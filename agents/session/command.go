package session

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"

	"perch/agents"
	"perch/store"
)

// command is a request to an owner.
type command struct {
	// act runs on the owner's goroutine. It must refuse before it changes anything.
	act     func(*owner, *agents.Reply) error
	creates bool // the session need not exist
	changes bool // a sealed session refuses it
	urgent  bool // if it cannot be stored, the agent is ended all the same
	record  *store.Command
	actor   string

	reply agents.Reply
	done  chan error
}

// storedReply is the part of a Reply that cannot be read again later.
type storedReply struct {
	Prompt   *agents.Prompt  `json:"prompt,omitempty"`
	Returned []agents.Prompt `json:"returned,omitempty"`
}

func (c *command) perform(o *owner) error {
	if o.state.Seq == 0 && !c.creates {
		return agents.NoSession()
	} else if sealed := o.state.PauseOf(agents.PauseSealed); sealed != nil && c.changes {
		return sealed
	}
	o.draft.actor = cmp.Or(c.actor, "perch")
	defer func() { o.draft.actor = "" }()
	if err := c.act(o, &c.reply); err != nil {
		return err
	}
	if c.record != nil {
		c.record.Reply = mustJSON(storedReply{c.reply.Prompt, c.reply.Returned})
		o.draft.also(func(tx *store.Tx) error { return tx.PutCommand(*c.record) })
	}
	return nil
}

func (c *command) succeed(state agents.Session, refusal error) {
	if c != nil {
		c.reply.Session = state
		c.finish(refusal)
	}
}

func (c *command) finish(err error) {
	if c != nil {
		c.done <- err
	}
}

// do is once for the usual command: an act on an existing session.
func (m *Manager) do(
	ctx context.Context, caller agents.Caller, id string, request []any, act func(*owner, *agents.Reply) error,
) (agents.Reply, error) {
	return m.once(ctx, caller, id, append(request, id), &command{act: act, changes: true})
}

// note is do for an act that a sealed session takes too.
func (m *Manager) note(
	ctx context.Context, caller agents.Caller, id string, request []any, act func(*owner, *agents.Reply) error,
) (agents.Reply, error) {
	return m.once(ctx, caller, id, append(request, id), &command{act: act})
}

// once sends a command unless its key has been seen. request is what must be the same in a repeat.
func (m *Manager) once(
	ctx context.Context, caller agents.Caller, id string, request []any, c *command,
) (agents.Reply, error) {
	c.actor = cmp.Or(caller.Actor, caller.Author)
	if caller.Key == "" {
		return m.send(ctx, id, c)
	}
	release, err := m.keys.Take(ctx, caller.Key)
	if err != nil {
		return agents.Reply{}, err
	}
	defer release()
	c.record = &store.Command{Key: caller.Key, Session: id, Request: store.Hash(mustJSON(request))}
	earlier, err := m.store.Command(ctx, caller.Key)
	if errors.Is(err, store.ErrNotFound) {
		return m.send(ctx, id, c)
	}
	if err != nil {
		return agents.Reply{}, err
	}
	if earlier.Request != c.record.Request {
		return agents.Reply{}, &agents.Problem{Code: agents.CodeKeyReused,
			Detail: "This idempotency key belongs to another command.",
			Remedy: "Use a new key for each new command."}
	}
	var stored storedReply
	if err := json.Unmarshal(earlier.Reply, &stored); err != nil {
		return agents.Reply{}, err
	}
	state, err := m.Get(ctx, earlier.Session)
	return agents.Reply{Session: state, Prompt: stored.Prompt, Returned: stored.Returned}, err
}

// send hands a command to a session's owner and waits for its commit.
func (m *Manager) send(ctx context.Context, id string, c *command) (agents.Reply, error) {
	c.done = make(chan error, 1)
	for {
		o := m.ownerOf(id)
		if o == nil {
			return agents.Reply{}, errClosing()
		}
		select {
		case o.inbox <- c:
			if err := <-c.done; store.IsFull(err) {
				return agents.Reply{}, agents.DiskFull()
			} else if err != nil {
				return agents.Reply{}, err
			}
			return c.reply, nil
		case <-o.gone:
		case <-ctx.Done():
			return agents.Reply{}, ctx.Err()
		}
	}
}

// mustJSON is for this package's own types, which always encode.
func mustJSON(v any) []byte {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return data
}
