package claude

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"

	"perch/agents"
)

const (
	// minVersion is the first that has --forward-subagent-text.
	minVersion = "2.1.211"
	update     = "Run `claude update` on this machine."
)

// Inspect reads the person's own settings. A running Claude Code judges them more closely, and a project's too.
func (driver) Inspect(probe agents.Probe) (problems []*agents.Problem) {
	path := filepath.Join(configDir(probe.Environ), "settings.json")
	data, _ := os.ReadFile(path)
	data = bytes.TrimSpace(bytes.TrimPrefix(data, []byte("\ufeff")))
	if len(data) > 0 {
		if err := json.Unmarshal(data, &object{}); err != nil {
			problems = append(problems, brokenSettings(path, err.Error()))
		}
	}
	if agents.Older(probe.Version, "2.1.301") {
		problems = append(problems, noTurnCosts())
	}
	return problems
}

func brokenSettings(path, cause string) *agents.Problem {
	return agents.Problemf(agents.CodeBrokenConfig, "Claude Code cannot use %s: %s.", path, excerpt(cause)).
		WithRemedy("Its rules and hooks, deny rules too, may not apply until you correct the file.")
}

func noTurnCosts() *agents.Problem {
	return agents.Problemf(agents.CodeTooOld,
		"This Claude Code does not report each turn's cost, so the first turn after a resume has none.").
		WithRemedy(update)
}

// usageOf is what a result has used. For a version with only running totals it is their growth, which is unknown at
// first in a resumed conversation.
func (c *conversation) usageOf(frame resultFrame, out agents.Output) map[string]modelUsage {
	if frame.Usage != nil || len(frame.Totals) == 0 {
		return frame.Usage
	}
	before := c.Totals
	c.Totals = frame.Totals
	if before == nil && c.launch.Resume != "" {
		out.Emit(&agents.Notice{Level: agents.LevelWarning, Problem: *noTurnCosts()})
		return nil
	}
	grown := map[string]modelUsage{}
	for model, now := range frame.Totals {
		was := before[model]
		if now.InputTokens < was.InputTokens || now.OutputTokens < was.OutputTokens {
			return frame.Totals
		}
		if now != was {
			grown[model] = modelUsage{
				now.InputTokens - was.InputTokens, now.OutputTokens - was.OutputTokens,
				now.CacheReadInputTokens - was.CacheReadInputTokens,
				now.CacheCreationInputTokens - was.CacheCreationInputTokens, now.CostUSD - was.CostUSD,
			}
		}
	}
	return grown
}
