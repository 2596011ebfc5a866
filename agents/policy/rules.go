// Package policy decides what may run without asking a person. It reads the disk, and changes nothing.
package policy

import (
	"slices"

	"perch/agents"
)

// Judge applies a spec's rules, mode and allowlist to a call. A verdict with no effect has a reason if
// a person would have expected the call to run unasked.
func Judge(spec Scope, call agents.ToolCall) agents.Verdict {
	if allowed(spec, call) {
		return agents.Verdict{Effect: agents.EffectAllow}
	}
	if call.Kind == agents.ToolEdit {
		return agents.Verdict{Reason: objection(spec, call.Paths...)}
	}
	return agents.Verdict{}
}

func allowed(spec Scope, call agents.ToolCall) bool {
	edit, execute := call.Kind == agents.ToolEdit, call.Kind == agents.ToolExecute
	if spec.Mode == agents.ModePlan && (edit || execute) {
		// Planning changes nothing unasked, whatever the switches say.
		return execute && commandListed(spec, call)
	}
	return spec.Mode == agents.ModeYolo || spec.Mode == agents.ModeContained ||
		edit && spec.AutoApproveWrites ||
		edit && spec.Mode == agents.ModeAcceptEdits && onOrdinaryFiles(spec, call) ||
		execute && (spec.AutoApproveCommands || commandListed(spec, call)) ||
		toolListed(spec, call) ||
		slices.ContainsFunc(spec.Rules, func(r agents.Rule) bool {
			return r.Effect == agents.EffectAllow && matches(r, spec, call)
		})
}

func matches(rule agents.Rule, spec Scope, call agents.ToolCall) bool {
	return (rule.Kind == "" || rule.Kind == call.Kind) && (!rule.Inside || onOrdinaryFiles(spec, call))
}

// Narrowed reports whether a change of spec may ask about more than before.
func Narrowed(was, now agents.Spec) bool {
	return was.Mode != now.Mode ||
		was.AutoApproveWrites && !now.AutoApproveWrites ||
		was.AutoApproveCommands && !now.AutoApproveCommands ||
		slices.ContainsFunc(was.Allowlist, func(a agents.Allowance) bool { return !slices.Contains(now.Allowlist, a) })
}
