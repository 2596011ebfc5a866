package store

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

// schema7 makes a database as that schema's perch did, in the epoch "now".
func schema7(t *testing.T, rows string) string {
	t.Helper()
	path, files := filepath.Join(t.TempDir(), "perch.db"), fstest.MapFS{}
	names, _ := filepath.Glob("migrations/000[1-7]_*.sql")
	for _, name := range names {
		files[filepath.Base(name)] = &fstest.MapFile{Data: contentOf(t, name)}
	}
	db := connect(path, "_journal_mode=WAL", 1)
	check(t, applyMigrations(t.Context(), db, files))
	_, err := db.Exec(`UPDATE settings SET value = CAST('"now"' AS BLOB);` + rows)
	check(t, errors.Join(err, db.Close()))
	return path
}

func TestUpgradeKeepsVoidWhatAnEarlierRestoreVoided(t *testing.T) {
	for epoch, want := range map[string][]string{
		"now": {"fleet", "host", "lan", "loop", "person", "plan", "preview", "schedule", "share"},
		"old": {},
	} {
		record := func(fields string) string { return `CAST('{"epoch":"` + epoch + `",` + fields + `}' AS BLOB)` }
		s := openAt(t, schema7(t, `
			INSERT INTO sessions VALUES ('s', 1, 1, 1, '', 0, 0, 0, CAST('{}' AS BLOB), `+record(`"a":1`)+`);
			INSERT INTO loops VALUES ('l', 's', 1, `+record(`"a":1`)+`);
			INSERT INTO schedules VALUES ('a', `+record(`"a":1`)+`), ('paused', CAST('{"epoch":""}' AS BLOB));
			INSERT INTO account_plans VALUES ('s', `+record(`"a":1`)+`);
			INSERT INTO channel_people VALUES ('telegram', '1', '`+epoch+` 42', '', NULL, 0);
			INSERT INTO settings VALUES ('', 'lan', `+record(`"port":1,"pin":{}`)+`),
				('', 'host', `+record(`"lid_shut":true`)+`),
				('', 'fleet', `+record(`"machines":{"m":{"decision":"confirmed"}}`)+`),
				('s', 'share', `+record(`"expires":"2999-01-01T00:00:00Z"`)+`),
				('', 'previews', CAST('[{"epoch":"`+epoch+`"}]' AS BLOB));`))
		holding, err := Column[string](t.Context(), s, `
			SELECT 'loop' FROM loops WHERE `+field("record", "restored")+` IS NULL
			UNION ALL SELECT 'schedule' FROM schedules
				WHERE coalesce(`+field("record", "restored")+`, `+field("record", "paused")+`) IS NULL
			UNION ALL SELECT 'plan' FROM account_plans
			UNION ALL SELECT 'person' FROM channel_people WHERE scope = '42'
			UNION ALL SELECT 'preview' FROM settings WHERE key = 'previews'
			UNION ALL SELECT key FROM settings WHERE `+field("value", "pin")+` IS NOT NULL OR `+
			field("value", "lid_shut")+`
				OR `+field("value", "machines.m.decision")+` != '' OR `+field("value", "expires")+` > '2001'
			ORDER BY 1`)
		if !slices.Equal(holding, want) {
			t.Errorf("of the rows from the epoch %q, these hold: %v, %v", epoch, holding, err)
		}
		check(t, s.Close())
	}
}

func TestUpgradedDatabaseShrinksAndKeepsItsBackupFile(t *testing.T) {
	path := schema7(t, `INSERT INTO sessions VALUES ('s', 1, 1, 1, '', 0, 0, 0, CAST('{}' AS BLOB), CAST('{}' AS BLOB));
		INSERT INTO blobs VALUES ('s', 'b', 1, zeroblob(4000000))`)
	backup := filepath.Join(t.TempDir(), "backup.db")
	check(t, Copy(t.Context(), path, backup))
	s := openAt(t, path)
	defer s.Close()
	check(t, Backup(t.Context(), path, backup))
	check(t, s.Write(t.Context(), func(tx *Tx) error { return tx.DeleteSession("s", "") }))
	check(t, errors.Join(s.Purge(t.Context(), "s"), s.Reclaim(t.Context())))
	if size := sizeOf(t, path); size > 1e6 {
		t.Errorf("the file still has %d bytes", size)
	}
}

func TestUpgradeMarksImportsAndSendersInTheLog(t *testing.T) {
	guest := "share:" + strings.Repeat("A", 26) + "123456"
	state := `{"turn":{"seq":4},"queue":[{"id":"a","key":"` + guest + `k"},{"id":"b","key":"mine"},{"id":"c"}]}`
	s := openAt(t, schema7(t, `
		INSERT INTO sessions VALUES ('s', 1, 4, 1, '', 0, 0, 0, CAST('`+state+`' AS BLOB), CAST('{}' AS BLOB));
		INSERT INTO events (session, seq, turn, at, kind, data) SELECT 's', value, 1, 1, 'turn_started',
			CAST('{"prompt":{"key":"loop:7:2"}}' AS BLOB) FROM json_each('[1, 2, 3, 4]');
		INSERT INTO settings VALUES ('s', 'adopted_through', CAST('1' AS BLOB)),
			('s', 'adopted_spans', CAST('[[3,3]]' AS BLOB));`))
	defer s.Close()
	events, err := s.Events(t.Context(), EventQuery{Session: "s"})
	check(t, err)
	var got []string
	for _, e := range events {
		got = append(got, fmt.Sprint(e.Imported, " ", e.Actor))
	}
	if want := []string{"true ", "false ", "true ", "false loop:7"}; !slices.Equal(got, want) {
		t.Errorf("the events are %q", got)
	}
	upgraded, _, err := s.SessionState(t.Context(), "s")
	if want := strings.Replace(state, `k"}`, `k","actor":"`+guest+`"}`, 1); string(upgraded) != want {
		t.Errorf("the state is %s: %v", upgraded, err)
	}
}
