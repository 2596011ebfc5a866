// Package slots bounds the number of agent processes.
package slots

import (
	"slices"
	"sync"
	"time"
)

// Slots counts them. Sessions get a slot in the order that they asked, and for each that waits, the
// longest idle process is asked to park.
type Slots struct {
	mu      sync.Mutex
	limit   int
	taken   map[string]*slot
	waiting []waiter
}

type slot struct {
	idleSince time.Time // zero while busy
	leaving   bool
	wake      func()
}

type waiter struct {
	id   string
	wake func()
}

// New allows limit processes.
func New(limit int) *Slots { return &Slots{limit: limit, taken: map[string]*slot{}} }

// Occupy counts a process that is already running, even above the limit.
func (s *Slots) Occupy(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.taken[id] == nil {
		s.taken[id] = &slot{}
	}
}

// Acquire grants a slot, or calls wake when it is worth asking again. crowded means that no slot is on its way.
func (s *Slots) Acquire(id string, wake func()) (granted, crowded bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.taken[id] != nil {
		return true, false
	}
	place := slices.IndexFunc(s.waiting, func(w waiter) bool { return w.id == id })
	if place < 0 {
		place, s.waiting = len(s.waiting), append(s.waiting, waiter{id, wake})
	}
	free := s.limit - len(s.taken)
	if place < free {
		s.waiting, s.taken[id] = slices.Delete(s.waiting, place, place+1), &slot{}
		return true, false
	}
	for _, other := range s.taken {
		if other.leaving || !other.idleSince.IsZero() {
			free++
		}
	}
	s.wakeLongestIdle()
	return false, place >= free
}

// TryAcquire grants a slot only if that takes nothing from anyone.
func (s *Slots) TryAcquire(id string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	free := len(s.taken)+len(s.waiting) < s.limit
	if free {
		s.taken[id] = &slot{}
	}
	return free
}

// Release gives up a slot, or the wait for one.
func (s *Slots) Release(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	before := len(s.taken) + len(s.waiting)
	delete(s.taken, id)
	s.waiting = slices.DeleteFunc(s.waiting, func(w waiter) bool { return w.id == id })
	if len(s.taken)+len(s.waiting) < before {
		s.wakeWaiters()
	}
}

// SetIdle records since when a process could be parked, or with the zero time that it cannot.
func (s *Slots) SetIdle(id string, since time.Time, wake func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if slot := s.taken[id]; slot != nil {
		slot.idleSince, slot.wake = since, wake
		s.wakeWaiters()
	}
}

// Leaving records that a process is being ended.
func (s *Slots) Leaving(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if slot := s.taken[id]; slot != nil {
		slot.leaving = true
		s.wakeLongestIdle()
	}
}

// Yield reports whether an idle process must make room.
func (s *Slots) Yield(id string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	next := s.nextToPark()
	return next != nil && next == s.taken[id]
}

// nextToPark is the longest idle process, if the waiters need more slots than are free or on their way.
func (s *Slots) nextToPark() (longest *slot) {
	if len(s.waiting) == 0 {
		return nil
	}
	free := s.limit - len(s.taken)
	for _, slot := range s.taken {
		if slot.leaving {
			free++
		} else if !slot.idleSince.IsZero() && (longest == nil || slot.idleSince.Before(longest.idleSince)) {
			longest = slot
		}
	}
	if free >= len(s.waiting) {
		return nil
	}
	return longest
}

func (s *Slots) wakeLongestIdle() {
	if next := s.nextToPark(); next != nil {
		next.wake()
	}
}

func (s *Slots) wakeWaiters() {
	for _, w := range s.waiting {
		w.wake()
	}
}
