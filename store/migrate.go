package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/mattn/go-sqlite3"
	"github.com/pressly/goose/v3"
)

//go:embed migrations/*.sql
var migrations embed.FS

// keptSchemas is how many automatic backups stay. There is one for each schema, so a migration that keeps failing
// pushes none out.
const keptSchemas = 3

var (
	// ErrNewer is returned for a database whose schema this binary does not know.
	ErrNewer = errors.New("it was written by a newer perch")
	// ErrForeign is returned for a file that perch did not write.
	ErrForeign = errors.New("it is not a perch database")
)

// SchemaVersion is the schema that this binary writes.
func SchemaVersion() (version int64) {
	files, _ := migrations.ReadDir("migrations") // embedded
	for _, file := range files {
		number, _ := goose.NumericComponent(file.Name()) // goose refuses a bad name at every Open
		version = max(version, number)
	}
	return version
}

// Schema returns the schema of the database at path, or 0 if it is empty. It changes nothing.
func Schema(ctx context.Context, path string) (version int64, err error) {
	// SQLite would delete the write-ahead log of an empty file.
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() == 0 {
		return 0, nil
	}
	db, err := connectReadOnly(path)
	if err != nil {
		return 0, err
	}
	defer db.Close()
	// Other programs use goose too.
	var tables, ours int
	err = db.QueryRowContext(ctx, `SELECT count(*) FILTER (WHERE name NOT IN (?1, 'sqlite_sequence')),
		count(*) FILTER (WHERE name IN (?1, 'sessions_by_rev', 'writes', 'settings')) FROM sqlite_schema`,
		goose.DefaultTablename).Scan(&tables, &ours)
	if e, ok := errors.AsType[sqlite3.Error](err); ok && e.Code == sqlite3.ErrNotADB || tables > 0 && ours < 4 {
		return 0, ErrForeign
	}
	if err != nil || tables == 0 {
		return 0, err
	}
	err = db.QueryRowContext(ctx, `SELECT coalesce(max(version_id), 0) FROM `+goose.DefaultTablename).Scan(&version)
	return version, err
}

// knownSchema is Schema, but refuses one that is newer than this binary's.
func knownSchema(ctx context.Context, path string) (int64, error) {
	version, err := Schema(ctx, path)
	if err == nil && version > SchemaVersion() {
		err = fmt.Errorf(
			"%w (its schema is %d, and this version knows %d) and is left untouched; update perch, or `perch "+
				"restore` an older backup",
			ErrNewer, version, SchemaVersion())
	}
	return version, err
}

// migrate readies the file at path, to which db has not connected yet: it completes a staged restore, then brings the
// schema up to date after a backup.
func migrate(ctx context.Context, db *sql.DB, path string) error {
	if err := completeRestore(path); err != nil {
		return err
	}
	if err := Check(ctx, path); err != nil {
		return err
	}
	// SQLite would create it readable by all, and gives its side files the same mode.
	if f, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		f.Close()
	}
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	version, err := knownSchema(ctx, path)
	if err != nil {
		return err
	}
	return upgrade(ctx, db, path, files, version, SchemaVersion())
}

func upgrade(ctx context.Context, db *sql.DB, path string, files fs.FS, from, to int64) error {
	if from > 0 && from < to {
		if err := backUpSchema(ctx, path, from); err != nil {
			return fmt.Errorf("it was not upgraded, since the backup before that failed: %w", err)
		}
	}
	return applyMigrations(ctx, db, files)
}

func applyMigrations(ctx context.Context, db *sql.DB, files fs.FS) error {
	provider, err := goose.NewProvider(goose.DialectSQLite3, db, files)
	if err != nil {
		return err
	}
	_, err = provider.Up(ctx)
	return err
}

func backUpSchema(ctx context.Context, path string, version int64) error {
	dir := backupDir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	id, err := identify(ctx, path)
	if err != nil {
		return err
	}
	file := filepath.Join(dir, fmt.Sprintf("%s-%04d.db", BackupSchema, version))
	if _, err := os.Stat(file); err == nil && !isBackupOf(ctx, file, id.name) {
		if err := move(file, BackupPath(path, BackupReplaced, time.Now())); err != nil {
			return err
		}
	}
	if err := Backup(ctx, path, file); err != nil {
		return err
	}
	own, err := ownBackups(ctx, path, BackupSchema, id.name)
	others := slices.DeleteFunc(own, func(b KeptBackup) bool { return b.File == file })
	for _, old := range others[min(len(others), keptSchemas-1):] {
		err = errors.Join(err, os.Remove(old.File))
	}
	return err
}
