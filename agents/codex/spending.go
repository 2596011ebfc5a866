package codex

import (
	"bytes"
	"cmp"
	"encoding/json"
	"time"

	"perch/agents/archive"
)

var _ archive.LineCounter = Driver{}

// recordedTokens has the cache inside its input.
type recordedTokens struct {
	Input  int64 `json:"input_tokens"`
	Read   int64 `json:"cached_input_tokens"`
	Write  int64 `json:"cache_write_input_tokens"`
	Output int64 `json:"output_tokens"`
}

func (Driver) UsageFiles(place archive.Place) []archive.File {
	return append(place.Transcripts("*"), place.Glob("archived_sessions/*.jsonl")...)
}

func (Driver) CountLine(_ string, line []byte, r *archive.Reading) (c archive.Call) {
	if !bytes.Contains(line, []byte(`token_usage`)) && !bytes.Contains(line, []byte(`"turn_context"`)) {
		return c
	}
	var l struct {
		Type      string
		Timestamp time.Time
		Payload   struct {
			Type, Cwd, Model string
			Turn             string `json:"turn_id"`
			Usage            recordedTokens
			Total            recordedTokens `json:"thread_token_usage"`
			Info             struct {
				Total recordedTokens `json:"total_token_usage"`
				Last  recordedTokens `json:"last_token_usage"`
			}
		}
	}
	if json.Unmarshal(line, &l) != nil {
		return c
	}
	used, total := l.Payload.Usage, l.Payload.Total
	switch {
	case l.Type == "turn_context":
		r.Model, r.Dir, r.Turn = l.Payload.Model, l.Payload.Cwd, l.Payload.Turn
		return c
	case l.Type == "token_usage_record":
		r.Itemised = true
	// Older versions write only these, and repeat them.
	case l.Payload.Type == "token_count" && !r.Itemised && l.Payload.Info.Total != lastSum(r):
		used, total = l.Payload.Info.Last, l.Payload.Info.Total
	default:
		return c
	}
	r.LastSum = nil
	if total != (recordedTokens{}) {
		r.LastSum, _ = json.Marshal(total)
	}
	return archive.Call{
		Key: archive.Key("codex", cmp.Or(l.Payload.Turn, r.Turn, r.Dir), total, used),
		At:  l.Timestamp, Model: r.Model, Dir: r.Dir,
		Tokens: archive.Tokens{
			Input: used.Input - used.Read - used.Write, Output: used.Output, CacheRead: used.Read,
			CacheWrite: used.Write,
		},
	}
}

func lastSum(r *archive.Reading) (sum recordedTokens) {
	_ = json.Unmarshal(r.LastSum, &sum) // there is none before the first call
	return sum
}
