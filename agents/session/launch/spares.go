package launch

import (
	"context"
	"reflect"
	"time"

	"github.com/google/uuid"

	"perch/agents"
	"perch/agents/eventlog"
	"perch/agents/policy/trust"
	"perch/agents/session/run"
)

const (
	// spareWait is how long a spare outlasts the last request for it.
	spareWait = 2 * time.Minute
	// spareLife bounds its age, since an agent reads its instruction files and git's status as it starts.
	spareLife = 10 * time.Minute
	// discardWait is how long an agent has to remove what its start has stored.
	discardWait = 5 * time.Second
)

// spare is an agent that runs for a session which does not exist yet. Nothing of it is in the database.
type spare struct {
	request agents.NewSession // as far as it decides the spec
	launch  agents.Launch
	digest  string
	born    time.Time
	expiry  *time.Timer
	claimed bool // a session is being made with its id; under Starter.mu

	life  context.Context
	end   context.CancelFunc
	taken chan Started  // a receiver takes the process over
	done  chan struct{} // closed once it is taken over or gone
}

func essence(r agents.NewSession) agents.NewSession {
	r.Title, r.Workspace, r.Prompt, r.InPlace = "", "", "", true
	return r
}

// Expect starts the agent for a session that a person is about to create, in place of any earlier one that waits. It
// returns the id and the spec that the session will have. The id is empty if no agent may start yet: for a worktree or
// a box, which are made with the session, for a config that is not confirmed, or when no slot is free.
//
// over is called once a spare that this call has started is taken over or gone.
func (s *Starter) Expect(
	ctx context.Context, request agents.NewSession, over func(id string),
) (string, agents.Spec) {
	id := uuid.NewString()
	if request = essence(request); request.Worktree != nil {
		return "", agents.Spec{}
	}
	spec, err := s.Specs.New(ctx, id, request)
	if err != nil || spec.IsContained() {
		return "", spec
	}
	driver, config, confirmed := s.Confirmed(ctx, spec)
	l := agents.Launch{Session: id, Spec: spec.ForAgent(), Trusted: true}

	s.mu.Lock()
	defer s.mu.Unlock()
	for id, other := range s.spares {
		if other.claimed {
			continue
		} else if l.Session = id; confirmed && other.request == request && other.fits(l, config) &&
			other.expiry.Reset(spareWait) {
			return id, spec
		}
		other.end()
		delete(s.spares, id)
	}
	if l.Session = id; !confirmed || s.closed {
		return "", spec
	}
	life, end := context.WithCancel(context.Background())
	if !s.Slots.TryAcquire(slotOf(id)) {
		end()
		return "", spec
	}
	p := &spare{
		request: request, launch: l, digest: config.Digest(), born: time.Now(), expiry: time.AfterFunc(spareWait, end),
		life: life, end: end, taken: make(chan Started), done: make(chan struct{}),
	}
	if s.spares == nil {
		s.spares = map[string]*spare{}
	}
	s.spares[id] = p
	s.running.Go(func() {
		s.keep(p, driver, config)
		s.mu.Lock()
		delete(s.spares, id)
		s.mu.Unlock()
		s.Slots.Release(slotOf(id))
		close(p.done)
		over(id)
	})
	return id, spec
}

func slotOf(session string) string { return "spare " + session }

func (p *spare) fits(l agents.Launch, config trust.Config) bool {
	return reflect.DeepEqual(l, p.launch) && config.Digest() == p.digest && time.Since(p.born) < spareLife &&
		p.life.Err() == nil
}

// keep starts a spare and goes through its handshake, until it is taken over or has ended.
func (s *Starter) keep(p *spare, driver agents.Driver, config trust.Config) {
	defer p.expiry.Stop()
	defer p.end()
	record, err := s.start(p.life, driver, config, p.launch)
	if err != nil {
		return // The session's own launch says why.
	}
	out, name := &recorder{}, record.Launch.Run
	if r, err := s.Runs.Attach(driver, record, out); err == nil {
		go r.Pump()
		out.conn = r.Conn
		if s.Runs.MarkSpare(name, true) == nil {
			if r.Conversation.Start(out); s.hold(p, r, out, record) {
				return
			}
			discard(r, out)
		}
		r.Detach()
	}
	s.Runs.Remove(name)
	s.Agents.AfterRun(p.launch.Spec)
}

// hold reports whether a session has taken the process over.
func (s *Starter) hold(p *spare, r *run.Run, out *recorder, record *run.Record) bool {
	slot, crowded := slotOf(p.launch.Session), make(chan struct{}, 1)
	s.Slots.SetIdle(slot, time.Unix(1, 0), func() { // It makes room before any session's agent does.
		select {
		case crowded <- struct{}{}:
		default:
		}
	})
	for r.Checkpoint(&eventlog.Messages{}); !out.failed && !s.Slots.Yield(slot); r.Checkpoint(&eventlog.Messages{}) {
		select {
		case batch := <-r.Batches():
			out.read(r, batch)
		case p.taken <- Started{record, out.said}:
			r.Detach()
			return true
		case <-crowded:
		case <-p.life.Done():
			return false
		}
	}
	return false
}

// discard lets the driver remove what the agent has stored.
func discard(r *run.Run, out *recorder) {
	if out.failed = false; out.gone || !r.Conversation.Discard(out) {
		return
	}
	for late := time.After(discardWait); !out.failed; {
		select {
		case batch := <-r.Batches():
			out.read(r, batch)
		case <-late:
			return
		}
	}
}

// Claim is the id for a new session: that of the spare which waits for it, or else a new one.
func (s *Starter) Claim(request agents.NewSession) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	for id, p := range s.spares {
		if !p.claimed && p.request == essence(request) && p.expiry.Reset(spareWait) {
			p.claimed = true
			return id
		}
	}
	return uuid.NewString()
}

// take leaves a session with no spare: it is handed over if it is what a launch would start, and otherwise ended.
func (s *Starter) take(l agents.Launch, config trust.Config) (started Started, fits bool) {
	s.mu.Lock()
	p := s.spares[l.Session]
	s.mu.Unlock()
	if p == nil {
		return started, false
	}
	defer func() { <-p.done }()
	if !p.fits(l, config) {
		p.end()
		return started, false
	}
	select {
	case started = <-p.taken:
		// Until the mark is gone, a crash would cost the run its spool.
		if err := s.Runs.MarkSpare(started.Record.Launch.Run, false); err != nil {
			s.Runs.Remove(started.Record.Launch.Run)
			return started, false
		}
		return started, true
	case <-p.done:
		return started, false
	}
}

// DropSpares ends those that there are, so that no session gets one. Call it when what an agent starts with has
// changed.
// It does not wait.
func (s *Starter) DropSpares() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, p := range s.spares {
		p.end()
	}
}

// Close ends them all, waits for that, and starts no more.
func (s *Starter) Close() {
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock()
	s.DropSpares()
	s.running.Wait()
}
