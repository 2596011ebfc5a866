// Package daily keeps a backup of each day for a week.
package daily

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

	"perch/store"
)

const (
	// Budget bounds the daily backups together. The newest stays whatever its size.
	Budget     = 2 << 30
	dailyEvery = 24 * time.Hour
	dailyLife  = 7 * dailyEvery
	// firstDailyAfter keeps the first backup of a new data folder from being one of nothing.
	firstDailyAfter = time.Hour
	// dailyLook is short, since a timer stands still while the machine sleeps.
	dailyLook = 10 * time.Minute
	// spareDisk is what a backup leaves free for the sessions.
	spareDisk = 512 << 20
)

// Keeper makes and prunes the backups. It only reads the database, so no write waits for it.
type Keeper struct {
	store   *store.Store
	changed func()
	budget  int64
	working sync.Mutex
	failure atomic.Pointer[error]
}

// New makes nothing before Run. changed is called after each attempt, and must not block.
func New(s *store.Store, changed func()) *Keeper {
	return &Keeper{store: s, changed: changed, budget: Budget}
}

// Run makes each backup as it falls due, until ctx ends.
func (d *Keeper) Run(ctx context.Context) {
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
func (d *Keeper) Backups() ([]store.KeptBackup, error) { return store.Backups(d.store.Path()) }

// Remove deletes one of Backups by its name, or returns store.ErrNotFound.
func (d *Keeper) Remove(name string) error {
	d.working.Lock()
	defer d.working.Unlock()
	defer d.changed()
	return store.RemoveBackup(d.store.Path(), name)
}

// Failure is why the last attempt failed, or nil.
func (d *Keeper) Failure() error {
	if err := d.failure.Load(); err != nil {
		return *err
	}
	return nil
}

func (d *Keeper) due(ctx context.Context) bool {
	own, _ := d.store.OwnBackups(ctx, store.BackupDaily) // Make reports the error
	if len(own) > 0 {
		return time.Since(own[0].At).Abs() >= dailyEvery
	}
	named, err := os.Stat(store.NamePath(d.store.Path()))
	return err != nil || time.Since(named.ModTime()).Abs() >= firstDailyAfter
}

// Make makes a backup now, and only then deletes those that are too old or over the budget.
func (d *Keeper) Make(ctx context.Context) error {
	d.working.Lock()
	defer d.working.Unlock()
	file := store.BackupPath(d.store.Path(), store.BackupDaily, time.Now())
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

func (d *Keeper) write(ctx context.Context, file string) error {
	dir := filepath.Dir(file)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	store.RemoveAbandoned(dir)
	var disk syscall.Statfs_t
	info, err := os.Stat(d.store.Path())
	if err := errors.Join(err, syscall.Statfs(dir, &disk)); err != nil {
		return err
	}
	if needed := uint64(info.Size()) + spareDisk; disk.Bavail*uint64(disk.Bsize) < needed {
		return fmt.Errorf("it needs %d MiB of free disk space", needed>>20)
	}
	return store.Backup(ctx, d.store.Path(), file)
}

func (d *Keeper) prune(ctx context.Context, made string) error {
	own, err := d.store.OwnBackups(ctx, store.BackupDaily)
	var total int64
	for _, b := range own {
		total += b.Bytes
		if b.File != made && (total > d.budget || time.Since(b.At) >= dailyLife) {
			err = errors.Join(err, os.Remove(b.File))
		}
	}
	return err
}
