package commands

import (
	"context"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"perch/agents"
	"perch/agents/holder"
)

// job is a command that has a folder.
type job struct {
	open
	session agents.Session // as it was when this server met the command
	folder  string
	entered atomic.Int64 // bytes of input

	mu      sync.Mutex
	news    news
	changed chan struct{} // closed and replaced with each change of news
	// number is that of the last write, and read when the output was last asked for.
	number uint64
	read   time.Time
}

// news is the latest that is known of a job.
type news struct {
	conn    *holder.Conn // nil until it is attached
	family  holder.Family
	written uint64
	secret  bool

	stopping  bool
	why       *agents.Problem // nil for the person's own Stop
	discarded bool
	// result is set once it is stored.
	result *CommandResult
}

func newJob(state agents.Session, o open, data string) *job {
	return &job{open: o, session: state, folder: filepath.Join(foldersIn(data), o.ID), changed: make(chan struct{})}
}

func (j *job) latest() (news, <-chan struct{}) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.news, j.changed
}

// update changes the news, and carries out a stop as soon as there is a holder to ask.
func (j *job) update(change func(*news)) {
	j.mu.Lock()
	defer j.mu.Unlock()
	change(&j.news)
	if j.news.stopping && j.news.conn != nil {
		j.news.conn.Stop()
	}
	close(j.changed)
	j.changed = make(chan struct{})
}

func (j *job) await(ctx context.Context, holds func(news) bool) (news, error) {
	for {
		n, changed := j.latest()
		if holds(n) {
			return n, nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return n, ctx.Err()
		}
	}
}

// stop never blocks. The first reason counts.
func (j *job) stop(why *agents.Problem) {
	j.update(func(n *news) {
		if !n.stopping {
			n.stopping, n.why = true, why
		}
	})
}

// discard is stop for a job whose output must not stay.
func (j *job) discard() { j.update(func(n *news) { n.stopping, n.discarded = true, true }) }

// write queues data for the relay. Numbers come from the clock, so they rise across servers without being stored.
func (j *job) write(data []byte) (number uint64) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.number = max(uint64(time.Now().UnixNano()), j.number+1, j.news.written+1)
	j.news.conn.Write(j.number, data)
	return j.number
}

func (j *job) noteRead() {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.read = time.Now()
}

func (j *job) lastRead() time.Time {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.read
}
