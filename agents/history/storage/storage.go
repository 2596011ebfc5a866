// Package storage reads a conversation's raw records from where its agent keeps them: in files or in a database.
package storage

import (
	"database/sql"
	"errors"
	"hash/crc32"
	"slices"

	"perch/agents/archive"
)

// End is a position after every record.
const End = 1 << 50

type eachRecord = func(position int64, record []byte) bool

// Source is one conversation's records. A position is an offset in a file, or a row's number in a database.
type Source interface {
	// Forward and Backward are as in package archive.
	Forward(from int64, each eachRecord) (next int64, err error)
	Backward(until int64, each eachRecord) error
	Seal(position int64) int64
	Close() error
}

// File is a conversation in files of lines.
type File struct{ *archive.Chain }

func (f File) Forward(from int64, each eachRecord) (int64, error) {
	return archive.Forward(f, from, each)
}

func (f File) Backward(until int64, each eachRecord) error {
	size, err := f.Size()
	if err == nil {
		_, err = archive.Backward(f, min(until, size), each)
	}
	return err
}

func (f File) Seal(position int64) int64 { return archive.Seal(f, position) }

// Database is a session in OpenCode's database.
type Database struct {
	*sql.DB
	id string
	// Until is the position of the first message that was undone. OpenCode keeps those until the next prompt.
	Until int64
}

// OpenDatabase opens one session of the database at path.
func OpenDatabase(path, id string) (Database, error) {
	db, err := archive.OpenDatabase(path)
	d := Database{db, id, End}
	if err == nil {
		_ = db.QueryRow(databaseUndone, id).Scan(&d.Until) // if there is one
	}
	return d, err
}

const (
	SessionsQuery = `SELECT id, directory, title, max(time_updated,
  coalesce((SELECT time_updated FROM message WHERE session_id = s.id ORDER BY time_created DESC LIMIT 1), 0))
FROM session s WHERE parent_id IS NULL`
	// An undo counts as a prompt.
	PromptsQuery = `SELECT s.id, max(m.time_created) FROM session s CROSS JOIN message m ON m.session_id = s.id
WHERE s.parent_id IS NULL AND s.directory IN (?1, ?2) AND m.time_created >= ?3
AND m.data ->> '$.role' = 'user' GROUP BY 1
UNION ALL SELECT id, time_updated FROM session
WHERE parent_id IS NULL AND directory IN (?1, ?2) AND time_updated >= ?3 AND revert IS NOT NULL ORDER BY 2 DESC`
	databaseUndone = `SELECT m.rowid + (s.revert ->> '$.partID' IS NOT NULL)
FROM session s JOIN message m ON m.id = s.revert ->> '$.messageID' WHERE s.id = ?`
	databaseRecord = `SELECT json_object('id', id, 'info', json(data), 'parts',
  json((SELECT json_group_array(json(data)) FROM (SELECT data FROM part WHERE message_id = m.id ORDER BY id)))),
  data ->> '$.time.completed' IS NOT NULL
FROM message m WHERE rowid = ?`
)

func (d Database) positions(from, until int64) (all []int64, err error) {
	rows, err := d.Query(
		`SELECT rowid FROM message WHERE session_id = ? AND +rowid >= ? AND +rowid < ? ORDER BY +rowid`,
		d.id, from, min(until, d.Until))
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var position int64
		if err := rows.Scan(&position); err != nil {
			return all, err
		}
		all = append(all, position)
	}
	return all, rows.Err()
}

// record is empty for a message that has just been removed.
func (d Database) record(position int64) (record []byte, finished bool, err error) {
	if err = d.QueryRow(databaseRecord, position).Scan(&record, &finished); errors.Is(err, sql.ErrNoRows) {
		return []byte("{}"), true, nil
	}
	return record, finished, err
}

// Forward leaves a last message that is still being written, as it would a torn line.
func (d Database) Forward(from int64, each eachRecord) (int64, error) {
	all, err := d.positions(from, End)
	for i, position := range all {
		record, finished, err := d.record(position)
		if err != nil || !finished && i == len(all)-1 || !each(position, record) {
			return from, err
		}
		from = position + 1
	}
	return from, err
}

func (d Database) Backward(until int64, each eachRecord) error {
	all, err := d.positions(0, until)
	for _, position := range slices.Backward(all) {
		if record, _, err := d.record(position); err != nil || !each(position, record) {
			return err
		}
	}
	return err
}

// Seal is the empty one for a row that is missing or undone.
func (d Database) Seal(position int64) int64 {
	var id []byte
	_ = d.QueryRow(`SELECT id FROM message WHERE rowid = ? AND rowid < ?`, position-1, d.Until).Scan(&id)
	return int64(crc32.ChecksumIEEE(id))
}
