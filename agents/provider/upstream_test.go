package provider

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
)

const (
	testKey = "sk-upstream-marzipan"
	// pixel is a whole PNG.
	pixel   = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
	summary = "A scripted summary."
)

// step is one reply of the scripted Responses server.
type step struct {
	items  []object
	status int    // refuses the request
	code   string // of that refusal, or else of a response.failed
	cut    bool   // hangs up within the last item
	reason string // why it is incomplete
	wait   chan struct{}
}

func say(text string) object {
	return object{"type": "message", "id": "msg_" + rand.Text(), "role": "assistant", "status": "completed",
		"content": []object{{"type": "output_text", "text": text, "annotations": []any{}}}}
}

func think(text string) object {
	return object{
		"type": "reasoning", "id": "rs_" + rand.Text(), "summary": []object{{"type": "summary_text", "text": text}},
		"encrypted_content": "sealed:" + text,
	}
}

func use(name string, input object) object {
	return object{
		"type": "function_call", "id": "fc_" + rand.Text(), "call_id": "call_" + rand.Text(), "name": name,
		"arguments": string(encode(input)),
	}
}

func draw() object {
	return object{
		"type": "image_generation_call", "id": "ig_1", "status": "completed", "result": pixel,
		"revised_prompt": "A red dot",
	}
}

func reply(items ...object) step { return step{items: items} }

// upstream is a scripted Responses server. It holds each request, and each event of its own, to the SDK's types.
type upstream struct {
	*httptest.Server
	t *testing.T

	mu       sync.Mutex
	steps    []step
	requests []string // those that took a step
	room     int      // bytes of input that it takes, if not 0
}

func startUpstream(t *testing.T) *upstream {
	u := &upstream{t: t}
	u.Server = httptest.NewServer(u)
	t.Cleanup(u.Close)
	return u
}

func (u *upstream) script(steps ...step) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.steps, u.requests = steps, nil
}

func (u *upstream) limit(room int) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.room = room
}

func (u *upstream) heard() []string {
	u.mu.Lock()
	defer u.mu.Unlock()
	return append([]string{}, u.requests...)
}

func (u *upstream) choose(r *http.Request, data []byte) step {
	var body struct{ Input, Tools []json.RawMessage }
	_ = json.Unmarshal(data, &body)
	u.mu.Lock()
	defer u.mu.Unlock()
	switch {
	case r.URL.Path != "/v1/responses":
		return step{status: http.StatusNotFound}
	case r.Header.Get("Authorization") != "Bearer "+testKey:
		return step{status: http.StatusUnauthorized, code: "invalid_api_key"}
	case u.room > 0 && len(encode(body.Input)) > u.room:
		return step{code: "context_length_exceeded"}
	case strings.Contains(string(encode(body.Input)), "summary of the conversation"):
		return reply(say("<summary>" + summary + "</summary>"))
	case len(body.Tools) == 0:
		return reply(say("An errand."))
	}
	u.requests = append(u.requests, string(data))
	if len(u.steps) == 0 {
		return reply(say("Done."))
	}
	next := u.steps[0]
	u.steps = u.steps[1:]
	return next
}

func (u *upstream) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	data, _ := io.ReadAll(r.Body)
	if err := checkRequest(data); err != nil {
		u.t.Errorf("a request disagrees with the SDK: %v", err)
	}
	s := u.choose(r, data)
	if s.status != 0 {
		writeJSON(w, s.status,
			object{"error": object{"code": s.code, "message": s.code + " for " + r.Header.Get("Authorization")}})
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	sequence := 0
	send := func(kind string, e object) {
		e["type"], e["sequence_number"] = kind, sequence
		sequence++
		if checkEvent(encode(e)) != nil {
			u.t.Errorf("the scripted %s disagrees with the SDK: %v", kind, checkEvent(encode(e)))
		}
		fmt.Fprintf(w, "event: %s\r\ndata: %s\r\n\r\n", kind, encode(e))
		_ = http.NewResponseController(w).Flush()
	}
	whole := object{"id": "resp_1", "object": "response", "created_at": 1, "model": "scripted", "status": "in_progress",
		"output": []any{}, "tools": []any{}, "parallel_tool_calls": true, "tool_choice": "auto",
		"temperature": 1, "top_p": 1, "access_programs": nil, "error": nil, "incomplete_details": nil,
		"instructions": nil, "metadata": nil}
	send("response.created", object{"response": whole})
	if s.wait != nil {
		select {
		case <-s.wait:
		case <-r.Context().Done():
		}
	}
	for i, item := range s.items {
		send("response.output_item.added", object{"output_index": i, "item": item})
		if parts, ok := item["content"].([]object); ok {
			for word := range strings.SplitAfterSeq(fmt.Sprint(parts[0]["text"]), " ") {
				send("response.output_text.delta", object{
					"item_id": item["id"], "output_index": i, "content_index": 0, "delta": word, "logprobs": []any{},
				})
			}
		} else if parts, ok := item["summary"].([]object); ok {
			send("response.reasoning_summary_text.delta",
				object{"item_id": item["id"], "output_index": i, "summary_index": 0, "delta": parts[0]["text"]})
		}
		if s.cut && i == len(s.items)-1 {
			panic(http.ErrAbortHandler)
		}
		send("response.output_item.done", object{"output_index": i, "item": item})
	}
	status := "completed"
	if s.code != "" {
		status, whole["error"] = "failed", object{"code": s.code, "message": s.code}
	} else if s.reason != "" {
		status, whole["incomplete_details"] = "incomplete", object{"reason": s.reason}
	}
	whole["status"], whole["output"] = status, append([]object{}, s.items...)
	whole["usage"] = object{"input_tokens": 1200, "output_tokens": 50, "total_tokens": 1250,
		"input_tokens_details":  object{"cached_tokens": 200, "cache_write_tokens": 0},
		"output_tokens_details": object{"reasoning_tokens": 10}}
	send("response."+status, object{"response": whole})
}
