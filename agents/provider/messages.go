package provider

import (
	"encoding/json"
	"slices"
	"strings"
)

// messagesRequest is a call of Anthropic's Messages API.
type messagesRequest struct {
	Model     string
	MaxTokens int64 `json:"max_tokens"`
	Stream    bool
	System    content
	Messages  []message
	Tools     []tool
	Choice    struct {
		Type, Name string
		Serial     bool `json:"disable_parallel_tool_use"`
	} `json:"tool_choice"`
	Output outputConfig `json:"output_config"`
}

type outputConfig struct {
	Effort string
	Format struct{ Schema json.RawMessage }
}

type tool struct {
	Type, Name, Description string
	Schema                  json.RawMessage `json:"input_schema"`
}

type message struct {
	Role    string
	Content content
	Output  outputConfig `json:"output_config"`
}

// content is a list of blocks, or a string that stands for one.
type content []block

type block struct {
	Type, Text          string
	Thinking, Signature string
	ID, Name            string
	Input               json.RawMessage
	CallID              string `json:"tool_use_id"`
	IsError             bool   `json:"is_error"`
	// Content is decoded on demand, and only one level deep.
	Content json.RawMessage
	Source  struct {
		Type, Data, URL string
		MediaType       string `json:"media_type"`
	}
}

func (c *content) UnmarshalJSON(data []byte) error {
	if len(data) > 0 && data[0] == '"' {
		*c = content{{Type: "text"}}
		return json.Unmarshal(data, &(*c)[0].Text)
	}
	return json.Unmarshal(data, (*[]block)(c))
}

func (c content) text() string {
	var texts []string
	for _, b := range c {
		if b.Text != "" {
			texts = append(texts, b.Text)
		}
	}
	return strings.Join(texts, "\n\n")
}

// result is what a tool gave. Content of another shape is kept as text.
func (b block) result() (parts content) {
	if len(b.Content) > 0 && json.Unmarshal(b.Content, &parts) != nil {
		return content{{Type: "text", Text: string(b.Content)}}
	}
	return parts
}

// opensTurn reports whether a message is a prompt, which needs nothing before it.
func (m message) opensTurn() bool {
	return m.Role == "user" && !slices.ContainsFunc(m.Content, func(b block) bool { return b.Type == "tool_result" })
}
