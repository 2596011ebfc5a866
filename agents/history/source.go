package history

import (
	"database/sql"
	"errors"
	"hash/crc32"
	"slices"

	"perch/agents/archive"
)

type eachRecord = func(position int64, record []byte) bool

// source is one conversation's records. A position is an offset in a file, or a row's number in a database.
type source interface {
	// forward and backward are as in package archive.
	forward(from int64, each eachRecord) (next int64, err error)
	backward(until int64, each eachRecord) error
	seal(position int64) int64
	Close() error
}

type fileSource struct{ *archive.Chain }

func (f fileSource) forward(from int64, each eachRecord) (int64, error) {
	return archive.Forward(f, from, each)
}

func (f fileSource) backward(until int64, each eachRecord) error {
	size, err := f.Size()
	if err == nil {
		_, err = archive.Backward(f, min(until, size), each)
	}
	return err
}

func (f fileSource) seal(position int64) int64 { return archive.Seal(f, position) }

// databaseSource is a session in OpenCode's database.
type databaseSource struct {
	*sql.DB
	id string
	// end is the position of the first message that was undone. OpenCode keeps those until the next prompt.
	end int64
}

func openDatabase(path, id string) (databaseSource, error) {
	db, err := archive.OpenDatabase(path)
	d := databaseSource{db, id, theEnd}
	if err == nil {
		_ = db.QueryRow(databaseUndone, id).Scan(&d.end) // if there is one
	}
	return d, err
}

const (
	databaseSessions = `SELECT id, directory, title, max(time_updated,
  coalesce((SELECT time_updated FROM message WHERE session_id = s.id ORDER BY time_created DESC LIMIT 1), 0))
FROM session s WHERE parent_id IS NULL`
	// An undo counts as a prompt.
	databasePrompts = `SELECT s.id, max(m.time_created) FROM session s CROSS JOIN message m ON m.session_id = s.id
WHERE s.parent_id IS NULL AND s.directory IN (?1, ?2) AND m.time_created >= ?3 AND m.data ->> '$.role' = 'user' GROUP BY 1
UNION ALL SELECT id, time_updated FROM session
WHERE parent_id IS NULL AND directory IN (?1, ?2) AND time_updated >= ?3 AND revert IS NOT NULL ORDER BY 2 DESC`
	databaseUndone = `SELECT m.rowid + (s.revert ->> '$.partID' IS NOT NULL)
FROM session s JOIN message m ON m.id = s.revert ->> '$.messageID' WHERE s.id = ?`
	databaseRecord = `SELECT json_object('id', id, 'info', json(data), 'parts',
  json((SELECT json_group_array(json(data)) FROM (SELECT data FROM part WHERE message_id = m.id ORDER BY id)))),
  data ->> '$.time.completed' IS NOT NULL
FROM message m WHERE rowid = ?`
)

func (d databaseSource) positions(from, until int64) (all []int64, err error) {
	err = rows(d.DB, func(r *sql.Rows) error {
		all = append(all, 0)
		return r.Scan(&all[len(all)-1])
	}, `SELECT rowid FROM message WHERE session_id = ? AND +rowid >= ? AND +rowid < ? ORDER BY +rowid`, d.id,
		from, min(until, d.end))
	return all, err
}

// record is empty for a message that has just been removed.
func (d databaseSource) record(position int64) (record []byte, finished bool, err error) {
	if err = d.QueryRow(databaseRecord, position).Scan(&record, &finished); errors.Is(err, sql.ErrNoRows) {
		return []byte("{}"), true, nil
	}
	return record, finished, err
}

// forward leaves a last message that is still being written, as it would a torn line.
func (d databaseSource) forward(from int64, each eachRecord) (int64, error) {
	all, err := d.positions(from, theEnd)
	for i, position := range all {
		record, finished, err := d.record(position)
		if err != nil || !finished && i == len(all)-1 || !each(position, record) {
			return from, err
		}
		from = position + 1
	}
	return from, err
}

func (d databaseSource) backward(until int64, each eachRecord) error {
	all, err := d.positions(0, until)
	for _, position := range slices.Backward(all) {
		if record, _, err := d.record(position); err != nil || !each(position, record) {
			return err
		}
	}
	return err
}

// seal is the empty one for a row that is missing or undone.
func (d databaseSource) seal(position int64) int64 {
	var id []byte
	_ = d.QueryRow(`SELECT id FROM message WHERE rowid = ? AND rowid < ?`, position-1, d.end).Scan(&id)
	return int64(crc32.ChecksumIEEE(id))
}
