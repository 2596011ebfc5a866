package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"perch/agents/agenttest/fake"
)

// turn is one run of a script.
type turn struct {
	*agent
	interrupted <-chan struct{}
	message     string // the id of the open message
	text        strings.Builder
	failed      bool
}

func (a *agent) turn(p prompt) {
	a.mu.Lock()
	t := &turn{agent: a, interrupted: a.interrupt}
	a.mu.Unlock()
	a.queue(object{"type": "command_lifecycle", "command_uuid": p.id, "state": "started"})
	t.begin()
	// A seed quotes earlier scripts.
	script, _, _ := strings.Cut(p.text, "\n\nNote from perch: You take this session over")
	for step := range strings.SplitSeq(script, ";") {
		if name, argument, _ := strings.Cut(strings.TrimSpace(step), " "); !closed(t.interrupted) {
			t.step(name, argument)
		}
	}
	t.end([]string{p.id})
	a.send(object{"type": "command_lifecycle", "command_uuid": p.id, "state": "completed"})
}

func (t *turn) begin() {
	t.send(object{"type": "system", "subtype": "init", "model": "fake", "permissionMode": "default"})
}

func (t *turn) end(prompts []string) {
	result := object{"type": "result", "subtype": "success", "terminal_reason": "completed", "num_turns": 1,
		"user_message_uuids":            prompts,
		"model_usage_since_last_result": object{"fake": object{"inputTokens": 10, "outputTokens": 5, "costUSD": 0.01}}}
	if closed(t.interrupted) {
		result["subtype"], result["is_error"], result["terminal_reason"] = "error_during_execution",
			true, "aborted_streaming"
	} else if t.failed {
		result["is_error"], result["terminal_reason"], result["api_error_status"], result["result"] = true, "api_error",
			500, "The model failed."
	}
	t.queue(result)
}

func (t *turn) step(name, argument string) {
	var n, rate int
	_, _ = fmt.Sscan(argument, &n, &rate) // Most steps take fewer numbers.
	switch name {
	case "begin", "say":
		for word := range strings.SplitAfterSeq(argument, " ") {
			t.delta(word)
		}
		if name == "say" {
			t.finishMessage()
		}
	case "deltas":
		for i, start := 0, time.Now(); i < n && !closed(t.interrupted); i++ {
			if rate > 0 {
				t.write("")
				time.Sleep(time.Until(start.Add(time.Duration(i) * time.Second / time.Duration(rate))))
			}
			t.delta(fmt.Sprint(time.Now().UnixNano(), " "))
		}
		t.finishMessage()
	case "messages":
		for i := range n {
			t.block(t.newID("msg"), object{"type": "text", "text": fmt.Sprintf("Message %d of the burst.", i+1)})
		}
	case "turns":
		for i := range n {
			t.end(nil)
			t.begin()
			for range 3 {
				t.result(t.call("Read", object{"file_path": "/src/main.go"}), "package main", false)
			}
			t.block(t.newID("msg"), object{"type": "text", "text": fmt.Sprintf("Turn %d read **three** files.", i+1)})
		}
	case "ask":
		t.ask(argument, "Bash", object{"command": argument}, nil)
	case "run":
		t.ask(argument, "Bash", object{"command": argument}, exec.Command("/bin/sh", "-c", argument).Run)
	case "put":
		path, text, _ := strings.Cut(argument, " ")
		t.ask(argument, "Write", object{"file_path": path, "content": text + "\n"}, func() error {
			defer time.Sleep(2 * time.Millisecond) // No real agent reports a write within the log's resolution.
			return errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text+"\n"), 0o644))
		})
	case "unasked":
		path, text, _ := strings.Cut(argument, " ")
		_ = os.WriteFile(path, []byte(text+"\n"), 0o644)
	case "write":
		t.ask(argument, "Write", object{"file_path": argument, "content": "text\n"}, nil)
	case "question":
		t.ask("question", "AskUserQuestion", object{
			"questions": []object{{"question": "Which?", "options": []object{{"label": "A"}, {"label": "B"}}}},
		}, nil)
	case "wait":
		t.write("")
		for ; !closed(t.interrupted); time.Sleep(10 * time.Millisecond) {
			if _, err := os.Stat(filepath.Join(t.home, "gate-"+argument)); err == nil {
				break
			}
		}
	case "task":
		t.queue(object{
			"type": "system", "subtype": "background_tasks_changed",
			"tasks": []object{{"task_id": "task", "task_type": "local_bash", "description": "Serve"}},
		})
	case "fail":
		t.failed = true
	default:
		t.misbehave(name, n)
	}
	t.write("")
}

