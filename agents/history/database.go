package history

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"net/url"
	"os"

	"github.com/mattn/go-sqlite3"

	"perch/agents/history/fulltext"
)

// layout changes with the schema, the folding of words and the meaning of records. Another one is built afresh.
const layout = "3"

// A message's id begins with its time in seconds, so that the order of the word lists is that of time.
const (
	timeShift = 20
	schema    = `
CREATE TABLE progress (identity TEXT NOT NULL, cursor INTEGER NOT NULL, erased INTEGER NOT NULL);
CREATE TABLE transcripts (
  id TEXT PRIMARY KEY, agent TEXT, account TEXT, path TEXT, size INTEGER, modified INTEGER,
  title TEXT, title_rank INTEGER, dir TEXT, repository TEXT, active INTEGER,
  listed INTEGER, pending INTEGER, position INTEGER DEFAULT 0, seal INTEGER DEFAULT 0);
CREATE INDEX transcripts_listed ON transcripts (active, id) WHERE listed;
CREATE INDEX transcripts_pending ON transcripts (active) WHERE pending;
CREATE TABLE abandoned (source TEXT, start INTEGER, end INTEGER, PRIMARY KEY (source, end)) WITHOUT ROWID;
CREATE TABLE messages (id INTEGER PRIMARY KEY, source TEXT, in_session INTEGER, seq INTEGER, role TEXT, text TEXT);
CREATE INDEX messages_by_source ON messages (source, seq);
CREATE VIEW folded AS SELECT id AS rowid, fold(text) AS text FROM messages;
CREATE VIRTUAL TABLE words USING fts4(text, content="folded", order=desc, matchinfo=fts3);
CREATE TRIGGER forget BEFORE DELETE ON messages BEGIN DELETE FROM words WHERE docid = old.id; END;`
)

type connector struct{ path string }

func (connector) Driver() driver.Driver {
	return &sqlite3.SQLiteDriver{ConnectHook: func(c *sqlite3.SQLiteConn) error {
		return c.RegisterFunc("fold", fulltext.Fold, true)
	}}
}

func (c connector) Connect(context.Context) (driver.Conn, error) {
	dsn := url.URL{Scheme: "file", Path: c.path,
		RawQuery: "_busy_timeout=10000&_stmt_cache_size=24&_journal_mode=WAL&_synchronous=NORMAL" +
			"&_secure_delete=on&_txlock=immediate"}
	return c.Driver().Open(dsn.String())
}

// open starts afresh if the index is damaged, of another layout, or from before a restore.
func (s *Service) open(ctx context.Context) (err error) {
	if s.claims, err = s.allClaims(ctx); err != nil {
		return err
	}
	identity, found := layout+" "+s.Store.Epoch(), ""
	if _, err := os.Stat(s.Path); err == nil && !s.damaged.Load() {
		s.db = sql.OpenDB(connector{s.Path})
		if s.db.QueryRow(`SELECT identity, erased FROM progress`).Scan(&found, &s.erased) == nil && found == identity {
			return nil
		}
		_ = s.db.Close()
	}
	for _, suffix := range []string{"-wal", "-shm", ""} {
		_ = os.Remove(s.Path + suffix)
	}
	if err := os.WriteFile(s.Path, nil, 0o600); err != nil {
		return err
	}
	s.db = sql.OpenDB(connector{s.Path})
	if _, err = s.db.Exec(schema+`INSERT INTO progress VALUES (?, 0, 0)`, identity); err != nil {
		_ = s.db.Close()
	}
	return err
}

// batch is a transaction that keeps its first error.
type batch struct {
	tx  *sql.Tx
	err error
	// unworded is the messages that are not yet in the word lists. FTS4 writes a segment for each statement, so they
	// go in together.
	unworded []int64
}

func (s *Service) write(do func(*batch) error) error {
	tx, err := s.db.Begin()
	if err != nil {
		return err
	}
	b := &batch{tx: tx}
	err = do(b)
	b.word()
	if errors.Join(err, b.err) != nil {
		_ = tx.Rollback()
		return errors.Join(err, b.err)
	}
	return tx.Commit()
}

func (b *batch) exec(query string, args ...any) {
	if b.err == nil {
		_, b.err = b.tx.Exec(query, args...)
	}
}

// message is a prompt or a reply.
type message struct {
	source    string
	inSession bool
	seq, unix int64
	role      string
	text      string
}

func (b *batch) add(m message) {
	id := min(max(m.unix, 1), 1<<40) << timeShift
	if b.err == nil {
		b.err = b.tx.QueryRow(`SELECT coalesce(max(id) + 1, ?1) FROM messages WHERE id >= ?1 AND id < ?2`, id,
			id+1<<timeShift).Scan(&id)
	}
	b.exec(`INSERT OR IGNORE INTO messages VALUES (?, ?, ?, ?, ?, ?)`, id, m.source, m.inSession, m.seq, m.role, m.text)
	b.unworded = append(b.unworded, id)
}

func (b *batch) word() {
	if len(b.unworded) > 0 {
		ids, _ := json.Marshal(b.unworded)
		b.exec(
			`INSERT INTO words (docid, text) SELECT id, fold(text) FROM messages
			WHERE id IN (SELECT value FROM json_each(?)) ORDER BY id`, string(ids))
		b.unworded = b.unworded[:0]
	}
}

// remove deletes the messages of a source that meet a condition.
func (b *batch) remove(source, condition string, args ...any) {
	b.word()
	b.exec(`DELETE FROM messages WHERE source = ? AND `+condition, append([]any{source}, args...)...)
}

// forget removes what was read from a transcript.
func (b *batch) forget(id string) {
	b.remove(id, `NOT in_session`)
	b.exec(`DELETE FROM abandoned WHERE source = ?`, id)
}

// scrub rewrites the word lists, in which a deletion is otherwise only a mark, and empties the write-ahead log.
func (s *Service) scrub() error {
	if !s.erased {
		return nil
	}
	_, err := s.db.Exec(
		`INSERT INTO words (words) VALUES ('optimize'); UPDATE progress SET erased = 0;
		PRAGMA wal_checkpoint(TRUNCATE)`)
	s.erased = err != nil
	return err
}

// rows calls scan for each row of a query.
func rows(db *sql.DB, scan func(*sql.Rows) error, query string, args ...any) error {
	found, err := db.Query(query, args...)
	if err != nil {
		return err
	}
	defer found.Close()
	for found.Next() {
		if err := scan(found); err != nil {
			return err
		}
	}
	return found.Err()
}
