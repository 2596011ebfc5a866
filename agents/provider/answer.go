package provider

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"strings"
)

// answer writes one reply of the Messages API, streamed or whole. It sends nothing before begin, so that an early
// failure still gets its own status.
type answer struct {
	w      http.ResponseWriter
	stream bool
	model  string

	begun  bool
	blocks []object
	open   string // the type of the last block, until it is closed
	text   strings.Builder
}

func (a *answer) send(name string, data object) {
	if a.stream {
		data["type"] = name
		fmt.Fprintf(a.w, "event: %s\ndata: %s\n\n", name, encode(data))
		_ = http.NewResponseController(a.w).Flush()
	}
}

func (a *answer) message(stop any, usage object) object {
	return object{"id": "msg_" + rand.Text(), "type": "message", "role": "assistant", "model": a.model,
		"content": append([]object{}, a.blocks...), "stop_reason": stop, "stop_sequence": nil, "usage": usage}
}

func (a *answer) begin() {
	if !a.begun {
		a.begun = true
		a.w.Header().Set("Content-Type", "text/event-stream")
		a.send("message_start", object{"message": a.message(nil, object{"input_tokens": 0, "output_tokens": 0})})
	}
}

func (a *answer) start(block object) {
	a.begin()
	a.closeBlock()
	a.send("content_block_start", object{"index": len(a.blocks), "content_block": block})
	a.blocks, a.open = append(a.blocks, block), fmt.Sprint(block["type"])
}

func (a *answer) delta(kind, field, value string) {
	a.send("content_block_delta", object{"index": len(a.blocks) - 1, "delta": object{"type": kind, field: value}})
}

// say adds to a text or thinking block, and starts one if need be.
func (a *answer) say(kind, text string) {
	if a.open != kind {
		a.start(object{"type": kind, kind: ""})
	}
	if text != "" {
		a.text.WriteString(text)
		a.delta(kind+"_delta", kind, text)
	}
}

// sign ends a thinking block.
func (a *answer) sign(signature string) {
	a.say("thinking", "")
	a.blocks[len(a.blocks)-1]["signature"] = signature
	a.delta("signature_delta", "signature", signature)
	a.closeBlock()
}

func (a *answer) call(id, name string, input any) {
	block := object{"type": "tool_use", "id": id, "name": name, "input": object{}}
	a.start(block)
	block["input"] = input
	a.delta("input_json_delta", "partial_json", string(encode(input)))
	a.closeBlock()
}

func (a *answer) closeBlock() {
	if a.open == "" {
		return
	}
	if a.open != "tool_use" {
		a.blocks[len(a.blocks)-1][a.open] = a.text.String()
	}
	a.send("content_block_stop", object{"index": len(a.blocks) - 1})
	a.open = ""
	a.text.Reset()
}

func (a *answer) finish(stop string, usage object) {
	a.begin()
	a.closeBlock()
	a.send("message_delta", object{"delta": object{"stop_reason": stop, "stop_sequence": nil}, "usage": usage})
	a.send("message_stop", object{})
	if !a.stream {
		writeJSON(a.w, http.StatusOK, a.message(stop, usage))
	}
}

// fail leaves an open block open, so that the agent does not take it for finished.
func (a *answer) fail(f *failure) {
	if a.stream && a.begun {
		a.send("error", f.body())
	} else {
		f.write(a.w)
	}
}
