package usage

import (
	"perch/agents/archive"
	"perch/store"
)

func plausible(c archive.Call) bool {
	for _, count := range c.Counts() {
		if *count < 0 || *count > 1e12 {
			return false
		}
	}
	return c.Total() > 0 && c.At.Unix() > 0 && len(c.Model) <= 200
}

// put keeps the larger counts, since an early line of a reply may have only part of its output. A call stays with the
// machine that it was first put down to.
func put(tx *store.Tx, c archive.Call, agent, project string, elsewhere bool) error {
	prompt := c.Total() - c.Output
	if c.Lumped {
		prompt = 0
	}
	var cost *float64
	if c.CostUSD > 0 && c.CostUSD < 1e6 {
		cost = &c.CostUSD
	}
	err := tx.Exec(`INSERT INTO model_calls VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
		cost = coalesce(excluded.cost, cost),
		at = min(at, excluded.at), prompt = max(prompt, excluded.prompt), input = max(input, excluded.input),
		output = max(output, excluded.output), cache_read = max(cache_read, excluded.cache_read),
		cache_write = max(cache_write, excluded.cache_write),
		cache_write_1h = max(cache_write_1h, excluded.cache_write_1h)`,
		c.Key, c.At.UnixMilli(), agent, c.Model, project, prompt, c.Input, c.Output, c.CacheRead,
		c.CacheWrite, c.CacheWrite1h, cost, elsewhere)
	if err != nil || c.Conversation == "" {
		return err
	}
	return tx.Exec(`INSERT OR IGNORE INTO conversation_calls VALUES (?, ?)`, archive.Key(c.Conversation), c.Key)
}
