package folder

import (
	"context"
	"sync"
)

// Locks lets one caller at a time work on each name, such as a folder's. The zero value is ready.
type Locks struct{ held sync.Map }

// Take waits until the name is free, or ctx ends.
func (l *Locks) Take(ctx context.Context, name string) (release func(), err error) {
	released := make(chan struct{})
	for {
		other, taken := l.held.LoadOrStore(name, released)
		if !taken {
			return func() {
				l.held.Delete(name)
				close(released)
			}, nil
		}
		select {
		case <-other.(chan struct{}):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}
