package eventlog

import (
	"context"
	"encoding/json"
	"errors"

	"perch/agents"
	"perch/store"
)

// filesWrittenKey is a setting that a restore drops.
const filesWrittenKey = "files_written"

// RestoreFiles puts uploads back at the paths that agents were told, once after each restore. A backup holds only the
// database's copy of them. It gives no session a command.
func (l *Log) RestoreFiles(ctx context.Context) error {
	var done bool
	if _, err := l.store.Setting(ctx, "", filesWrittenKey, &done); err != nil || done {
		return err
	}
	ids, err := l.store.SessionsWithUploads(ctx)
	for _, id := range ids {
		err = errors.Join(err, l.RestoreFilesOf(ctx, id))
	}
	if err != nil {
		return err
	}
	return l.store.SetSetting(ctx, "", filesWrittenKey, true)
}

// RestoreFilesOf writes the uploads of one session that its agent has been sent.
func (l *Log) RestoreFilesOf(ctx context.Context, id string) error {
	sent, err := l.store.Events(ctx,
		store.EventQuery{Session: id, Kinds: store.Kinds(&agents.TurnStarted{}, &agents.PromptSteered{})})
	for _, e := range sent {
		var event struct{ Prompt agents.Prompt }
		err = errors.Join(err, json.Unmarshal(e.Data, &event))
		for _, file := range event.Prompt.Attachments {
			data, failed := l.Blob(ctx, id, file.Blob)
			if failed == nil {
				_, failed = l.writeFile(id, file, data)
			}
			err = errors.Join(err, failed)
		}
	}
	return err
}
