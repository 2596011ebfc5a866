package run

import (
	"perch/agents"
	"perch/agents/eventlog"
	"perch/agents/holder"
	"perch/store"
)

const (
	// maxRewind bounds the spool that open messages may hold back, well below the size at which it blocks.
	maxRewind   = 96 << 20
	stderrFlood = 1 << 20
)

// Run is the attachment to a process. Only Pump may be called from another goroutine than the owner's.
type Run struct {
	Conn         Conn
	Conversation *Conversation
	// Committed says that the session's row knows of this run.
	Committed bool

	record   *Record
	out      agents.Output
	batches  chan *Batch
	detached chan struct{}
	offset   int64
	replay   *replay
	answers  []func()
	named    bool   // lastRunKey names this run
	accepted uint64 // the last frame that the holder has
	dropped  uint64 // the last frame that the database no longer has
}

// Batch is one result of Conn.Next.
type Batch struct {
	holder.Batch
	Err error
}

// Attach connects to a recorded run. All that its conversation produces goes to out.
func (rs *Runs) Attach(driver agents.Driver, record *Record, out agents.Output) (_ *Run, err error) {
	r := &Run{
		record: record, out: out, batches: make(chan *Batch), detached: make(chan struct{}), offset: record.At.Offset,
	}
	if r.Conversation, err = newConversation(driver, record.Launch, record.At.State); err != nil {
		return nil, err
	}
	if record.Rewind.Offset < record.At.Offset {
		r.replay = &replay{out: out, items: record.Open}
		if r.replay.conversation, err = newConversation(driver, record.Launch, record.Rewind.State); err != nil {
			return nil, err
		}
	}
	r.Conn, err = rs.Holders.Attach(rs.Dir(record.Launch.Run), record.Rewind.Offset)
	return r, err
}

// Pump reads the spool into Batches, until it ends or the run is detached.
func (r *Run) Pump() {
	for {
		batch, err := r.Conn.Next()
		select {
		case r.batches <- &Batch{batch, err}:
		case <-r.detached:
			return
		}
		if err != nil || batch.Exit != nil {
			return
		}
	}
}

// Batches never delivers when there is no run.
func (r *Run) Batches() <-chan *Batch {
	if r == nil {
		return nil
	}
	return r.batches
}

// Detach leaves the process to its holder.
func (r *Run) Detach() {
	close(r.detached)
	_ = r.Conn.Close()
}

// Read passes a batch to the conversation. It reports whether the open messages hold back too much of the spool.
func (r *Run) Read(batch holder.Batch) (tooLong bool) {
	warn := func(p *agents.Problem) { r.out.Emit(&agents.Notice{Level: agents.LevelWarning, Problem: *p}) }
	r.accepted = max(r.accepted, batch.Written)
	for _, line := range batch.Lines {
		if line.End <= r.offset {
			if r.replay != nil {
				r.replay.conversation.Read(line.Data, r.replay)
			}
			if line.End == r.offset {
				r.replay = nil
			}
			continue
		}
		r.offset, r.replay = line.End, nil
		if line.Skipped > 0 {
			warn(agents.Problemf(agents.CodeTooLarge,
				"A line of %d bytes from the agent was skipped. The limit is 64 MiB.", line.Skipped).
				WithRemedy("If the turn hangs, stop it."))
			continue
		}
		r.Conversation.Read(line.Data, r.out)
		for ; len(r.answers) > 0; r.answers = r.answers[1:] {
			r.answers[0]()
		}
	}
	if batch.Stderr >= stderrFlood && !r.record.Flooded {
		r.record.Flooded = true
		warn(agents.Problemf("stderr_flood",
			"The agent is writing a flood of diagnostics. Only the last of them are kept."))
	}
	return r.offset-r.record.Rewind.Offset > maxRewind
}

// AnswerLater gives the conversation an answer once it has finished the line that it is reading.
func (r *Run) AnswerLater(ask string, answer agents.Answer) {
	r.answers = append(r.answers, func() { r.Conversation.Answer(ask, answer, r.out) })
}

// Checkpoint brings the record up to the lines that have been read.
func (r *Run) Checkpoint(open *eventlog.Messages) {
	record := r.record
	record.At = checkpoint{r.offset, r.Conversation.save(r.out)}
	if r.replay != nil {
		return
	}
	record.Open = nil
	for _, message := range *open {
		record.Open = append(record.Open, message.Item)
	}
	if len(record.Open) == 0 {
		record.Rewind = record.At
	}
}

// Save keeps new frames until the holder has them, and forgets those that it has.
func (r *Run) Save(tx *store.Tx, session string, frames []store.Frame) error {
	if !r.named {
		if err := tx.SetSetting(session, lastRunKey, r.record.Launch.Run); err != nil {
			return err
		}
	}
	for _, frame := range frames {
		if err := tx.PutFrame(session, frame); err != nil {
			return err
		}
	}
	if r.accepted > r.dropped {
		return tx.DropFrames(session, r.accepted)
	}
	return nil
}

// Saved sends the frames that Save has committed, and frees the spool that is no longer needed.
func (r *Run) Saved(frames []store.Frame) {
	for _, frame := range frames {
		r.Conn.Write(frame.Number, frame.Data)
	}
	r.Committed, r.named, r.dropped = true, true, r.accepted
	r.Conn.Release(r.record.Rewind.Offset)
}
