package codex

import (
	"encoding/json"
	"slices"
	"strings"

	"perch/agents"
	"perch/agents/jsonrpc"
)

const maxHooked = 32

// personal says why only a person may allow a call. It is empty if perch's rules may.
func (c *conversation) personal(method string, r request, call agents.ToolCall) string {
	switch {
	case method == askCommand && strings.HasPrefix(r.Reason, "`") && strings.Contains(r.Reason, "` requires approval"):
		return "One of your Codex rules asks about this."
	case slices.Contains(c.Hooked, r.ItemID):
		return "A hook asks about this."
	case method == askForServer && r.Meta.Persist == nil:
		// Codex offers to remember a tool unless its approval_mode says to ask every time.
		return "Your Codex config asks about this tool."
	case c.Profile == nil || method == askForServer:
		return ""
	}
	roots := c.workspace()
	closed := func(path string) bool { return !c.Profile.writes(path, roots) }
	plainCommand := call.Command != nil && r.Reason == "" && r.AdditionalPermissions == nil && !c.AsksToLeave
	plainEdit := len(call.Paths) > 0 && !slices.ContainsFunc(call.Paths, closed)
	if plainCommand || plainEdit {
		return ""
	}
	return "It goes beyond your Codex permission profile " + c.Profile.Name + "."
}

// hookEnded notes a hook that answered "ask". Codex has no such answer, and reports it as the hook's failure.
func (c *conversation) hookEnded(params json.RawMessage) {
	run := jsonrpc.Decode[struct {
		Run struct {
			ID      string // it ends with the call's
			Entries []struct{ Text string }
		}
	}](params).Run
	item := run.ID[strings.LastIndex(run.ID, ":")+1:]
	for _, entry := range run.Entries {
		if item != "" && strings.HasSuffix(entry.Text, "permissionDecision:ask") {
			c.Hooked = append(c.Hooked[max(0, len(c.Hooked)-maxHooked+1):], item)
		}
	}
}
