package claude

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"perch/agents"
)

// request is a control request of perch's that has no reply yet.
type request struct {
	Subtype string `json:"subtype"`
	// For a setting: what it is called, and its values.
	Setting string `json:"setting,omitempty"`
	From    string `json:"from,omitempty"`
	To      string `json:"to,omitempty"`
	// Ask is the held ask that waits for the reply.
	Ask string `json:"ask,omitempty"`
	// Toolset marks a question about what Claude Code has loaded.
	Toolset bool `json:"toolset,omitempty"`
	// Call is the call whose output is asked for.
	Call string `json:"call,omitempty"`
}

type responseFrame struct {
	Response struct {
		Subtype  string
		ID       string `json:"request_id"`
		Error    string
		Response json.RawMessage
	}
}

type handshake struct {
	Commands []struct{ Name, Description, ArgumentHint string }
	Models   []struct {
		Value, DisplayName, Description string
		SupportedEffortLevels           []string
		SupportsAutoMode                bool
	}
	Account       struct{ TokenSource, APIKeySource, APIProvider, Email, SubscriptionType string }
	Mode          string `json:"current_permission_mode"`
	HooksCanBlock bool   `json:"hook_on_failure_supported"`
}

func (c *conversation) Start(out agents.Output) {
	hooks := object{"ConfigChange": reloadHook()}
	if c.launch.Confined {
		hooks["PreToolUse"] = guardHook()
	}
	c.send(out, request{Subtype: "initialize"}, object{"hooks": hooks})
}

func (c *conversation) send(out agents.Output, r request, fields object) {
	c.Sent++
	id, body := "perch-"+strconv.Itoa(c.Sent), object{"subtype": r.Subtype}
	c.Requests[id] = r
	maps.Copy(body, fields)
	out.Write(encode(object{"type": "control_request", "request_id": id, "request": body}))
}

// measure asks for the summary, which is a local estimate. The full report costs dozens of API calls.
func (c *conversation) measure(out agents.Output) {
	c.send(out, request{Subtype: "get_context_usage"}, object{"detail": "summary"})
}

const generateTitle = "generate_session_title"

func (c *conversation) askForTitle(prompt string, out agents.Output) {
	if c.Untitled && strings.TrimSpace(prompt) != "" && !strings.HasPrefix(prompt, "/") {
		c.Untitled = false
		c.send(out, request{Subtype: generateTitle}, object{"description": agents.Head(prompt, 2000), "persist": true})
	}
}

func (c *conversation) responded(frame responseFrame, out agents.Output) {
	response := frame.Response
	r, known := c.Requests[response.ID]
	delete(c.Requests, response.ID)
	switch failed := response.Subtype == "error"; {
	case !known:
	case r.Ask != "":
		c.lookedUp(r, response.Response, failed, out)
	case r.Toolset:
		c.toolsetReply(r.Subtype, response.Response, failed, out)
	case r.Subtype == getOutput:
		c.polled(r.Call, response.Response, failed, out)
	case r.Subtype == generateTitle:
		if title := as[struct{ Title string }](response.Response).Title; title != "" {
			out.Emit(&agents.TitleOffered{Title: excerpt(title)})
		}
	case r.Subtype == "get_context_usage":
		reportLoaded(response.Response, out)
		if size := as[struct{ TotalTokens, MaxTokens int64 }](response.Response); size.MaxTokens > 0 {
			out.Emit(&agents.ContextMeasured{Context: agents.Context{Used: size.TotalTokens, Max: size.MaxTokens}})
		}
		c.publishTasks(out)
	case r.Subtype == "initialize" && c.Ready:
	case r.Subtype == "initialize" && failed:
		out.Fail(&agents.Problem{
			Code: agents.CodeAgentFailed, Detail: "Claude Code refused the handshake: " + response.Error,
			Remedy: "Update it, then try again.",
		})
	case r.Subtype == "initialize":
		c.greeted(as[handshake](response.Response), out)
	case failed:
		c.refused(r, response.Error, out)
	}
}

func (c *conversation) greeted(h handshake, out agents.Output) {
	if len(h.Models) > 0 {
		out.Offer(h.catalog())
	}
	if a := h.Account; a.TokenSource == "none" && a.APIProvider == "firstParty" &&
		a.APIKeySource+a.Email+a.SubscriptionType == "" {
		out.Fail(&agents.Problem{
			Code: agents.CodeSignedOut, Detail: "Claude Code is not signed in.",
			Remedy: signIn + " Your prompt is kept.",
		})
		return
	}
	if c.launch.Confined && !h.HooksCanBlock {
		out.Fail(agents.Problemf(agents.CodeTooOld,
			"This Claude Code is too old to be confined: it would run a call whose check had failed.").
			WithRemedy(update))
		return
	}
	if h.Mode != "" && len(c.Echoes) == 0 {
		c.modeReported(h.Mode, out)
	}
	// With a subscription the smallest model writes the title. Behind another endpoint it may be the largest.
	c.Untitled = h.Account.SubscriptionType != "" && c.launch.Provider == nil && c.launch.Resume == ""
	c.Ready = true
	out.Ready()
}

func (h handshake) catalog() (catalog agents.Catalog) {
	for _, m := range h.Models {
		model := agents.Model{ID: m.Value, Title: cmp.Or(m.DisplayName,
			m.Value), Description: m.Description, Efforts: m.SupportedEffortLevels, NoAuto: !m.SupportsAutoMode}
		if m.Value == "default" {
			model.ID, model.Title = "", "Default"
		}
		catalog.Models = append(catalog.Models, model)
	}
	// These need a terminal, or change what the session's own controls stand for.
	hidden := []string{
		"color", "doctor", "effort", "focus", "heapdump", "model", "reload-plugins", "rename", "workflow-launch-exec",
	}
	for _, command := range h.Commands {
		if !strings.HasPrefix(command.Name, "__") && !slices.Contains(hidden, command.Name) {
			catalog.Commands = append(catalog.Commands, agents.SlashCommand{
				Name: command.Name, Description: excerpt(command.Description), Hint: command.ArgumentHint,
			})
		}
	}
	return catalog
}
