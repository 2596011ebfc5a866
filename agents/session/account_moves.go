package session

import (
	"context"

	"perch/agents"
	"perch/store"
)

// Program is the executable and the environment that an agent gets on an account.
func (m *Manager) Program(agent, account string) (path string, environ []string, err error) {
	driver, err := m.driver(agent)
	if err != nil {
		return "", nil, err
	}
	return m.prepare(driver.Info(), agents.Launch{Spec: agents.Spec{Agent: agent, Account: account}})
}

// Move takes a session out of trouble on an account, which may be the one that it has.
type Move struct {
	// If is checked in the same step, so that a move never overrides what a person has just done.
	If func(agents.Session) bool
	To string
	// Retry sends the failed turn's prompt again. Otherwise the agent is told to carry on.
	Retry  bool
	Notice *agents.Notice
	// Write is committed with the move.
	Write func(*store.Tx) error
}

// Move changes the account and resumes, in one commit. It is refused with CodeAnswered unless move.If holds.
func (m *Manager) Move(ctx context.Context, caller Caller, id string, move Move) (Reply, error) {
	return m.do(ctx, caller, id, []any{"move", move.To}, func(o *owner, reply *Reply) error {
		if !move.If(o.state) {
			return agents.Problemf(agents.CodeAnswered, "This session has already gone on.")
		}
		var prompt agents.Prompt
		var err error
		if move.Retry {
			prompt, err = o.lastPrompt(ctx, caller)
		}
		if prompt.ID == "" && err == nil {
			prompt, err = o.continuation(caller)
		}
		if err != nil {
			return err
		}
		spec := o.state.Spec
		spec.Account = move.To
		if spec, err = m.fit(ctx, spec, false, false); err != nil {
			return err
		}
		o.setSpec(spec)
		o.emit(move.Notice)
		o.setPause(agents.PauseTrouble, nil)
		if prompt.ID != "" {
			o.enqueue(prompt, true, reply)
		}
		o.draft.also(move.Write)
		return nil
	})
}
