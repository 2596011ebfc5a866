package acp

import (
	"cmp"
	"slices"

	"perch/agents"
)

// offered is what an agent says of its settings, in either of the protocol's two forms.
type offered struct {
	SessionID     string
	ConfigOptions []struct {
		ID, Category, CurrentValue string
		Options                    []choice
	}
	Models struct {
		CurrentModelID  string
		AvailableModels []choice
	}
	Modes struct {
		CurrentModeID  string
		AvailableModes []choice
	}
}

// choice is a value of a setting, or a group of them.
type choice struct {
	Value, ID, ModelID string
	Name, Description  string
	Options            []choice
}

func flatten(choices []choice) (flat []choice) {
	for _, ch := range choices {
		ch.Value = cmp.Or(ch.Value, ch.ID, ch.ModelID)
		if ch.Value != "" {
			flat = append(flat, ch)
		}
		flat = append(flat, flatten(ch.Options)...)
	}
	return flat
}

func (c *conversation) learn(o offered) {
	c.learnSetting(categoryModel, "", o.Models.CurrentModelID, o.Models.AvailableModels)
	c.learnSetting(categoryMode, "", o.Modes.CurrentModeID, o.Modes.AvailableModes)
	if o.ConfigOptions != nil {
		effort := false
		for _, option := range o.ConfigOptions {
			c.learnSetting(option.Category, option.ID, option.CurrentValue, option.Options)
			effort = effort || option.Category == categoryEffort
		}
		if !effort {
			delete(c.Settings, categoryEffort)
		}
	}
	if effort := c.Settings[categoryEffort]; effort != nil && !c.Ready {
		// The protocol names the efforts of the current model alone. The others most likely share them.
		for i := range c.Catalog.Models {
			c.Catalog.Models[i].Efforts = slices.DeleteFunc(slices.Clone(effort.Values), func(v string) bool {
				return v == "default"
			})
		}
	}
}

func (c *conversation) learnSetting(category, option, current string, choices []choice) {
	if current == "" || !slices.Contains([]string{categoryModel, categoryEffort, categoryMode}, category) {
		return
	}
	s := cmp.Or(c.Settings[category], &setting{Default: current})
	c.Settings[category], s.Option, s.Current, s.Values = s, option, current, nil
	if category == categoryModel {
		if !c.Ready {
			c.listModels(flatten(choices), current)
		}
		return
	}
	for _, ch := range flatten(choices) {
		s.Values = append(s.Values, ch.Value)
	}
	// A mode named default is the one that asks, whatever the agent starts in.
	if slices.Contains(s.Values, "default") {
		s.Default = "default"
	} else if !slices.Contains(s.Values, s.Default) {
		s.Default = current
	} else if i := slices.IndexFunc(s.Values, func(v string) bool { return v != planMode }); s.Default == planMode &&
		i >= 0 {
		s.Default = s.Values[i]
	}
}

func (c *conversation) listModels(choices []choice, current string) {
	c.Catalog.Models = []agents.Model{{Title: "Default", Description: current}}
	for _, ch := range choices {
		c.Catalog.Models = append(c.Catalog.Models,
			agents.Model{ID: ch.Value, Title: cmp.Or(ch.Name, ch.Value), Description: ch.Description})
	}
}

type command struct {
	Name, Description string
	Input             struct{ Hint string }
}

func (c *conversation) listCommands(commands []command, out agents.Output) {
	list := slices.Clone(c.info.Commands)
	for _, listed := range commands {
		if !slices.ContainsFunc(list, func(own agents.SlashCommand) bool { return own.Name == listed.Name }) {
			list = append(list,
				agents.SlashCommand{Name: listed.Name, Description: listed.Description, Hint: listed.Input.Hint})
		}
	}
	if c.OpenCode != nil {
		c.OpenCode.nameCommands(list)
	}
	if c.Catalog != nil {
		c.Catalog.Commands = list
		if c.Ready {
			out.Offer(*c.Catalog)
		}
	}
}
