// Package tables takes a conversation out of OpenCode's database, and puts one in. OpenCode's own export leaves out
// subagents and to-dos, and its import cannot replace a turn.
package tables

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"net/url"

	"perch/agents/archive"
)

// Tables is the part of the driver that bundles call.
type Tables struct{}

var _ archive.Tabled = Tables{}

type row map[string]any

// part is a session with its to-dos, or a message with its parts.
type part struct {
	Row   row   `json:"row"`
	Below []row `json:"below,omitempty"`
}

// family is a conversation and those of its subagents.
const family = `WITH RECURSIVE family(id) AS (
  SELECT id FROM session WHERE id = ?1 UNION SELECT s.id FROM session s JOIN family f ON s.parent_id = f.id) `

// local are the columns of a session that name a place or grant something, and so stay behind.
var local = []string{"project_id", "workspace_id", "directory", "path", "permission", "share_url", "time_archived"}

func (Tables) Changed(ctx context.Context, database, conversation string) (at int64) {
	if db, err := archive.OpenDatabase(database); err == nil {
		defer db.Close()
		_ = db.QueryRowContext(ctx, `SELECT max(time_updated,
			coalesce((SELECT max(time_updated) FROM message WHERE session_id = ?1), 0)) FROM session WHERE id = ?1`,
			conversation).Scan(&at) // if it is there
	}
	return at
}

func (Tables) Export(ctx context.Context, database, conversation string, each func(string, []byte) error) error {
	db, err := archive.OpenDatabase(database)
	if err != nil {
		return err
	}
	defer db.Close()
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // It only reads.
	give := func(table, below string) func(row) error {
		return func(r row) error {
			p := part{Row: r}
			for _, column := range local {
				delete(r, column)
			}
			err := eachRow(tx, below, r["id"], func(r row) error {
				p.Below = append(p.Below, r)
				return nil
			})
			if err != nil {
				return err
			}
			data, err := json.Marshal(p)
			if err != nil {
				return err
			}
			created, _ := r["time_created"].(int64)
			return each(fmt.Sprintf("%s/%014d-%s.json", table, created, url.PathEscape(fmt.Sprint(r["id"]))), data)
		}
	}
	if err := eachRow(tx, family+`SELECT * FROM session WHERE id IN family`, conversation,
		give("session", `SELECT * FROM todo WHERE session_id = ? ORDER BY position`)); err != nil {
		return err
	}
	return eachRow(tx, family+`SELECT * FROM message WHERE session_id IN family`, conversation,
		give("message", `SELECT * FROM part WHERE message_id = ? ORDER BY id`))
}

func (Tables) Rows(data []byte) [][]byte {
	var p part
	_ = json.Unmarshal(data, &p) // What cannot be read has no call.
	text, _ := p.Row["data"].(string)
	return [][]byte{[]byte(text)}
}

func eachRow(tx *sql.Tx, query string, argument any, each func(row) error) error {
	rows, err := tx.Query(query, argument)
	if err != nil {
		return err
	}
	defer rows.Close()
	columns, err := rows.Columns()
	for err == nil && rows.Next() {
		values, r := make([]any, len(columns)), row{}
		for i := range values {
			values[i] = new(any)
		}
		if err = rows.Scan(values...); err == nil {
			for i, column := range columns {
				r[column] = *values[i].(*any)
			}
			err = each(r)
		}
	}
	if err != nil {
		return err
	}
	return rows.Err()
}
