package usage

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"
)

const fast = ":fast"

// ledger is Claude Code's own running total for a conversation. It has the calls that leave no line, such as
// compaction.
type ledger struct {
	Start  int64 // Unix milliseconds
	Models map[string]Tokens
}

func (p *progress) claudeLine(line []byte) (c call) {
	if !bytes.Contains(line, []byte(`"usage"`)) && !bytes.Contains(line, []byte(`"cost-state"`)) {
		return c
	}
	var l struct {
		Type, Cwd, SessionID, UUID string
		Timestamp                  time.Time
		StartTime                  int64
		ModelUsage                 map[string]struct {
			InputTokens, OutputTokens, CacheReadInputTokens, CacheCreationInputTokens, CacheCreationEphemeral1hInputTokens int64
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
		p.Ledger = &ledger{l.StartTime, map[string]Tokens{}}
		for model, u := range l.ModelUsage {
			model, hour := strings.TrimSuffix(model, "[1m]"), u.CacheCreationEphemeral1hInputTokens
			sum := p.Ledger.Models[model]
			sum.add(Tokens{
				u.InputTokens, u.OutputTokens, u.CacheReadInputTokens, u.CacheCreationInputTokens - hour, hour,
			})
			p.Ledger.Models[model] = sum
		}
	}
	if l.Type != "assistant" {
		return c
	}
	u, model := l.Message.Usage, l.Message.Model
	p.Dir, p.At = cmp.Or(l.Cwd, p.Dir), l.Timestamp
	if u.Speed == "fast" {
		model += fast
	}
	return call{key: keyOf(claude, cmp.Or(l.Message.ID, l.UUID, string(line))), at: l.Timestamp, model: model,
		dir: p.Dir, conversation: p.Conversation,
		Tokens: Tokens{u.Input, u.Output, u.Read, max(0, u.Write-u.Tiers.Hour), u.Tiers.Hour}}
}

// unrecorded is what a ledger has beyond the known calls of the conversations that share it.
func (s *Service) unrecorded(ctx context.Context, p *progress, conversations []int64) (calls []call, err error) {
	ids, _ := json.Marshal(conversations)
	known, spare := map[string]Tokens{}, Tokens{}
	for _, total := range p.Ledger.Models {
		spare.add(total)
	}
	err = s.Store.Query(ctx, func(rows *sql.Rows) (bool, error) {
		var model string
		var t Tokens
		err := rows.Scan(&model, &t.Input, &t.Output, &t.CacheRead, &t.CacheWrite, &t.CacheWrite1h)
		known[model], spare = t, spare.beyond(t)
		return true, err
	}, `SELECT replace(model, ?, ''), `+sums+` FROM model_calls WHERE at >= ? AND key IN
		(SELECT call FROM conversation_calls WHERE conversation IN (SELECT value FROM json_each(?))) GROUP BY 1`, fast,
		p.Ledger.Start, string(ids))
	for _, model := range slices.Sorted(maps.Keys(p.Ledger.Models)) {
		total := p.Ledger.Models[model]
		rest := total.beyond(known[model])
		// A reply may name its model differently, so the rest is also held to that over all models.
		rest = rest.beyond(rest.beyond(spare))
		spare = spare.beyond(rest)
		calls = append(calls,
			call{keyOf(claude, p.Ledger.Start, model, total), p.At, model, p.Dir, p.Conversation, true, rest})
	}
	return calls, err
}

// beyond takes the two kinds of cache write as one, since some totals do not tell them apart.
func (t Tokens) beyond(other Tokens) Tokens {
	writes := max(0, t.CacheWrite+t.CacheWrite1h-other.CacheWrite-other.CacheWrite1h)
	hour := min(writes, max(0, t.CacheWrite1h-other.CacheWrite1h))
	return Tokens{max(0, t.Input-other.Input), max(0, t.Output-other.Output), max(0,
		t.CacheRead-other.CacheRead), writes - hour, hour}
}
