package codex

import (
	"cmp"
	"encoding/json"
	"slices"

	"perch/agents"
	"perch/agents/jsonrpc"
)

// tokens are counted as Codex counts them: the input includes the cache.
type tokens struct {
	Total      int64 `json:"totalTokens"`
	Input      int64 `json:"inputTokens"`
	CacheRead  int64 `json:"cachedInputTokens"`
	CacheWrite int64 `json:"cacheWriteInputTokens"`
	Output     int64 `json:"outputTokens"`
}

type tokenUsage struct {
	Total, Last        tokens
	ModelContextWindow int64
}

// tokensCounted goes by the change in a thread's total, since Codex repeats its last count at times. A thread's first
// total may include earlier runs.
func (c *conversation) tokensCounted(id string, counted tokenUsage, out agents.Output) {
	t := c.thread(id)
	now, before := counted.Total, t.Total
	if before == nil && (t.Answered || now == counted.Last && (id != c.Main || c.launch.Resume == "")) {
		now, before = counted.Last, &tokens{}
	}
	if before != nil && now.Input+now.Output > before.Input+before.Output {
		used := c.usageOf(cmp.Or(t.Model, c.thread(c.Main).Model))
		read, write := now.CacheRead-before.CacheRead, now.CacheWrite-before.CacheWrite
		used.Input += now.Input - before.Input - read - write
		used.CacheRead += read
		used.CacheWrite += write
		used.Output += now.Output - before.Output
	}
	t.Total = &counted.Total
	if id == c.Main {
		c.Retries = 0
		out.Emit(&agents.ContextMeasured{
			Context: agents.Context{Used: counted.Last.Total, Max: counted.ModelContextWindow},
		})
	}
}

func (c *conversation) usageOf(model string) *agents.Usage {
	i := slices.IndexFunc(c.Used, func(u agents.Usage) bool { return u.Model == model })
	if i < 0 {
		i, c.Used = len(c.Used), append(c.Used, agents.Usage{Model: model})
	}
	return &c.Used[i]
}

type window struct {
	UsedPercent                  float64
	WindowDurationMins, ResetsAt int64
}

// limitsReported keeps the last known value of each window, since a report may leave any of them out.
func (c *conversation) limitsReported(report json.RawMessage, out agents.Output) {
	limits := jsonrpc.Decode[struct {
		RateLimits struct {
			LimitID            string
			Primary, Secondary *window
		}
	}](report).RateLimits
	if cmp.Or(limits.LimitID, "codex") != "codex" || limits.Primary == nil && limits.Secondary == nil {
		return
	}
	for _, w := range []*window{limits.Primary, limits.Secondary} {
		if w == nil {
			continue
		}
		quota := agents.QuotaWindow{
			Minutes: w.WindowDurationMins, Used: min(1, max(0, w.UsedPercent/100)), Resets: agents.UnixTime(w.ResetsAt),
		}
		c.Windows = append(slices.DeleteFunc(c.Windows, func(known agents.QuotaWindow) bool {
			return known.Minutes == quota.Minutes
		}), quota)
	}
	slices.SortFunc(c.Windows, func(a, b agents.QuotaWindow) int { return cmp.Compare(a.Minutes, b.Minutes) })
	out.Emit(&agents.LimitsReported{Windows: slices.Clone(c.Windows)})
}

// spent is the report of a refused call. A full window alone stops nothing, since credits may pay for more.
func (c *conversation) spent() *agents.LimitsReported {
	report := &agents.LimitsReported{Spent: true, Windows: slices.Clone(c.Windows)}
	for _, w := range c.Windows {
		if w.Used >= 1 && w.Resets.After(report.Resets) {
			report.Resets = w.Resets
		}
	}
	return report
}
