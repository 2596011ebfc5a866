package store

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// The kinds of backup in the data folder, with which their names begin.
const (
	BackupDaily    = "daily"
	BackupSchema   = "schema"
	BackupReplaced = "replaced"
)

// abandonedAfter is how long a copy may go unwritten before it counts as cut short.
const abandonedAfter = 10 * time.Minute

// KeptBackup is a backup that perch made by itself.
type KeptBackup struct {
	Name  string    `json:"name"`
	File  string    `json:"file" doc:"Its path on the machine."`
	Kind  string    `json:"kind" enum:"daily,schema,replaced" doc:"schema is from before an upgrade, and replaced from before a restore."`
	At    time.Time `json:"at"`
	Bytes int64     `json:"bytes"`
}

func backupDir(path string) string { return filepath.Join(filepath.Dir(path), "backups") }

// BackupPath names a backup of the database at path.
func BackupPath(path, kind string, at time.Time) string {
	return filepath.Join(backupDir(path), kind+"-"+at.UTC().Format("20060102-150405.000")+".db")
}

// Backups lists the backups in the data folder of the database at path, the newest first.
func Backups(path string) ([]KeptBackup, error) {
	backups := []KeptBackup{}
	entries, err := os.ReadDir(backupDir(path))
	if errors.Is(err, fs.ErrNotExist) {
		return backups, nil
	}
	for _, entry := range entries {
		name := entry.Name()
		kind, _, _ := strings.Cut(name, "-")
		if filepath.Ext(name) != ".db" || kind != BackupDaily && kind != BackupSchema && kind != BackupReplaced {
			continue
		}
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() {
			file := filepath.Join(backupDir(path), name)
			backups = append(backups, KeptBackup{name, file, kind, info.ModTime().UTC(), info.Size()})
		}
	}
	slices.Reverse(backups)
	slices.SortStableFunc(backups, func(a, b KeptBackup) int { return b.At.Compare(a.At) })
	return backups, err
}

// RemoveBackup deletes one of Backups by its name, or returns ErrNotFound.
func RemoveBackup(path, name string) error {
	backups, err := Backups(path)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(backups, func(b KeptBackup) bool { return b.Name == name })
	if i < 0 {
		return ErrNotFound
	}
	return removeAny(backups[i].File+"-wal", backups[i].File+"-shm", backups[i].File)
}

// OwnBackups lists this database's backups of one kind, the newest first.
func (s *Store) OwnBackups(ctx context.Context, kind string) ([]KeptBackup, error) {
	return ownBackups(ctx, s.path, kind, s.name)
}

// ownBackups lists the backups of one kind that are of the named database. perch deletes no other by itself.
func ownBackups(ctx context.Context, path, kind, name string) ([]KeptBackup, error) {
	backups, err := Backups(path)
	return slices.DeleteFunc(backups, func(b KeptBackup) bool {
		return b.Kind != kind || !isBackupOf(ctx, b.File, name)
	}), err
}

// isBackupOf takes a database from before schema 8 for a backup, since those have no mark.
func isBackupOf(ctx context.Context, file, name string) bool {
	id, err := identify(ctx, file)
	return err == nil && id.name == name && (id.backup || !id.named)
}

// removeAny removes those of some files that exist.
func removeAny(files ...string) error {
	for _, file := range files {
		if err := os.Remove(file); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// RemoveAbandoned deletes the copies in a folder that a crash has cut short.
func RemoveAbandoned(dir string) {
	entries, _ := os.ReadDir(dir) // the next backup tries again
	for _, entry := range entries {
		partial, _ := filepath.Match(partialPattern+"*", entry.Name())
		if info, err := entry.Info(); partial && err == nil && time.Since(info.ModTime()) > abandonedAfter {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}
