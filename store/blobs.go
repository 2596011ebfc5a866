package store

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
)

// Hash names data by its content.
func Hash(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:16])
}

// PutBlob stores data for a session under its Hash. It stores nothing for a session that has no row.
func (t *Tx) PutBlob(session, id string, data []byte, upload bool) error {
	return t.Exec(`INSERT INTO blobs SELECT id, ?, ?, ? FROM sessions WHERE id = ? ON CONFLICT DO NOTHING`,
		id, upload, data, session)
}

// UploadedBytes is the size of all that was uploaded to a session, or ErrNotFound.
func (t *Tx) UploadedBytes(session string) (n int64, err error) {
	err = t.QueryRow(`SELECT (SELECT coalesce(sum(length(data)), 0) FROM blobs WHERE session = sessions.id AND upload)
		FROM sessions WHERE id = ?`, session).Scan(&n)
	return n, err
}

// Blob returns a session's blob, or ErrNotFound.
func (s *Store) Blob(ctx context.Context, session, id string) (data []byte, err error) {
	err = s.QueryRow(ctx, `SELECT data FROM blobs JOIN sessions ON sessions.id = session
		WHERE session = ? AND blobs.id = ?`, session, id).Scan(&data)
	return data, err
}

// BlobIDs lists a session's blobs.
func (s *Store) BlobIDs(ctx context.Context, session string) ([]string, error) {
	return Column[string](ctx, s, `SELECT id FROM blobs WHERE session = ?`, session)
}

// CopyBlobs gives one session some of another's blobs.
func (t *Tx) CopyBlobs(from, to string, ids []string) error {
	list, _ := json.Marshal(ids) // Strings always encode.
	return t.Exec(`INSERT OR IGNORE INTO blobs SELECT ?, id, upload, data FROM blobs
		WHERE session = ? AND id IN (SELECT value FROM json_each(?))`, to, from, string(list))
}

// SessionsWithUploads lists the ids of the sessions that have any.
func (s *Store) SessionsWithUploads(ctx context.Context) ([]string, error) {
	return Column[string](ctx, s,
		`SELECT DISTINCT session FROM blobs WHERE upload AND session NOT IN (SELECT session FROM deletions)`)
}

// Uploads lists those of a session's blobs that a person has uploaded.
func (s *Store) Uploads(ctx context.Context, session string) ([]string, error) {
	return Column[string](ctx, s, `SELECT id FROM blobs WHERE session = ? AND upload`, session)
}
