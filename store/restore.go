package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Staged is a restore that the next Open completes.
type Staged struct {
	// Epoch is the restored database's. No database has had it before.
	Epoch string
	// Replaced is where the present database will be kept. perch never deletes that file.
	Replaced string

	file string
}

// StageRestore checks a backup and prepares it to take the place of the database at path, which may be in use and is
// not touched.
//
// A restore brings back rows that may since have been acted on or withdrawn. So whatever grants access or starts work
// unattended must store the Epoch that it was made in, and count as revoked or paused under any other.
func StageRestore(ctx context.Context, path, backup string) (Staged, error) {
	staged := Staged{file: stagedPath(path)}
	if version, err := knownSchema(ctx, backup); err != nil {
		return staged, err
	} else if version == 0 {
		return staged, ErrForeign
	}
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return staged, err
	}
	// Copying reads every row and rebuilds every index, so a damaged backup fails here.
	err = snapshot(ctx, backup, staged.file, func(db *sql.DB) error {
		if err := applyMigrations(ctx, db, files); err != nil {
			return err
		}
		return db.QueryRowContext(ctx, `UPDATE settings SET value = CAST(json_quote(lower(hex(randomblob(8)))) AS BLOB)
			WHERE session = '' AND key = 'epoch' RETURNING CAST(value AS TEXT) ->> '$'`).Scan(&staged.Epoch)
	})
	if err == nil {
		staged.Replaced, err = replacedPath(path)
	}
	return staged, err
}

// Pending reports whether the restore has yet to be completed.
func (s Staged) Pending() bool {
	_, err := os.Stat(s.file)
	return err == nil
}

// Cancel withdraws the restore. It fails if the restore has been completed.
func (s Staged) Cancel() error { return os.Remove(s.file) }

func stagedPath(path string) string { return path + ".restore" }

// replacedPath is named by the staged file's time, so that a restore cut short by a crash goes on under the same name.
func replacedPath(path string) (string, error) {
	staged, err := os.Stat(stagedPath(path))
	if err != nil {
		return "", err
	}
	return filepath.Join(backupDir(path), "replaced-"+staged.ModTime().UTC().Format("20060102-150405.000")+".db"), nil
}

// completeRestore swaps in the staged database, if there is one. The old one is moved rather than copied, since it
// may be too damaged to read. Every step can be repeated after a crash.
func completeRestore(path string) error {
	kept, err := replacedPath(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(kept), 0o700); err != nil {
		return err
	}
	for _, suffix := range []string{"-wal", ""} {
		if info, err := os.Stat(path + suffix); err == nil && info.Size() > 0 {
			if err := move(path+suffix, kept+suffix); err != nil {
				return fmt.Errorf("cannot set it aside for a restore: %w", err)
			}
		}
	}
	for _, suffix := range []string{"-wal", "-shm"} {
		if err := os.Remove(path + suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if err := move(stagedPath(path), path); err != nil {
		return err
	}
	// This folds the log into the kept file. A damaged one stays as it is.
	db := connect(kept, "mode=rw&_journal_mode=DELETE", 1)
	_ = db.Ping()
	return db.Close()
}
