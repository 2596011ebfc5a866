package store

import (
	"context"
	"database/sql"
)

const maxGroup = 64

// Tx is a write transaction.
type Tx struct {
	tx       *sql.Tx
	appended bool
}

// Exec runs a statement.
func (t *Tx) Exec(query string, args ...any) error {
	_, err := t.tx.Exec(query, args...)
	return err
}

// count runs a statement, and returns how many rows it changed.
func (t *Tx) count(query string, args ...any) (int64, error) {
	result, err := t.tx.Exec(query, args...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// QueryRow reads one row, and sees the transaction's own writes.
func (t *Tx) QueryRow(query string, args ...any) *sql.Row { return t.tx.QueryRow(query, args...) }

type job struct {
	write func(*Tx) error
	done  chan error
}

// Write runs write atomically and returns once it is on disk. Writes that wait together share one commit, and if one
// of them fails the rest run again: so write must be quick, and must change nothing but the database and its results.
func (s *Store) Write(ctx context.Context, write func(*Tx) error) error {
	j := &job{write, make(chan error, 1)}
	select {
	case s.jobs <- j:
		return s.noteDamage(<-j.done)
	case <-s.closing:
		return ErrClosed
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Exec is a Write of one statement.
func (s *Store) Exec(ctx context.Context, query string, args ...any) error {
	return s.Write(ctx, func(tx *Tx) error { return tx.Exec(query, args...) })
}

// Appended returns a channel that is closed when the next event has been committed. Take it before reading.
func (s *Store) Appended() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.appended
}

func (s *Store) writeLoop() {
	defer close(s.stopped)
	for {
		select {
		case <-s.closing:
			return
		case first := <-s.jobs:
			group := s.gather(first)
			err := s.commit(group)
			for _, j := range group {
				if err != nil && len(group) > 1 {
					j.done <- s.commit([]*job{j})
				} else {
					j.done <- err
				}
			}
		}
	}
}

func (s *Store) gather(first *job) []*job {
	group := []*job{first}
	for len(group) < maxGroup {
		select {
		case j := <-s.jobs:
			group = append(group, j)
		default:
			return group
		}
	}
	return group
}

func (s *Store) commit(group []*job) error {
	raw, err := s.writer.Begin()
	if err != nil {
		return err
	}
	tx := &Tx{tx: raw}
	for _, j := range group {
		if err := j.write(tx); err != nil {
			_ = raw.Rollback()
			return err
		}
	}
	if err := raw.Commit(); err != nil {
		return err
	}
	if tx.appended {
		s.mu.Lock()
		close(s.appended)
		s.appended = make(chan struct{})
		s.mu.Unlock()
	}
	return nil
}
