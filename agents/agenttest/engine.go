package agenttest

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"iter"
	"net/http"
	"slices"
	"strings"
	"time"

	"perch/agents"
)

// What the model says where no script speaks.
const (
	Greeting = "Hello from the scripted model."
	Done     = "Done."
	Summary  = "A scripted summary."
	Aside    = "Scripted title"
)

// The tokens that every reply counts, unless its step says otherwise.
const (
	InputTokens     = 1000
	CacheReadTokens = 200
	OutputTokens    = 50
)

// Request is a model call, free of its wire format.
type Request struct {
	Model    string    `json:"model"`
	Effort   string    `json:"effort,omitempty"`
	Key      string    `json:"key"` // the credential that it came with
	Tools    []string  `json:"tools"`
	System   string    `json:"-"` // the system prompt, where a format keeps it apart from the messages
	Messages []Message `json:"messages"`
	Images   int       `json:"images"`
}

// Message is one text of a conversation. One reply of the model is one message, whatever it holds.
type Message struct {
	Role string `json:"role"`
	Text string `json:"text"`
}

// Roles of messages.
const (
	RoleUser   = "user"
	RoleModel  = "model"
	RoleResult = "result" // of a tool
	RoleSystem = "system" // whatever the agent adds by itself
)

// Says reports whether a message in one of the roles, or in any if none is given, contains text.
func (r Request) Says(text string, roles ...string) bool {
	return slices.ContainsFunc(r.Messages, func(m Message) bool {
		return (len(roles) == 0 || slices.Contains(roles, m.Role)) && strings.Contains(m.Text, text)
	})
}

// toolUse is a call in one agent's own terms.
type toolUse struct {
	Name  string
	Input any
}

// toolset translates a call for one agent. A call that has a first use takes two replies.
type toolset func(Call, Request) (first *toolUse, use toolUse)

// reply is what a wire format sends: a refusal if Status is set, and otherwise Think, m.words(reply) and Uses.
type reply struct {
	Step
	Uses  []toolUse
	Usage agents.Usage
}

// answer records a request and chooses its reply. The format calls m.count once it has sent all of it.
func (m *Model) answer(request Request) reply {
	r, place := m.choose(request)
	r.Text = strings.Repeat(r.Text, max(1, r.Repeat))
	results := strings.NewReplacer("{{result}}", lastResults(request.Messages))
	r.Text, r.More = results.Replace(r.Text), results.Replace(r.More)
	r.Usage = agents.Usage{Model: request.Model, Input: cmp.Or(r.InputTokens,
		InputTokens), CacheRead: CacheReadTokens, Output: OutputTokens}

	m.mu.Lock()
	defer m.mu.Unlock()
	m.requests = append(m.requests[max(0, len(m.requests)-maxRequests+1):], request)
	if r.Quota != nil && r.Quota.Spent {
		r.Status = http.StatusTooManyRequests
	}
	if r.Status != 0 {
		if r.Key != "" && r.Key != request.Key || r.Times > 0 && m.refusals[place] >= r.Times {
			r.Status, r.Quota = 0, nil
		} else {
			m.refusals[place]++
		}
	}
	r.Error = cmp.Or(r.Error, "A scripted failure.")
	if r.Text+r.More == "" && len(r.Uses) == 0 {
		r.Text = Done
	}
	return r
}

// choose finds the last prompt and counts the replies since. place names that point of that prompt's script.
func (m *Model) choose(request Request) (r reply, place string) {
	prompt, replies := "", 0
	for i, message := range slices.Backward(request.Messages) {
		if message.Role == RoleModel {
			replies++
		} else if message.Role == RoleUser && !addedByAgent(message.Text) && !steers(request.Messages, i) {
			prompt = message.Text
			break
		}
	}
	if compacts(prompt) {
		return reply{Step: Step{Text: "<summary>" + Summary + "</summary>"}}, ""
	}
	if len(request.Tools) == 0 {
		return reply{Step: Step{Text: Aside}}, ""
	}
	steps, scripted := parseScript(prompt)
	if !scripted {
		steps = m.unscripted(request, prompt)
	}
	if all := expand(steps, request); replies < len(all) {
		r = all[replies]
	}
	return r, fmt.Sprint(replies, prompt)
}

func compacts(text string) bool {
	return strings.Contains(text, "summary of the conversation") || strings.Contains(text, "CONTEXT CHECKPOINT")
}

// steers reports whether a message is words that came with a tool's result, which leave the script running.
func steers(messages []Message, i int) bool {
	m := messages[i]
	return m.Role == RoleUser && i > 0 && messages[i-1].Role == RoleResult && !strings.Contains(m.Text, scriptMark) &&
		!compacts(m.Text)
}

func addedByAgent(text string) bool {
	text = strings.TrimSpace(text)
	return text == "" || slices.ContainsFunc([]string{"<system-reminder>", "<task-notification>", "[Image"},
		func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

func expand(steps []Step, request Request) (replies []reply) {
	translate := toolsetFor(request.Tools)
	for _, step := range steps {
		var firsts, uses []toolUse
		for _, call := range step.calls() {
			var first *toolUse
			use := toolUse{call.Tool, cmp.Or[any](call.Input, object{})}
			if call.Tool == "" {
				first, use = translate(call, request)
			}
			uses = append(uses, use)
			if first != nil {
				firsts = append(firsts, *first)
			}
		}
		if len(firsts) > 0 {
			replies, step = append(replies, reply{Step: step, Uses: firsts}), Step{}
		}
		replies = append(replies, reply{Step: step, Uses: uses})
	}
	return replies
}

func lastResults(messages []Message) string {
	var results []string
	for i, message := range messages {
		switch {
		case message.Role == RoleModel:
			results = nil
		case message.Role == RoleResult, steers(messages, i) && !addedByAgent(message.Text):
			results = append(results, message.Text)
		}
	}
	return strings.Join(results, "\n")
}

// words yields a reply's text in pieces, at its pace and through its gate. It ends early if ctx does.
func (m *Model) words(ctx context.Context, r reply) iter.Seq[string] {
	return func(yield func(string) bool) {
		say := func(text string) bool {
			for word := range paced(ctx, text, r.PaceMS) {
				if !yield(word) {
					return false
				}
			}
			return ctx.Err() == nil
		}
		_ = say(r.Text) && m.pass(ctx, r.Gate) && say(r.More)
	}
}

func paced(ctx context.Context, text string, paceMS int) iter.Seq[string] {
	return func(yield func(string) bool) {
		for word := range strings.SplitAfterSeq(text, " ") {
			if word == "" {
				continue
			}
			time.Sleep(time.Duration(paceMS) * time.Millisecond)
			if ctx.Err() != nil || !yield(word) {
				return
			}
		}
	}
}

type object = map[string]any

func newID(prefix string) string { return prefix + strings.ToLower(rand.Text()[:16]) }
