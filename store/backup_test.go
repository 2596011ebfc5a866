package store

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func contentOf(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	check(t, err)
	return content
}

// markKey is a setting that a restore keeps.
const markKey = "trial"

// openMarked opens a database and stores a mark in it. The caller closes it.
func openMarked(t *testing.T, path, mark string) *Store {
	t.Helper()
	s, err := Open(t.Context(), path)
	check(t, err)
	check(t, s.SetSetting(t.Context(), "", markKey, mark))
	return s
}

func markAndEpoch(t *testing.T, path string) (mark, epoch string) {
	t.Helper()
	s, release, err := OpenReadOnly(t.Context(), path)
	check(t, err)
	defer release()
	_, err = s.Setting(t.Context(), "", markKey, &mark)
	check(t, err)
	return mark, s.Epoch()
}

func reopen(t *testing.T, path string) {
	t.Helper()
	s, err := Open(t.Context(), path)
	check(t, err)
	check(t, s.Close())
}

func TestMigrationsFollowABoundedBackup(t *testing.T) {
	path, files := filepath.Join(t.TempDir(), "perch.db"), fstest.MapFS{}
	db := connect(path, "_journal_mode=WAL", 1)
	defer db.Close()
	step := func(to int64, statement string) error {
		files[fmt.Sprintf("%04d_step.sql", to)] = &fstest.MapFile{Data: []byte("-- +goose Up\n" + statement)}
		return upgrade(t.Context(), db, path, files, to-1, to)
	}
	first := contentOf(t, "migrations/0001_sessions.sql")
	check(t, step(1, strings.TrimPrefix(string(first), "-- +goose Up\n")+"CREATE TABLE t1 (x);"))
	for to := int64(2); to <= 5; to++ {
		check(t, step(to, fmt.Sprintf("CREATE TABLE t%d (x);", to)))
	}
	for range keptSchemas + 1 {
		if step(6, "DROP TABLE t1; not SQL;") == nil {
			t.Fatal("a broken migration passed")
		}
	}
	kept, _ := filepath.Glob(filepath.Join(backupDir(path), "*"))
	var schemas []int64
	for _, file := range append(kept, path) {
		version, err := Schema(t.Context(), file)
		check(t, err)
		schemas = append(schemas, version)
	}
	if want := []int64{3, 4, 5, 5}; !slices.Equal(schemas, want) {
		t.Errorf("the backups %v and the database have the schemas %v, want %v", kept, schemas, want)
	}

	check(t, os.RemoveAll(backupDir(path)))
	check(t, os.WriteFile(backupDir(path), nil, 0o600))
	err := step(6, "DROP TABLE t1;")
	if _, gone := db.Exec("SELECT * FROM t1"); err == nil || gone != nil {
		t.Errorf("a migration ran without its backup: %v, %v", err, gone)
	}
}

func TestUnusableFilesAreRefusedUntouched(t *testing.T) {
	dir := t.TempDir()
	live, newer, other, text := filepath.Join(dir, "live"), filepath.Join(dir, "newer"), filepath.Join(dir, "other"),
		filepath.Join(dir, "text")
	s := openMarked(t, newer, "newer")
	check(t,
		s.Exec(t.Context(), `INSERT INTO goose_db_version (version_id, is_applied) VALUES (?, 1)`, SchemaVersion()+1))
	check(t, s.Close())
	db := connect(other, "", 1)
	_, err := db.Exec(`CREATE TABLE sessions (id); CREATE TABLE goose_db_version AS SELECT 1 AS version_id`)
	check(t, errors.Join(err, db.Close(), os.WriteFile(text, bytes.Repeat([]byte("notes\n"), 99), 0o600)))
	check(t, openMarked(t, live, "live").Close())

	for file, want := range map[string]error{newer: ErrNewer, other: ErrForeign, text: ErrForeign} {
		before := contentOf(t, file)
		if _, err := Open(t.Context(), file); !errors.Is(err, want) {
			t.Errorf("Open(%s): %v, want %v", file, err, want)
		}
		if _, err := StageRestore(t.Context(), live, file); !errors.Is(err, want) {
			t.Errorf("StageRestore(%s): %v, want %v", file, err, want)
		}
		if Backup(t.Context(), live, file) == nil {
			t.Errorf("a backup replaced %s", file)
		}
		if !bytes.Equal(before, contentOf(t, file)) {
			t.Errorf("%s was changed", file)
		}
	}
	if err := Backup(t.Context(), live, live); err == nil || !strings.Contains(err.Error(), "in use") {
		t.Errorf("a backup onto the database itself: %v", err)
	}
	cut := filepath.Join(dir, "cut")
	check(t, Backup(t.Context(), live, cut))
	check(t, os.Truncate(cut, int64(len(contentOf(t, cut))/2)))
	if _, err := StageRestore(t.Context(), live, cut); err == nil {
		t.Error("half a backup was staged")
	}
	reopen(t, live)
	if mark, _ := markAndEpoch(t, live); mark != "live" {
		t.Errorf("the database now holds %q", mark)
	}
}

