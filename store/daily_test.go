package store

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

func TestDailyBackupsKeepToAWeekAndTheBudget(t *testing.T) {
	s, other := openNew(t), openNew(t)
	daily := NewDaily(s, func() {})
	age := func(file string, by time.Duration) string {
		check(t, os.Chtimes(file, time.Time{}, time.Now().Add(-by)))
		return file
	}
	plant := func(of *Store, days int) string {
		by := time.Duration(days) * dailyEvery
		file := backupPath(s.path, BackupDaily, time.Now().Add(-by))
		check(t, Backup(t.Context(), of.path, file))
		return age(file, by)
	}
	wantAfterOneMore := func(older ...string) (made string) {
		t.Helper()
		check(t, daily.Make(t.Context()))
		files, _ := filepath.Glob(filepath.Join(backupDir(s.path), "*"))
		slices.Reverse(files)
		if !slices.Equal(files[1:], older) {
			t.Errorf("kept %v, want a new one and %v", files, older)
		}
		return files[0]
	}
	if daily.due(t.Context()) {
		t.Error("a database that was just made is due")
	}
	age(NamePath(s.path), firstDailyAfter)
	check(t, os.Mkdir(backupDir(s.path), 0o700))
	yesterday, sixDays, foreign := plant(s, 1), plant(s, 6), plant(other, 30)
	plant(s, 7)
	cutShort := filepath.Join(backupDir(s.path), ".perch-1.partial")
	check(t, os.WriteFile(cutShort, nil, 0o600))
	age(cutShort, dailyEvery)
	if !daily.due(t.Context()) {
		t.Error("none is due after a day")
	}
	today := wantAfterOneMore(yesterday, sixDays, foreign)
	if daily.due(t.Context()) {
		t.Error("another is due at once")
	}
	daily.budget = 2 * sizeOf(t, today)
	wantAfterOneMore(today, foreign)
	daily.budget = 1
	wantAfterOneMore(foreign)
}
