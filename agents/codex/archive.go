package codex

import (
	"cmp"
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"perch/agents"
	"perch/agents/archive"
	"perch/agents/jsonrpc"
)

// rolloutLine holds the fields of every kind of line that perch reads from a rollout.
type rolloutLine struct {
	Timestamp, Type string
	Ordinal         *int // absent in the rollouts that store no items
	Payload         struct {
		Type, Cwd, Message string
		Source             struct{ Subagent json.RawMessage }
		Turn               string `json:"turn_id"`
		Undone             int    `json:"num_turns"`
		Name               string `json:"thread_name"`
		Item               storedItem
		Base               struct {
			Rollout string `json:"thread_id"`
			Size    int64  `json:"end_byte_offset"`
		} `json:"history_base"`
	}
}

// storedItem is an item as a rollout spells it.
type storedItem struct {
	Type, ID, Status, Cwd, Text string
	Server, Tool, Query, Path   string
	Content                     []struct{ Type, Text string }
	Summary                     []string `json:"summary_text"`
	Command                     []string
	Output                      string `json:"aggregated_output"`
	Arguments                   json.RawMessage
	Result                      struct{ Content []mcpContent }
	Error                       struct{ Message string }
	Changes                     map[string]struct {
		Type, Content string
		Diff          string `json:"unified_diff"`
		MovePath      string `json:"move_path"`
	}
}

// Terminal keeps clear of Codex's daemon, which holds a conversation for a minute after its terminal has quit.
func (Driver) Terminal(conversation string) []string {
	return []string{"resume", conversation, "--no-daemon"}
}

func (Driver) Entry(record []byte, dir string) (e archive.Entry) {
	line := jsonrpc.Decode[rolloutLine](record)
	p := line.Payload
	e.At, _ = time.Parse(time.RFC3339, line.Timestamp)
	if line.Type == "session_meta" {
		e.Dir, e.Child = p.Cwd, p.Source.Subagent != nil
		e.Rewinds = p.Base.Rollout != ""
	}
	if line.Type == "response_item" && line.Ordinal == nil {
		jsonrpc.Decode[struct{ Payload modelItem }](record).Payload.add(&e, dir)
	}
	if line.Type != "event_msg" {
		return e
	}
	switch p.Type {
	case "item_completed":
		e.Point = p.Turn
		p.Item.add(&e)
	case "task_complete", "turn_aborted":
		e.Point = p.Turn
	case "thread_rolled_back":
		e.Undone, e.Rewinds = p.Undone, true
	case "thread_name_updated":
		e.Title, e.Named = p.Name, true
	// Earlier versions of Codex store these two in place of items.
	case "user_message":
		e.Start(p.Message)
	case "agent_message":
		say(&e, line.Timestamp, false, p.Message)
	}
	return e
}

// Base follows a rewind or a fork, for each of which Codex begins a new rollout.
func (Driver) Base(path string, first []byte) (string, int64) {
	p := jsonrpc.Decode[rolloutLine](first).Payload
	if p.Source.Subagent != nil || uuid.Validate(p.Base.Rollout) != nil {
		return "", 0
	}
	home := archive.Place{Home: agents.Home{Dir: filepath.Join(filepath.Dir(path), "..", "..", "..", "..")}}
	for _, folder := range []string{"sessions/*/*/*", "archived_sessions"} {
		if found := home.Glob(folder + "/rollout-*" + p.Base.Rollout + ".jsonl"); len(found) > 0 {
			return found[0].Path, p.Base.Size
		}
	}
	return "", p.Base.Size
}

func say(e *archive.Entry, item string, thinking bool, text string) {
	if text != "" {
		e.Events = append(e.Events, &agents.Message{Item: item, Thinking: thinking, Text: agents.Text{Text: text}})
	}
}

func (s storedItem) add(e *archive.Entry) {
	var texts []string
	for _, part := range s.Content {
		if strings.Contains(part.Type, "image") {
			part.Text = "[image]"
		}
		texts = append(texts, part.Text)
	}
	switch text := strings.Join(texts, "\n"); s.Type {
	case "":
	case "UserMessage":
		e.Start(text)
	case "AgentMessage", "Plan":
		say(e, s.ID, false, cmp.Or(text, s.Text))
	case "Reasoning":
		say(e, s.ID, true, strings.Join(s.Summary, "\n\n"))
	case "ContextCompaction":
		e.Events = append(e.Events, &agents.Compacted{})
	default:
		it := s.item()
		if call, ok := it.call(); ok {
			e.Events = append(e.Events, &agents.ToolCalled{Call: call}, it.result(call))
		}
	}
}

// item is a tool call as the protocol would have sent it.
func (s storedItem) item() item {
	it := item{
		Type: strings.ToLower(s.Type[:1]) + s.Type[1:], ID: s.ID, Status: s.Status,
		Command: commandLine(s.Command), Cwd: s.Cwd, AggregatedOutput: s.Output, Server: s.Server, Tool: s.Tool,
		Query: s.Query, Path: s.Path, Arguments: s.Arguments, Result: s.Result, Error: s.Error,
	}
	for _, path := range slices.Sorted(maps.Keys(s.Changes)) {
		stored := s.Changes[path]
		ch := change{Path: path, Diff: cmp.Or(stored.Diff, stored.Content)}
		ch.Kind.Type, ch.Kind.MovePath = stored.Type, stored.MovePath
		it.Changes = append(it.Changes, ch)
	}
	return it
}
