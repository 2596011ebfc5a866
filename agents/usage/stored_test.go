package usage

import (
	"encoding/json"
	"testing"

	"perch/agents/acp"
	"perch/agents/archive"
	"perch/agents/claude"
	"perch/agents/codex"
)

func countAll(record string, r *archive.Reading) []archive.Call {
	return []archive.Call{
		claude.New().(archive.LineCounter).CountLine("one.jsonl", []byte(record), r),
		codex.Driver{}.CountLine("one.jsonl", []byte(record), r),
		acp.OpenCode{}.CountRow([]byte(record)),
	}
}

func TestKeysStayAsTheyAreStored(t *testing.T) {
	for i, c := range []struct{ record, hashed string }{
		{replyLine("a", 10), "claude-code a"},
		{`{"type":"token_usage_record","payload":{"turn_id":"t","usage":{"input_tokens":3,"output_tokens":1},
			"thread_token_usage":{"input_tokens":9,"cached_input_tokens":2}}}`, "codex t {9 2 0 0} {3 0 0 1}"},
		{`{"role":"assistant","modelID":"m","time":{"created":1,"completed":2},
			"tokens":{"input":3,"output":4,"reasoning":5,"cache":{"read":6,"write":7}}}`,
			"opencode {1 2} m {3 4 5 {6 7}}"},
	} {
		if countAll(c.record, &archive.Reading{})[i].Key != archive.Key(c.hashed) {
			t.Errorf("the key is no longer that of %q", c.hashed)
		}
	}
}

func TestProgressStaysAsItIsStored(t *testing.T) {
	const stored = `{"Path":"/a","Size":1,"Modified":2,"Offset":3,"Seal":4,"Conversation":"c","Dir":"/d","Model":"m",` +
		`"Turn":"t","At":"2026-01-01T00:00:00Z","Ledger":{"Start":5,"Models":{"m":{"input":1,"output":2,` +
		`"cache_read":3,"cache_write":4,"cache_write_1h":5}}},"Owed":true,"Records":true,"Total":{"input_tokens":1,` +
		`"cached_input_tokens":2,"cache_write_input_tokens":3,"output_tokens":4}}`
	var p progress
	if err := json.Unmarshal([]byte(stored), &p); err != nil {
		t.Fatal(err)
	}
	if again, err := json.Marshal(p); err != nil || string(again) != stored {
		t.Errorf("it became %s (%v)", again, err)
	}
}
