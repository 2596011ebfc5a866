package agenttest

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"
)

// responsesRequest is a call of OpenAI's Responses API.
type responsesRequest struct {
	Model     string
	Reasoning struct{ Effort string }
	Tools     []struct{ Name string }
	Input     []struct {
		Type, Role string
		Tools      []struct{ Tools []struct{ Name string } }
		Content    []struct {
			Type, Text string
			Encrypted  string `json:"encrypted_content"`
		}
		Output anthropicContent
	}
}

func (body responsesRequest) neutral(header http.Header) Request {
	request := Request{
		Model: body.Model, Effort: body.Reasoning.Effort,
		Key: strings.TrimPrefix(header.Get("Authorization"), "Bearer "),
	}
	for _, tool := range body.Tools {
		request.Tools = append(request.Tools, tool.Name)
	}
	for _, item := range body.Input {
		said := ""
		for _, block := range item.Content {
			said += block.Text + block.Encrypted
		}
		switch last := len(request.Messages) - 1; {
		case item.Type == "additional_tools":
			for _, namespace := range item.Tools {
				for _, tool := range namespace.Tools {
					request.Tools = append(request.Tools, tool.Name)
				}
			}
		case item.Type == "agent_message":
			request.Messages = append(request.Messages, Message{RoleUser, said})
		case strings.HasSuffix(item.Type, "_call_output"):
			request.Messages = append(request.Messages, Message{RoleResult, item.Output.text()})
		case item.Role == "assistant" || item.Type == "reasoning" || strings.HasSuffix(item.Type, "_call"):
			if last >= 0 && request.Messages[last].Role == RoleModel {
				request.Messages[last].Text += said
			} else {
				request.Messages = append(request.Messages, Message{RoleModel, said})
			}
		default:
			for _, block := range item.Content {
				if block.Type == "input_image" {
					request.Images++
					// Codex's own additions are in tags
				} else if item.Role == "user" && !strings.HasPrefix(block.Text, "<") &&
					!strings.HasPrefix(block.Text, "# AGENTS.md instructions") {
					request.Messages = append(request.Messages, Message{RoleUser, block.Text})
				} else {
					request.Messages = append(request.Messages, Message{RoleSystem, block.Text})
				}
			}
		}
	}
	return request
}

func (m *Model) serveResponses(w http.ResponseWriter, r *http.Request) {
	var body responsesRequest
	if err := json.NewDecoder(r.Body).Decode(&body); err != nil {
		writeJSON(w, http.StatusBadRequest, object{"error": object{"message": err.Error()}})
		return
	}
	reply := m.answer(body.neutral(r.Header))
	failure := object{"type": "api_error", "message": reply.Error}
	if reply.Quota != nil {
		codexQuota(w.Header(), *reply.Quota)
		if reply.Quota.Spent {
			failure["type"] = "usage_limit_reached"
		}
	}
	if reply.Status != 0 {
		writeJSON(w, reply.Status, object{"error": failure})
		return
	}
	send, id := eventStream(w), newID("resp_")
	send("response.created", object{"response": object{"id": id}})
	m.streamResponseItems(r.Context(), reply, send)
	if r.Context().Err() == nil {
		m.count(reply)
		input := reply.Usage.Input + reply.Usage.CacheRead
		send("response.completed", object{"response": object{"id": id, "usage": object{
			"input_tokens": input, "input_tokens_details": object{"cached_tokens": reply.Usage.CacheRead},
			"output_tokens": reply.Usage.Output, "total_tokens": input + reply.Usage.Output,
		}}})
	}
}

func (m *Model) streamResponseItems(ctx context.Context, r reply, send func(string, object)) {
	if r.Think != "" {
		item := object{"type": "reasoning", "id": newID("rs_"), "summary": []object{}}
		send("response.output_item.added", object{"item": item})
		for word := range paced(ctx, r.Think, r.PaceMS) {
			send("response.reasoning_summary_text.delta",
				object{"item_id": item["id"], "summary_index": 0, "delta": word})
		}
		item["summary"] = []object{{"type": "summary_text", "text": r.Think}}
		send("response.output_item.done", object{"item": item})
	}
	// Codex has no tool for a plan: the model writes it into its message.
	var calls []toolUse
	for _, use := range r.Uses {
		if use.Name == codexPlan {
			r.More += fmt.Sprintf("\n<%s>\n%s\n</%[1]s>\n", codexPlan, use.Input)
		} else {
			calls = append(calls, use)
		}
	}
	item, text := object{"type": "message", "id": newID("msg_"), "role": "assistant", "content": []object{}},
		r.Text+r.More
	if text != "" {
		send("response.output_item.added", object{"item": item})
	}
	for word := range m.words(ctx, r) {
		send("response.output_text.delta", object{"item_id": item["id"], "content_index": 0, "delta": word})
	}
	item["content"] = []object{{"type": "output_text", "text": text}}
	if text != "" {
		send("response.output_item.done", object{"item": item})
	}
	for _, use := range calls {
		arguments, _ := json.Marshal(use.Input)
		call := object{
			"type": "function_call", "call_id": newID("call_"), "name": use.Name, "arguments": string(arguments),
		}
		if code, isCode := use.Input.(string); isCode {
			call = object{"type": "custom_tool_call", "call_id": call["call_id"], "name": use.Name, "input": code}
		}
		if namespace, name, found := strings.Cut(use.Name, "."); found {
			call["namespace"], call["name"] = namespace, name
		}
		send("response.output_item.done", object{"item": call})
	}
}

func codexQuota(header http.Header, quota Quota) {
	if quota.Spent {
		quota.Used = 1
	}
	now := time.Now().Unix()
	for name, value := range (object{
		"primary-used-percent": quota.Used * 100, "primary-window-minutes": 5 * 60,
		"primary-reset-at": now + cmp.Or(quota.ResetsIn, 3600), "secondary-used-percent": quota.WeekUsed * 100,
		"secondary-window-minutes": 7 * 24 * 60, "secondary-reset-at": now + 3*24*3600,
	}) {
		header.Set("x-codex-"+name, fmt.Sprint(value))
	}
}
