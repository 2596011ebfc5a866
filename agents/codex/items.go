package codex

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"

	"perch/agents"
	"perch/agents/jsonrpc"
)

// item holds the fields of every kind of thread item that the driver reads.
type item struct {
	Type, ID, Status string
	Text             string
	Summary, Content []string // of reasoning
	Questions        []struct {
		Title   string
		Options []string
	}

	Command, Cwd, AggregatedOutput string
	ExitCode                       *int
	Changes                        []change
	Server, Tool, Query, Path      string
	Arguments                      json.RawMessage
	Result                         itemResult
	RevisedPrompt                  string
	Error                          struct{ Message string }

	Prompt, Model     string
	ReceiverThreadIDs []string
	AgentsStates      map[string]struct{ Message string }

	Kind, AgentThreadID, AgentPath string
}

// messageID is unique in the session even when a provider numbers its messages afresh.
func (c *conversation) messageID(item string) string { return c.launch.Run + "-" + item }

// delta streams the main thread alone, since an open message has no parent.
func (c *conversation) delta(n notification, thinking bool, text string, out agents.Output) {
	if n.ThreadID == c.Main {
		out.Delta(c.messageID(n.ItemID), thinking, text)
	}
}

func (c *conversation) item(thread string, raw json.RawMessage, done bool, out agents.Output) {
	it := jsonrpc.Decode[item](raw)
	if it.Type == "userMessage" {
		// A thread can be resumed only once it has stored a message.
		if done && thread == c.Main {
			out.Emit(&agents.ConversationBound{ID: thread})
		}
		return
	}
	c.thread(thread).Answered = true
	if call, isCall := it.call(); isCall {
		call.Parent = c.parent(thread)
		c.tool(thread, it, call, done, out)
		return
	}
	if !done {
		return
	}
	switch it.Type {
	case "agentMessage":
		c.message(thread, it.ID, false, it.prose(), out)
	case "reasoning":
		c.message(thread, it.ID, true, cmp.Or(strings.Join(it.Summary, "\n\n"), strings.Join(it.Content, "")), out)
	case "plan":
		if thread == c.Main {
			c.Plan = it.Text
		}
	case "contextCompaction":
		if thread == c.Main {
			out.Emit(&agents.Compacted{Automatic: !c.Compacts})
		}
	}
}

// prose is a message with the questions that it asks without waiting. The answer is an ordinary prompt.
func (it item) prose() string {
	text := it.Text
	for _, question := range it.Questions {
		if !strings.Contains(it.Text, question.Title) {
			text += "\n\n" + strings.Join(append([]string{question.Title}, question.Options...), "\n- ")
		}
	}
	return text
}

func (c *conversation) message(thread, item string, thinking bool, text string, out agents.Output) {
	if text == "" {
		out.Finish(c.messageID(item))
		return
	}
	out.Emit(&agents.Message{
		Item: c.messageID(item), Thinking: thinking, Parent: c.parent(thread), Text: agents.Text{Text: text},
	})
}

func (c *conversation) tool(thread string, it item, call agents.ToolCall, done bool, out agents.Output) {
	// these name their subject only when they are done
	if !done || it.Type == "webSearch" || it.Type == "imageGeneration" {
		out.Emit(&agents.ToolCalled{Call: call})
	}
	if !done {
		switch call.Kind {
		case agents.ToolExecute:
			c.Running[it.ID] = &running{Thread: thread, Title: firstLine(call.Title)}
		case agents.ToolEdit:
			c.Running[it.ID] = &running{Thread: thread, Edit: &call}
		}
		return
	}
	if call.Subagent {
		for _, id := range append(it.ReceiverThreadIDs, it.AgentThreadID) {
			if id != "" {
				child := c.thread(id)
				child.Parent, child.Title, child.Model = call.ID, call.Title, it.Model
			}
		}
	}
	if call.Kind == agents.ToolExecute && it.Status == "failed" {
		removePlaceholders(c.workspace())
	}
	delete(c.Running, it.ID)
	out.Emit(it.result(call))
	c.reportTasks(out)
}

type planStep struct{ Step, Status string }

// todos shows an update of the to-do list as the call that made it, for which Codex sends no item.
func (c *conversation) todos(n notification, out agents.Output) {
	c.Lists++
	call := agents.ToolCall{
		ID: c.messageID("todos-" + strconv.Itoa(c.Lists)), Parent: c.parent(n.ThreadID), Name: "update_plan",
		Kind: agents.ToolOther, Title: "Update the to-do list", Input: input(object{}),
	}
	statuses := map[string]string{"inProgress": "active", "completed": "done"}
	for _, step := range n.Plan {
		call.Todos = append(call.Todos, agents.Todo{Text: step.Step, Status: cmp.Or(statuses[step.Status], "pending")})
	}
	out.Emit(&agents.ToolCalled{Call: call})
	out.Emit(&agents.ToolFinished{ID: call.ID, Parent: call.Parent})
}
