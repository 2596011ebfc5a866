package claude

import (
	"cmp"
	"fmt"
	"strings"

	"perch/agents"
)

type systemFrame struct {
	Subtype               string
	Session               string `json:"session_id"`
	PermissionMode        string
	Content               string
	Text, Priority, Level string

	Servers []struct{ Name, Status string } `json:"mcp_servers"`

	CompactResult string `json:"compact_result"`
	CompactError  string `json:"compact_error"`
	Compaction    struct {
		Trigger string
		Before  int64 `json:"pre_tokens"`
		After   int64 `json:"post_tokens"`
	} `json:"compact_metadata"`

	Attempt    int
	MaxRetries int     `json:"max_retries"`
	DelayMS    float64 `json:"retry_delay_ms"`
	Status     int     `json:"error_status"`
	Error      string

	Tasks     []backgroundTask
	TaskID    string `json:"task_id"`
	TaskType  string `json:"task_type"`
	ToolUseID string `json:"tool_use_id"`
}

func (c *conversation) system(frame systemFrame, out agents.Output) {
	switch frame.Subtype {
	case "init":
		// It opens every turn. The id changes at a /clear.
		c.begin(out)
		if frame.Session != "" {
			out.Emit(&agents.ConversationBound{ID: frame.Session})
		}
		c.checkToolset(frame, out)
	case "notification":
		notified(frame, out)
	case "status":
		if frame.PermissionMode != "" {
			c.modeReported(frame.PermissionMode, out)
		}
		if frame.CompactResult == "failed" {
			notify(out, agents.LevelWarning, agents.CodeModelFailed,
				strings.TrimSpace("The conversation could not be compacted. "+frame.CompactError), "")
		}
	case "compact_boundary":
		out.Emit(&agents.Compacted{
			Automatic: frame.Compaction.Trigger != "manual", Before: frame.Compaction.Before,
			After: frame.Compaction.After,
		})
	case "api_retry":
		if problem := c.providerProblem(frame.Status, retryCause(frame)); problem != nil {
			out.Fail(problem)
			return
		}
		out.Emit(&agents.Retrying{
			Attempt: frame.Attempt, MaxAttempts: frame.MaxRetries, DelayMS: int64(frame.DelayMS),
			Detail: retryCause(frame),
		})
	case "background_tasks_changed":
		c.tasksListed(frame.Tasks, out)
	case "task_started":
		c.Started[frame.TaskID] = frame.ToolUseID
		c.shellStarted(frame)
		c.publishTasks(out)
	case "task_notification":
		delete(c.Shells, c.Started[frame.TaskID])
		delete(c.Started, frame.TaskID)
	case "task_progress", "task_updated", "thinking_tokens", "session_state_changed", "permission_denied",
		"hook_started", "hook_progress", "hook_response", "files_persisted", "memory_recall", "commands_changed",
		"vcs_state_changed", "elicitation_complete", "ui_invalidate":
	default:
		if frame.Content != "" {
			notified(frame, out)
		} else {
			c.unknown("system/" + frame.Subtype)
		}
	}
}

func retryCause(frame systemFrame) string {
	if frame.Status == 0 {
		return "The model could not be reached."
	}
	return fmt.Sprintf("The model answered %d (%s).", frame.Status,
		strings.ReplaceAll(cmp.Or(frame.Error, "error"), "_", " "))
}

type limitFrame struct {
	Info struct {
		Status         string
		ResetsAt       int64
		IsUsingOverage bool
		RateLimitType  string
		Utilization    *float64
		UnifiedWindows map[string]limitWindow
	} `json:"rate_limit_info"`
}

// modelLimits are the limits that hold for one family of models.
var modelLimits = map[string]string{
	"seven_day_opus": "Opus", "seven_day_sonnet": "Sonnet", "seven_day_overage_included": "Fable",
}

type limitWindow struct {
	Utilization float64
	ResetsAt    int64
}

func (c *conversation) limits(frame limitFrame, out agents.Output) {
	info := frame.Info
	// With extra usage switched on, calls go through past a rejected window.
	report := &agents.LimitsReported{Spent: info.Status == "rejected" && !info.IsUsingOverage}
	if model := modelLimits[info.RateLimitType]; report.Spent && model != "" {
		report.Spent, report.SpentModel = false, model
	}
	if c.Turn.Open {
		c.Turn.SpentModel = report.SpentModel
	}
	c.Turn.Spent = report.Spent && c.Turn.Open
	if report.Spent || report.SpentModel != "" {
		report.Resets = agents.UnixTime(info.ResetsAt)
	}
	for _, known := range []struct {
		name    string
		minutes int64
	}{{"five_hour", 5 * 60}, {"seven_day", 7 * 24 * 60}} {
		window, found := info.UnifiedWindows[known.name]
		if !found && info.RateLimitType == known.name && info.Utilization != nil {
			window, found = limitWindow{*info.Utilization, info.ResetsAt}, true
		}
		if found {
			report.Windows = append(report.Windows,
				agents.QuotaWindow{Minutes: known.minutes, Used: min(1,
					max(0, window.Utilization)), Resets: agents.UnixTime(window.ResetsAt)})
		}
	}
	out.Emit(report)
}
