package history

import (
	"testing"

	"perch/agents/acp"
	"perch/agents/archive"
	"perch/agents/claude"
	"perch/agents/codex"
)

func FuzzAnyRecordGivesOrderedEvents(f *testing.F) {
	for _, seed := range []string{
		`{"type":"assistant","message":{"content":[{"type":"tool_use","name":"Edit","input":{}},{"type":"text","text":"a"}]}}`,
		`{"type":"user","message":{"content":"<command-name>/x</command-name>"},"toolUseResult":"no"}`,
		`{"type":"event_msg","payload":{"type":"item_completed","item":{"type":"FileChange","changes":{"/a":{"type":"update"}}}}}`,
		`{"info":{"role":"assistant"},"parts":[{"type":"tool","tool":"edit","state":{"input":{"filePath":"a"}}}]}`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, format := range []archive.Format{claude.New().(archive.Format), codex.Driver{}, acp.OpenCode{}} {
			last := int64(1)
			for _, e := range numbered([]record{{Entry: format.Entry(data, "/srv")}}, true) {
				if _, err := e.Payload(); err != nil || e.Seq <= last {
					t.Errorf("event %d follows %d: %v", e.Seq, last, err)
				}
				last = e.Seq
			}
		}
	})
}
