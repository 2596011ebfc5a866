package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"perch/store/oldsecrets"
)

const (
	// lastSchemaWithSecrets is that of the last release that kept keys in the database.
	lastSchemaWithSecrets = 7
	// movedKey is a setting: false once a database's rows hold no secret, and true once its file holds no trace of one.
	movedKey = "secrets_moved"
)

// migrateWithSecrets is migrate, with the secrets of an old database taken out before a copy is made of it, and those
// of a restored backup before anything reads it. Every step can be repeated after a crash.
func (s *Store) migrateWithSecrets(ctx context.Context, path string) (err error) {
	if s.secrets, err = openSecrets(path); err != nil {
		return err
	}
	// migrate explains a database that cannot be read, and a restore must get past a damaged one.
	version, err := Schema(ctx, path)
	if err == nil && version > 0 && version <= lastSchemaWithSecrets && Check(ctx, path) == nil {
		db := connectToErase(path)
		err := errors.Join(s.secrets.moveFrom(ctx, db, path, true), db.Close())
		if _, noRestore := os.Stat(stagedPath(path)); err != nil && noRestore != nil {
			return fmt.Errorf("it was not upgraded, since its keys could not be moved to %s: %w", SecretsFile, err)
		}
	}
	if err := migrate(ctx, s.writer, path); err != nil {
		return err
	}
	return s.secrets.moveFrom(ctx, s.writer, path, false)
}

func connectToErase(path string) *sql.DB {
	return connect(path, "mode=rw&_synchronous=FULL&_secure_delete=on&_txlock=immediate", 1)
}

// moveFrom takes the secrets out of a database, which is the data folder's own old one or else may be a restored one.
func (s *Secrets) moveFrom(ctx context.Context, db *sql.DB, path string, own bool) error {
	return erase(ctx, db, own, func(found map[string]secret, untouched bool) error {
		err := s.change(func(file *secretsFile) {
			if own {
				file.takeOwn(found, untouched)
			} else {
				file.takeRestored(found)
			}
		})
		if err == nil {
			eraseFromCopies(ctx, backupDir(path))
		}
		return err
	})
}

// takeOwn may meet a database again, after an update was rolled back. What has changed in it since then counts.
func (f *secretsFile) takeOwn(found map[string]secret, untouched bool) {
	if f.Moved == nil {
		f.Moved = map[string]string{}
	}
	for name, hash := range f.Moved {
		if _, still := found[name]; untouched && !still && f.Secrets[name].hash() == hash {
			delete(f.Secrets, name)
			delete(f.Moved, name)
		}
	}
	for name, one := range found {
		if f.Moved[name] != one.hash() {
			f.Secrets[name], f.Moved[name] = one, one.hash()
		}
	}
}

// takeRestored fills gaps, and only in a data folder that has never had an old database. In any other, a secret that is
// absent may have been withdrawn under the old release, which kept no record of that.
func (f *secretsFile) takeRestored(found map[string]secret) {
	if f.Moved != nil {
		return
	}
	f.Moved = map[string]string{}
	for name, one := range found {
		if _, known := f.Secrets[name]; !known {
			f.Secrets[name], f.Moved[name] = one, one.hash()
		}
	}
}

// erase leaves no secret in a database's rows, free space or log. Before it commits, it shows keep what it found, and
// whether the database has never been through this. One that is not old and holds no secret is left as it is.
func erase(ctx context.Context, db *sql.DB, old bool, keep func(found map[string]secret, untouched bool) error) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	rows := oldsecrets.In(tx, oldsecrets.Names{
		Provider: SecretProvider, Account: SecretAccount, Agent: SecretAgent, Push: SecretPush, Relay: SecretRelay,
		Voice: SecretVoice, Telegram: SecretTelegram, PIN: SecretPIN,
	})
	var clean bool
	touched := rows.Setting(movedKey, &clean)
	rows.TakeAll()
	if rows.Err != nil {
		return rows.Err
	}
	if len(rows.Found) > 0 || old && !touched {
		rows.MaskQuotes()
		rows.SetSetting(movedKey, false)
		if rows.Err != nil {
			return rows.Err
		}
		found := map[string]secret{}
		for name, one := range rows.Found {
			found[name] = secret(one)
		}
		if err := keep(found, !touched); err != nil {
			return err
		}
	} else if clean || !touched {
		return nil
	}
	if err := tx.Commit(); err != nil {
		return err
	}
	// Only a rebuild clears the unused parts of pages, where rows that have moved leave copies.
	_, err = db.ExecContext(ctx, `VACUUM`)
	if err != nil {
		return err
	}
	var busy, logged, copied int
	if err := db.QueryRowContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`).Scan(&busy, &logged, &copied); err != nil {
		return err
	} else if busy != 0 {
		return errors.New("another program is reading the database; close it and start perch again")
	}
	_, err = db.ExecContext(ctx, `UPDATE settings SET value = CAST('true' AS BLOB) WHERE session = '' AND key = ?`,
		movedKey)
	return err
}

// EraseSecrets takes the keys out of a copy of an old database, and keeps none of them. It leaves a newer one alone.
func EraseSecrets(ctx context.Context, file string) error {
	if version, err := Schema(ctx, file); err != nil || version == 0 || version > lastSchemaWithSecrets {
		return err
	}
	info, err := os.Stat(file)
	if err != nil {
		return err
	}
	db := connectToErase(file)
	err = erase(ctx, db, true, func(map[string]secret, bool) error { return nil })
	// A copy's time says what it is a copy of.
	return errors.Join(err, db.Close(), os.Chtimes(file, info.ModTime(), info.ModTime()))
}

// eraseFromCopies covers the copies that upgrades and restores have left. One may be too damaged to change.
func eraseFromCopies(ctx context.Context, dir string) {
	entries, _ := os.ReadDir(dir) // There may be no such folder.
	for _, entry := range entries {
		kind, _, _ := strings.Cut(entry.Name(), "-")
		if !entry.Type().IsRegular() || filepath.Ext(entry.Name()) != ".db" || kind != "schema" && kind != "replaced" {
			continue
		}
		file := filepath.Join(dir, entry.Name())
		if err := EraseSecrets(ctx, file); err != nil {
			slog.Warn("an old copy of the database may still hold keys; delete it when you can",
				"file", file, "err", err)
		}
	}
}
