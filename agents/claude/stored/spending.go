package stored

import (
	"bytes"
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"perch/agents/archive"
)

var (
	_ archive.LineCounter = Records{}
	_ archive.Totaller    = Records{}
)

// fast marks a model's calls in fast mode, which have their own price.
const fast = ":fast"

// UsageFiles has subagents second, so that a running total is never ahead of their calls.
func (Records) UsageFiles(place archive.Place) []archive.File {
	return slices.Concat(place.Transcripts("*"), place.Glob("projects/*/*/subagents/*.jsonl"),
		place.Glob("projects/*/*/subagents/*/*/*.jsonl"))
}

func (Records) TotalledAs(model string) string { return strings.ReplaceAll(model, fast, "") }

func (Records) CountLine(path string, line []byte, r *archive.Reading) (c archive.Call) {
	if r.Conversation == "" {
		owner, _, _ := strings.Cut(path, "/subagents/")
		r.Conversation = strings.TrimSuffix(filepath.Base(owner), ".jsonl")
	}
	if !bytes.Contains(line, []byte(`"usage"`)) && !bytes.Contains(line, []byte(`"cost-state"`)) {
		return c
	}
	var l struct {
		Type, Cwd, SessionID, UUID string
		Timestamp                  time.Time
		StartTime                  int64
		ModelUsage                 map[string]struct {
			InputTokens, OutputTokens, CacheReadInputTokens               int64
			CacheCreationInputTokens, CacheCreationEphemeral1hInputTokens int64
		}
		Message struct {
			ID, Model string
			Usage     struct {
				Input  int64 `json:"input_tokens"`
				Output int64 `json:"output_tokens"`
				Read   int64 `json:"cache_read_input_tokens"`
				Write  int64 `json:"cache_creation_input_tokens"`
				Tiers  struct {
					Hour int64 `json:"ephemeral_1h_input_tokens"`
				} `json:"cache_creation"`
				Speed string
			}
		}
	}
	if json.Unmarshal(line, &l) != nil {
		return c
	}
	if l.Type == "cost-state" {
		r.RunningTotal = &archive.RunningTotal{Start: l.StartTime, Models: map[string]archive.Tokens{}}
		for model, u := range l.ModelUsage {
			model, hour := strings.TrimSuffix(model, "[1m]"), u.CacheCreationEphemeral1hInputTokens
			sum := r.RunningTotal.Models[model]
			sum.Add(archive.Tokens{
				Input: u.InputTokens, Output: u.OutputTokens, CacheRead: u.CacheReadInputTokens,
				CacheWrite: u.CacheCreationInputTokens - hour, CacheWrite1h: hour,
			})
			r.RunningTotal.Models[model] = sum
		}
	}
	if l.Type != "assistant" {
		return c
	}
	u, model := l.Message.Usage, l.Message.Model
	r.Dir, r.At = cmp.Or(l.Cwd, r.Dir), l.Timestamp
	if u.Speed == "fast" {
		model += fast
	}
	return archive.Call{
		Key: archive.Key("claude-code", cmp.Or(l.Message.ID, l.UUID, string(line))),
		At:  l.Timestamp, Model: model, Dir: r.Dir, Conversation: r.Conversation,
		Tokens: archive.Tokens{
			Input: u.Input, Output: u.Output, CacheRead: u.Read,
			CacheWrite: max(0, u.Write-u.Tiers.Hour), CacheWrite1h: u.Tiers.Hour,
		},
	}
}
