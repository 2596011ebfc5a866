package acp

import (
	"encoding/json"
	"time"

	"perch/agents/archive"
)

var _ archive.RowCounter = OpenCode{}

func (OpenCode) UsageQuery() string {
	return `SELECT time_updated, data FROM message WHERE time_updated >= ?`
}

// CountRow knows a message by its times, which a fork keeps while it changes the id.
func (OpenCode) CountRow(data []byte) archive.Call {
	var m struct {
		Role, ModelID string
		Cost          float64
		Path          struct{ Cwd string }
		Time          struct{ Created, Completed int64 }
		Tokens        struct {
			Input, Output, Reasoning int64
			Cache                    struct{ Read, Write int64 }
		}
	}
	if json.Unmarshal(data, &m) != nil || m.Role != "assistant" || m.Time.Completed == 0 {
		return archive.Call{}
	}
	t := m.Tokens
	return archive.Call{Key: archive.Key("opencode", m.Time, m.ModelID, t), At: time.UnixMilli(m.Time.Created),
		Model: m.ModelID, Dir: m.Path.Cwd, CostUSD: m.Cost,
		Tokens: archive.Tokens{
			Input: t.Input, Output: t.Output + t.Reasoning, CacheRead: t.Cache.Read, CacheWrite: t.Cache.Write,
		}}
}
