package claude

import (
	"encoding/json"
	"errors"
	"strings"
)

type object = map[string]any

// decode fills what fits. Frames use one key for values of different types, and later versions add more such keys.
func decode(data []byte, into any) error {
	err := json.Unmarshal(data, into)
	if _, misfit := errors.AsType[*json.UnmarshalTypeError](err); misfit {
		return nil
	}
	return err
}

// encode is for values that always have a JSON form.
func encode(value any) []byte {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return []byte(strings.TrimSuffix(text.String(), "\n"))
}

// envelope is what every frame has, and all of the commonest frames. The rest is decoded by whatever handles the type.
type envelope struct {
	Type    string
	Subtype string
	Parent  string `json:"parent_tool_use_id"`
	Event   streamEvent
	messageFrame
}

type streamEvent struct {
	Type  string
	Block struct{ Type string } `json:"content_block"`
	Delta struct{ Text, Thinking string }
}

// messageFrame is an assistant or a user frame.
type messageFrame struct {
	Message struct{ Content content }
	Error   string
	Aborted bool
	Result  toolResult `json:"tool_use_result"`
}

// content is a list of blocks, or a string that stands for one.
type content []block

type block struct {
	Type, Text, Thinking string

	ID, Name string
	Input    arguments

	ToolUseID string `json:"tool_use_id"`
	IsError   bool   `json:"is_error"`
	Content   content

	Source struct {
		MediaType string `json:"media_type"`
		Data      string
	}
}

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '"' {
		return decode(data, (*[]block)(c))
	}
	*c = content{{Type: "text"}}
	return json.Unmarshal(data, &(*c)[0].Text)
}

func (c content) text() string {
	var texts []string
	for _, b := range c {
		if b.Type == "text" {
			texts = append(texts, b.Text)
		}
	}
	return strings.Join(texts, "\n")
}

// arguments is a tool's input. It is a map because a struct's keys ignore case, and an approval must show the very
// value that the tool reads.
type arguments map[string]json.RawMessage

func (a arguments) text(key string) (text string) {
	_ = json.Unmarshal(a[key], &text)
	return text
}

func (a arguments) flag(key string) bool { return string(a[key]) == "true" }

// toolResult is the structured side of the results of the tools that perch looks into.
type toolResult struct {
	Type            string
	FilePath        string
	Content         string
	StructuredPatch []struct {
		OldStart, OldLines, NewStart, NewLines int
		Lines                                  []string
	}

	Interrupted                                *bool
	BackgroundTaskID, ReturnCodeInterpretation string

	ID           string
	Recurring    bool
	Stopped      bool
	NextFireAt   int64
	ScheduledFor int64

	WorktreePath, OriginalCwd string

	Task  listedTodo
	Tasks []listedTodo
}
