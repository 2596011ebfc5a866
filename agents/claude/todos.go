package claude

import (
	"cmp"
	"slices"

	"perch/agents"
)

const todoTitle = "Update the to-do list"

// listedTodo is an entry of the list that the Task tools change one entry at a time.
type listedTodo struct {
	ID      string `json:"id"`
	Subject string `json:"subject"`
	Status  string `json:"status"`
}

func todo(text, status string) agents.Todo {
	return agents.Todo{
		Text: text, Status: cmp.Or(map[string]string{"in_progress": "active", "completed": "done"}[status], "pending"),
	}
}

func writtenTodos(input arguments) (todos []agents.Todo) {
	for _, entry := range as[[]struct{ Content, Status string }](input["todos"]) {
		todos = append(todos, todo(entry.Content, entry.Status))
	}
	return todos
}

// trackTodos announces a finished call again, now with the whole list.
func (c *conversation) trackTodos(call agents.ToolCall, input arguments, result toolResult, out agents.Output) {
	switch call.Name {
	case "TaskCreate":
		c.Todos = append(c.Todos, listedTodo{ID: result.Task.ID, Subject: input.text("subject")})
	case "TaskList":
		c.Todos = result.Tasks
	case "TaskUpdate":
		i := slices.IndexFunc(c.Todos, func(t listedTodo) bool { return t.ID == input.text("taskId") })
		if i < 0 {
			return
		}
		entry := &c.Todos[i]
		entry.Subject, entry.Status = cmp.Or(input.text("subject"), entry.Subject),
			cmp.Or(input.text("status"), entry.Status)
		if entry.Status == "deleted" {
			c.Todos = slices.Delete(c.Todos, i, i+1)
		}
	default:
		return
	}
	for _, entry := range c.Todos {
		call.Todos = append(call.Todos, todo(entry.Subject, entry.Status))
	}
	out.Emit(&agents.ToolCalled{Call: call})
}