func (t *turn) misbehave(how string, n int) {
	switch how {
	case "child":
		child := exec.Command("sleep", "600")
		child.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
		must(child.Start())
		must(fake.Note(t.home, fake.Entry{What: "child", PID: child.Process.Pid}))
	case "hang":
		signal.Ignore(syscall.SIGTERM)
		t.block(t.newID("msg"), object{"type": "text", "text": "hanging"})
		t.write("")
		time.Sleep(10 * time.Minute)
	case "exit":
		fmt.Fprintln(os.Stderr, "told to exit")
		os.Exit(n)
	case "garbage":
		t.write("Warning: this is not JSON\n")
	case "unknown":
		t.queue(object{"type": "from_the_future"})
	case "request":
		t.request(object{"subtype": "from_the_future"})
	case "huge":
		t.result(t.call("Read", object{"file_path": "/huge"}), strings.Repeat("x", n), false)
	case "stderr":
		fmt.Fprint(os.Stderr, strings.Repeat("noise\n", n/6))
	}
}

func (t *turn) stream(event object) { t.queue(object{"type": "stream_event", "event": event}) }

func (t *turn) delta(text string) {
	if t.message == "" {
		t.message = t.newID("msg")
		t.stream(object{"type": "message_start", "message": object{"id": t.message}})
		t.stream(object{"type": "content_block_start", "index": 0, "content_block": object{"type": "text", "text": ""}})
	}
	t.text.WriteString(text)
	// Under load this is the agent's whole cost, which must stay small beside the server's.
	quoted, _ := json.Marshal(text)
	t.mu.Lock()
	defer t.mu.Unlock()
	fmt.Fprintf(t.out,
		`{"type":"stream_event","event":{"type":"content_block_delta","index":0,`+
			`"delta":{"type":"text_delta","text":%s}},"session_id":%q}`+"\n",
		quoted, t.conversation)
}

func (t *turn) finishMessage() {
	t.block(t.message, object{"type": "text", "text": t.text.String()})
	t.stream(object{"type": "content_block_stop", "index": 0})
	t.stream(object{"type": "message_stop"})
	t.message = ""
	t.text.Reset()
}

func (t *turn) block(message string, block object) {
	t.queue(object{
		"type": "assistant", "uuid": t.newID("uuid"),
		"message": object{"id": message, "model": "fake", "role": "assistant", "content": []object{block}},
	})
}

func (t *turn) call(tool string, input object) string {
	id := t.newID("toolu")
	t.block(t.newID("msg"), object{"type": "tool_use", "id": id, "name": tool, "input": input})
	return id
}

func (t *turn) result(call, output string, failed bool) {
	t.queue(object{"type": "user", "message": object{"role": "user",
		"content": []object{{"type": "tool_result", "tool_use_id": call, "content": output, "is_error": failed}}}})
}

// ask makes a call that needs approval. act, if not nil, is what the call then does.
func (t *turn) ask(name, tool string, input object, act func() error) {
	call := t.call(tool, input)
	var decision struct{ Behavior, Message string }
	reply := t.request(object{
		"subtype": "can_use_tool", "tool_name": tool, "tool_use_id": call, "input": input,
		"requires_user_interaction": name == "question",
	})
	if json.Unmarshal(reply, &decision) == nil {
		t.note("decision", decision.Behavior+" "+name)
		t.result(call, decision.Message, decision.Behavior != "allow" || act != nil && act() != nil)
	}
}

// request returns the reply, or nothing once the turn is interrupted. A second reply is noted as repeated.
func (t *turn) request(request object) json.RawMessage {
	id, replies := t.newID("request"), make(chan json.RawMessage, 1)
	t.mu.Lock()
	t.waiting[id] = replies
	t.mu.Unlock()
	t.send(object{"type": "control_request", "request_id": id, "request": request})
	select {
	case reply := <-replies:
		t.mu.Lock()
		defer t.mu.Unlock()
		delete(t.waiting, id)
		return reply
	case <-t.interrupted:
		t.send(object{"type": "control_cancel_request", "request_id": id})
		return nil
	}
}
