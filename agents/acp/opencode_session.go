package acp

import (
	"cmp"
	"slices"
	"strings"

	"perch/agents"
	"perch/agents/acp/relay"
)

// openCode is the state that only OpenCode has.
type openCode struct {
	NoDefault *agents.Problem `json:"no_default,omitempty"` // why a model must be chosen
	Commands  []string        `json:"commands,omitempty"`
	Titled    bool            `json:"titled,omitempty"`
	Compacts  bool            `json:"compacts,omitempty"` // the last prompt was /compact
	// by the relay's events, which may lag behind the protocol's
	Busy     bool              `json:"busy,omitempty"`
	Parents  map[string]string `json:"parents,omitempty"`   // the call that runs each subagent's session
	Models   map[string]string `json:"models,omitempty"`    // by session
	OwnRules bool              `json:"own_rules,omitempty"` // an ask may come from the person's own config
	Explains bool              `json:"explains,omitempty"`  // as in relay.Setup

	Toolset bool     `json:"toolset,omitempty"` // as in relay.Setup
	Off     []string `json:"off,omitempty"`     // MCP servers
	// Waiting is the request for the toolset that follows the open one, so that an off and an on end in that order.
	Waiting *relay.ServerChanges `json:"waiting,omitempty"`
}

// attached ends the handshake. Where its config names no model, OpenCode takes a free one on its makers' servers,
// even if the user has a provider of their own.
func (c *conversation) attached(setup relay.Setup, out agents.Output) {
	c.OpenCode.OwnRules, c.OpenCode.Explains = setup.OwnRules, setup.Explains
	model := cmp.Or(c.Settings[categoryModel], &setting{})
	if _, known := setup.Efforts[setup.Model]; known {
		model.Default = setup.Model
	}
	own := slices.ContainsFunc(c.Catalog.Models, func(m agents.Model) bool {
		return m.ID != "" && !setup.Anonymous(m.ID)
	})
	switch {
	case model.Default == setup.Model && setup.Model != "":
	case !own:
		c.OpenCode.NoDefault = &agents.Problem{Code: agents.CodeSignedOut,
			Detail: "OpenCode has no provider configured, so nothing was sent.",
			Remedy: c.info.SignIn + " To use one of OpenCode's free hosted models instead, choose it by name."}
	case setup.Anonymous(model.Default):
		c.OpenCode.NoDefault = &agents.Problem{Code: agents.CodeInvalid,
			Detail: "OpenCode's config names no model of yours, so it would use a free hosted one. Nothing was sent.",
			Remedy: "Choose a model for this session, or set \"model\" in OpenCode's config."}
	}
	for i, m := range c.Catalog.Models {
		c.Catalog.Models[i].Efforts = setup.Efforts[cmp.Or(m.ID, model.Default)]
		if m.ID == "" {
			c.Catalog.Models[i].Description = model.Default
		}
	}
	if problem := c.unchosenModel(); problem != nil {
		out.Offer(*c.Catalog)
		out.Fail(problem)
		return
	}
	c.ready(out)
	c.OpenCode.Toolset = setup.Toolset
	c.ListTools(out)
}

// Discard deletes the empty session that OpenCode has stored, or is about to.
func (c *conversation) Discard(out agents.Output) bool {
	if c.OpenCode == nil || c.launch.Resume != "" {
		return false
	} else if c.discarded = true; c.Session != "" {
		c.request(out, relay.Discard, "", object{"session": c.Session})
	}
	return c.Session != "" || c.Peer.Awaits("session/new")
}

// unchosenModel refuses to send anything to a hosted model that nobody has named.
func (c *conversation) unchosenModel() *agents.Problem {
	if c.OpenCode == nil || c.Wanted.Model != "" {
		return nil
	}
	return c.OpenCode.NoDefault
}

func (o *openCode) nameCommands(commands []agents.SlashCommand) {
	o.Commands = nil
	for _, command := range commands {
		o.Commands = append(o.Commands, command.Name)
	}
}

// prepare hides a leading slash that begins no command, as in a path, behind a zero-width space. OpenCode would drop
// that prompt without a word.
func (o *openCode) prepare(text string) string {
	first := ""
	for first = range strings.FieldsSeq(text) {
		break
	}
	name, slashed := strings.CutPrefix(first, "/")
	o.Compacts = slashed && name == compactCommand
	if slashed && !o.Compacts && !slices.Contains(o.Commands, name) {
		return "\u200b" + text
	}
	return text
}
