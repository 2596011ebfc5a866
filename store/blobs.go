package store

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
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
