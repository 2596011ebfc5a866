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

// partialPattern names a copy that is still being written.
const partialPattern = ".perch-*.partial"

// Backup writes a consistent copy of the database at path to one private file, whether or not a server is using it.
// The file appears whole or not at all. It replaces an earlier backup of the same database, and nothing else.
func Backup(ctx context.Context, path, file string) error {
	if err := Check(ctx, path); err != nil {
		return fmt.Errorf("database %s: %w", path, err)
	}
	id, err := identify(ctx, path)
	if err != nil {
		return err
	}
	if err := checkReplaceable(ctx, path, file, id.name); err != nil {
		return err
	}
	return snapshot(ctx, path, file, func(db *sql.DB) error {
		_, err := db.ExecContext(ctx, `INSERT OR REPLACE INTO settings
			SELECT '', ?, value FROM settings WHERE session = '' AND key = ?`, backupKey, epochKey)
		return err
	})
}

// Copy is Backup for a caller that lets nothing use the database until it has kept the copy or dropped it. Unlike a
// backup, the copy can take the database's place with no restore.
func Copy(ctx context.Context, path, file string) error { return snapshot(ctx, path, file, nil) }

func checkReplaceable(ctx context.Context, path, file, name string) error {
	target, err := os.Lstat(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	source, err := os.Stat(path)
	if err != nil {
		return err
	}
	if _, err := os.Stat(file + "-wal"); err == nil || os.SameFile(source, target) {
		return fmt.Errorf("%s is a database in use; name another file", file)
	}
	if !target.Mode().IsRegular() || !isBackupOf(ctx, file, name) {
		return fmt.Errorf("%s exists and is not a backup of this database; name a new file", file)
	}
	return nil
}

// snapshot copies a database to a file, which appears only after adjust, if there is one, has worked on the copy.
func snapshot(ctx context.Context, path, file string, adjust func(*sql.DB) error) error {
	db, err := connectReadOnly(path)
	if err != nil {
		return err
	}
	defer db.Close()
	return copyTo(ctx, db, file, adjust)
}

func copyTo(ctx context.Context, db *sql.DB, file string, adjust func(*sql.DB) error) error {
	partial, err := os.CreateTemp(filepath.Dir(file), partialPattern)
	if err != nil {
		return fmt.Errorf("cannot write in %s: %w", filepath.Dir(file), errors.Unwrap(err))
	}
	defer os.Remove(partial.Name())
	defer partial.Close()
	name, err := filepath.Abs(partial.Name()) // SQLite takes a relative name that begins with "file:" for a URI
	if err != nil {
		return err
	}
	if _, err := db.ExecContext(ctx, `VACUUM INTO ?`, name); err != nil {
		return err
	}
	if adjust != nil {
		copied := connect(name, "_foreign_keys=on&_secure_delete=on", 1)
		if err := errors.Join(adjust(copied), copied.Close()); err != nil {
			return err
		}
	}
	if err := partial.Sync(); err != nil {
		return err
	}
	return move(name, file)
}

// move renames a file, durably.
func move(from, to string) error {
	if err := os.Rename(from, to); err != nil {
		return err
	}
	dir, err := os.Open(filepath.Dir(to))
	if err != nil {
		return err
	}
	defer dir.Close()
	_ = dir.Sync() // some file systems cannot sync a folder
	return nil
}

func connectReadOnly(path string) (*sql.DB, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(path); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() {
		return nil, ErrForeign
	}
	return connect(path, "mode=ro", 1), nil
}

// OpenReadOnly opens a database that a server may be using. It migrates nothing, and every write fails with ErrClosed.
func OpenReadOnly(ctx context.Context, path string) (s *Store, release func(), err error) {
	if version, err := knownSchema(ctx, path); err != nil {
		return nil, nil, err
	} else if version == 0 {
		return nil, nil, withRemedy(path, ErrLost)
	}
	db, err := connectReadOnly(path)
	if err != nil {
		return nil, nil, err
	}
	s = &Store{reader: db, closing: make(chan struct{})}
	close(s.closing)
	if _, err := s.Setting(ctx, "", epochKey, &s.epoch); err != nil {
		return nil, nil, errors.Join(err, db.Close())
	}
	return s, func() { db.Close() }, nil
}
