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
	"strings"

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
	db, err := connectReadOnly(path)
	if err != nil {
		return 0, err
	}
	defer db.Close()
	var tables, ours int
	err = db.QueryRowContext(ctx, `SELECT count(*), count(*) FILTER (WHERE name = ?) FROM sqlite_schema`, goose.DefaultTablename).Scan(&tables, &ours)
	if e, ok := errors.AsType[sqlite3.Error](err); ok && e.Code == sqlite3.ErrNotADB || tables > 0 && ours == 0 {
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
		err = fmt.Errorf("%w (its schema is %d, and this version knows %d) and is left untouched; update perch, or `perch restore` an older backup",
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
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	version, err := knownSchema(ctx, path)
	if errors.Is(err, ErrForeign) {
		return fmt.Errorf("%w, or it is damaged; `perch restore` a backup, or move it away to start afresh", err)
	} else if err != nil {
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
	name := fmt.Sprintf("schema-%04d.db", version)
	if err := Backup(ctx, path, filepath.Join(dir, name)); err != nil {
		return err
	}
	entries, err := os.ReadDir(dir)
	others := slices.DeleteFunc(entries, func(e fs.DirEntry) bool {
		return e.Name() == name || !strings.HasPrefix(e.Name(), "schema-") || filepath.Ext(e.Name()) != ".db"
	})
	for _, old := range others[:max(0, len(others)-(keptSchemas-1))] {
		err = errors.Join(err, os.Remove(filepath.Join(dir, old.Name())))
	}
	return err
}
