package provider

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"slices"
	"strings"

	"perch/store"
)

// maxName is the longest name of a tool, or id of a call, that the Responses API takes.
const maxName = 64

// translation is how one request is put to one model.
type translation struct {
	model    string
	issuer   string // marks the reasoning that this model can read again
	cacheKey string
	pictures bool
	// plain leaves out all that concerns reasoning, for a model that refuses it.
	plain bool
}

// request is the call of the Responses API. It stores nothing at the provider, so it carries the whole conversation.
func (t translation) request(r messagesRequest) object {
	input := []object{}
	for _, m := range r.Messages {
		if m.Role == "assistant" {
			input = append(input, t.said(m.Content)...)
		} else {
			input = append(input, heard(m)...)
		}
	}
	body := object{"model": t.model, "input": input, "stream": true, "store": false}
	if system := r.System.text(); system != "" {
		body["instructions"] = system
	}
	if t.cacheKey != "" {
		body["prompt_cache_key"] = t.cacheKey
	}
	if r.MaxTokens > 0 {
		body["max_output_tokens"] = max(16, r.MaxTokens)
	}
	if schema := r.Output.Format.Schema; len(schema) > 0 {
		body["text"] = object{
			"format": object{"type": "json_schema", "name": "reply", "schema": schema, "strict": false},
		}
	}
	if !t.plain {
		reasoning := object{"summary": "auto"}
		if effort := r.effort(); effort != "" {
			reasoning["effort"] = effort
		}
		body["reasoning"], body["include"] = reasoning, []string{"reasoning.encrypted_content"}
	}
	if tools := t.tools(r.Tools); len(tools) > 0 {
		body["tools"], body["parallel_tool_calls"], body["tool_choice"] = tools, !r.Choice.Serial, r.toolChoice()
	}
	return body
}

func (r messagesRequest) effort() string {
	effort := r.Output.Effort
	for _, m := range r.Messages {
		effort = cmp.Or(m.Output.Effort, effort)
	}
	if effort == "xhigh" || effort == "max" {
		return "high"
	}
	return effort
}

func (r messagesRequest) toolChoice() any {
	named := slices.ContainsFunc(r.Tools, func(t tool) bool { return t.Name == r.Choice.Name && len(t.Schema) > 0 })
	switch kind := r.Choice.Type; {
	case kind == "tool" && named:
		return object{"type": "function", "name": short(r.Choice.Name)}
	case kind == "tool", kind == "any":
		return "required"
	case kind == "none":
		return "none"
	}
	return "auto"
}

func (t translation) tools(given []tool) (tools []object) {
	functions := false
	for _, one := range given {
		if len(one.Schema) > 0 {
			functions = true
			tools = append(tools, object{
				"type": "function", "name": short(one.Name), "description": one.Description,
				"parameters": one.Schema, "strict": false,
			})
		} else if strings.HasPrefix(one.Type, "web_search") {
			tools = append(tools, object{"type": "web_search"})
		}
	}
	// A request with no functions is one of the agent's errands, such as a title.
	if t.pictures && functions {
		tools = append(tools, object{"type": "image_generation"})
	}
	return tools
}

func short(name string) string {
	if len(name) <= maxName {
		return name
	}
	return strings.ToValidUTF8(name[:maxName-9], "") + "_" + store.Hash([]byte(name))[:8]
}

// said is a reply of the model, as input items.
func (t translation) said(blocks content) (items []object) {
	whole := 0  // Reasoning is refused without the item that followed it.
	phase := "" // of the next text
	for _, b := range blocks {
		switch {
		case b.Type == "text" && b.Text != "":
			item := object{"type": "message", "role": "assistant", "content": b.Text}
			if phase != "" {
				item["phase"] = phase
			}
			items = append(items, item)
			whole, phase = len(items), ""
		case b.Type == "tool_use":
			items = append(items, object{
				"type": "function_call", "call_id": short(b.ID), "name": short(b.Name),
				"arguments": cmp.Or(string(b.Input), "{}"),
			})
			whole = len(items)
		case b.Type == "thinking":
			thought, ours := t.unseal(b.Signature)
			if ours {
				phase = thought.Phase
			}
			if ours && thought.Encrypted != "" && !t.plain {
				summary := []object{}
				if b.Thinking != "" {
					summary = append(summary, object{"type": "summary_text", "text": b.Thinking})
				}
				items = append(items, object{
					"type": "reasoning", "id": thought.ID, "summary": summary, "encrypted_content": thought.Encrypted,
				})
			}
		}
	}
	return items[:whole]
}

// heard is a message to the model. Results come first, so that they follow their calls.
func heard(m message) (items []object) {
	for _, b := range m.Content {
		if b.Type != "tool_result" {
			continue
		}
		result := b.result()
		if b.IsError {
			result = append(content{{Type: "text", Text: "The call failed."}}, result...)
		}
		var output any = result.text()
		if slices.ContainsFunc(result, func(part block) bool {
			return part.Type == "image" || part.Type == "document"
		}) {
			output = parts(result)
		}
		items = append(items, object{"type": "function_call_output", "call_id": short(b.CallID), "output": output})
	}
	role := "user"
	if m.Role == "system" {
		role = "system"
	}
	if rest := parts(m.Content); len(rest) > 0 {
		items = append(items, object{"type": "message", "role": role, "content": rest})
	}
	return items
}

func parts(blocks content) []object {
	list := []object{}
	for _, b := range blocks {
		data := func() string { return "data:" + b.Source.MediaType + ";base64," + b.Source.Data }
		switch {
		case b.Type == "text" && b.Text != "":
			list = append(list, object{"type": "input_text", "text": b.Text})
		case b.Type == "image":
			list = append(list,
				object{"type": "input_image", "detail": "auto", "image_url": cmp.Or(b.Source.URL, data())})
		case b.Type == "document" && b.Source.Type == "text":
			list = append(list, object{"type": "input_text", "text": b.Source.Data})
		case b.Type == "document" && b.Source.Type == "base64":
			list = append(list, object{"type": "input_file", "filename": "document.pdf", "file_data": data()})
		}
	}
	return list
}

// thought is reasoning as only its model can read it, or the phase of the message that follows. It travels as a
// thinking block's signature, which the agent stores and sends back.
type thought struct {
	Issuer, ID, Encrypted string
	Phase                 string `json:",omitempty"`
}

func (t translation) seal(item outputItem) string {
	return base64.StdEncoding.EncodeToString(encode(thought{t.issuer, item.ID, item.Encrypted, item.Phase}))
}

func (t translation) unseal(signature string) (found thought, ours bool) {
	data, err := base64.StdEncoding.DecodeString(signature)
	ours = err == nil && json.Unmarshal(data, &found) == nil
	return found, ours && found.Issuer == t.issuer
}
