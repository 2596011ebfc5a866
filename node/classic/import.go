package classic

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/uuid"

	"perch/agents"
	"perch/agents/eventlog"
	"perch/agents/session"
	"perch/store"
)

// ImportRequest names an agent-ui-server database on this machine.
type ImportRequest struct {
	Path    string `json:"path" maxLength:"4096" doc:"The absolute path of its sessions.db, which is only read."`
	Deleted bool   `json:"deleted,omitempty" doc:"Also bring back sessions that were imported before and then deleted."`
}

// ImportReport says what became of each session in the file.
type ImportReport struct {
	Imported []string `json:"imported" doc:"The ids of the new sessions."`
	Present  int      `json:"present" doc:"How many were here already, and are left as they are."`
	Deleted  int      `json:"deleted" doc:"How many were left out because they have been deleted here."`
	Warnings []string `json:"warnings"`
}

// Import brings over sessions with their ids, scrollback and resume ids. Each session is one commit, and one that is
// here already is skipped, so an import can be repeated, or cut short and run again.
func Import(
	ctx context.Context, sessions *session.Manager, db *store.Store, request ImportRequest,
) (ImportReport, error) {
	report := ImportReport{Imported: []string{}, Warnings: []string{}}
	source, err := openSource(ctx, request.Path)
	if err != nil {
		return report, err
	}
	defer source.close()
	deleted, err := deletedSessions(ctx, db)
	if err != nil {
		return report, err
	}
	for _, row := range source.sessions {
		a := adoptionOf(row)
		if _, err := sessions.Get(ctx, a.ID); err == nil {
			report.Present++
			continue
		} else if deleted[a.ID] && !request.Deleted {
			report.Deleted++
			continue
		}
		h := history{agent: a.Spec.Agent, last: a.Created, asked: map[string]storedRow{}}
		if err := source.scrollback(ctx, row["id"], h.add); err != nil {
			return report, err
		}
		a.History = h.finish(row["status"])
		if adopted, err := sessions.Adopt(ctx, a); err != nil {
			return report, err
		} else if !adopted {
			report.Present++
			continue
		}
		report.Imported = append(report.Imported, a.ID)
		if h.unreadable > 0 {
			report.Warnings = append(report.Warnings,
				fmt.Sprintf("%q: unreadable rows of its scrollback were left out (%d).", a.Title, h.unreadable))
		}
		if info, err := os.Stat(a.Spec.Dir); err != nil || !info.IsDir() {
			report.Warnings = append(report.Warnings,
				fmt.Sprintf("%q: its folder %s is not on this machine. Put it there before you send a prompt.", a.Title,
					a.Spec.Dir))
		}
	}
	return report, nil
}

func deletedSessions(ctx context.Context, db *store.Store) (map[string]bool, error) {
	events, err := db.Announced(ctx, (*agents.SessionDeleted)(nil).Kind(), 0)
	ids := map[string]bool{}
	for _, data := range events {
		var e agents.SessionDeleted
		err = cmp.Or(err, json.Unmarshal(data, &e))
		ids[e.ID] = true
	}
	return ids, err
}

// adoptionOf reads a row of sessions. Columns that an early version lacks read as empty.
func adoptionOf(row map[string]string) eventlog.Adoption {
	id, err := uuid.Parse(row["id"])
	if err != nil {
		id = uuid.NewSHA1(uuid.Nil, []byte(row["id"]))
	}
	created := timeOf(row["created_at"], time.Now())
	return eventlog.Adoption{
		ID: id.String(), Details: agents.Details{Title: row["name"]},
		Spec: agents.Spec{
			Agent: cmp.Or(row["agent"], defaultAgent), Dir: filepath.Join("/", strings.TrimSpace(row["working_dir"])),
			Mode: agents.ModeAsk, AutoApproveWrites: row["auto_approve_write"] == "1",
			AutoApproveCommands: row["auto_approve_command"] == "1",
		},
		Conversation: cmp.Or(row["agent_session_id"], row["claude_session_id"]),
		Created:      created, Active: timeOf(row["last_active_at"], created),
	}
}

func timeOf(text string, fallback time.Time) time.Time {
	if at, err := time.Parse(time.RFC3339, text); err == nil {
		return at
	}
	return fallback
}
