// Package agenttest runs the real agent CLIs with no account: a scripted model on loopback, and the environment that
// points a pinned CLI at it.
//
// The script travels in the prompt, as "any words @@[step, step]" with each step in JSON. The first model call after
// that prompt gets the first step, and so on, so the model needs no set-up and keeps no place of its own.
package agenttest

import (
	"encoding/json"
	"strings"
)

const scriptMark = "@@["

// Step is one reply of the model. Its parts come in the order of the fields. A step with no call ends the turn; a
// step after that is for a turn that the agent starts by itself.
type Step struct {
	Think string `json:"think,omitempty"`
	// Text is streamed word by word. In it and in More, {{result}} stands for the results of the last calls.
	Text   string `json:"text,omitempty"`
	Repeat int    `json:"repeat,omitempty"`  // how many times Text is said
	PaceMS int    `json:"pace_ms,omitempty"` // the time before each word
	// Gate holds the stream here until the gate with this name is released.
	Gate string `json:"gate,omitempty"`
	// More goes on with the same message.
	More string `json:"more,omitempty"`
	Call
	Calls []Call `json:"calls,omitempty"` // made in parallel

	// Status refuses the request with an HTTP error, and Error as its message.
	Status int    `json:"status,omitempty"`
	Error  string `json:"error,omitempty"`
	// Quota is reported with the reply. If it is spent, the request is refused.
	Quota *Quota `json:"quota,omitempty"`
	// Times limits a refusal to the first requests for this step of this prompt, and Key to one credential.
	Times int    `json:"times,omitempty"`
	Key   string `json:"key,omitempty"`

	InputTokens int64 `json:"input_tokens,omitempty"`
}

// Call is a use of a tool, in words that fit every agent. Set one kind. Paths may be relative to the agent's folder.
type Call struct {
	Run        string     `json:"run,omitempty"`
	Read       string     `json:"read,omitempty"`
	Write      string     `json:"write,omitempty"`
	Content    string     `json:"content,omitempty"`
	Edit       string     `json:"edit,omitempty"` // preceded by a read, where the agent insists on one
	Old        string     `json:"old,omitempty"`
	New        string     `json:"new,omitempty"`
	Ask        []Question `json:"ask,omitempty"`
	Plan       string     `json:"plan,omitempty"`
	Todos      []Todo     `json:"todos,omitempty"`
	Subagent   string     `json:"subagent,omitempty"` // its task
	Steps      []Step     `json:"steps,omitempty"`    // the subagent's script
	Background bool       `json:"background,omitempty"`
	// Tool and Input make a call by the agent's own name for it.
	Tool  string `json:"tool,omitempty"`
	Input any    `json:"input,omitempty"`
}

// Question has two to four choices, each a label or "label: description".
type Question struct {
	Text     string   `json:"text"`
	Header   string   `json:"header,omitempty"`
	Choices  []string `json:"choices"`
	Multiple bool     `json:"multiple,omitempty"`
}

// Todo is a line of a to-do list. Its status is pending, active or done.
type Todo struct {
	Text   string `json:"text"`
	Status string `json:"status"`
}

// Quota is the state of a subscription.
type Quota struct {
	Used     float64 `json:"used,omitempty"`      // of five hours, from 0 to 1
	WeekUsed float64 `json:"week_used,omitempty"` // of seven days
	ResetsIn int64   `json:"resets_in,omitempty"` // seconds; an hour by default
	Spent    bool    `json:"spent,omitempty"`
}

// Prompt is a prompt that carries a script.
func Prompt(words string, steps ...Step) string {
	script, err := json.Marshal(append([]Step{}, steps...))
	if err != nil {
		panic(err)
	}
	return words + " @@" + string(script)
}

// parseScript reports whether a prompt has a script. A faulty one becomes a reply that says what is wrong.
func parseScript(prompt string) ([]Step, bool) {
	_, rest, found := strings.Cut(prompt, scriptMark)
	if !found {
		return nil, false
	}
	decoder := json.NewDecoder(strings.NewReader("[" + rest))
	decoder.DisallowUnknownFields()
	var steps []Step
	if err := decoder.Decode(&steps); err != nil {
		return []Step{{Text: "The script is faulty: " + err.Error()}}, true
	}
	return steps, true
}

func (c Call) empty() bool {
	return c.Run+c.Read+c.Write+c.Edit+c.Plan+c.Subagent+c.Tool == "" && c.Ask == nil && c.Todos == nil
}

func (s Step) calls() []Call {
	if s.empty() {
		return s.Calls
	}
	return append([]Call{s.Call}, s.Calls...)
}
