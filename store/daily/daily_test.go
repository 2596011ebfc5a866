package daily

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"perch/store"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openNew(t *testing.T) *store.Store {
	s, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "perch.db"))
	check(t, err)
	t.Cleanup(func() { s.Close() })
	return s
}

func TestDailyBackupsKeepToAWeekAndTheBudget(t *testing.T) {
	s, other := openNew(t), openNew(t)
	daily := New(s, func() {})
	dir := filepath.Join(filepath.Dir(s.Path()), "backups")
	age := func(file string, by time.Duration) string {
		check(t, os.Chtimes(file, time.Time{}, time.Now().Add(-by)))
		return file
	}
	plant := func(of *store.Store, days int) string {
		by := time.Duration(days) * dailyEvery
		file := store.BackupPath(s.Path(), store.BackupDaily, time.Now().Add(-by))
		check(t, store.Backup(t.Context(), of.Path(), file))
		return age(file, by)
	}
	wantAfterOneMore := func(older ...string) (made string) {
		t.Helper()
		check(t, daily.Make(t.Context()))
		files, _ := filepath.Glob(filepath.Join(dir, "*"))
		slices.Reverse(files)
		if !slices.Equal(files[1:], older) {
			t.Errorf("kept %v, want a new one and %v", files, older)
		}
		return files[0]
	}
	if daily.due(t.Context()) {
		t.Error("a database that was just made is due")
	}
	age(store.NamePath(s.Path()), firstDailyAfter)
	check(t, os.Mkdir(dir, 0o700))
	yesterday, sixDays, foreign := plant(s, 1), plant(s, 6), plant(other, 30)
	plant(s, 7)
	cutShort := filepath.Join(dir, ".perch-1.partial")
	check(t, os.WriteFile(cutShort, nil, 0o600))
	age(cutShort, dailyEvery)
	if !daily.due(t.Context()) {
		t.Error("none is due after a day")
	}
	today := wantAfterOneMore(yesterday, sixDays, foreign)
	if daily.due(t.Context()) {
		t.Error("another is due at once")
	}
	info, err := os.Stat(today)
	check(t, err)
	daily.budget = 2 * info.Size()
	wantAfterOneMore(today, foreign)
	daily.budget = 1
	wantAfterOneMore(foreign)
}
