package claude

import (
	"cmp"
	"slices"
	"time"

	"perch/agents"
)

const (
	// loopWakeup is the id of the one wake-up that ScheduleWakeup keeps.
	loopWakeup = "loop"
	// recurringFor is how long Claude Code keeps a recurring job.
	recurringFor = 7 * 24 * time.Hour
	// overdueAfter is when a wake-up that has not fired is taken as cancelled.
	overdueAfter = time.Hour
)

// wakeup is a timer inside Claude Code. It would die with the process, so it counts as a task, which prevents parking.
type wakeup struct {
	agents.Task
	Last time.Time `json:"last"` // when it fires for the last time
}

type backgroundTask struct {
	ID          string `json:"task_id"`
	Type        string `json:"task_type"`
	Description string
}

func (c *conversation) tasksListed(tasks []backgroundTask, out agents.Output) {
	ended := len(tasks) < len(c.Tasks)
	c.Tasks = nil
	for _, task := range tasks {
		kind := cmp.Or(map[string]string{"local_bash": "shell", "local_agent": "agent"}[task.Type], "other")
		c.Tasks = append(c.Tasks, agents.Task{ID: task.ID, Type: kind, Title: excerpt(task.Description)})
	}
	if ended && !c.Turn.Open {
		// A turn is about to tell the model. Waiting for a reply first keeps the agent from being parked in between.
		c.measure(out)
		return
	}
	c.publishTasks(out)
}

func (c *conversation) publishTasks(out agents.Output) {
	var all []agents.Task
	for _, task := range c.Tasks {
		task.CallID = c.Started[task.ID]
		all = append(all, task)
	}
	for _, w := range c.Wakeups {
		all = append(all, w.Task)
	}
	out.Emit(&agents.TasksChanged{Tasks: all})
}

func (c *conversation) StopTask(id string, out agents.Output) {
	if slices.ContainsFunc(c.Wakeups, func(w wakeup) bool { return w.ID == id }) {
		notify(out, agents.LevelInfo, agents.CodeUnsupported, "A wake-up cannot be stopped by itself.",
			"Ask the agent to cancel it, or stop the session while it is idle, which ends all its background work.")
		return
	}
	c.send(out, request{Subtype: "stop_task"}, object{"task_id": id})
}

func (c *conversation) trackWakeups(call agents.ToolCall, input arguments, result toolResult, out agents.Output) {
	w := wakeup{
		Task: agents.Task{
			Type: "wakeup", CallID: call.ID, Title: excerpt(cmp.Or(input.text("reason"), input.text("prompt"))),
		},
	}
	switch call.Name {
	case "ScheduleWakeup":
		w.ID = loopWakeup
		if !result.Stopped && result.ScheduledFor > 0 {
			w.Last = agents.UnixTime(result.ScheduledFor / 1000)
		}
	case "CronCreate":
		w.ID, w.Last = result.ID, agents.UnixTime(result.NextFireAt/1000)
		if result.Recurring || result.NextFireAt == 0 {
			w.Last = time.Now().Add(recurringFor)
		}
	case "CronDelete":
		w.ID = input.text("id")
	default:
		return
	}
	c.Wakeups = slices.DeleteFunc(c.Wakeups, func(other wakeup) bool { return other.ID == w.ID })
	if !w.Last.IsZero() {
		c.Wakeups = append(c.Wakeups, w)
		slices.SortStableFunc(c.Wakeups, func(a, b wakeup) int { return a.Last.Compare(b.Last) })
	}
	c.publishTasks(out)
}

// woke drops the earliest wake-up that is due. Claude Code does not say which one fired.
func (c *conversation) woke(out agents.Output) {
	if len(c.Wakeups) > 0 && time.Until(c.Wakeups[0].Last) < 5*time.Second {
		c.Wakeups = c.Wakeups[1:]
		c.publishTasks(out)
	}
}

func (c *conversation) forgetOverdue() {
	c.Wakeups = slices.DeleteFunc(c.Wakeups, func(w wakeup) bool { return time.Since(w.Last) > overdueAfter })
}
