package acp

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"perch/agents"
	"perch/agents/acp/relay"
	"perch/agents/jsonrpc"
)

// addedRules names the rules of perch's own config, so that the relay can tell the person's from them.
func (c *conversation) addedRules() relay.Added {
	permission, _ := openCodeConfig(c.launch)["permission"].(object)
	return slices.Sorted(maps.Keys(permission))
}

// inquire keeps an ask from the session until the relay has said whose rule it comes from, and where it would run.
func (c *conversation) inquire(opened agents.Ask, out agents.Output) {
	record := c.Asks[opened.ID]
	record.Held = &opened
	c.Asks[opened.ID] = record
	c.request(out, relay.Explain, opened.ID, relay.Inquiry{Call: record.Call, Added: c.addedRules()})
}

func (c *conversation) explained(name string, result json.RawMessage, failure *jsonrpc.Error, out agents.Output) {
	record := c.Asks[name]
	if record.Held == nil {
		return
	}
	opened := *record.Held
	record.Held = nil
	c.Asks[name] = record
	found, why := jsonrpc.Decode[relay.Explanation](result), ""
	if dir := c.launch.Spec.Dir; found.Workdir != "" && found.Workdir != dir {
		opened.Call.Dir = absolute(dir, found.Workdir)
	}
	if failure != nil {
		why = "OpenCode could not say whether one of your rules asks about this."
	} else if found.Rule != "" {
		why = `Your OpenCode rule "` + found.Rule + `" asks about this.`
	}
	opened.Personal, opened.Reason = why != "", strings.TrimSpace(why+" "+opened.Reason)
	out.Emit(&agents.AskOpened{Ask: opened})
}
