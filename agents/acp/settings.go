package acp

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"perch/agents"
	"perch/agents/jsonrpc"
)

// The categories of config option that perch sets.
const (
	categoryModel  = "model"
	categoryEffort = "thought_level"
	categoryMode   = "mode"
)

// An agent without config options has a method each for its model and its mode.
const (
	setOption = "session/set_config_option"
	setModel  = "session/set_model"
	setMode   = "session/set_mode"
)

const planMode = "plan"

// wanted is the part of the spec that is applied before each prompt.
type wanted struct {
	Model  string `json:"model,omitempty"`
	Effort string `json:"effort,omitempty"`
	Plan   bool   `json:"plan,omitempty"`
}

func wantedBy(spec agents.Spec) wanted {
	return wanted{spec.Model, spec.Effort, spec.Mode == agents.ModePlan}
}

type setting struct {
	Option  string   `json:"option,omitempty"` // the config option's id
	Current string   `json:"current"`
	Default string   `json:"default"`
	Values  []string `json:"values,omitempty"` // not kept for models
}

func (c *conversation) Configure(spec agents.Spec, out agents.Output) (relaunch bool) {
	c.Wanted = wantedBy(spec)
	if c.OpenCode == nil {
		return false
	}
	return !c.switchServers(spec.ServersOff, out) || !slices.Equal(spec.ExtraDirs, c.launch.Spec.ExtraDirs)
}

func (c *conversation) current(category string) string {
	return cmp.Or(c.Settings[category], &setting{}).Current
}

// target is the value that a setting should have.
func (c *conversation) target(category string) string {
	s := cmp.Or(c.Settings[category], &setting{})
	switch {
	case category == categoryModel && c.Wanted.Model != "":
		return c.Wanted.Model
	case category == categoryEffort && slices.Contains(s.Values, c.Wanted.Effort):
		return c.Wanted.Effort
	case category == categoryMode && c.Wanted.Plan:
		return planMode
	}
	return s.Default
}

// applyNext sends the first setting that differs, and reports whether there was one. They go one at a time, since
// the model decides which efforts there are.
func (c *conversation) applyNext(out agents.Output) bool {
	for _, category := range []string{categoryModel, categoryEffort, categoryMode} {
		value := c.target(category)
		if value == c.current(category) || slices.Contains(c.Turn.Applied, category) {
			continue
		}
		c.Turn.Applied = append(c.Turn.Applied, category)
		method, params := setOption, object{"sessionId": c.Session}
		switch option := cmp.Or(c.Settings[category], &setting{}).Option; {
		case option != "":
			params["configId"], params["value"] = option, value
		case category == categoryModel:
			method, params["modelId"] = setModel, value
		default:
			method, params["modeId"] = setMode, value
		}
		c.request(out, method, string(jsonrpc.Encode(change{category, value})), params)
		return true
	}
	return false
}

type change struct{ Category, Value string }

func (c *conversation) settingApplied(note string, result json.RawMessage, failure *jsonrpc.Error, out agents.Output) {
	applied := jsonrpc.Decode[change]([]byte(note))
	if failure != nil {
		c.Turn.Held, c.Turn.Problem = nil,
			&agents.Problem{Code: agents.CodeInvalid, Remedy: "Choose another, then try again.",
				Detail: fmt.Sprintf("%s did not take the %s %q: %s", c.info.Title, applied.Category,
					applied.Value, said(failure))}
	} else if s := c.Settings[applied.Category]; s != nil {
		s.Current = applied.Value
		c.learn(jsonrpc.Decode[offered](result))
	}
	c.advance(out)
}
