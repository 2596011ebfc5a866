package claude

import (
	"cmp"

	"perch/agents"
)

// hookPatience, in seconds, is long enough to outlast a restart of perch.
const hookPatience = 24 * 60 * 60

// guardHook has Claude Code show perch every call before it runs. A reply that fails or never comes blocks the call.
func guardHook() []object {
	return []object{{"hookCallbackIds": []string{"perch-rules"}, "timeout": hookPatience, "onFailure": "block"}}
}

// guard is the hook's reply. It can deny a call or force an ask, and never allows one.
func guard(hook arguments, dir string, out agents.Output) object {
	verdict := agents.Verdict{Effect: agents.EffectDeny, Reason: "perch could not read this call."}
	if name, input := hook.text("tool_name"), as[arguments](hook["tool_input"]); name != "" && input != nil {
		call := describe(name, input, cmp.Or(hook.text("cwd"), dir))
		call.ID = hook.text("tool_use_id")
		verdict = out.Check(call)
	}
	if verdict.Effect != agents.EffectDeny && verdict.Effect != agents.EffectAsk {
		return object{}
	}
	return object{"hookSpecificOutput": object{"hookEventName": "PreToolUse", "permissionDecision": verdict.Effect,
		"permissionDecisionReason": cmp.Or(verdict.Reason, "This turn is confined.")}}
}
