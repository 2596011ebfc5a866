package agenttest

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
)

type anthropicRequest struct {
	System   anthropicContent
	Model    string
	Stream   bool
	Tools    []struct{ Name string }
	Output   struct{ Effort string } `json:"output_config"`
	Messages []struct {
		Role    string
		Content anthropicContent
		Output  struct{ Effort string } `json:"output_config"`
	}
}

// anthropicContent is a list of blocks, or a string that stands for one.
type anthropicContent []anthropicBlock

type anthropicBlock struct {
	Type, Text string
	Content    anthropicContent
}

func (c *anthropicContent) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) == nil {
		*c = anthropicContent{{Type: "text", Text: text}}
		return nil
	}
	return json.Unmarshal(data, (*[]anthropicBlock)(c))
}

func (c anthropicContent) text() string {
	var all strings.Builder
	for _, block := range c {
		all.WriteString(block.Text)
	}
	return all.String()
}

func (m *Model) routeAnthropic(mux *http.ServeMux) {
	mux.HandleFunc("POST /v1/messages", m.serveAnthropic)
	mux.HandleFunc("POST /v1/messages/count_tokens", func(w http.ResponseWriter, r *http.Request) {
		writeJSON(w, http.StatusOK, object{"input_tokens": max(1, r.ContentLength/4)})
	})
}

func (m *Model) serveAnthropic(w http.ResponseWriter, r *http.Request) {
	var body anthropicRequest
	if err := json.NewDecoder(r.Body).Decode(&body); err != nil {
		anthropicError(w, http.StatusBadRequest, err.Error())
		return
	}
	reply := m.answer(body.neutral(r.Header))
	if reply.Quota != nil {
		anthropicQuota(w.Header(), *reply.Quota)
	}
	if reply.Status != 0 {
		anthropicError(w, reply.Status, reply.Error)
		return
	}
	usage := object{"input_tokens": reply.Usage.Input, "cache_read_input_tokens": reply.Usage.CacheRead,
		"cache_creation_input_tokens": 0, "output_tokens": 1}
	message := object{
		"id": newID("msg_"), "type": "message", "role": "assistant", "model": body.Model,
		"content": []object{}, "usage": usage,
	}
	stop := "end_turn"
	if len(reply.Uses) > 0 {
		stop = "tool_use"
	}
	if !body.Stream {
		message["content"], message["stop_reason"], usage["output_tokens"] = m.anthropicBlocks(r.Context(), reply),
			stop, reply.Usage.Output
		m.count(reply)
		writeJSON(w, http.StatusOK, message)
		return
	}
	send := eventStream(w)
	send("message_start", object{"message": message})
	m.streamAnthropicBlocks(r.Context(), reply, send)
	if r.Context().Err() == nil {
		m.count(reply)
		send("message_delta",
			object{"delta": object{"stop_reason": stop}, "usage": object{"output_tokens": reply.Usage.Output}})
		send("message_stop", object{})
	}
}

func (body anthropicRequest) neutral(header http.Header) Request {
	request := Request{Model: body.Model, System: body.System.text(), Effort: body.Output.Effort,
		Key: cmp.Or(header.Get("X-Api-Key"), strings.TrimPrefix(header.Get("Authorization"), "Bearer "))}
	for _, tool := range body.Tools {
		request.Tools = append(request.Tools, tool.Name)
	}
	for _, message := range body.Messages {
		request.Effort = cmp.Or(message.Output.Effort, request.Effort)
		if message.Role == "assistant" {
			request.Messages = append(request.Messages, Message{RoleModel, message.Content.text()})
			continue
		}
		for _, block := range message.Content {
			switch block.Type {
			case "text":
				request.Messages = append(request.Messages, Message{message.Role, block.Text})
			case "tool_result":
				request.Messages = append(request.Messages, Message{RoleResult, block.Content.text()})
			case "image":
				request.Images++
			}
		}
	}
	return request
}

func (m *Model) anthropicBlocks(ctx context.Context, r reply) (blocks []object) {
	if text := strings.Join(slices.Collect(m.words(ctx, r)), ""); text != "" {
		blocks = append(blocks, object{"type": "text", "text": text})
	}
	for _, use := range r.Uses {
		blocks = append(blocks, object{"type": "tool_use", "id": newID("toolu_"), "name": use.Name, "input": use.Input})
	}
	return blocks
}

func (m *Model) streamAnthropicBlocks(ctx context.Context, r reply, send func(string, object)) {
	index := 0
	start := func(block object) { send("content_block_start", object{"index": index, "content_block": block}) }
	delta := func(kind, field, text string) {
		send("content_block_delta", object{"index": index, "delta": object{"type": kind, field: text}})
	}
	stop := func() {
		send("content_block_stop", object{"index": index})
		index++
	}
	if r.Think != "" {
		start(object{"type": "thinking", "thinking": ""})
		for word := range paced(ctx, r.Think, r.PaceMS) {
			delta("thinking_delta", "thinking", word)
		}
		delta("signature_delta", "signature", "c2NyaXB0ZWQ=")
		stop()
	}
	speaks := r.Text+r.More != ""
	if speaks {
		start(object{"type": "text", "text": ""})
	}
	for word := range m.words(ctx, r) {
		delta("text_delta", "text", word)
	}
	if speaks {
		stop()
	}
	for _, use := range r.Uses {
		input, _ := json.Marshal(use.Input)
		start(object{"type": "tool_use", "id": newID("toolu_"), "name": use.Name, "input": object{}})
		delta("input_json_delta", "partial_json", string(input))
		stop()
	}
}

func anthropicError(w http.ResponseWriter, status int, message string) {
	kinds := map[int]string{400: "invalid_request_error", 401: "authentication_error", 403: "permission_error",
		404: "not_found_error", 429: "rate_limit_error", 529: "overloaded_error"}
	writeJSON(w, status,
		object{"type": "error", "error": object{"type": cmp.Or(kinds[status], "api_error"), "message": message}})
}

// anthropicQuota sets the headers of a subscription. Claude Code reads them only when it has a subscription's token.
func anthropicQuota(header http.Header, quota Quota) {
	now, status := time.Now().Unix(), "allowed"
	if quota.Spent {
		status, quota.Used = "rejected", 1
	}
	resets := now + cmp.Or(quota.ResetsIn, 3600)
	for name, value := range (object{"status": status, "reset": resets, "representative-claim": "five_hour",
		"5h-utilization": quota.Used, "5h-reset": resets, "7d-utilization": quota.WeekUsed,
		"7d-reset": now + 3*24*3600}) {
		header.Set("anthropic-ratelimit-unified-"+name, fmt.Sprint(value))
	}
}
