package claude

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"perch/agents"
	"perch/agents/policy"
)

// An ask gives one cause, so it can hide the person's own. These requests find out what it leaves out.
const (
	listRules = "list_permission_rules" // the cause of a compound command names no rule
	listHooks = "get_hooks_listing"     // a safety check takes the place of a hook's ask
	getStatus = "get_status"            // the shell keeps its folder from one command to the next
)

// cause is what an ask says of why it is made.
type cause struct {
	Reason string `json:"decision_reason"`
	Type   string `json:"decision_reason_type"`
	Code   string `json:"decision_reason_code"`
	Rule   *struct {
		Tool    string `json:"tool_name"`
		Content string `json:"rule_content"`
	} `json:"matched_ask_rule"`
	SafetyCheck *bool `json:"classifier_approvable"`
}

// personal says why only a person may allow a call. It is empty if perch's rules may.
func (c cause) personal(tool string, input arguments) string {
	switch {
	case c.Rule != nil && c.Rule.Content != "":
		return ruleAsks(c.Rule.Tool + "(" + c.Rule.Content + ")")
	case c.Rule != nil, c.Type == "rule":
		return "An ask rule in your Claude Code settings covers this."
	case c.Type == "hook":
		return "A hook asks about this."
	case c.Type == "sandboxOverride", tool == "SandboxNetworkAccess", input.flag("dangerouslyDisableSandbox"):
		return "It would leave the sandbox of your Claude Code settings."
	case c.Code == "org_ask_ceiling", c.Code == "outside_reads_blocked":
		return "Your Claude Code settings ask about this."
	}
	return ""
}

func ruleAsks(rule string) string { return "Your Claude Code rule " + rule + " asks about this." }

func makePersonal(ask *agents.Ask, why string) {
	if why != "" && !ask.Personal {
		ask.Personal, ask.Reason = true, strings.TrimSpace(why+" "+ask.Reason)
	}
}

var changesFolder = regexp.MustCompile(`\b(cd|chdir|pushd|popd|source|eval|z)\b|(^|[\s;&|])\.\s`)

// noteFolderChange is told of every call, since Claude Code does not ask about a cd within its folders.
func (c *conversation) noteFolderChange(call agents.ToolCall) {
	if call.Name == "EnterWorktree" || call.Command != nil && changesFolder.MatchString(call.Command.Text) {
		c.Moved = true
	}
}

// heldAsk is an ask that waits for replies before the session sees it.
type heldAsk struct {
	Ask      agents.Ask `json:"ask"`
	Cautious bool       `json:"cautious,omitempty"`
	Personal bool       `json:"personal,omitempty"`
	Lookups  []string   `json:"lookups"`
}

// hold keeps an ask back if there is more to find out about it.
func (c *conversation) hold(ask agents.Ask, why cause, out agents.Output) *heldAsk {
	var lookups []string
	if !ask.Personal && why.Type == "subcommandResults" && ask.Call.Command != nil {
		lookups = append(lookups, listRules)
	}
	if !ask.Personal && (why.Type == "safetyCheck" || why.SafetyCheck != nil) {
		lookups = append(lookups, listHooks)
	}
	if c.Moved && ask.Call.Command != nil {
		lookups = append(lookups, getStatus)
	}
	if lookups == nil {
		return nil
	}
	for _, subtype := range lookups {
		c.send(out, request{Subtype: subtype, Ask: ask.ID}, nil)
	}
	return &heldAsk{ask, ask.Cautious, ask.Personal, lookups}
}

// lookedUp takes a reply for a held ask, and opens the ask after the last one.
func (c *conversation) lookedUp(r request, reply json.RawMessage, failed bool, out agents.Output) {
	open := c.Asks[r.Ask]
	held := open.Held
	if held == nil {
		return
	}
	ask := &held.Ask
	ask.Cautious, ask.Personal = held.Cautious, held.Personal
	switch {
	case r.Subtype == getStatus:
		ask.Call.Dir = c.shellFolder(reply)
		if !failed {
			c.placeCommand(*ask.Call)
		}
	case failed:
		makePersonal(ask, "This version of Claude Code cannot say whether one of your rules or hooks asks about this.")
	case r.Subtype == listRules:
		makePersonal(ask, ruleFor(ask.Call.Command.Text, reply))
	case hasHookFor(ask.Call.Name, reply):
		makePersonal(ask, "You have a hook for this tool, and Claude Code does not say whether it asks too.")
	}
	held.Personal = ask.Personal
	held.Lookups = slices.DeleteFunc(held.Lookups, func(subtype string) bool { return subtype == r.Subtype })
	if len(held.Lookups) == 0 {
		open.Held = nil
		c.Asks[r.Ask] = open
		out.Emit(&agents.AskOpened{Ask: *ask})
	}
}

func ruleFor(command string, reply json.RawMessage) string {
	for _, r := range as[struct {
		State struct {
			Rules []struct{ Behavior, Rule string }
		}
	}](reply).State.Rules {
		tool, content, _ := strings.Cut(strings.TrimSuffix(r.Rule, ")"), "(")
		pattern := strings.NewReplacer(`\(`, "(", `\)`, ")", `\\`, `\`).Replace(cmp.Or(content, "*"))
		if prefix, ok := strings.CutSuffix(pattern, ":*"); ok {
			pattern = prefix + " *"
		}
		if r.Behavior == "ask" && policy.Wildcard(tool, "Bash") && policy.MayRun(command, pattern) {
			return ruleAsks(r.Rule)
		}
	}
	return ""
}

func hasHookFor(tool string, reply json.RawMessage) bool {
	for _, hook := range as[struct {
		Hooks []struct{ Event, Matcher string }
	}](reply).Hooks {
		matched, err := regexp.MatchString(strings.ReplaceAll(strings.ReplaceAll(hook.Matcher, " ", ""), ",", "|"),
			tool)
		if hook.Event == "PreToolUse" && (matched || err != nil) {
			return true
		}
	}
	return false
}

// shellFolder is empty for the working folder.
func (c *conversation) shellFolder(reply json.RawMessage) string {
	for _, section := range as[struct {
		Sections []struct {
			Rows []struct{ Label, Value string }
		}
	}](reply).Sections {
		for _, row := range section.Rows {
			if row.Label == "cwd" && absolute("/", row.Value) != filepath.Clean(c.launch.Spec.Dir) {
				return absolute("/", row.Value)
			}
		}
	}
	return ""
}
