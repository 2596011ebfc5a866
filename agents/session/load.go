package session

import (
	"errors"
	"io/fs"
	"time"

	"perch/agents"
	"perch/agents/holder"
	"perch/agents/session/run"
	"perch/store"
)

// load reads the session, and takes over its process if it has one.
func (o *owner) load() error {
	state, private, err := o.m.read(o.m.life, o.id)
	if err != nil && !agents.HasCode(err, agents.CodeNotFound) {
		return err
	}
	state.ID = o.id
	o.state, o.private, o.open, o.draft = state, private, nil, draft{base: state}
	var restored bool
	switch _, err = o.m.store.Setting(o.m.life, o.id, restoredKey, &restored); {
	case err != nil:
	case state.Seq == 0:
		err = o.finishDeletion()
	case restored:
		o.restored()
	case private.Run != nil:
		err = o.takeOver()
	}
	o.loaded = err == nil
	return err
}

// restoredKey is a setting that a restore gives each session with a process or a queue.
const restoredKey = "restored"

// restored settles a session that comes from a backup. Its process, if one still runs, belongs to a future that the
// log does not know, and its queue may have run already.
func (o *owner) restored() {
	cause := agents.Problemf("restored", "This session was restored from a backup.").
		WithRemedy("Check where it stands, then continue.")
	if o.private.Run != nil {
		o.m.runs.Keep(o.id, o.private.Run.Launch.Run)
		o.private.Run.Failure = cause
		o.exited(holder.Exit{Cause: holder.Lost})
	} else if len(o.state.Queue) > 0 {
		o.setPause(agents.PauseTrouble, cause)
	}
	o.draft.also(func(tx *store.Tx) error { return tx.SetSetting(o.id, restoredKey, false) })
}

func (o *owner) takeOver() error {
	record := o.private.Run
	frames, err := o.m.store.Frames(o.m.life, o.id)
	if err != nil {
		return err
	}
	o.m.slots.Occupy(o.id)
	if err := o.attach(); err != nil {
		if !errors.Is(err, fs.ErrNotExist) {
			record.Failure = agents.Problemf(agents.CodeAgentExited, "The running agent could not be taken over: %v.",
				err).WithRemedy(run.ContinueRemedy)
		}
		o.exited(holder.Exit{Cause: holder.Lost})
		return nil
	}
	o.run.Committed = true
	for _, frame := range frames {
		o.run.Conn.Write(frame.Number, frame.Data)
	}
	if record.Ending != "" {
		o.run.Conn.Stop()
	}
	return nil
}

// attach connects to the recorded run and starts reading its spool.
func (o *owner) attach() error {
	driver, err := o.m.Agents.Driver(o.private.Run.Launch.Spec.Agent)
	if err != nil {
		return err
	}
	r, err := o.m.runs.Attach(driver, o.private.Run, (*sink)(o))
	if err != nil {
		return err
	}
	o.run, o.idleSince = r, time.Time{}
	o.m.workers.Go(r.Pump)
	return nil
}

func (o *owner) detach() {
	if o.run != nil {
		o.run.Detach()
		o.run = nil
	}
}
