// Command fake-claude stands in for Claude Code where a test needs load or misbehaviour. A prompt is a script, with
// steps between semicolons. Any other text is ignored.
//
//	say TEXT           a message, streamed word by word
//	begin TEXT         the start of a message that a later say finishes
//	deltas N [RATE]    one message of N deltas, RATE a second, each the time in Unix nanoseconds and a space
//	messages N         N finished messages
//	turns N            N small turns that start unprompted, of about ten events each
//	ask COMMAND        a Bash call that needs approval
//	write PATH         a Write call that needs approval
//	run COMMAND        a Bash call that needs approval, and really runs
//	put PATH TEXT      a Write call that needs approval, and really writes
//	unasked PATH TEXT  writes a file with no call, as a hook may
//	question           a question with the choices A and B
//	wait GATE          waits for the file gate-GATE in its home
//	task               a background task that never ends
//	child              starts a process that leaves the process group
//	hang               ignores interrupts and SIGTERM from here on
//	exit CODE          dies
//	fail               ends the turn with a model error
//	garbage, unknown   a line that is not JSON; a frame of an unknown type
//	request            an unknown request, and waits for any reply
//	huge BYTES         a tool result of that size
//	stderr BYTES       that much on stderr
package main

import (
	"bufio"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"unsafe"

	"perch/agents/agenttest/fake"
)

type object = map[string]any

type agent struct {
	home, conversation string
	ids                atomic.Int64
	run                string

	mu        sync.Mutex
	out       *bufio.Writer
	waiting   map[string]chan json.RawMessage
	interrupt chan struct{} // of the running turn
}

type prompt struct{ id, text string }

func main() {
	if slices.Contains(os.Args, "--version") {
		fmt.Println("9.0.0 (fake)")
		return
	}
	if slices.Contains(os.Args, "auth") {
		fmt.Println(`{"loggedIn":true,"authMethod":"api_key"}`)
		return
	}
	runtime.GOMAXPROCS(1) // A second thread would only spin.
	a := &agent{home: os.Getenv(fake.HomeVar), run: rand.Text()[:8], out: bufio.NewWriterSize(stdout{},
		64<<10), waiting: map[string]chan json.RawMessage{}}
	a.note("start", strings.Join(os.Args[1:], " "))
	a.chooseConversation()
	prompts := make(chan prompt, 100)
	go func() {
		for p := range prompts {
			a.turn(p)
		}
	}()
	for decoder := json.NewDecoder(os.Stdin); a.read(decoder, prompts); {
	}
}

// stdout makes a small write as a raw call. An ordinary one wakes the runtime's monitor thread, and with that fifty
// agents cost more than the server that they are there to load.
type stdout struct{}

func (stdout) Write(p []byte) (int, error) {
	const atomicWrite = 512
	if len(p) <= atomicWrite {
		if _, _, errno := syscall.RawSyscall(syscall.SYS_WRITE, 1, uintptr(unsafe.Pointer(unsafe.SliceData(p))),
			uintptr(len(p))); errno == 0 {
			return len(p), nil
		}
	}
	return os.Stdout.Write(p)
}

func argument(name string) string {
	for i, arg := range os.Args {
		if value, ok := strings.CutPrefix(arg, name+"="); ok {
			return value
		} else if arg == name {
			return os.Args[i+1]
		}
	}
	return ""
}

func (a *agent) chooseConversation() {
	a.conversation = argument("--resume")
	if a.conversation == "" {
		a.conversation = argument("--session-id")
		if a.conversation == "" {
			a.conversation = a.run
		}
	} else if _, err := os.Stat(a.conversationFile()); err != nil {
		a.send(object{"type": "result", "subtype": "error_during_execution", "is_error": true,
			"errors": []string{"No conversation found with session ID: " + a.conversation}})
		fmt.Fprintln(os.Stderr, "No conversation found with session ID:", a.conversation)
		os.Exit(1)
	}
}

func (a *agent) conversationFile() string {
	return filepath.Join(a.home, "conversation-"+a.conversation)
}

func (a *agent) read(decoder *json.Decoder, prompts chan<- prompt) bool {
	var frame struct {
		Type, UUID string
		RequestID  string `json:"request_id"`
		Request    struct{ Subtype string }
		Message    struct{ Content json.RawMessage }
		Response   struct {
			RequestID string `json:"request_id"`
			Response  json.RawMessage
		}
	}
	if decoder.Decode(&frame) != nil {
		return false
	}
	switch frame.Type {
	case "user":
		text := textOf(frame.Message.Content)
		a.note("prompt", text)
		must(os.WriteFile(a.conversationFile(), nil, 0o600))
		a.mu.Lock()
		a.interrupt = make(chan struct{})
		a.mu.Unlock()
		prompts <- prompt{frame.UUID, text}
	case "control_request":
		a.send(object{
			"type":     "control_response",
			"response": object{"subtype": "success", "request_id": frame.RequestID, "response": object{}},
		})
		a.mu.Lock()
		if frame.Request.Subtype == "interrupt" && a.interrupt != nil && !closed(a.interrupt) {
			close(a.interrupt)
		}
		a.mu.Unlock()
	case "control_response":
		a.mu.Lock()
		reply := a.waiting[frame.Response.RequestID]
		a.mu.Unlock()
		select {
		case reply <- frame.Response.Response:
		default:
			a.note("decision", "repeated "+frame.Response.RequestID)
		}
	}
	return true
}

func textOf(content json.RawMessage) (text string) {
	var blocks []struct{ Text string }
	if json.Unmarshal(content, &blocks) != nil {
		must(json.Unmarshal(content, &text))
	}
	for _, block := range blocks {
		text += block.Text
	}
	return text
}

// queue buffers a frame until the next send.
func (a *agent) queue(frame object) {
	frame["session_id"] = a.conversation
	a.mu.Lock()
	defer a.mu.Unlock()
	must(json.NewEncoder(a.out).Encode(frame))
}

func (a *agent) send(frame object) {
	a.queue(frame)
	a.write("")
}

func (a *agent) write(raw string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	_, _ = a.out.WriteString(raw)
	must(a.out.Flush())
}

func (a *agent) newID(kind string) string { return fmt.Sprintf("%s_%s_%d", kind, a.run, a.ids.Add(1)) }

func (a *agent) note(what, text string) {
	must(fake.Note(a.home, fake.Entry{What: what, Text: text, PID: os.Getpid()}))
}

func closed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}
