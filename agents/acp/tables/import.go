package tables

import (
	"bytes"
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"perch/agents/archive"
)

// firstSession is what OpenCode is given to import, so that it makes its database.
const (
	firstID      = "ses_perch"
	firstSession = `{"info": {"id": "` + firstID + `", "slug": "perch", "title": "perch", "version": "1",
	"time": {"created": 1, "updated": 1}}, "messages": []}`
)

func (Tables) Import(ctx context.Context, in archive.Import) error {
	dsn := url.URL{Scheme: "file", Path: in.Database, RawQuery: "mode=rw&_busy_timeout=10000&_txlock=immediate&_fk=1"}
	db, err := sql.Open("sqlite3", dsn.String())
	if err != nil {
		return err
	}
	defer db.Close()
	// OpenCode gives a session of the global project to its own when it first starts there.
	var project string
	find := func() error {
		return db.QueryRowContext(ctx, `SELECT id FROM project WHERE worktree = ? OR id = 'global'
			ORDER BY id = 'global' LIMIT 1`, in.Repository).Scan(&project)
	}
	if find() != nil {
		if err := makeDatabase(in); err != nil {
			return err
		} else if err := find(); err != nil {
			return err
		}
	}
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // It does nothing after the commit.
	w := writer{Tx: tx, Import: in, project: project, columns: map[string][]string{}}
	if err := w.replace(); err != nil {
		return err
	}
	return tx.Commit()
}

func makeDatabase(in archive.Import) error {
	dir, err := os.MkdirTemp("", "perch-opencode")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	file := filepath.Join(dir, "session.json")
	if err := errors.Join(os.WriteFile(file, []byte(firstSession), 0o600),
		os.MkdirAll(filepath.Dir(in.Database), 0o700)); err != nil {
		return err
	}
	return in.Run([]string{
		"OPENCODE_DB=" + in.Database, "OPENCODE_PURE=1", "OPENCODE_DISABLE_PROJECT_CONFIG=1", "BUN_TMPDIR=" + dir,
		"OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_MODELS_FETCH=1",
	}, "import", file)
}

type writer struct {
	*sql.Tx
	archive.Import
	project string
	columns map[string][]string // by table
}

// replace takes only rows that belong to the conversation, whatever the parts say.
func (w writer) replace() error {
	if err := w.keepOwnTurns(); err != nil {
		return err
	}
	if _, err := w.Exec(family+`DELETE FROM session WHERE id IN family OR id = ?2`, w.Conversation,
		firstID); err != nil {
		return err
	}
	own := map[any]bool{}
	err := w.eachPart("session", func(p part) error {
		if p.Row["id"] == w.Conversation {
			p.Row["parent_id"] = nil
		} else if !own[fmt.Sprint(p.Row["parent_id"])] {
			return nil
		}
		for _, column := range local {
			delete(p.Row, column)
		}
		own[fmt.Sprint(p.Row["id"])], p.Row["project_id"], p.Row["directory"] = true, w.project, w.Dir
		return w.insert("session", p, "todo", row{"session_id": p.Row["id"]})
	})
	if err == nil && !own[w.Conversation] {
		err = errors.New("the conversation itself is not among its parts")
	}
	if err != nil {
		return err
	}
	return w.eachPart("message", func(p part) error {
		if !own[fmt.Sprint(p.Row["session_id"])] {
			return nil
		}
		return w.insert("message", p, "part", row{"session_id": p.Row["session_id"], "message_id": p.Row["id"]})
	})
}

// keepOwnTurns gives the messages that only this database has a conversation of their own.
func (w writer) keepOwnTurns() error {
	var ids []any
	if err := w.eachPart("message", func(p part) error {
		ids = append(ids, p.Row["id"])
		return nil
	}); err != nil {
		return err
	}
	arriving, _ := json.Marshal(ids) // They were decoded from JSON.
	const own = ` session_id = ?1 AND %s NOT IN (SELECT value FROM json_each(?2))`
	return eachRow(w.Tx, `SELECT * FROM session WHERE id = ?`, w.Conversation, func(r row) error {
		var count int
		err := w.QueryRow(`SELECT count(*) FROM message WHERE`+fmt.Sprintf(own, "id"), w.Conversation,
			string(arriving)).Scan(&count)
		if err != nil || count == 0 {
			return err
		}
		r["id"], r["title"], r["revert"] = "ses_"+rand.Text(), fmt.Sprint(r["title"], " (before a move)"), nil
		err = w.insertRow("session", r)
		for table, column := range map[string]string{"message": "id", "part": "message_id"} {
			_, failure := w.Exec(`UPDATE `+table+` SET session_id = ?3 WHERE`+fmt.Sprintf(own, column),
				w.Conversation, string(arriving), r["id"])
			err = errors.Join(err, failure)
		}
		return err
	})
}

// eachPart goes in the order of time.
func (w writer) eachPart(table string, each func(part) error) error {
	names, err := fs.Glob(w.Parts, table+"/*.json")
	for _, name := range names {
		var p part
		data, err := fs.ReadFile(w.Parts, name)
		decoder := json.NewDecoder(bytes.NewReader(data))
		if decoder.UseNumber(); err == nil {
			err = decoder.Decode(&p)
		}
		if err == nil && p.Row != nil {
			err = each(p)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return err
}

// insert gives each row below the columns of its parent.
func (w writer) insert(table string, p part, below string, parent row) error {
	err := w.insertRow(table, p.Row)
	for _, r := range p.Below {
		if err == nil && r != nil {
			maps.Copy(r, parent)
			err = w.insertRow(below, r)
		}
	}
	return err
}

// insertRow leaves out the columns that only another version of OpenCode has.
func (w writer) insertRow(table string, r row) error {
	if w.columns[table] == nil {
		if err := eachRow(w.Tx, `SELECT name FROM pragma_table_info(?)`, table, func(r row) error {
			w.columns[table] = append(w.columns[table], fmt.Sprint(r["name"]))
			return nil
		}); err != nil {
			return err
		}
	}
	names := slices.DeleteFunc(slices.Clone(w.columns[table]), func(name string) bool { return r[name] == nil })
	values := make([]any, len(names))
	for i, name := range names {
		values[i] = r[name]
	}
	_, err := w.Exec(fmt.Sprintf(`INSERT INTO %s ("%s") VALUES (%s)`, table, strings.Join(names, `", "`),
		strings.TrimSuffix(strings.Repeat("?,", len(names)), ",")), values...)
	return err
}
