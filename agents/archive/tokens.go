package archive

// Tokens are counts that do not overlap.
type Tokens struct {
	Input        int64 `json:"input"`
	Output       int64 `json:"output" doc:"Reasoning included."`
	CacheRead    int64 `json:"cache_read"`
	CacheWrite   int64 `json:"cache_write" doc:"To a cache that lasts minutes."`
	CacheWrite1h int64 `json:"cache_write_1h"`
}

// Counts are in the order of the fields.
func (t *Tokens) Counts() []*int64 {
	return []*int64{&t.Input, &t.Output, &t.CacheRead, &t.CacheWrite, &t.CacheWrite1h}
}

// Total is the sum of the counts.
func (t Tokens) Total() int64 {
	return t.Input + t.Output + t.CacheRead + t.CacheWrite + t.CacheWrite1h
}

// Add adds other counts to these.
func (t *Tokens) Add(other Tokens) {
	for i, count := range other.Counts() {
		*t.Counts()[i] += *count
	}
}

// Beyond is what these have more than the others. It takes the two kinds of cache write as one, since some totals do
// not tell them apart.
func (t Tokens) Beyond(other Tokens) Tokens {
	writes := max(0, t.CacheWrite+t.CacheWrite1h-other.CacheWrite-other.CacheWrite1h)
	hour := min(writes, max(0, t.CacheWrite1h-other.CacheWrite1h))
	return Tokens{max(0, t.Input-other.Input), max(0, t.Output-other.Output), max(0,
		t.CacheRead-other.CacheRead), writes - hour, hour}
}
