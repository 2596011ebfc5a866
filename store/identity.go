package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	epochKey    = "epoch"
	databaseKey = "database"  // the name that a database shares with its backups
	backupKey   = "backup_of" // in a backup, the epoch in which it was made
)

// Reasons to refuse the file in a database's place, besides ErrForeign and ErrNewer.
var (
	ErrLost   = errors.New("it is empty or missing, but this data folder has had a database")
	ErrOther  = errors.New("it is the database of another data folder")
	ErrBackup = errors.New("it is a backup that was copied into place, and may grant what has since been withdrawn")
)

// traces are the entries of a data folder that only a server with a database makes.
var traces = []string{"accounts", "backups", "files", "history.db", "runs", "snapshots", "worktrees"}

// identity says which database a file holds.
type identity struct {
	name, epoch string
	named       bool // if not, it is from before schema 8, and its epoch stands in for its name
	backup      bool
}

// identify fails with ErrLost for a database that has no schema yet.
func identify(ctx context.Context, path string) (id identity, err error) {
	if version, err := Schema(ctx, path); err != nil {
		return id, err
	} else if version == 0 {
		return id, ErrLost
	}
	db, err := connectReadOnly(path)
	if err != nil {
		return id, err
	}
	defer db.Close()
	return readIdentity(db)
}

func readIdentity(db *sql.DB) (id identity, err error) {
	const value = `coalesce((SELECT CAST(value AS TEXT) ->> '$' FROM settings WHERE session = '' AND key = ?), '')`
	var backupOf string
	err = db.QueryRow(`SELECT `+value+`, `+value+`, `+value, databaseKey, epochKey, backupKey).
		Scan(&id.name, &id.epoch, &backupOf)
	id.named, id.backup = id.name != "", backupOf == id.epoch
	if !id.named {
		id.name = id.epoch
	}
	return id, err
}

// NamePath is the file in which a data folder keeps the name of its database.
func NamePath(path string) string { return strings.TrimSuffix(path, ".db") + ".id" }

func expectedName(path string) string {
	content, _ := os.ReadFile(NamePath(path)) // missing until the first start
	return strings.TrimSpace(string(content))
}

func recordName(path, name string) error {
	if expectedName(path) == name {
		return nil
	}
	file, err := os.OpenFile(NamePath(path)+".new", os.O_CREATE|os.O_TRUNC|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(name + "\n")
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return move(file.Name(), NamePath(path))
}

// Check refuses, with the remedy, a file at path that is not its data folder's own database. It accepts none at all
// in a folder that never had one. It changes nothing.
func Check(ctx context.Context, path string) error {
	id, err := identify(ctx, path)
	expected := expectedName(path)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, ErrLost):
		if expected == "" && !hasTraces(path) {
			return nil
		}
		return withRemedy(path, ErrLost)
	case errors.Is(err, ErrForeign):
		return withRemedy(path, fmt.Errorf("%w, or it is damaged", err))
	case IsDamaged(err):
		return withRemedy(path, fmt.Errorf("it is damaged (%w)", err))
	case err != nil:
		return err
	case id.backup:
		return fmt.Errorf("%w. To use it, run `perch restore %s`", ErrBackup, path)
	case id.named && expected != "" && id.name != expected:
		return fmt.Errorf("%w. To use it here, run `perch restore %s`", withRemedy(path, ErrOther), path)
	}
	return nil
}

func hasTraces(path string) bool {
	return slices.ContainsFunc(traces, func(name string) bool {
		_, err := os.Lstat(filepath.Join(filepath.Dir(path), name))
		return err == nil
	})
}

func withRemedy(path string, cause error) error {
	remedy := "Bring back a backup with `perch restore FILE`"
	backups, _ := Backups(path) // without them, the remedy is only less exact
	if i := slices.IndexFunc(backups, func(b KeptBackup) bool { return b.Kind != BackupReplaced }); i >= 0 {
		remedy = fmt.Sprintf("Bring back the newest backup, of %s, with `perch restore %s`",
			backups[i].At.Local().Format("2 Jan 2006 15:04"), backups[i].File)
	}
	return fmt.Errorf("%w. Nothing was changed. %s, or start with no sessions with `perch restore --empty`", cause,
		remedy)
}
