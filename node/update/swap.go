package update

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"perch/node"
	"perch/store"
)

// A snapshot's name ends with the checksum of the binary on trial. While one exists, a swap is undecided and no server
// has taken a command since it was made, so putting it back loses nothing.
const snapshotPrefix = "before-"

// Swap replaces a program whose server is stopped. It has one commit point, the rename of the binary: cut off before
// that, the old program finds its old database, and after it, the new one finds the new.
type Swap struct {
	Program, Staged string
	// Database is in the data folder.
	Database string
	Trial    Trial
}

// Run puts the staged binary on trial, and then keeps it or restores the database. The staged file is gone afterwards.
func (s Swap) Run(ctx context.Context) error {
	defer os.Remove(s.Staged)
	snapshot, err := s.snapshot(ctx)
	if err != nil {
		return fmt.Errorf("the database could not be copied first: %w", err)
	}
	if err = s.Trial.run(ctx, s.Staged, workDir(s.Database)); err == nil {
		Probation{s.Program, s.Database}.begin(ctx, s.Staged, snapshot)
		err = Replace(s.Staged, s.Program)
	}
	if err == nil {
		os.Remove(snapshot) // If this fails, Recover does it.
		return nil
	}
	lock, lockErr := node.Claim(filepath.Dir(s.Database))
	if lockErr != nil {
		return errors.Join(err, lockErr) // Whoever has the lock has called Recover.
	}
	defer lock.Close()
	return errors.Join(err, restore(snapshot, s.Database))
}

// Replace swaps a staged binary in with no trial.
func Replace(staged, program string) error {
	defer syncDir(filepath.Dir(program))
	return os.Rename(staged, program)
}

func workDir(database string) string { return filepath.Join(filepath.Dir(database), "update") }

func (s Swap) snapshot(ctx context.Context) (string, error) {
	lock, err := node.Claim(filepath.Dir(s.Database))
	if err != nil {
		return "", err
	}
	defer lock.Close()
	if err := Recover(s.Database, s.Program); err != nil {
		return "", err
	}
	if err := store.Check(ctx, s.Database); err != nil {
		return "", err
	}
	sum, err := checksum(s.Staged)
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(workDir(s.Database), 0o700); err != nil {
		return "", err
	}
	syncDir(filepath.Dir(s.Database))
	snapshot := filepath.Join(workDir(s.Database), snapshotPrefix+sum)
	if _, err := os.Stat(s.Database); errors.Is(err, fs.ErrNotExist) {
		return snapshot, os.WriteFile(snapshot, nil, 0o600) // An empty file is an empty database.
	}
	return snapshot, store.Copy(ctx, s.Database, snapshot)
}

// Recover decides a swap that was cut off: the database stays if the program is the one that was on trial, and is put
// back otherwise. Call it with the data folder locked, before the database is opened.
func Recover(database, program string) error {
	dir := workDir(database)
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	for _, entry := range entries {
		if tried, ok := strings.CutPrefix(entry.Name(), snapshotPrefix); ok {
			if sum, _ := checksum(program); sum == tried {
				continue
			}
			slog.Warn("an update was cut off; restoring the database from before it")
			if err := restore(filepath.Join(dir, entry.Name()), database); err != nil {
				return err
			}
		}
	}
	defer syncDir(filepath.Dir(dir))
	return os.RemoveAll(dir)
}

// restore only removes and renames, since a full disk is a likely reason for the trial to have failed.
func restore(snapshot, database string) error {
	if info, err := os.Stat(snapshot); errors.Is(err, fs.ErrNotExist) {
		return nil // Another server has recovered.
	} else if err == nil && info.Size() == 0 {
		os.Remove(store.NamePath(database)) // The folder had no database before the trial.
	}
	for _, suffix := range []string{"-wal", "-shm", "-journal"} {
		if err := os.Remove(database + suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("restore the database: %w", err)
		}
	}
	syncDir(filepath.Dir(database))
	if err := os.Rename(snapshot, database); err != nil {
		return fmt.Errorf("restore the database: %w", err)
	}
	syncDir(filepath.Dir(snapshot))
	syncDir(filepath.Dir(database))
	return nil
}
