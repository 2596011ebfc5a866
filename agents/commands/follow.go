package commands

import (
	"context"
	"errors"
	"io/fs"
	"time"

	"perch/agents"
	"perch/agents/commands/relay"
	"perch/agents/holder"
	"perch/store"
)

const (
	// guardEvery is how often a running command's right to run is checked.
	guardEvery = 500 * time.Millisecond
	// linger is how long a finished command's files stay after they were last read, so that a reader can catch up.
	linger = 30 * time.Second
)

// follow sees a job through to its end, unless the server's comes first. failure is why its holder did not start.
func (s *Service) follow(j *job, failure error) {
	result := lost(agents.Problemf("not_started", "The command could not be started: %v.", failure))
	if failure == nil {
		exit, err := s.watch(j)
		if s.life.Err() != nil || errors.Is(err, holder.ErrDisplaced) {
			return
		}
		result = resultOf(j, exit, err)
	}
	if !s.finish(j, result) {
		return
	}
	j.noteRead()
	for over := false; !over && time.Since(j.lastRead()) < linger; {
		ctx, cancel := context.WithDeadline(s.life, j.lastRead().Add(linger))
		n, _ := j.await(ctx, func(n news) bool { return n.discarded })
		cancel()
		over = n.discarded || s.life.Err() != nil
	}
	s.forget(j)
	warn(holder.Remove(j.folder))
}

// watch passes on what the relay says, until the command is over.
func (s *Service) watch(j *job) (*holder.Exit, error) {
	conn, err := holder.Attach(j.folder, 0)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	ctx, cancel := context.WithCancel(s.life)
	defer cancel()
	s.work.Go(func() {
		s.guard(ctx, j)
		conn.Close()
	})
	family, _ := holder.FamilyOf(j.folder) // Without it, a server is found by its folder alone.
	j.update(func(n *news) { n.conn, n.family = conn, family })
	for {
		batch, err := conn.Next()
		if err != nil || batch.Exit != nil {
			return batch.Exit, err
		}
		j.update(func(n *news) {
			n.written = batch.Written
			for _, line := range batch.Lines {
				n.secret = string(line.Data) == relay.Secret
			}
		})
		s.config.Changed("command:" + j.ID)
	}
}

// guard stops a job when all agents are stopped, or a guest gets to edit its files. It returns when ctx ends.
func (s *Service) guard(ctx context.Context, j *job) {
	for {
		if halt, err := s.config.Sessions.LastHalt(ctx); err == nil && halt != j.Halt {
			j.stop(halted())
		} else if p, ok := errors.AsType[*agents.Problem](s.guestProblem(ctx, j.session.ID)); ok {
			j.stop(p)
		}
		select {
		case <-time.After(guardEvery):
		case <-ctx.Done():
			return
		}
	}
}

func halted() *agents.Problem {
	return agents.Problemf("halted", "Everything that perch runs on this machine was stopped.")
}

func lost(why *agents.Problem) CommandResult {
	return CommandResult{
		Outcome: Lost, Problem: why.WithRemedy("perch never repeats a command. Run it again if need be."),
	}
}

func resultOf(j *job, exit *holder.Exit, err error) (result CommandResult) {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return lost(agents.Problemf(Lost, "perch stopped as it was starting this command, or was restored since."))
	case err != nil:
		return lost(agents.Problemf(Lost, "perch lost track of this command: %v.", err))
	case exit.Cause == holder.Lost || exit.Cause == holder.Exited && exit.Code < 0:
		return lost(agents.Problemf(Lost, "The machine restarted, or the command's holder was killed."))
	case exit.Cause == holder.Exited:
		result.Outcome = Exited
	case exit.Cause == holder.Abandoned:
		result.Outcome = Stopped
		result.Problem = agents.Problemf("abandoned", "perch was away for longer than --hold-for.")
	default:
		n, _ := j.latest()
		result.Outcome, result.Problem = Stopped, n.why
	}
	if exit.Code >= 0 {
		result.Status = &exit.Code
	}
	return result
}

// finish stores a result, and tries again for as long as the server runs. It reports whether that is done.
func (s *Service) finish(j *job, result CommandResult) bool {
	result.Ended, result.Tree = time.Now().UTC(), s.tree(j.session)
	kept, err := keep(j.folder, &result.Output)
	warn(err)
	done, id := j.ShellCommand, j.session.ID
	done.Result = &result
	write := func(tx *store.Tx) error {
		err := errors.Join(tx.SetSetting(id, commandKey+j.ID, done), tx.DeleteSetting(id, openKey+j.ID))
		if err != nil || len(kept) == 0 {
			return err
		}
		return tx.PutBlob(id, result.Output.Blob, kept, false)
	}
	for pause := time.Second; ; pause = min(2*pause, 30*time.Second) {
		_, err := s.config.Sessions.Record(s.life, agents.Caller{}, id, &CommandFinished{done}, write)
		if gone := agents.HasCode(err, agents.CodeNotFound); err == nil || gone {
			j.update(func(n *news) { n.result, n.discarded = &result, n.discarded || gone })
			s.config.Changed("command:" + j.ID)
			s.config.Changed("commands")
			return true
		}
		warn(err)
		select {
		case <-time.After(pause):
		case <-s.life.Done():
			return false
		}
	}
}