func TestRestoreKeepsWhatItReplaces(t *testing.T) {
	for name, mishap := range map[string]func(path string, staged Staged) error{
		"after a kill": func(string, Staged) error { return nil },
		"cut short after the log was moved": func(path string, staged Staged) error {
			return os.Rename(path+"-wal", staged.Replaced+"-wal")
		},
		"cut short after both were moved": func(path string, staged Staged) error {
			return errors.Join(os.Rename(path+"-wal", staged.Replaced+"-wal"), os.Rename(path, staged.Replaced))
		},
	} {
		t.Run(name, func(t *testing.T) {
			running, path := filepath.Join(t.TempDir(), "perch.db"), filepath.Join(t.TempDir(), "perch.db")
			backup := filepath.Join(t.TempDir(), "a backup?#%.db")
			s := openMarked(t, running, "early")
			defer s.Close()
			check(t, Backup(t.Context(), running, backup))
			check(t, s.SetSetting(t.Context(), "", markKey, "late"))
			for _, suffix := range []string{"", "-wal"} {
				check(t, os.WriteFile(path+suffix, contentOf(t, running+suffix), 0o600))
			}
			staged, err := StageRestore(t.Context(), path, backup)
			check(t, errors.Join(err, os.MkdirAll(backupDir(path), 0o700)))
			check(t, mishap(path, staged))

			reopen(t, path)
			if mark, epoch := markAndEpoch(t, path); mark != "early" || epoch != staged.Epoch || epoch == s.Epoch() {
				t.Errorf("restored %q in epoch %s; it was %s and should be %s", mark, epoch, s.Epoch(), staged.Epoch)
			}
			if kept, _ := filepath.Glob(staged.Replaced + "*"); len(kept) != 1 {
				t.Errorf("the replaced database is in %v, want one file", kept)
			}
			if mark, _ := markAndEpoch(t, staged.Replaced); mark != "late" {
				t.Errorf("the replaced database holds %q", mark)
			}
			for _, file := range []string{path, backup} {
				if info, err := os.Stat(file); err != nil || info.Mode().Perm() != 0o600 {
					t.Errorf("%s is not private: %v %v", file, info, err)
				}
			}
		})
	}
}

func TestRestoreKeepsADamagedDatabase(t *testing.T) {
	path, backup := filepath.Join(t.TempDir(), "perch.db"), filepath.Join(t.TempDir(), "backup.db")
	s := openMarked(t, path, "early")
	check(t, errors.Join(Backup(t.Context(), path, backup), Backup(t.Context(), path, backup), s.Close()))
	check(t, os.WriteFile(path, []byte("damaged"), 0o600))
	_, err := StageRestore(t.Context(), path, backup)
	check(t, err)
	reopen(t, path)
	if mark, _ := markAndEpoch(t, path); mark != "early" {
		t.Errorf("restored %q", mark)
	}
	if kept, _ := filepath.Glob(filepath.Join(backupDir(path), "*")); len(kept) != 1 ||
		string(contentOf(t, kept[0])) != "damaged" {
		t.Errorf("kept %v", kept)
	}
}
