package classic

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"

	"github.com/mattn/go-sqlite3"

	"perch/agents"
	"perch/store"
)

// source is an agent-ui-server database, read as of one moment even if that server is running.
type source struct {
	path     string
	db       *sql.DB
	tx       *sql.Tx
	sessions []map[string]string
	// rows lists each session's scrollback, since the file may have no index for that.
	rows map[string][]int64
}

func openSource(ctx context.Context, path string) (*source, error) {
	if !filepath.IsAbs(path) {
		return nil, unreadable(path, "that is not a full path")
	}
	if info, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil, unreadable(path, "there is no such file")
	} else if err != nil {
		return nil, unreadable(path, errors.Unwrap(err))
	} else if !info.Mode().IsRegular() {
		return nil, unreadable(path, "it is not a file")
	}
	if version, _ := store.Schema(ctx, path); version > 0 {
		return nil, &agents.Problem{
			Code: agents.CodeInvalid, Detail: path + " is a database of perch itself.",
			Remedy: "Use `perch restore` for a backup.",
		}
	}
	s, err := readSource(ctx, path, "mode=ro")
	// In a folder that cannot be written, SQLite reads a file in WAL mode only on the promise that nothing changes it.
	if e, ok := errors.AsType[sqlite3.Error](err); ok &&
		(e.Code == sqlite3.ErrReadonly || e.Code == sqlite3.ErrCantOpen) {
		if _, missing := os.Stat(path + "-wal"); missing != nil {
			s, err = readSource(ctx, path, "mode=ro&immutable=1")
		}
	}
	if err != nil {
		return nil, unreadable(path, err)
	}
	return s, nil
}

func unreadable(path string, cause any) error {
	return &agents.Problem{Code: agents.CodeInvalid,
		Detail: fmt.Sprintf("%s cannot be read as a database of agent-ui-server: %v.", path, cause),
		Remedy: "Name the sessions.db in that server's folder."}
}

func readSource(ctx context.Context, path, options string) (_ *source, err error) {
	s := &source{path: path, rows: map[string][]int64{}}
	if s.db, err = sql.Open("sqlite3", (&url.URL{Scheme: "file", Path: path, RawQuery: options}).String()); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			s.close()
		}
	}()
	if s.tx, err = s.db.BeginTx(ctx, nil); err != nil {
		return nil, err
	}
	// Naming columns besides the star makes a file without them fail.
	if err := s.each(`SELECT id, name, working_dir, * FROM sessions`, func(rows *sql.Rows) error {
		row, err := scanByName(rows)
		s.sessions = append(s.sessions, row)
		return err
	}); err != nil {
		return nil, err
	}
	return s, s.each(`SELECT rowid, coalesce(session_id, '') FROM scrollback ORDER BY rowid`,
		func(rows *sql.Rows) error {
			var number int64
			var id string
			err := rows.Scan(&number, &id)
			s.rows[id] = append(s.rows[id], number)
			return err
		})
}

func (s *source) close() {
	if s.tx != nil {
		_ = s.tx.Rollback()
	}
	s.db.Close()
}

func (s *source) each(query string, scan func(*sql.Rows) error) error {
	rows, err := s.tx.Query(query)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

func scanByName(rows *sql.Rows) (map[string]string, error) {
	names, err := rows.Columns()
	if err != nil {
		return nil, err
	}
	values := make([]any, len(names))
	for i := range values {
		values[i] = new(sql.NullString)
	}
	err = rows.Scan(values...)
	row := map[string]string{}
	for i, name := range names {
		row[name] = values[i].(*sql.NullString).String
	}
	return row, err
}

// scrollback passes a session's rows to add, in order.
func (s *source) scrollback(ctx context.Context, id string, add func(at, kind, payload string)) error {
	read, err := s.tx.PrepareContext(ctx, `SELECT ts, type, payload FROM scrollback WHERE rowid = ?`)
	if err != nil {
		return unreadable(s.path, err)
	}
	defer read.Close()
	for _, number := range s.rows[id] {
		var at, kind, payload sql.NullString
		if err := read.QueryRow(number).Scan(&at, &kind, &payload); err != nil {
			return unreadable(s.path, err)
		}
		add(at.String, kind.String, payload.String)
	}
	return nil
}
