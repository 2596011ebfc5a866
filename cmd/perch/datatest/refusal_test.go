package datatest

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"perch/agents/agenttest/fake"
	"perch/node/backups"
	"perch/node/nodetest/perchtest"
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

func wantRefusal(t *testing.T, server *perchtest.Server, args []string, parts ...string) {
	t.Helper()
	out, err := server.Run(args...)
	for _, part := range parts {
		if err == nil || !strings.Contains(out, part) {
			t.Errorf("perch %v: want a refusal with %q, got %v: %s", args, part, err, out)
		}
	}
}

func dataStatus(server *perchtest.Server) (status backups.DataStatus) {
	server.Call("GET", "/api/v1/data", nil, &status)
	return status
}

// withUpload returns a session whose agent has been given a file, and where that is.
func withUpload(t *testing.T, server *perchtest.Server, text string) (perchtest.Session, string) {
	s := server.NewSession(nil)
	file := upload(s, "notes.txt", []byte(text))
	s.Call("POST", s.Path+"/prompts", map[string]any{"text": "say " + text + ";", "attachments": []any{file}}, nil)
	s.AwaitRest()
	return s, filepath.Join(server.Data, "files", s.ID, file.Blob[:8], "notes.txt")
}

func TestALostDatabaseIsRefusedAndItsDailyBackupBringsItBack(t *testing.T) {
	t.Parallel()
	server := perchtest.Start(t, perchtest.Options{Env: fake.New(t).Env()})
	s, uploaded := withUpload(t, server, "precious")
	database, backup := filepath.Join(server.Data, "perch.db"), filepath.Join(server.Home, "backup.db")
	run(t, server, "backup", backup)
	good := contentOf(t, backup)

	check(t, os.Chtimes(filepath.Join(server.Data, "perch.id"), time.Time{}, time.Now().Add(-2*time.Hour)))
	server.Restart(syscall.SIGINT)
	perchtest.Await(t, "a daily backup", func() bool { return len(dataStatus(server).Backups) == 1 })
	daily := dataStatus(server).Backups[0].File
	var report struct {
		Findings []struct{ Subject, Level string }
	}
	server.Call("POST", "/api/v1/doctor", nil, &report)
	if !slices.Contains(report.Findings, struct{ Subject, Level string }{"Backups", "ok"}) {
		t.Errorf("the doctor found %+v", report)
	}
	server.Stop(syscall.SIGINT)
	if out := run(t, server, "backups"); !strings.Contains(out, daily) {
		t.Errorf("the list is %s", out)
	}

	other := perchtest.Start(t, perchtest.Options{})
	wantRefusal(t, other, []string{"backup", backup}, "not a backup of this database")
	other.Stop(syscall.SIGINT)

	whole := contentOf(t, database)
	for _, c := range []struct {
		content     []byte
		cause, then string
	}{
		{[]byte{}, "empty or missing", daily},
		{whole[:len(whole)/2], "damaged", daily},
		{bytes.Repeat([]byte("notes\n"), 999), "not a perch database", daily},
		{contentOf(t, filepath.Join(other.Data, "perch.db")), "another data folder", daily},
		{good, "a backup that was copied into place", database},
		{nil, "empty or missing", daily},
	} {
		for _, suffix := range []string{"", "-wal", "-shm"} {
			check(t, os.RemoveAll(database+suffix))
		}
		if c.content != nil {
			check(t, os.WriteFile(database, c.content, 0o600))
		}
		for _, args := range [][]string{{"serve"}, {"backup", backup}} {
			wantRefusal(t, server, args, c.cause, "perch restore "+c.then)
		}
		if now, err := os.ReadFile(database); !bytes.Equal(now, c.content) || (err != nil) != (c.content == nil) {
			t.Errorf("%s: the file was changed: %v", c.cause, err)
		}
	}
	// A folder from before perch.id shows by its other entries that it has had a database.
	check(t, os.Remove(filepath.Join(server.Data, "perch.id")))
	wantRefusal(t, server, []string{"serve"}, "empty or missing")

	stray := filepath.Join(server.Data, "runs", "stray", "out.0000000000000000")
	check(t, errors.Join(os.MkdirAll(filepath.Dir(stray), 0o700), os.WriteFile(stray, []byte("said"), 0o600)))
	run(t, server, "restore", "--empty")
	server.Start()
	wantRefusal(t, server, []string{"backup", backup}, "not a backup of this database")
	run(t, server, "backups", "now")
	keptSpool := filepath.Join(server.Data, "backups", "runs", "unknown", "stray", filepath.Base(stray))
	if !bytes.Equal(contentOf(t, backup), good) || string(contentOf(t, uploaded)) != "precious" ||
		string(contentOf(t, keptSpool)) != "said" {
		t.Error("a database that knows none of them changed the backup, an upload or a spool")
	}

	server.Stop(syscall.SIGINT)
	run(t, server, "restore", daily)
	server.Start()
	if s.Said() != "precious" {
		t.Errorf("after the restore the session says %q", s.Said())
	}
	run(t, server, "backups", "rm", daily)
	if _, err := os.Stat(daily); err == nil {
		t.Error("the backup is still there")
	}
	wantRefusal(t, server, []string{"backups", "rm", "../perch.db"}, "no such backup")
}

func TestABackupReplacesOnlyItsPredecessor(t *testing.T) {
	t.Parallel()
	server := perchtest.Start(t, perchtest.Options{})
	server.Restart(syscall.SIGTERM) // From here on it asks for the same port.
	run(t, server, "backup", "backup.db")
	replaced := restore(t, server, "backup.db").Replaced
	run(t, server, "backup", "backup.db")

	empty, link := filepath.Join(server.Home, "empty"), filepath.Join(server.Home, "link")
	check(t, errors.Join(os.WriteFile(empty, nil, 0o600), os.Symlink("nowhere", link)))
	for _, file := range []string{empty, link, replaced, server.Home, filepath.Join(server.Data, "local-token")} {
		wantRefusal(t, server, []string{"backup", file}, "name a new file")
	}
}
