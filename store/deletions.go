package store

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"
)

// What one write of a deletion does at most, and so how long another session's commit waits behind it. A blob that is
// larger goes in a write of its own.
const (
	batchBytes = 1 << 20
	batchRows  = 500
	batchPages = 256
)

// logRetry is the wait for a reader, such as a backup, to let go of the write-ahead log.
const logRetry = 100 * time.Millisecond

// DeleteSession removes a session at once, and leaves its events and blobs to Purge. run is its live run, if any. A
// feature's table goes with it by referencing sessions ON DELETE CASCADE.
func (t *Tx) DeleteSession(id, run string) error {
	for _, statement := range []string{
		`DELETE FROM settings WHERE session = ?`,
		`UPDATE commands SET reply = CAST('{}' AS BLOB) WHERE session = ?`,
		`DELETE FROM sessions WHERE id = ?`,
	} {
		if err := t.Exec(statement, id); err != nil {
			return err
		}
	}
	return t.Exec(`INSERT OR REPLACE INTO deletions VALUES (?, ?)`, id, run)
}

// Deletions returns the deleted sessions that await Purge.
func (s *Store) Deletions(ctx context.Context) ([]string, error) {
	return Column[string](ctx, s, `SELECT session FROM deletions`)
}

// DeletedRun returns the live run of a session that awaits Purge, or ErrNotFound.
func (s *Store) DeletedRun(ctx context.Context, id string) (run string, err error) {
	err = s.QueryRow(ctx, `SELECT run FROM deletions WHERE session = ?`, id).Scan(&run)
	return run, err
}

// Purge removes a deleted session's events and blobs in small writes. Its id must not be used again before that ends.
func (s *Store) Purge(ctx context.Context, id string) error {
	for _, table := range []string{"events", "blobs"} {
		statement := `DELETE FROM ` + table + ` WHERE rowid IN (SELECT id FROM (
			SELECT id, size, sum(size) OVER (ORDER BY id) AS total FROM (
				SELECT rowid AS id, length(data) AS size FROM ` + table + ` WHERE session = ? LIMIT ?))
			WHERE total <= ? OR total = size)`
		for rows := int64(1); rows > 0; {
			err := s.Write(ctx, func(tx *Tx) (err error) {
				rows, err = tx.count(statement, id, batchRows, batchBytes)
				return err
			})
			if err != nil {
				return err
			}
		}
	}
	return s.Exec(ctx, `DELETE FROM deletions WHERE session = ?`, id)
}

// Reclaim gives the database's free pages back to the disk in small writes, and then empties the write-ahead log,
// which holds older copies of pages. It waits for readers of the log without making any write wait.
func (s *Store) Reclaim(ctx context.Context) error {
	for pages := batchPages; pages == batchPages; {
		err := s.Write(ctx, func(tx *Tx) (err error) {
			pages, err = tx.freePages()
			return err
		})
		if err != nil {
			return err
		}
	}
	for {
		if emptied, err := s.emptyLog(); emptied || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(logRetry):
		}
	}
}

// freePages cuts up to a batch of pages off the file. SQLite frees one for each row that is read.
func (t *Tx) freePages() (pages int, err error) {
	rows, err := t.tx.Query(fmt.Sprintf(`PRAGMA incremental_vacuum(%d)`, batchPages))
	if err != nil {
		return 0, err
	}
	defer rows.Close()
	for rows.Next() {
		pages++
	}
	return pages, rows.Err()
}

// emptyLog takes the writer's connection between two commits, and so gives up almost at once on a reader.
func (s *Store) emptyLog() (emptied bool, err error) {
	ctx := context.Background()
	conn, err := s.writer.Conn(ctx)
	if err != nil {
		return false, err
	}
	defer conn.Close()
	if _, err := conn.ExecContext(ctx, `PRAGMA busy_timeout = 3`); err != nil {
		return false, err
	}
	var busy, frames, copied int
	err = conn.QueryRowContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`).Scan(&busy, &frames, &copied)
	_, resetErr := conn.ExecContext(ctx, `PRAGMA busy_timeout = `+busyTimeout)
	return busy == 0, errors.Join(err, resetErr)
}

// allowShrinking rebuilds, once, a database that was made without the means to give pages back. Without the room for
// that it stays as it is, and the next start tries again.
func (s *Store) allowShrinking(ctx context.Context) {
	const incremental = 2
	var mode int
	err := s.writer.QueryRowContext(ctx, `PRAGMA auto_vacuum`).Scan(&mode)
	if err == nil && mode != incremental {
		_, err = s.writer.ExecContext(ctx, `PRAGMA auto_vacuum = INCREMENTAL; VACUUM; PRAGMA wal_checkpoint(TRUNCATE)`)
	}
	if err != nil {
		slog.Warn("the database could not be rebuilt, so deleting will not shrink it yet", "err", err)
	}
}

// RunFinished reports whether a run is that of a deleted session, or a session's setting names it as its last.
func (s *Store) RunFinished(ctx context.Context, run, setting string) (finished bool, err error) {
	err = s.QueryRow(ctx, `SELECT EXISTS (SELECT 1 FROM deletions WHERE run = ?1)
		OR EXISTS (SELECT 1 FROM settings WHERE key = ?2 AND CAST(value AS TEXT) ->> '$' = ?1)`,
		run, setting).Scan(&finished)
	return finished, err
}
