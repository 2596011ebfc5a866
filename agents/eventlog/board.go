package eventlog

import (
	"slices"
	"sync"

	"perch/agents"
	"perch/store"
)

// maxRecent is the largest commit whose events are kept for readers. They read larger ones from the store.
const maxRecent = 32

// Board is where an owner posts its latest commit and open messages for readers. It holds no backlog, so a slow reader
// costs nothing and is only late.
type Board struct {
	users int // guarded by boards.mu

	mu      sync.Mutex
	latest  *posting // nil until an owner has posted
	outputs Outputs  // replaced, never changed
	readers map[*Feed]struct{}
}

// posting is never changed once it is posted.
type posting struct {
	state  *agents.Session // Seq is 0 once the session is deleted
	recent []store.Event   // the events that end at state.Seq
	open   []OpenMessage
}

// Board returns a session's board for its owner, who gives it up with release.
func (l *Log) Board(id string) (b *Board, release func()) {
	return l.boards.acquire(id), func() { l.boards.release(id) }
}

// Post shows readers a committed state, the events that led to it, and the open messages.
func (b *Board) Post(state agents.Session, events []store.Event, open Messages) {
	p := &posting{open: slices.Clone(open)}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.latest != nil && b.latest.state.Seq == state.Seq {
		p.state, p.recent = b.latest.state, b.latest.recent
	} else if p.state = new(state); len(events) <= maxRecent {
		p.recent = events
	}
	b.latest = p
	for feed := range b.readers {
		feed.wake()
	}
}

func (b *Board) read() *posting {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.latest
}

// boards keeps a board for each session that has an owner or a reader.
type boards struct {
	mu   sync.Mutex
	byID map[string]*Board
}

func (bs *boards) acquire(id string) *Board {
	bs.mu.Lock()
	defer bs.mu.Unlock()
	if bs.byID == nil {
		bs.byID = map[string]*Board{}
	}
	b := bs.byID[id]
	if b == nil {
		b = &Board{readers: map[*Feed]struct{}{}}
		bs.byID[id] = b
	}
	b.users++
	return b
}

func (bs *boards) release(id string) {
	bs.mu.Lock()
	defer bs.mu.Unlock()
	bs.byID[id].users--
	if bs.byID[id].users == 0 {
		delete(bs.byID, id)
	}
}
