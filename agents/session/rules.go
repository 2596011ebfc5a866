package session

import (
	"slices"
	"strings"

	"perch/agents"
	"perch/agents/folder"
)

// judge applies a spec's rules, mode and allowlist to a call. Deny beats ask, and ask beats allow.
func judge(spec agents.Spec, call agents.ToolCall) agents.Verdict {
	for _, effect := range []agents.Effect{agents.EffectDeny, agents.EffectAsk} {
		for _, rule := range spec.Rules {
			if rule.Effect == effect && matches(rule, spec, call) {
				return agents.Verdict{Effect: effect, Reason: rule.Reason}
			}
		}
	}
	if allowed(spec, call) {
		return agents.Verdict{Effect: agents.EffectAllow}
	}
	return agents.Verdict{}
}

func allowed(spec agents.Spec, call agents.ToolCall) bool {
	edit, execute := call.Kind == agents.ToolEdit, call.Kind == agents.ToolExecute
	if spec.Mode == agents.ModePlan && (edit || execute) {
		// Planning changes nothing unasked, whatever the switches say. A listed command was chosen by name.
		return execute && commandListed(spec.Allowlist, call)
	}
	return spec.Mode == agents.ModeYolo ||
		edit && spec.AutoApproveWrites ||
		edit && spec.Mode == agents.ModeAcceptEdits && inside(spec, call) ||
		execute && (spec.AutoApproveCommands || commandListed(spec.Allowlist, call)) ||
		slices.ContainsFunc(spec.Allowlist, func(a agents.Allowance) bool { return a.Tool != "" && strings.EqualFold(a.Tool, call.Name) }) ||
		slices.ContainsFunc(spec.Rules, func(r agents.Rule) bool { return r.Effect == agents.EffectAllow && matches(r, spec, call) })
}

func matches(rule agents.Rule, spec agents.Spec, call agents.ToolCall) bool {
	return (rule.Kind == "" || rule.Kind == call.Kind) && (!rule.Inside || inside(spec, call))
}

// inside reports whether a call names only ordinary files in the session's folders.
func inside(spec agents.Spec, call agents.ToolCall) bool {
	for _, path := range call.Paths {
		if _, rel, ok := folder.Locate(spec.Folders(), path); !ok || !ordinary(rel) {
			return false
		}
	}
	return len(call.Paths) > 0
}

// ordinary is false for the files by which an edit turns into a command or a permission: git's, the agents', the
// shell's and the editor's config. Nearly all of those are hidden, so hidden names are ordinary only when listed.
func ordinary(rel string) bool {
	for name := range strings.SplitSeq(strings.ToLower(rel), "/") {
		switch name {
		case ".", ".github", ".gitignore", ".gitkeep", ".dockerignore", ".editorconfig", ".env.example":
		case "opencode.json", "opencode.jsonc":
			return false
		default:
			if strings.HasPrefix(name, ".") {
				return false
			}
		}
	}
	return true
}
