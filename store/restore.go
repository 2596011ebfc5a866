package store

import (
	"cmp"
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
	Report   RestoreReport

	file string
}

// StageRestore checks a backup and prepares it, by the rules in restore_rules.go, to take the place of the database at
// path, which may be in use and is not touched.
func StageRestore(ctx context.Context, path, backup string) (Staged, error) {
	if version, err := knownSchema(ctx, backup); err != nil {
		return Staged{}, err
	} else if version == 0 {
		return Staged{}, ErrForeign
	}
	source, err := connectReadOnly(backup)
	if err != nil {
		return Staged{}, err
	}
	defer source.Close()
	return stage(ctx, path, source)
}

// StageEmpty is StageRestore of a database that holds nothing.
func StageEmpty(ctx context.Context, path string) (Staged, error) {
	source := connect("", "mode=memory", 1)
	defer source.Close()
	return stage(ctx, path, source)
}

func stage(ctx context.Context, path string, source *sql.DB) (Staged, error) {
	staged := Staged{file: stagedPath(path)}
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return staged, err
	}
	RemoveAbandoned(filepath.Dir(path))
	var replaced *sql.DB
	present, err := identify(ctx, path)
	if err == nil {
		if replaced, err = connectReadOnly(path); err != nil {
			return staged, err
		}
		defer replaced.Close()
	}
	name := cmp.Or(expectedName(path), present.name)
	// Copying reads every row and rebuilds every index, so a damaged backup fails here.
	err = copyTo(ctx, source, staged.file, func(db *sql.DB) error {
		if err := applyMigrations(ctx, db, files); err != nil {
			return err
		}
		if staged.Report, err = prepare(db, replaced, name); err != nil {
			return err
		}
		id, err := readIdentity(db)
		staged.Epoch = id.epoch
		return err
	})
	if err == nil {
		staged.Replaced, err = replacedPath(path)
	}
	return staged, err
}

// prepare applies the rules. A backup of any database but the named one becomes a new database, so that its backups
// replace those of neither.
func prepare(db, replaced *sql.DB, name string) (RestoreReport, error) {
	raw, err := db.Begin()
	if err != nil {
		return RestoreReport{}, err
	}
	tx := &Tx{tx: raw}
	report, err := applyRules(tx, replaced)
	if err == nil {
		err = tx.Exec(`UPDATE settings SET value = `+randomName+`
			WHERE session = '' AND key = ? AND CAST(value AS TEXT) ->> '$' != ?`, databaseKey, name)
	}
	if err != nil {
		return report, errors.Join(err, raw.Rollback())
	}
	return report, raw.Commit()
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
	return BackupPath(path, BackupReplaced, staged.ModTime()), nil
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
	if err := removeAny(path+"-wal", path+"-shm", NamePath(path)); err != nil {
		return err
	}
	if err := move(stagedPath(path), path); err != nil {
		return err
	}
	// This folds the log into the kept file. A damaged one stays as it is.
	db := connect(kept, "mode=rw&_journal_mode=DELETE", 1)
	_ = db.Ping()
	return db.Close()
}
