package session

import (
	"context"
	"errors"
	"io/fs"
	"time"

	"perch/agents"
	"perch/agents/holder"
)

// Running is a session that has an agent, with the processes which that has started.
type Running struct {
	Session agents.Session
	Family  holder.Family
}

// Running lists the sessions that have an agent.
func (m *Manager) Running(ctx context.Context) (running []Running, err error) {
	ids, err := m.store.LiveSessions(ctx)
	if err != nil {
		return nil, err
	}
	for _, id := range ids {
		state, private, err := m.read(ctx, id)
		if p, ok := errors.AsType[*agents.Problem](err); ok && p.Code == agents.CodeNotFound {
			continue
		} else if err != nil {
			return nil, err
		}
		if private.Run == nil {
			continue
		}
		family, err := holder.FamilyOf(m.runDir(private.Run.Launch.Run))
		if err == nil {
			running = append(running, Running{state, family})
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return running, nil
}

// inUseRecheck is how far an idle timeout is put off at a time.
const inUseRecheck = time.Minute

// KeepWhile spares an agent the idle timeout while something that it started is in use. It is still parked to make room
// for another. inUse must not block. Call KeepWhile before Start.
func (m *Manager) KeepWhile(inUse func(id string) bool) { m.inUse = inUse }
