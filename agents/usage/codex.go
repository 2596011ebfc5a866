package usage

import (
	"bytes"
	"cmp"
	"encoding/json"
	"time"
)

// codexTokens has the cache inside its input.
type codexTokens struct {
	Input  int64 `json:"input_tokens"`
	Read   int64 `json:"cached_input_tokens"`
	Write  int64 `json:"cache_write_input_tokens"`
	Output int64 `json:"output_tokens"`
}

func (p *progress) codexLine(line []byte) (c call) {
	if !bytes.Contains(line, []byte(`token_usage`)) && !bytes.Contains(line, []byte(`"turn_context"`)) {
		return c
	}
	var l struct {
		Type      string
		Timestamp time.Time
		Payload   struct {
			Type, Cwd, Model string
			Turn             string `json:"turn_id"`
			Usage            codexTokens
			Total            codexTokens `json:"thread_token_usage"`
			Info             struct {
				Total codexTokens `json:"total_token_usage"`
				Last  codexTokens `json:"last_token_usage"`
			}
		}
	}
	if json.Unmarshal(line, &l) != nil {
		return c
	}
	used, total := l.Payload.Usage, l.Payload.Total
	switch {
	case l.Type == "turn_context":
		p.Model, p.Dir, p.Turn = l.Payload.Model, l.Payload.Cwd, l.Payload.Turn
		return c
	case l.Type == "token_usage_record":
		p.Records = true
	// Older versions write only these, and repeat them.
	case l.Payload.Type == "token_count" && !p.Records && l.Payload.Info.Total != p.Total:
		used, total = l.Payload.Info.Last, l.Payload.Info.Total
	default:
		return c
	}
	p.Total = total
	return call{key: keyOf(codex, cmp.Or(l.Payload.Turn, p.Turn, p.Dir), total, used), at: l.Timestamp,
		model: p.Model, dir: p.Dir,
		Tokens: Tokens{
			Input: used.Input - used.Read - used.Write, Output: used.Output, CacheRead: used.Read,
			CacheWrite: used.Write,
		}}
}
