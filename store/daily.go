package store

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	// DailyBudget bounds the daily backups together. The newest stays whatever its size.
	DailyBudget = 2 << 30
	dailyEvery  = 24 * time.Hour
	dailyLife   = 7 * dailyEvery
	// firstDailyAfter keeps the first backup of a new data folder from being one of nothing.
	firstDailyAfter = time.Hour
	// dailyLook is short, since a timer stands still while the machine sleeps.
	dailyLook = 10 * time.Minute
	// spareDisk is what a backup leaves free for the sessions.
	spareDisk = 512 << 20
)

// Daily keeps a backup of each day for a week. It only reads the database, so no write waits for it.
type Daily struct {
	store   *Store
	changed func()
	budget  int64
	working sync.Mutex
	failure atomic.Pointer[error]
}

// NewDaily makes nothing before Run. changed is called after each attempt, and must not block.
func NewDaily(s *Store, changed func()) *Daily {
	return &Daily{store: s, changed: changed, budget: DailyBudget}
}

// Run makes each backup as it falls due, until ctx ends.
func (d *Daily) Run(ctx context.Context) {
	for ctx.Err() == nil {
		if d.due(ctx) {
			if err := d.Make(ctx); err != nil && ctx.Err() == nil {
				slog.Warn("the daily backup failed; it will be tried again", "err", err)
			}
		}
		select {
		case <-ctx.Done():
		case <-time.After(dailyLook):
		}
	}
}

// Backups lists all that perch keeps in the data folder, of every kind.
func (d *Daily) Backups() ([]KeptBackup, error) { return Backups(d.store.path) }

// Remove deletes one of Backups by its name, or returns ErrNotFound.
func (d *Daily) Remove(name string) error {
	d.working.Lock()
	defer d.working.Unlock()
	defer d.changed()
	return RemoveBackup(d.store.path, name)
}

// Failure is why the last attempt failed, or nil.
func (d *Daily) Failure() error {
	if err := d.failure.Load(); err != nil {
		return *err
	}
	return nil
}

func (d *Daily) due(ctx context.Context) bool {
	own, _ := ownBackups(ctx, d.store.path, BackupDaily, d.store.name) // Make reports the error
	if len(own) > 0 {
		return time.Since(own[0].At).Abs() >= dailyEvery
	}
	named, err := os.Stat(NamePath(d.store.path))
	return err != nil || time.Since(named.ModTime()).Abs() >= firstDailyAfter
}

// Make makes a backup now, and only then deletes those that are too old or over the budget.
func (d *Daily) Make(ctx context.Context) error {
	d.working.Lock()
	defer d.working.Unlock()
	file := backupPath(d.store.path, BackupDaily, time.Now())
	err := d.write(ctx, file)
	if err == nil {
		err = d.prune(ctx, file)
	}
	if ctx.Err() == nil {
		d.failure.Store(&err)
		d.changed()
	}
	return err
}

func (d *Daily) write(ctx context.Context, file string) error {
	dir := filepath.Dir(file)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	removeAbandoned(dir)
	var disk syscall.Statfs_t
	info, err := os.Stat(d.store.path)
	if err := errors.Join(err, syscall.Statfs(dir, &disk)); err != nil {
		return err
	}
	if needed := uint64(info.Size()) + spareDisk; disk.Bavail*uint64(disk.Bsize) < needed {
		return fmt.Errorf("it needs %d MiB of free disk space", needed>>20)
	}
	return Backup(ctx, d.store.path, file)
}

func (d *Daily) prune(ctx context.Context, made string) error {
	own, err := ownBackups(ctx, d.store.path, BackupDaily, d.store.name)
	var total int64
	for _, b := range own {
		total += b.Bytes
		if b.File != made && (total > d.budget || time.Since(b.At) >= dailyLife) {
			err = errors.Join(err, os.Remove(b.File))
		}
	}
	return err
}

// removeAbandoned deletes the copies in a folder that a crash has cut short.
func removeAbandoned(dir string) {
	entries, _ := os.ReadDir(dir) // the next backup tries again
	for _, entry := range entries {
		partial, _ := filepath.Match(partialPattern+"*", entry.Name())
		if info, err := entry.Info(); partial && err == nil && time.Since(info.ModTime()) > dailyLook {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}
