package codex

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"perch/agents"
	"perch/agents/archive"
	"perch/agents/jsonrpc"
)

const listModels = "model/list"

func (c *conversation) Start(out agents.Output) {
	c.call(out, "initialize", object{
		"clientInfo": object{"name": "perch", "version": "1"},
		"capabilities": object{
			"experimentalApi":           true,
			"optOutNotificationMethods": []string{"turn/diff/updated"},
		},
	})
}

// handshake takes the reply to one step, and sends the next.
func (c *conversation) handshake(call jsonrpc.Call, result json.RawMessage, failure *jsonrpc.Error, out agents.Output) {
	if failure != nil && c.Profile != nil && c.Sandbox.Broken != "" && strings.Contains(failure.Message, "sandbox") {
		out.Fail(brokenSandbox(c.Sandbox.Broken, "Your permission profile "+c.Profile.Name+" needs it."))
		return
	}
	if failure != nil {
		out.Fail(startProblem(call.Method, failure))
		return
	}
	if call.Note == agents.CodeSignedOut {
		out.Fail(&agents.Problem{Code: agents.CodeSignedOut, Detail: "Codex is not signed in.", Remedy: signIn})
		return
	}
	switch call.Method {
	case "initialize":
		c.Home = jsonrpc.Decode[struct{ CodexHome string }](result).CodexHome
		jsonrpc.Notify(out, "initialized", object{})
		c.call(out, "account/read", object{})
	case "account/read":
		c.checkAccount(result, out)
	case "config/read":
		config := jsonrpc.Decode[struct {
			Config struct {
				Model  string
				Effort string `json:"model_reasoning_effort"`
			}
		}](result).Config
		c.Default, c.Profile = choice(config), profileOf(result)
		c.noteServersOff(result)
		c.examineSandbox(out)
		c.listSkills(out)
		if c.launch.CheckScripts != "" {
			c.call(out, listHooks, object{"cwds": []string{c.launch.Spec.Dir}})
		}
	default:
		opened := jsonrpc.Decode[struct {
			Thread             struct{ ID string }
			Model              string
			InstructionSources []string
		}](result)
		c.Main, c.Default.Model = opened.Thread.ID, cmp.Or(c.Default.Model, opened.Model)
		out.Ready()
		report(agents.Toolset{Instructions: append([]string{}, opened.InstructionSources...)}, out)
		c.listServers(out)
	}
}

// checkAccount stops a run that has no login, since Codex would send the prompt without one.
func (c *conversation) checkAccount(result json.RawMessage, out agents.Output) {
	login := jsonrpc.Decode[struct {
		Account            *struct{ Type string }
		RequiresOpenaiAuth bool
	}](result)
	if login.Account == nil && login.RequiresOpenaiAuth {
		// Codex says the same when it cannot read its config, which may name a provider that needs no login.
		c.Peer.Call(out, jsonrpc.Call{Method: "config/read", Note: agents.CodeSignedOut}, object{})
		return
	}
	c.call(out, "config/read", object{"cwd": c.launch.Spec.Dir})
	if login.Account != nil && login.Account.Type == "chatgpt" {
		c.call(out, "account/rateLimits/read", nil)
	}
}

// openWhenKnown waits for the questions that are asked side by side. Any of them may fail.
func (c *conversation) openWhenKnown(out agents.Output) {
	asked := []string{listFeatures, readRequirements, trySandbox, listHooks, listSkills, listModels}
	opening := []string{"thread/start", "thread/resume", "thread/fork"}
	if c.Main == "" && !slices.ContainsFunc(append(asked, opening...), c.Peer.Awaits) {
		c.openThread(out)
	}
}

// openThread names the sandbox on a resume too, where Codex would otherwise fall back to read-only.
func (c *conversation) openThread(out agents.Output) {
	config := object{}
	params := object{"cwd": c.launch.Spec.Dir, "model": c.choice().Model, "config": config}
	c.Sandbox.Lifts = c.mayLift(c.Options.Mode)
	if c.Sandbox.Lifts {
		config["features."+terminalFeature] = false
	}
	switch {
	case c.Profile != nil:
		params["permissions"] = c.Profile.forMode(c.Options.Mode)
		maps.Copy(config, c.Profile.derived(c.launch.FilesDir))
	case c.Options.Mode == agents.ModePlan:
		params["sandbox"] = "read-only"
	default:
		params["sandbox"] = "workspace-write"
	}
	params["approvalPolicy"] = c.approvalPolicy()
	if off := c.serversOffConfig(); len(off) > 0 {
		config["mcp_servers"] = off
	}
	if c.Hooks != nil {
		config["hooks"], c.Hooks = c.Hooks, nil
	}
	if c.choice().Model == "" {
		delete(params, "model")
	}
	if c.launch.Resume == "" {
		c.call(out, "thread/start", params)
		return
	}
	params["threadId"], params["excludeTurns"] = c.launch.Resume, true
	if c.launch.ForkAt != "" {
		params["lastTurnId"] = c.launch.ForkAt
		c.call(out, "thread/fork", params)
		return
	}
	// Each rewind begins a file. This folder's index knows nothing of one that was made under another account.
	place := archive.Place{Home: agents.Home{Dir: c.Home, Transcripts: transcripts}}
	if files := place.Transcripts(c.launch.Resume); len(files) > 1 {
		params["path"] = archive.Current(files)[c.launch.Resume].Path
	}
	c.call(out, "thread/resume", params)
}

type model struct {
	Model, DisplayName, Description string
	IsDefault                       bool
	SupportedReasoningEfforts       []struct{ ReasoningEffort string }
}

// offer takes the commands as the note of the call that listed the models.
func (c *conversation) offer(listed []model, note string, out agents.Output) {
	if i := slices.IndexFunc(listed, func(m model) bool { return m.IsDefault }); i >= 0 {
		c.Default.Model = cmp.Or(c.Default.Model, listed[i].Model)
	}
	models := []agents.Model{
		{Title: "Default", Description: c.Default.Model, Efforts: []string{"low", "medium", "high"}},
	}
	for _, m := range listed {
		offered := agents.Model{ID: m.Model, Title: cmp.Or(m.DisplayName, m.Model), Description: m.Description}
		for _, effort := range m.SupportedReasoningEfforts {
			offered.Efforts = append(offered.Efforts, effort.ReasoningEffort)
		}
		if m.Model == c.Default.Model {
			models[0].Description, models[0].Efforts = offered.Title, offered.Efforts
		}
		models = append(models, offered)
	}
	skills := jsonrpc.Decode[[]agents.SlashCommand]([]byte(note))
	out.Offer(agents.Catalog{Models: models, Commands: append([]agents.SlashCommand{compactCommand}, skills...)})
}
