// Package store is perch's SQLite database: migrations, transactions and the event log.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/mattn/go-sqlite3"
)

var (
	// ErrNotFound is returned for a row that does not exist.
	ErrNotFound = sql.ErrNoRows
	// ErrClosed is returned for a write after Close.
	ErrClosed = errors.New("the database is closed")
)

// busyTimeout is how many milliseconds a connection waits for another's lock.
const busyTimeout = "10000"

// Store is an open database. It has one writer and any number of readers.
type Store struct {
	reader *sql.DB
	writer *sql.DB
	path   string
	identity

	secrets *Secrets
	damaged atomic.Bool

	jobs    chan *job
	closing chan struct{}
	stopped chan struct{}

	mu       sync.Mutex
	appended chan struct{}
}

// Open opens or creates the database at path and brings its schema up to date. It refuses what Check does.
func Open(ctx context.Context, path string) (*Store, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	const writing = "_auto_vacuum=incremental&_journal_mode=WAL&_synchronous=FULL&_foreign_keys=on&_secure_delete=on"
	s := &Store{
		path:   path,
		writer: connect(path, writing+"&_txlock=immediate", 1),
		reader: connect(path, "_query_only=on", 4),
		jobs:   make(chan *job), closing: make(chan struct{}), stopped: make(chan struct{}),
		appended: make(chan struct{}),
	}
	go s.writeLoop()
	err = s.migrateWithSecrets(ctx, path)
	if err == nil {
		s.allowShrinking(ctx)
		err = s.openReaders(ctx)
	}
	if err == nil {
		s.identity, err = readIdentity(s.reader)
	}
	if err == nil {
		err = recordName(path, s.name)
	}
	if err != nil {
		_ = s.Close()
		return nil, fmt.Errorf("database %s: %w", path, err)
	}
	return s, nil
}

func connect(path, options string, connections int) *sql.DB {
	dsn := url.URL{
		Scheme: "file", Path: path, RawQuery: "_busy_timeout=" + busyTimeout + "&_stmt_cache_size=48&" + options,
	}
	db, _ := sql.Open("sqlite3", dsn.String()) // it fails only for an unknown driver
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	return db
}

// openReaders fills the pool, so that no read waits for a connection to be opened and the files held stay the same.
func (s *Store) openReaders(ctx context.Context) error {
	for range s.reader.Stats().MaxOpenConnections {
		conn, err := s.reader.Conn(ctx)
		if err != nil {
			return err
		}
		defer conn.Close()
	}
	return nil
}

// Close finishes the writes under way and closes the database.
func (s *Store) Close() error {
	close(s.closing)
	<-s.stopped
	return errors.Join(s.reader.Close(), s.writer.Close())
}

// Path is the database's file.
func (s *Store) Path() string { return s.path }

// Epoch names this database's history. A restore changes it, which voids every cursor.
func (s *Store) Epoch() string { return s.epoch }

// QueryRow reads one row of committed data.
func (s *Store) QueryRow(ctx context.Context, query string, args ...any) *sql.Row {
	return s.reader.QueryRowContext(uncancelled(ctx), query, args...)
}

// Query reads committed data, and calls each for every row until it returns false or an error. each must not read
// from the store: it holds one of few connections.
func (s *Store) Query(ctx context.Context, each func(*sql.Rows) (bool, error), query string, args ...any) error {
	rows, err := s.reader.QueryContext(uncancelled(ctx), query, args...)
	if err != nil {
		return s.noteDamage(err)
	}
	defer rows.Close()
	for rows.Next() {
		if more, err := each(rows); err != nil || !more {
			return err
		}
	}
	return s.noteDamage(rows.Err())
}

// Column reads a query of one column. The result is never nil.
func Column[T any](ctx context.Context, s *Store, query string, args ...any) ([]T, error) {
	values := []T{}
	err := s.Query(ctx, func(rows *sql.Rows) (bool, error) {
		var v T
		err := rows.Scan(&v)
		values = append(values, v)
		return true, err
	}, query, args...)
	return values, err
}

// uncancelled spares the driver the work of watching a context for every row. Every query here is short.
func uncancelled(ctx context.Context) context.Context { return context.WithoutCancel(ctx) }

// IsFull reports whether a write failed for lack of disk space.
func IsFull(err error) bool {
	if e, ok := errors.AsType[sqlite3.Error](err); ok {
		return e.Code == sqlite3.ErrFull || e.SystemErrno == syscall.ENOSPC || e.SystemErrno == syscall.EDQUOT
	}
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
}
