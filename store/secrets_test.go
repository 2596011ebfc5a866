package store

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"perch/store/oldsecrets"

	"github.com/pressly/goose/v3"
)

const oldToken = "424242:made-up_made-up_made-up_made-up_123"

// oldDatabase makes a database of schema 7 with a bot's token, or replaces the one at path.
func oldDatabase(t *testing.T, path, token string) {
	t.Helper()
	for _, suffix := range []string{"", "-wal", "-shm"} {
		os.Remove(path + suffix)
	}
	db := connect(path, "_journal_mode=WAL", 1)
	defer db.Close()
	files, err := fs.Sub(migrations, "migrations")
	check(t, err)
	provider, err := goose.NewProvider(goose.DialectSQLite3, db, files)
	check(t, err)
	_, err = provider.UpTo(t.Context(), lastSchemaWithSecrets)
	check(t, err)
	// The long value, once replaced, stays behind in free pages.
	for _, value := range []string{strings.Repeat(oldToken, 1000), token} {
		_, err = db.Exec(`INSERT OR REPLACE INTO settings VALUES ('', 'telegram:token', ?)`, toJSON(value))
		check(t, err)
	}
	_, err = db.Exec(`UPDATE settings SET value = CAST('"one"' AS BLOB) WHERE key = 'epoch'`)
	check(t, err)
}

// botToken opens a database, and returns the token that its folder then has.
func botToken(t *testing.T, path string) (token string) {
	t.Helper()
	s, err := Open(t.Context(), path)
	check(t, err)
	defer s.Close()
	s.Secrets().Get(SecretTelegram, "", &token)
	check(t, filepath.WalkDir(filepath.Dir(path), func(file string, _ fs.DirEntry, err error) error {
		if data, _ := os.ReadFile(file); filepath.Base(file) != SecretsFile && bytes.Contains(data, []byte(oldToken)) {
			t.Errorf("the token is in %s", file)
		}
		return err
	}))
	return token
}

func TestAMoveOfSecretsThatIsCutShortGoesOn(t *testing.T) {
	for name, cut := range map[string]func(path string){
		"the file cannot be written": func(path string) {
			obstacle := filepath.Join(filepath.Dir(path), SecretsFile+".partial")
			check(t, os.MkdirAll(filepath.Join(obstacle, "full"), 0o700))
			if _, err := Open(t.Context(), path); err == nil || !strings.Contains(err.Error(), "not upgraded") {
				t.Errorf("Open gave %v", err)
			}
			check(t, os.RemoveAll(obstacle))
		},
		"before the rows change": func(path string) {
			check(t, secretsBeside(t, path).change(func(f *secretsFile) {
				f.takeOwn(map[string]secret{SecretTelegram: {Value: toJSON(oldToken)}}, true)
			}))
		},
		"before the rebuild": func(path string) {
			check(t, secretsBeside(t, path).Set(SecretTelegram, "", oldToken))
			db := connect(path, "", 1)
			defer db.Close()
			_, err := db.Exec(fmt.Sprintf(`DELETE FROM settings WHERE key = 'telegram:token';
				INSERT INTO settings VALUES ('', '%s', CAST('false' AS BLOB))`, movedKey))
			check(t, err)
		},
	} {
		path := filepath.Join(t.TempDir(), "perch.db")
		oldDatabase(t, path, oldToken)
		cut(path)
		if got := botToken(t, path); got != oldToken {
			t.Errorf("%s: the token is %q", name, got)
		}
	}
}

func secretsBeside(t *testing.T, path string) *Secrets {
	secrets, err := openSecrets(path)
	check(t, err)
	return secrets
}

func TestWhatChangedAfterARolledBackUpdateCounts(t *testing.T) {
	path := filepath.Join(t.TempDir(), "perch.db")
	for _, token := range []string{oldToken, oldToken, "another", ""} {
		oldDatabase(t, path, token)
		if got := botToken(t, path); got != token {
			t.Errorf("the old release had %q, and the new one %q", token, got)
		}
	}
}

func TestAnOldBackupFillsOnlyGapsThatNobodyMade(t *testing.T) {
	backup := filepath.Join(t.TempDir(), "old.db")
	oldDatabase(t, backup, oldToken)
	for name, c := range map[string]struct {
		prepare func(path string)
		want    string
	}{
		"a new machine": {func(path string) { botToken(t, path) }, oldToken},
		"a newer token": {func(path string) {
			check(t, secretsBeside(t, path).Set(SecretTelegram, "", "newer"))
		}, "newer"},
		"a withdrawn one": {func(path string) {
			check(t, secretsBeside(t, path).Set(SecretTelegram, "", oldToken))
			check(t, secretsBeside(t, path).Delete(SecretTelegram))
		}, ""},
		"a newer one, before the upgrade":     {func(path string) { oldDatabase(t, path, "newer") }, "newer"},
		"a withdrawn one, before the upgrade": {func(path string) { oldDatabase(t, path, "") }, ""},
	} {
		path := filepath.Join(t.TempDir(), "perch.db")
		c.prepare(path)
		_, err := StageRestore(t.Context(), path, backup)
		check(t, err)
		if got := botToken(t, path); got != c.want {
			t.Errorf("%s: the token is %q", name, got)
		}
	}
}

func TestASecretServesOnlyItsPurpose(t *testing.T) {
	path := filepath.Join(t.TempDir(), "perch.db")
	check(t, secretsBeside(t, path).Set(SecretVoice, "https://one.example.com", "key"))
	var key string
	if secrets := secretsBeside(t, path); secrets.Get(SecretVoice, "https://two.example.com", &key) ||
		!secrets.Get(SecretVoice, "https://one.example.com", &key) || key != "key" {
		t.Errorf("got %q", key)
	}
}

func TestCommandsThatMayHoldASecret(t *testing.T) {
	for line, want := range map[string]bool{
		"gemini --acp": false, "/opt/agents/a-rather-long-folder-name/bin/mine acp": false,
		"env A=b mine": true, "mine --api-key b": true, "mine -k 0123456789abcdef01234567": true,
		"mine --url https://me:b@example.com": true,
	} {
		if oldsecrets.MayHoldSecret(line) != want {
			t.Errorf("%q: want %v", line, want)
		}
	}
}

func toJSON(value any) []byte {
	data, _ := json.Marshal(value)
	return data
}
