package datatest

import (
	"bytes"
	"database/sql"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"perch/agents/agenttest/fake"
	"perch/node/nodetest/perchtest"
)

const secret = "xylophonesecret"

// holding lists the files of the data folder that have the secret in them.
func holding(server *perchtest.Server) (files []string) {
	_ = filepath.WalkDir(server.Data, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if content, _ := os.ReadFile(path); bytes.Contains(content, []byte(secret)) {
				files = append(files, strings.TrimPrefix(path, server.Data+"/"))
			}
		}
		return nil
	})
	return files
}

func sizeOf(server *perchtest.Server, names ...string) (size int64) {
	for _, name := range names {
		if info, err := os.Stat(filepath.Join(server.Data, name)); err == nil {
			size += info.Size()
		}
	}
	return size
}

// heavySession has the secret in its title, prompts, replies, spool and uploads, and in the index for search.
func heavySession(t *testing.T, server *perchtest.Server, megabytes int) perchtest.Session {
	s, _ := withUpload(t, server, secret)
	for i := range megabytes / 5 {
		upload(s, fmt.Sprint(i), fmt.Append(bytes.Repeat([]byte(secret+" "), 5<<20/16), i))
	}
	s.Run("messages 2000; say " + secret)
	perchtest.Await(t, "the session to be indexed", func() bool {
		return strings.Contains(server.Do("GET", "/api/v1/search?q="+secret, nil).Body, s.ID)
	})
	return s
}

func awaitErased(t *testing.T, server *perchtest.Server) {
	t.Helper()
	defer func() {
		if t.Failed() {
			t.Logf("the text is in %v, and the database has %d bytes", holding(server), sizeOf(server, "perch.db"))
		}
	}()
	perchtest.Await(t, "the space and the text to be gone", func() bool {
		return sizeOf(server, "perch.db", "perch.db-wal") < 2<<20 && len(holding(server)) == 0
	})
}

func TestDeletingGivesSpaceBackErasesTheTextAndLetsOthersWrite(t *testing.T) {
	server := perchtest.Start(t, perchtest.Options{Env: fake.New(t).Env()})
	s, other := heavySession(t, server, 60), server.NewSession(nil)
	if size := sizeOf(server, "perch.db", "perch.db-wal"); size < 60<<20 {
		t.Fatalf("the database has only %d bytes", size)
	}

	// during renames the other session for as long as a request takes.
	during := func(method, path string) (writes int) {
		done, began, slowest := make(chan perchtest.Response, 1), time.Now(), time.Duration(0)
		go func() { done <- server.Do(method, path, nil) }()
		for ; len(done) == 0; writes++ {
			sent := time.Now()
			other.Change(object{"title": fmt.Sprint(method, writes)})
			slowest = max(slowest, time.Since(sent))
		}
		if r := <-done; r.Status >= 300 {
			t.Fatalf("%s %s: %+v", method, path, r)
		}
		t.Logf("%s took %v; of %d writes meanwhile, the slowest took %v", method, time.Since(began), writes, slowest)
		return writes
	}
	during("POST", "/api/v1/data/backups")
	if writes := during("DELETE", s.Path); writes < 10 {
		t.Errorf("only %d writes got through during the deletion", writes)
	}
	backup := dataStatus(server).Backups[0]
	if !bytes.Contains(contentOf(t, backup.File), []byte(secret)) {
		t.Error("the backup from before the deletion lost the session")
	}
	server.Call("DELETE", "/api/v1/data/backups/"+backup.Name, nil, nil)
	awaitErased(t, server)
}

func TestADeletionThatACrashCutShortIsFinished(t *testing.T) {
	t.Parallel()
	server := perchtest.Start(t, perchtest.Options{Env: fake.New(t).Env()})
	s := heavySession(t, server, 5)
	server.Stop(syscall.SIGKILL)

	// This is all that the deletion's first commit does. The agent is still held.
	db, err := sql.Open("sqlite3", filepath.Join(server.Data, "perch.db")+"?_secure_delete=on")
	check(t, err)
	_, err = db.Exec(`INSERT INTO deletions SELECT id, CAST(private AS TEXT) ->> '$.run.launch.run' FROM sessions;
		INSERT INTO events (session, seq, turn, at, kind, data)
			SELECT '', 1, 0, 0, 'session_deleted', CAST(json_object('id', id) AS BLOB) FROM sessions;
		UPDATE commands SET reply = CAST('{}' AS BLOB); DELETE FROM settings WHERE session = ?; DELETE FROM sessions`,
		s.ID)
	check(t, err)
	check(t, db.Close())

	server.Start()
	awaitErased(t, server)
}
