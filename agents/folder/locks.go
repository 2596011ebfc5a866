package folder

import (
	"context"
	"sync"
)

// Locks lets one caller at a time work on each name, such as a folder's. The zero value is ready.
type Locks struct{ slots sync.Map }

// Take waits until the name is free, or ctx ends.
func (l *Locks) Take(ctx context.Context, name string) (release func(), err error) {
	stored, _ := l.slots.LoadOrStore(name, make(chan struct{}, 1))
	slot := stored.(chan struct{})
	select {
	case slot <- struct{}{}:
		return func() { <-slot }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
