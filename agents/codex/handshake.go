package codex

import (
	"cmp"
	"encoding/json"
	"slices"

	"perch/agents"
	"perch/agents/jsonrpc"
)

func (c *conversation) Start(out agents.Output) {
	c.call(out, "initialize", object{
		"clientInfo": object{"name": "perch", "version": "1"},
		"capabilities": object{
			"experimentalApi":           true,
			"optOutNotificationMethods": []string{"item/commandExecution/outputDelta", "turn/diff/updated"},
		},
	})
}

// handshake takes the reply to one step, and sends the next.
func (c *conversation) handshake(method string, result json.RawMessage, failure *jsonrpc.Error, out agents.Output) {
	if failure != nil && method != "model/list" {
		out.Fail(startProblem(method, failure))
		return
	}
	switch method {
	case "initialize":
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
		c.call(out, "model/list", object{"limit": 200})
	case "model/list":
		c.offer(jsonrpc.Decode[struct{ Data []model }](result).Data, out)
		c.openThread(out)
	default:
		opened := jsonrpc.Decode[struct {
			Thread struct{ ID string }
			Model  string
		}](result)
		c.Main, c.Default.Model = opened.Thread.ID, cmp.Or(c.Default.Model, opened.Model)
		out.Ready()
	}
}

// checkAccount stops a run that has no login, since Codex would send the prompt without one.
func (c *conversation) checkAccount(result json.RawMessage, out agents.Output) {
	login := jsonrpc.Decode[struct {
		Account            *struct{ Type string }
		RequiresOpenaiAuth bool
	}](result)
	if login.Account == nil && login.RequiresOpenaiAuth {
		out.Fail(&agents.Problem{Code: agents.CodeSignedOut, Detail: "Codex is not signed in.", Remedy: signIn})
		return
	}
	c.call(out, "config/read", object{"cwd": c.launch.Spec.Dir})
	if login.Account != nil && login.Account.Type == "chatgpt" {
		c.call(out, "account/rateLimits/read", nil)
	}
}

// openThread names the sandbox on a resume too, where Codex would otherwise fall back to read-only.
func (c *conversation) openThread(out agents.Output) {
	params := object{
		"cwd": c.launch.Spec.Dir, "model": c.choice().Model, "approvalPolicy": c.Options.approvalPolicy(),
		"sandbox": "workspace-write",
	}
	if c.Options.Mode == agents.ModePlan {
		params["sandbox"] = "read-only"
	}
	if c.Profile != nil {
		delete(params, "sandbox")
		params["permissions"], params["config"] = c.Profile.forMode(c.Options.Mode),
			c.Profile.derived(c.launch.FilesDir)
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
	c.call(out, "thread/resume", params)
}

type model struct {
	Model, DisplayName, Description string
	IsDefault                       bool
	SupportedReasoningEfforts       []struct{ ReasoningEffort string }
}

func (c *conversation) offer(listed []model, out agents.Output) {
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
	out.Offer(agents.Catalog{Models: models, Commands: []agents.SlashCommand{compactCommand}})
}
