package acp

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"perch/agents"
	"perch/agents/acp/relay"
	"perch/agents/jsonrpc"
)

// ask is what an answer needs. An ask is named by its request's id, or by OpenCode's id if it came through the relay.
type ask struct {
	Call      string             `json:"call,omitempty"`
	Options   []agents.AskOption `json:"options,omitempty"`
	Relayed   bool               `json:"relayed,omitempty"`
	Questions int                `json:"questions,omitempty"`
	Held      *agents.Ask        `json:"held,omitempty"` // the session has yet to see it
}

func (c *conversation) permissionRequested(id, params json.RawMessage, out agents.Output) {
	request := jsonrpc.Decode[struct {
		ToolCall toolUpdate
		Options  []struct{ OptionID, Name, Kind string }
	}](params)
	// OpenCode settles a call's queued ask along with the one before it, and still sends it.
	if c.Turn == nil || c.Turn.Stopping ||
		c.OpenCode != nil && slices.Contains(c.Finished, request.ToolCall.ToolCallID) {
		choose(id, "", out)
		return
	}
	var record ask
	for _, option := range request.Options {
		record.Options = append(record.Options,
			agents.AskOption{ID: option.OptionID, Label: cmp.Or(option.Name, option.OptionID),
				Allows: strings.HasPrefix(option.Kind, "allow"), Lasts: strings.HasSuffix(option.Kind, "_always")})
	}
	// What an agent remembers is as wide as it likes, and outranks the person's own rules.
	if slices.ContainsFunc(record.Options, allowsOnce) {
		record.Options = slices.DeleteFunc(record.Options, func(o agents.AskOption) bool { return o.Allows && o.Lasts })
	}
	c.finishMessage(out)
	c.openAsk(string(id), record, request.ToolCall, out)
}

func allowsOnce(o agents.AskOption) bool { return o.Allows && !o.Lasts }

func (c *conversation) openAsk(name string, record ask, u toolUpdate, out agents.Output) {
	if u.ToolCallID == "" {
		u.ToolCallID = c.newID()
	}
	k := c.track(u)
	opened := agents.Ask{ID: name, Type: agents.AskTool, Options: record.Options}
	record.Call, c.Finished = k.ID, slices.DeleteFunc(c.Finished, func(id string) bool { return id == k.ID })
	c.Asks[name] = record
	if c.OpenCode == nil {
		c.merge(k, u)
		opened.Cautious = k.Kind == agents.ToolOther // its name stands for every tool of no known kind
		if len(record.Options) > 0 && !slices.ContainsFunc(record.Options, allowsOnce) {
			opened.Personal = true
			opened.Reason = c.info.Title + " cannot allow this just once: it decides what else a yes covers."
		}
	} else {
		c.describeOpenCodeAsk(&opened, k, u)
	}
	c.show(k, out)
	opened.Call = new(k.shown())
	if c.OpenCode != nil && k.Kind == agents.ToolExecute {
		opened.Call.Paths = jsonrpc.Decode[arguments](u.RawInput).Directories
	}
	if c.OpenCode != nil && (c.OpenCode.OwnRules || c.OpenCode.Explains && k.Kind == agents.ToolExecute) {
		c.inquire(opened, out)
		return
	}
	out.Emit(&agents.AskOpened{Ask: opened})
}

// option is the agent's choice that an answer stands for. Unless a person named another, it holds for this call only.
func (a ask) option(answer agents.Answer) string {
	if answer.Option != "" {
		return answer.Option
	}
	for _, option := range a.Options {
		if option.Allows == answer.Allow && !option.Lasts {
			return option.ID
		}
	}
	if i := slices.IndexFunc(a.Options, func(o agents.AskOption) bool { return o.Allows }); answer.Allow && i >= 0 {
		return a.Options[i].ID
	}
	return ""
}

// refusal is a denial that waits for the relay to deliver its reason.
type refusal struct{ Ask, Option, Reason string }

func (c *conversation) Answer(name string, answer agents.Answer, out agents.Output) {
	a, open := c.Asks[name]
	delete(c.Asks, name)
	switch {
	case !open:
	case a.Relayed:
		c.answerRelayed(name, a, answer, out)
	case answer.Reason != "" && c.OpenCode != nil:
		note := string(jsonrpc.Encode(refusal{name, a.option(answer), answer.Reason}))
		c.request(out, relay.Refuse, note, relay.Refusal{Call: a.Call, Reason: answer.Reason})
	default:
		c.owe(answer.Reason)
		choose(json.RawMessage(name), a.option(answer), out)
	}
}

func (c *conversation) refusalRelayed(note string, failure *jsonrpc.Error, out agents.Output) {
	r := jsonrpc.Decode[refusal]([]byte(note))
	if failure != nil {
		c.owe(r.Reason)
	}
	choose(json.RawMessage(r.Ask), r.Option, out)
}

// owe keeps a denial's reason, for which the protocol has no room, to send as a prompt of its own.
func (c *conversation) owe(reason string) {
	if reason != "" && c.Turn != nil {
		c.Turn.Reasons = append(c.Turn.Reasons, reason)
	}
}

// choose replies to a request for permission. No option cancels it.
func choose(id json.RawMessage, option string, out agents.Output) {
	outcome := object{"outcome": "selected", "optionId": option}
	if option == "" {
		outcome = object{"outcome": "cancelled"}
	}
	jsonrpc.Reply(out, id, object{"outcome": outcome})
}

func (c *conversation) withdraw(out agents.Output, matches func(ask) bool) {
	for _, name := range slices.Sorted(maps.Keys(c.Asks)) {
		a := c.Asks[name]
		if !matches(a) {
			continue
		}
		delete(c.Asks, name)
		if a.Relayed {
			c.answerRelayed(name, a, agents.Answer{}, out)
		} else {
			choose(json.RawMessage(name), "", out)
		}
		out.Emit(&agents.AskClosed{ID: name})
	}
}
