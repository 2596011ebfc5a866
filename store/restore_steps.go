package store

import (
	"context"
	"database/sql"
	"fmt"
	"strings"
	"time"
)

const reportKey = "restore_report"

// randomName is SQL for the value of a setting that no database has had before.
const randomName = `CAST(json_quote(lower(hex(randomblob(8)))) AS BLOB)`

// RestoreReport says what a restore did not bring back as it was.
type RestoreReport struct {
	At    time.Time `json:"at"`
	Reset []string  `json:"reset" doc:"A line for each kind of thing that was removed, paused or narrowed."`
}

// LastRestore returns the report of the last restore, or nil if there is none or it has been dismissed.
func (s *Store) LastRestore(ctx context.Context) (report *RestoreReport, err error) {
	_, err = s.Setting(ctx, "", reportKey, &report)
	return report, err
}

// DismissRestore forgets the report of the last restore.
func (s *Store) DismissRestore(ctx context.Context) error {
	return s.SetSetting(ctx, "", reportKey, nil)
}

// declaration is what a restore does to a table, or to the settings whose key matches.
type declaration struct {
	name  string
	steps []step
}

// step deletes the rows that meet where, or updates them if set is given.
type step struct {
	says      string // for the report, if any row is affected
	single    bool   // the report needs no number
	where     string
	set       string
	counts    bool   // the rows are only counted
	statement string // in place of where and set
	// carried is a query for one value in the database that is being replaced, which statement gets as ?1. It brings
	// over refusals that the backup is too old to hold. The step is skipped if that database cannot be read.
	carried string
}

// kept declares that rows come back as they were.
var kept []step

func dropped(says string) []step { return []step{{says: says, where: `true`}} }

// droppedIf always drops a setting, and reports that if it meets a condition.
func droppedIf(says, condition string) []step {
	return []step{{says: says, single: true, counts: true, where: condition}, {where: `true`}}
}

// field is SQL for a value in a column of JSON.
func field(column, path string) string { return `(CAST(` + column + ` AS TEXT) ->> '$.` + path + `')` }

// edit is SQL that passes a column of JSON through a function.
func edit(column, function, arguments string) string {
	return column + ` = CAST(` + function + `(CAST(` + column + ` AS TEXT), ` + arguments + `) AS BLOB)`
}

// flag is SQL that sets a field in a column of JSON to true.
func flag(column, name string) string { return edit(column, "json_set", `'$.`+name+`', json('true')`) }

// applyRules carries out every declaration, and stores the report. replaced may be nil.
func applyRules(tx *Tx, replaced *sql.DB) (RestoreReport, error) {
	report := RestoreReport{At: time.Now().UTC().Truncate(time.Second), Reset: []string{}}
	r := restoration{tx, replaced, &report}
	for _, table := range tableRules {
		if err := r.apply(table.name, `true`, table.steps); err != nil {
			return report, fmt.Errorf("the table %s: %w", table.name, err)
		}
	}
	var declared []string
	for _, setting := range settingRules {
		scope := `key GLOB '` + setting.name + `'`
		declared = append(declared, scope)
		if err := r.apply("settings", scope, setting.steps); err != nil {
			return report, fmt.Errorf("the setting %s: %w", setting.name, err)
		}
	}
	undeclared := `NOT (` + strings.Join(declared, ` OR `) + `)`
	if err := r.apply("settings", undeclared, dropped("Other settings removed")); err != nil {
		return report, err
	}
	return report, tx.SetSetting("", reportKey, report)
}

type restoration struct {
	tx       *Tx
	replaced *sql.DB
	*RestoreReport
}

func (r restoration) apply(table, scope string, steps []step) error {
	for _, s := range steps {
		rows, err := r.run(s, table, scope)
		switch {
		case err != nil:
			return err
		case rows == 0 || s.says == "":
		case s.single:
			r.Reset = append(r.Reset, s.says)
		default:
			r.Reset = append(r.Reset, fmt.Sprintf("%s: %d", s.says, rows))
		}
	}
	return nil
}

func (r restoration) run(s step, table, scope string) (rows int64, err error) {
	tx := r.tx
	where := ` WHERE ` + scope + ` AND (` + s.where + `)`
	switch {
	case s.carried != "":
		var value string
		if r.replaced != nil && r.replaced.QueryRow(s.carried).Scan(&value) == nil {
			return tx.count(s.statement, value)
		}
		return 0, nil
	case s.statement != "":
		return tx.count(s.statement)
	case s.counts:
		err = tx.QueryRow(`SELECT count(*) FROM ` + table + where).Scan(&rows)
		return rows, err
	case s.set != "":
		return tx.count(`UPDATE ` + table + ` SET ` + s.set + where)
	}
	return tx.count(`DELETE FROM ` + table + where)
}
