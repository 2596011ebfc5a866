package usage

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"time"

	"perch/store"
)

// Tokens are counts that do not overlap.
type Tokens struct {
	Input        int64 `json:"input"`
	Output       int64 `json:"output" doc:"Reasoning included."`
	CacheRead    int64 `json:"cache_read"`
	CacheWrite   int64 `json:"cache_write" doc:"To a cache that lasts minutes."`
	CacheWrite1h int64 `json:"cache_write_1h"`
}

// counts are in the order of tiers.
func (t *Tokens) counts() []*int64 {
	return []*int64{&t.Input, &t.Output, &t.CacheRead, &t.CacheWrite, &t.CacheWrite1h}
}

func (t Tokens) total() int64 {
	return t.Input + t.Output + t.CacheRead + t.CacheWrite + t.CacheWrite1h
}

func (t *Tokens) add(other Tokens) {
	for i, count := range other.counts() {
		*t.counts()[i] += *count
	}
}

// call is one request to a model. Its key is the same in every line, copy and fork that records it.
type call struct {
	key          int64
	at           time.Time
	model, dir   string
	conversation string // set where the agent also keeps a total
	lumped       bool   // several requests, so the size of a prompt is unknown
	Tokens
}

func keyOf(parts ...any) int64 {
	sum := sha256.Sum256(fmt.Appendln(nil, parts...))
	return int64(binary.BigEndian.Uint64(sum[:]))
}

func (c call) plausible() bool {
	for _, count := range c.counts() {
		if *count < 0 || *count > 1e12 {
			return false
		}
	}
	return c.total() > 0 && c.at.Unix() > 0 && len(c.model) <= 200
}

// put keeps the larger counts, since an early line of a reply may have only part of its output.
func (c call) put(tx *store.Tx, agent, project string) error {
	prompt := c.total() - c.Output
	if c.lumped {
		prompt = 0
	}
	err := tx.Exec(`INSERT INTO model_calls VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
		at = min(at, excluded.at), prompt = max(prompt, excluded.prompt), input = max(input, excluded.input),
		output = max(output, excluded.output), cache_read = max(cache_read, excluded.cache_read),
		cache_write = max(cache_write, excluded.cache_write), cache_write_1h = max(cache_write_1h, excluded.cache_write_1h)`,
		c.key, c.at.UnixMilli(), agent, c.model, project, prompt, c.Input, c.Output, c.CacheRead,
		c.CacheWrite, c.CacheWrite1h)
	if err != nil || c.conversation == "" {
		return err
	}
	return tx.Exec(`INSERT OR IGNORE INTO conversation_calls VALUES (?, ?)`, keyOf(c.conversation), c.key)
}
