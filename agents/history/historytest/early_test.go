package historytest

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"perch/agents"
	"perch/node/nodetest/perchtest"
)

func TestAnEarlyCodexRolloutShowsItsCommandsAndEdits(t *testing.T) {
	t.Parallel()
	const id = "00000000-0000-4000-8000-000000000047"
	const patch = "*** Begin Patch\n*** Update File: a.txt\n@@\n-old\n+new\n*** Add File: b.txt\n+b\n*** End Patch"
	var rollout []byte
	line := func(kind string, payload object) {
		data, _ := json.Marshal(object{"timestamp": "2025-10-20T10:00:00Z", "type": kind, "payload": payload})
		rollout = append(append(rollout, data...), '\n')
	}
	line("session_meta", object{"id": id, "cwd": "/srv"})
	line("event_msg", object{"type": "user_message", "message": "Fix it."})
	for i, c := range [][3]string{
		{"shell", `{"command":["bash","-lc","make"]}`, `{"output":"broken","metadata":{"exit_code":2}}`},
		{"shell_command", `{"command":"ls"}`, "Exit code: 0\nWall time: 0 seconds\nOutput:\na.txt"},
		{"exec_command", `{"cmd":"false"}`, "Chunk ID: 1\nWall time: 0 seconds\nProcess exited with code 1\nOutput:\n"},
		{"apply_patch", patch, `{"output":"Success.","metadata":{"exit_code":0}}`},
	} {
		kind, field := "function_call", "arguments"
		if c[1] == patch {
			kind, field = "custom_tool_call", "input"
		}
		line("response_item", object{"type": kind, "name": c[0], field: c[1], "call_id": fmt.Sprint(i)})
		line("response_item", object{"type": kind + "_output", "output": c[2], "call_id": fmt.Sprint(i)})
	}
	s := perchtest.New(t, perchtest.Options{})
	dir := filepath.Join(s.Home, ".codex/sessions/2025/10/20")
	check(t, os.MkdirAll(dir, 0o700))
	check(t, os.WriteFile(filepath.Join(dir, "rollout-2025-10-20T10-00-00-"+id+".jsonl"), rollout, 0o600))
	s.Start()

	var shown []any
	for _, e := range page(s, id, "").Events {
		switch payload, _ := e.Payload(); p := payload.(type) {
		case *agents.ToolCalled:
			shown = append(shown, p.Call.Title)
			for _, diff := range p.Call.Diffs {
				shown = append(shown, diff.Path, diff.Added, diff.Removed)
			}
		case *agents.ToolFinished:
			shown = append(shown, p.Output.Text, p.Failed)
		}
	}
	equal(t, "the calls", shown, []any{"make", "broken", true, "ls", "a.txt", false, "false", "", true,
		"2 files", "/srv/a.txt", 1, 1, "/srv/b.txt", 1, 0, "Success.", false})
}

func TestAnEarlyClaudeCodeTranscriptKeepsItsQueuedPromptsAndItsDate(t *testing.T) {
	t.Parallel()
	s, w := perchtest.New(t, perchtest.Options{}), &writer{dir: "/srv"}
	queue := func(operation, content string) {
		fmt.Fprintf(w, `{"type":"queue-operation","operation":%q,"content":%q}`+"\n", operation, content)
	}
	w.turn("alpaca", "Noted.")
	queue("enqueue", "withdrawn")
	queue("popAll", "withdrawn")
	queue("enqueue", "bison")
	queue("enqueue", "camel")
	w.command("built")
	queue("remove", "")
	queue("remove", "")
	w.command("built")
	queue("enqueue", "dingo")
	queue("remove", "")
	w.line("attachment", nil,
		object{"attachment": object{"type": "queued_command", "commandMode": "prompt", "prompt": "dingo"}})
	w.command("built")
	queue("enqueue", "eland")
	queue("dequeue", "")
	w.turn("eland", "Noted.")
	w.WriteString(strings.Repeat(`{"type":"progress","data":"`+strings.Repeat("x", 1000)+`"}`+"\n", 400))
	w.flush(s, t, "early")
	s.Start()

	equal(t, "the prompts", prompts(t, page(s, "early", "").Events), animals[:5])
	perchtest.Await(t, "the listing", func() bool { return len(recent(s)) == 1 })
	equal(t, "its date", recent(s)[0].Active.Unix(), 1700000000+w.count)
}
