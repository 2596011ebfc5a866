package claude

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"perch/agents"
	"perch/agents/archive"
)

// transcriptLine holds the fields of every kind of line that perch reads from a transcript.
type transcriptLine struct {
	Type, Subtype, UUID, Cwd, Timestamp     string
	ParentUUID, LogicalParentUUID, LeafUUID string
	CustomTitle, AITitle, Summary           string
	Operation                               string

	IsSidechain, IsMeta, IsCompactSummary, IsAPIErrorMessage, Rewound bool

	Message struct {
		Model   string
		Content content
	}
	ToolUseResult   toolResult
	Origin          struct{ Kind string }
	Attachment      struct{ Type, Prompt, CommandMode string }
	CompactMetadata struct {
		Trigger               string
		PreTokens, PostTokens int64
		MessagesSummarized    int
	}
}

func (driver) Terminal(conversation string) []string { return []string{"--resume", conversation} }

func (driver) Entry(record []byte, dir string) archive.Entry {
	line := as[transcriptLine](record)
	if line.IsSidechain {
		return archive.Entry{}
	}
	e := archive.Entry{ID: line.UUID, Dir: line.Cwd}
	e.At, _ = time.Parse(time.RFC3339, line.Timestamp)
	c := &conversation{launch: agents.Launch{Run: line.UUID, Spec: agents.Spec{Dir: cmp.Or(line.Cwd, dir)}}}
	c.Watched = map[string]agents.ToolCall{}
	frame, out := messageFrame{Result: line.ToolUseResult}, archive.Collect(&e)
	frame.Message.Content = line.Message.Content
	switch line.Type {
	case "custom-title", "ai-title", "summary":
		e.Title, e.Named = cmp.Or(line.CustomTitle, line.AITitle, line.Summary), line.CustomTitle != ""
	case "queue-operation":
		e.Queue, e.Queued = queueChanges[line.Operation], typed(as[struct{ Content content }](record).Content)
		if e.Queue == archive.QueueAbsorbed && e.Queued != "" {
			e.Queue = archive.QueueLeft // the versions that name it also store it as an attachment
		}
	case "last-prompt":
		e.Leaf = line.LeafUUID
	case "assistant":
		e.Point = line.UUID
		if line.IsAPIErrorMessage {
			notify(out, agents.LevelError, agents.CodeModelFailed, frame.Message.Content.text(), "")
		} else if line.Message.Model != "<synthetic>" {
			c.assistant("", frame, out)
		}
	case "user":
		c.toolResults("", frame, out)
		if len(e.Events) > 0 {
			e.Point = line.UUID
		} else if text := typed(frame.Message.Content); text != "" && !line.IsMeta && !line.IsCompactSummary &&
			cmp.Or(line.Origin.Kind, "human") == "human" {
			e.Point = line.UUID
			e.Start(text)
		}
	case "attachment":
		if a := line.Attachment; a.Type == "queued_command" && a.CommandMode == "prompt" && a.Prompt != "" &&
			!ownNote.MatchString(a.Prompt) {
			e.Start(a.Prompt)
		}
	case "system":
		if m := line.CompactMetadata; line.Subtype == "compact_boundary" {
			out.Emit(&agents.Compacted{Automatic: m.Trigger == "auto", Before: m.PreTokens, After: m.PostTokens})
		}
	}
	line.link(&e)
	return e
}

var queueChanges = map[string]archive.QueueChange{
	"enqueue": archive.QueueJoined, "dequeue": archive.QueueLeft, "remove": archive.QueueAbsorbed,
	"popAll": archive.QueueEmptied,
}

// link sets where a line goes on from. A tool's result names its call, wherever that is, and so begins no branch.
func (line transcriptLine) link(e *archive.Entry) {
	switch {
	case line.Type == "last-prompt" && line.Rewound:
		e.Parent, e.Root, e.Rewinds = line.LeafUUID, line.LeafUUID == "", true
	case line.Subtype == "compact_boundary":
		// A summary of a part names the line before that part, and takes nothing back.
		if m := line.CompactMetadata; m.Trigger == "manual" && m.MessagesSummarized == 0 {
			e.Parent = line.LogicalParentUUID
		}
	case line.UUID == "", line.IsCompactSummary:
	case line.Type == "assistant":
		e.Parent = line.ParentUUID
	case line.Type == "system", line.Type == "attachment", line.Type == "user" && (e.Point == "" || e.Prompt() != nil):
		e.Parent, e.Root = line.ParentUUID, line.ParentUUID == ""
	}
}

// Pin is the line that Claude Code itself writes as it ends.
func (driver) Pin(conversation, leaf string) []byte {
	return encode(struct {
		Type    string `json:"type"`
		Leaf    string `json:"leafUuid"`
		Session string `json:"sessionId"`
	}{"last-prompt", leaf, conversation})
}

var (
	// ownNote begins what Claude Code, an editor or a loop says in the person's name.
	ownNote = regexp.MustCompile(
		`^\s*(<(local-command-\w+|bash-std\w+|task-notification|ide_\w+|loop-iteration|user-prompt-submit-hook)\b|` +
			`\[Request interrupted by user)`)
	// loopRepeat follows a task that one of perch's loops gives again.
	loopRepeat = regexp.MustCompile(`\n\nThis is turn ([2-9]|\d\d+) of at most \d+ in a loop `)
	// reminders are wrapped around or beside a prompt.
	reminders   = regexp.MustCompile(`(?s)^\s*(<system-reminder>.*?</system-reminder>\s*)+`)
	commandPart = regexp.MustCompile(`(?s)<(?:command-name|command-args|bash-input)>(.*?)</`)
)

// typed is what the person entered, with a command as they wrote it.
func typed(blocks content) string {
	var texts []string
	for _, b := range blocks {
		text := strings.TrimSpace(b.Text[len(reminders.FindString(b.Text)):])
		switch {
		case b.Type == "image":
			texts = append(texts, "[image]")
		case text == "" || ownNote.MatchString(text) || loopRepeat.MatchString(text):
		case strings.HasPrefix(text, "<command-"), strings.HasPrefix(text, "<bash-input>"):
			var words []string
			if strings.HasPrefix(text, "<bash") {
				words = []string{"!"}
			}
			for _, match := range commandPart.FindAllStringSubmatch(text, 2) {
				words = append(words, match[1])
			}
			texts = append(texts, strings.TrimSpace(strings.Join(words, " ")))
		default:
			texts = append(texts, text)
		}
	}
	return strings.Join(slices.Compact(texts), "\n")
}
