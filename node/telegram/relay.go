package telegram

import (
	"context"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"perch/agents"
	"perch/node/channel"
	"perch/node/telegram/botapi"
	"perch/store"
)

// relay is the work for one token.
type relay struct {
	*Service
	api      *botapi.Client
	roster   *channel.Roster
	follower *store.Follower

	name    atomic.Pointer[string]
	trouble atomic.Pointer[agents.Problem]
	told    map[int64]time.Time // when each stranger may be answered again; the poller's alone
	called  shownCalls          // the follower's alone

	ctx     context.Context
	cancel  context.CancelFunc
	workers sync.WaitGroup

	couriersMu sync.Mutex
	senders    map[int64]*sender // nil unless the relay runs
}

func newRelay(ctx context.Context, s *Service, token string) (r *relay, err error) {
	r = &relay{Service: s, api: botapi.New(s.API, token), told: map[int64]time.Time{}, called: shownCalls{}}
	if r.roster, err = channel.OpenRoster(ctx, s.Store, channelName, strconv.FormatInt(r.api.ID(), 10)); err != nil {
		return nil, err
	}
	r.follower, err = s.Store.Follower(ctx, channelName)
	return r, err
}

// start and stop do nothing on a nil relay.
func (r *relay) start(ctx context.Context) {
	if r == nil {
		return
	}
	r.couriersMu.Lock()
	defer r.couriersMu.Unlock()
	r.ctx, r.cancel = context.WithCancel(ctx)
	r.senders = map[int64]*sender{}
	r.workers.Go(func() { r.poll(r.ctx) })
	r.workers.Go(func() {
		chats, err := r.roster.Chats(r.ctx)
		botapi.Warn(r.ctx, "the chats cannot be read", err)
		for _, chat := range chats {
			r.wake(chat.ID)
		}
		r.follower.Run(r.ctx, func(events []store.Event) (func(*store.Tx) error, error) {
			return r.follow(r.ctx, events)
		})
	})
}

func (r *relay) stop() {
	if r == nil || r.cancel == nil {
		return
	}
	r.couriersMu.Lock()
	r.senders = nil
	r.couriersMu.Unlock()
	r.cancel()
	r.workers.Wait()
	r.api.CloseIdle()
}

// wake has a chat's sender look at its outbox and its binding, and starts one if need be. It never blocks, so a
// transaction may call it: the sender waits for that commit before it looks.
func (r *relay) wake(chat int64) {
	r.couriersMu.Lock()
	defer r.couriersMu.Unlock()
	if r.senders == nil {
		return
	}
	c := r.senders[chat]
	if c == nil {
		c = &sender{relay: r, id: chat, queued: make(chan struct{}, 1), news: make(chan struct{}, 1)}
		r.senders[chat] = c
		r.workers.Go(func() {
			c.run(r.ctx)
			r.couriersMu.Lock()
			defer r.couriersMu.Unlock()
			delete(r.senders, chat)
		})
	}
	signal(c.queued)
}

func (r *relay) wakeAll() {
	r.couriersMu.Lock()
	defer r.couriersMu.Unlock()
	for _, c := range r.senders {
		signal(c.queued)
	}
}

func (r *relay) username() string {
	if name := r.name.Load(); name != nil {
		return *name
	}
	return ""
}

// whole is all of a clipped text, or its beginning with a mark if the rest is gone.
func (r *relay) whole(ctx context.Context, session string) func(agents.Text) string {
	return func(text agents.Text) string {
		if text.Blob == "" {
			return text.Text
		}
		data, err := r.Sessions.Blob(ctx, session, text.Blob)
		if err != nil {
			return text.Text + "\n[The rest could not be read.]"
		}
		return string(data)
	}
}

// signal leaves at most one wake-up in a channel of capacity one.
func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}

// backoff doubles a pause, from a second to half a minute.
func backoff(last time.Duration) time.Duration { return min(max(2*last, time.Second), 30*time.Second) }
