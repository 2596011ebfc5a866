package session

import (
	"errors"
	"io/fs"
	"slices"
	"time"

	"perch/agents"
	"perch/agents/holder"
	"perch/store"
)

// runRecord is the stored state of a session's process.
type runRecord struct {
	Launch agents.Launch `json:"launch"`
	Config loadedConfig  `json:"config,omitzero"`
	// At is how far the spool has been turned into events.
	At checkpoint `json:"at"`
	// Replaying the spool from Rewind to At rebuilds the text of the Open messages.
	Rewind  checkpoint `json:"rewind"`
	Open    []string   `json:"open,omitempty"`
	Written uint64     `json:"written"` // the number of the last frame

	Asks    map[string]string `json:"asks,omitempty"`   // the conversation's own names for the open asks
	Stale   bool              `json:"stale,omitempty"`  // the spec has changed in a way that needs a new run
	StopBy  time.Time         `json:"stop_by,omitzero"` // when an interrupt has had its chance
	ReadyBy time.Time         `json:"ready_by"`
	Ending  ending            `json:"ending,omitempty"`
	Failure *agents.Problem   `json:"failure,omitempty"`
	Flooded bool              `json:"flooded,omitempty"` // the notice about stderr has been given
	Granted bool              `json:"granted,omitempty"` // the agent remembers an allow, and so asks about less
}

// checkpoint is a conversation's state after the lines up to an offset.
type checkpoint struct {
	Offset int64  `json:"offset"`
	State  []byte `json:"state,omitempty"`
}

// run is the attachment to a session's process.
type run struct {
	conn         *holder.Conn
	conversation *contained
	output       chan *output
	detached     chan struct{}
	offset       int64
	committed    bool   // the row knows of this run
	named        bool   // lastRunKey names this run
	accepted     uint64 // the last frame that the holder has
	dropped      uint64 // the last frame that the database no longer has
	idleSince    time.Time
	replay       *replay
	owed         []owedAnswer
}

// output is one result of holder.Conn.Next.
type output struct {
	holder.Batch
	err error
}

// outputs never delivers when there is no run.
func (r *run) outputs() <-chan *output {
	if r == nil {
		return nil
	}
	return r.output
}

// load reads the session, and takes over its process if it has one.
func (o *owner) load() error {
	state, private, err := o.m.read(o.m.life, o.id)
	if err != nil && !hasCode(err, agents.CodeNotFound) {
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
		o.m.keepRun(o.id, o.private.Run.Launch.Run)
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
	o.m.slots.occupy(o.id)
	if err := o.attach(); err != nil {
		if !errors.Is(err, fs.ErrNotExist) {
			record.Failure = agents.Problemf(agents.CodeAgentExited, "The running agent could not be taken over: %v.",
				err).WithRemedy(continueRemedy)
		}
		o.exited(holder.Exit{Cause: holder.Lost})
		return nil
	}
	o.run.committed = true
	for _, frame := range frames {
		o.run.conn.Write(frame.Number, frame.Data)
	}
	if record.Ending != "" {
		o.run.conn.Stop()
	}
	return nil
}

// attach connects to the recorded run and starts reading its spool.
func (o *owner) attach() error {
	record := o.private.Run
	driver, err := o.m.driver(record.Launch.Spec.Agent)
	if err != nil {
		return err
	}
	r := &run{output: make(chan *output), detached: make(chan struct{}), offset: record.At.Offset}
	if r.conversation, err = contain(driver, record.Launch, record.At.State); err != nil {
		return err
	}
	if record.Rewind.Offset < record.At.Offset {
		r.replay = &replay{owner: o, items: record.Open}
		if r.replay.conversation, err = contain(driver, record.Launch, record.Rewind.State); err != nil {
			return err
		}
	}
	if r.conn, err = holder.Attach(o.m.runDir(record.Launch.Run), record.Rewind.Offset); err != nil {
		return err
	}
	o.run = r
	o.m.workers.Go(r.pump)
	return nil
}

func (r *run) pump() {
	for {
		batch, err := r.conn.Next()
		select {
		case r.output <- &output{batch, err}:
		case <-r.detached:
			return
		}
		if err != nil || batch.Exit != nil {
			return
		}
	}
}

func (o *owner) detach() {
	if o.run != nil {
		close(o.run.detached)
		_ = o.run.conn.Close()
		o.run = nil
	}
}

// checkpoint brings the record up to the lines that the draft covers.
func (o *owner) checkpoint() {
	if o.run == nil {
		return
	}
	record := o.private.Run
	record.At = checkpoint{o.run.offset, o.run.conversation.save((*sink)(o))}
	if o.run.replay != nil {
		return
	}
	record.Open = nil
	for _, message := range o.open {
		record.Open = append(record.Open, message.item)
	}
	if len(record.Open) == 0 {
		record.Rewind = record.At
	}
}

// replay reads lines that are already in the log, for the text of messages that were open at the last commit.
type replay struct {
	owner        *owner
	conversation *contained
	items        []string
}

func (r *replay) Delta(item string, thinking bool, text string) {
	if slices.Contains(r.items, item) {
		r.owner.extend(item, thinking, text)
	}
}

func (*replay) Emit(agents.Payload)                  {}
func (*replay) Write([]byte)                         {}
func (*replay) Finish(string)                        {}
func (*replay) Ready()                               {}
func (*replay) Fail(*agents.Problem)                 {}
func (*replay) Offer(agents.Catalog)                 {}
func (*replay) ModeChanged(agents.Mode)              {}
func (*replay) ModelKept(string, string)             {}
func (*replay) MayReload() bool                      { return false }
func (*replay) Check(agents.ToolCall) agents.Verdict { return agents.Verdict{} }
