package history

import (
	"context"
	"database/sql"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"perch/agents/archive"
	"perch/agents/history/storage"
)

// clockSlack allows for a process's start time being known only to the second.
const clockSlack = 2 * time.Second

// held reports whether a process that this server did not start has a conversation open. Claude Code registers its
// processes, Codex keeps a conversation's files open, and OpenCode leaves only circumstantial signs.
func (s *Service) held(ctx context.Context, c Conversation) bool {
	info, format := s.driver(c.Agent)
	if format == nil {
		return false
	}
	places, _ := s.Accounts.Places(ctx) // with none, the processes still tell
	places = slices.DeleteFunc(places, func(p archive.Place) bool { return p.Agent != c.Agent })
	registered := registrations(places)
	for pid, id := range registered {
		if id == c.ID && !s.ours(pid) {
			return true
		}
	}
	pids, _ := process.Pids()
	for _, pid := range pids {
		p := &process.Process{Pid: pid}
		args, _ := p.CmdlineSlice()
		if registered[pid] != "" || !runs(args, info.Executable) || s.ours(pid) {
			continue
		}
		if names(args, c.ID) || hasOpen(p, c.ID) || len(places) > 0 && s.worksOn(ctx, p, places[0].Home.Database, c) {
			return true
		}
	}
	return false
}

// registrations are the conversations of living processes. A file outlasts a kill, and its pid may be used again.
func registrations(places []archive.Place) map[int32]string {
	found := map[int32]string{}
	for _, place := range places {
		for _, file := range place.Glob("sessions/*.json") {
			var entry struct {
				PID       int32
				SessionID string
			}
			if data, err := os.ReadFile(file.Path); err != nil || json.Unmarshal(data, &entry) != nil {
				continue
			}
			p := &process.Process{Pid: entry.PID}
			if args, _ := p.CmdlineSlice(); len(args) > 0 && startedBy(p, time.Unix(0, file.Modified).Add(clockSlack)) {
				found[entry.PID] = entry.SessionID
			}
		}
	}
	return found
}

func startedBy(p *process.Process, t time.Time) bool {
	started, err := p.CreateTime()
	return err == nil && started <= t.UnixMilli()
}

// runs allows for an interpreter before the program.
func runs(args []string, executable string) bool {
	named := func(arg string) bool {
		return strings.TrimPrefix(strings.TrimSuffix(filepath.Base(arg), filepath.Ext(arg)), ".") == executable ||
			filepath.Base(arg) == "."+executable
	}
	return len(args) > 0 && named(args[0]) ||
		len(args) > 1 && slices.Contains([]string{"node", "bun"}, filepath.Base(args[0])) && named(args[1])
}

func names(args []string, id string) bool {
	return slices.ContainsFunc(args, func(arg string) bool { return arg == id || strings.HasSuffix(arg, "="+id) }) &&
		!slices.ContainsFunc(args, func(arg string) bool { return arg == "fork" || strings.HasPrefix(arg, "--fork") })
}

func hasOpen(p *process.Process, id string) bool {
	files, _ := p.OpenFiles()
	return slices.ContainsFunc(files, func(f process.OpenFilesStat) bool {
		return strings.Contains(filepath.Base(f.Path), id)
	})
}

// worksOn takes a process to hold the conversation of its folder that was last prompted since it started, other than
// by a session.
func (s *Service) worksOn(ctx context.Context, p *process.Process, database string, c Conversation) bool {
	dir, _ := p.Cwd()
	started, err := p.CreateTime()
	if real, _ := filepath.EvalSymlinks(c.Dir); err != nil || database == "" || dir != real {
		return false
	}
	db, err := archive.OpenDatabase(database)
	if err != nil {
		return false
	}
	defer db.Close()
	var latest string
	_ = rows(db, func(r *sql.Rows) error { // what cannot be read is no sign
		var id string
		var at int64
		err := r.Scan(&id, &at)
		if err == nil && latest == "" && !s.promptedHere(ctx, id, time.UnixMilli(at)) {
			latest = id
		}
		return err
	}, storage.PromptsQuery, dir, c.Dir, started)
	return latest == c.ID
}

// promptedHere reports whether a conversation's session accounts for a prompt of this time.
func (s *Service) promptedHere(ctx context.Context, id string, at time.Time) bool {
	state, _, err := s.ownerOf(ctx, id)
	if err != nil || state.ID == "" {
		return false
	}
	ended, err := s.Sessions.LastTurnEnd(ctx, state.ID, math.MaxInt64)
	return state.Running() || err == nil && !at.After(ended)
}

// ours looks for a holder among a process's nearest ancestors, past wrappers and relays. One of another instance has
// its run's folder, which is its last argument, in another data folder.
func (s *Service) ours(pid int32) bool {
	for range 5 {
		parent, err := (&process.Process{Pid: pid}).Ppid()
		if err != nil || parent <= 1 {
			return false
		}
		if args, _ := (&process.Process{Pid: parent}).CmdlineSlice(); len(args) > 1 && args[1] == s.HoldWord {
			theirs, errTheirs := os.Stat(filepath.Dir(filepath.Dir(args[len(args)-1])))
			own, errOwn := os.Stat(filepath.Dir(s.Path))
			return errTheirs == nil && errOwn == nil && os.SameFile(theirs, own)
		}
		pid = parent
	}
	return false
}
