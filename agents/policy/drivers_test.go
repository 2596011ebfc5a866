package policy_test

import (
	"perch/agents"
	"perch/agents/acp"
	"perch/agents/claude"
	"perch/agents/codex"
	"perch/agents/policy"
)

func init() { policy.BuiltIn = []agents.Driver{claude.New(), acp.OpenCode{}, codex.Driver{}} }
