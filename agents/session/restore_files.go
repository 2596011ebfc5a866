package session

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"perch/agents"
	"perch/store"
)

// filesWrittenKey is a setting that a restore drops.
const filesWrittenKey = "files_written"

// RestoreFiles puts uploads back at the paths that agents were told, once after each restore. A backup holds only the
// database's copy of them. It gives no session a command.
func (m *Manager) RestoreFiles(ctx context.Context) error {
	var done bool
	if _, err := m.store.Setting(ctx, "", filesWrittenKey, &done); err != nil || done {
		return err
	}
	ids, err := store.Column[string](ctx, m.store, `SELECT DISTINCT session FROM blobs WHERE upload AND session NOT IN (
		SELECT session FROM deletions)`)
	for _, id := range ids {
		err = errors.Join(err, m.restoreFilesOf(ctx, id))
	}
	if err != nil {
		return err
	}
	return m.store.SetSetting(ctx, "", filesWrittenKey, true)
}

func (m *Manager) restoreFilesOf(ctx context.Context, id string) error {
	sent, err := store.Column[[]byte](ctx, m.store,
		`SELECT file.value FROM events, json_each(CAST(data AS TEXT), '$.prompt.attachments') AS file
		WHERE session = ? AND kind IN (?, ?)`, id, (*agents.TurnStarted)(nil).Kind(),
		(*agents.PromptSteered)(nil).Kind())
	if err != nil {
		return err
	}
	for _, document := range sent {
		var file agents.Attachment
		if err := json.Unmarshal(document, &file); err != nil {
			return err
		}
		data, err := m.Blob(ctx, id, file.Blob)
		if err != nil {
			return err
		}
		path := filepath.Join(m.filesDir(id), store.Hash(data)[:8], fileName(file.Name))
		if info, err := os.Stat(path); err == nil && info.Size() == int64(len(data)) {
			continue
		}
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, data, 0o600)); err != nil {
			return err
		}
	}
	return nil
}
