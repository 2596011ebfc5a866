package usage

import (
	"context"
	"encoding/json"
	"os"
	"time"

	"perch/agents/archive"
)

// readOpenCode takes the messages that have changed. Its offset is a time, less a margin for late commits.
func (s *Service) readOpenCode(ctx context.Context, agent, path string) error {
	file := archive.File{Path: path}
	for _, name := range []string{path, path + "-wal"} {
		if info, err := os.Stat(name); err == nil {
			file.Size, file.Modified = file.Size+info.Size(), max(file.Modified, info.ModTime().UnixNano())
		}
	}
	p := s.files[path]
	if p.File == file || file.Size == 0 {
		return nil
	}
	db, err := archive.OpenDatabase(path)
	if err != nil {
		return err
	}
	defer db.Close()
	rows, err := db.QueryContext(ctx, `SELECT time_updated, data FROM message WHERE time_updated >= ?`,
		p.Offset-time.Hour.Milliseconds())
	if err != nil {
		return err
	}
	defer rows.Close()
	var calls []call
	for rows.Next() {
		var updated int64
		var data []byte
		if err := rows.Scan(&updated, &data); err != nil {
			return err
		}
		p.Offset, calls = max(p.Offset, min(updated, time.Now().UnixMilli())), append(calls, openCodeCall(data))
	}
	if err := rows.Err(); err != nil {
		return err
	}
	p.File = file
	return s.save(ctx, agent, calls, &p)
}

// openCodeCall knows a message by its times, which a fork keeps while it changes the id.
func openCodeCall(data []byte) call {
	var m struct {
		Role, ModelID string
		Path          struct{ Cwd string }
		Time          struct{ Created, Completed int64 }
		Tokens        struct {
			Input, Output, Reasoning int64
			Cache                    struct{ Read, Write int64 }
		}
	}
	if json.Unmarshal(data, &m) != nil || m.Role != "assistant" || m.Time.Completed == 0 {
		return call{}
	}
	t := m.Tokens
	return call{key: keyOf("opencode", m.Time, m.ModelID, t), at: time.UnixMilli(m.Time.Created),
		model: m.ModelID, dir: m.Path.Cwd,
		Tokens: Tokens{
			Input: t.Input, Output: t.Output + t.Reasoning, CacheRead: t.Cache.Read, CacheWrite: t.Cache.Write,
		}}
}
