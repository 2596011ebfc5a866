package telegramtest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf16"
)

const token = "424242:made-up_made-up_made-up_made-up_123"

type object = map[string]any

// message is one of the bot's, as its chat shows it now.
type message struct {
	id      int
	chat    int64
	method  string
	text    string
	buttons map[string]string // data by label
	file    string
	deleted bool
}

type request struct {
	method string
	chat   int64
	all    string // every field and file
}

// fault replaces the answer to one request. With no code the request hangs, or if cut loses its connection.
type fault struct {
	code, retryAfter int
	description      string
	cut              bool
}

// mock is the Bot API with its documented limits. A request that breaks one, or ignores retry_after, fails the test.
type mock struct {
	t   *testing.T
	url string

	mu       sync.Mutex
	ids      int
	updates  []object
	arrived  chan struct{}
	files    map[string][]byte
	messages []*message
	requests []request
	faults   map[string][]fault
	held     map[int64]time.Time
	lastSent map[int64]time.Time
}

func newMock(t *testing.T) *mock {
	m := &mock{t: t, arrived: make(chan struct{}), files: map[string][]byte{}, faults: map[string][]fault{},
		held: map[int64]time.Time{}, lastSent: map[int64]time.Time{}}
	server := httptest.NewServer(m)
	t.Cleanup(server.Close)
	m.url = server.URL
	return m
}

func (m *mock) fail(method string, faults ...fault) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.faults[method] = faults
	m.announce()
}

func (m *mock) announce() {
	close(m.arrived)
	m.arrived = make(chan struct{})
}

func (m *mock) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if name, ok := strings.CutPrefix(r.URL.Path, "/file/bot"+token+"/"); ok {
		m.mu.Lock()
		defer m.mu.Unlock()
		_, _ = w.Write(m.files[name])
		return
	}
	result, failure := m.answer(r)
	switch {
	case failure == nil:
		_ = json.NewEncoder(w).Encode(object{"ok": true, "result": result})
	case failure.code != 0:
		w.WriteHeader(failure.code)
		_ = json.NewEncoder(w).Encode(object{"ok": false, "error_code": failure.code,
			"description": failure.description,
			"parameters":  object{"retry_after": failure.retryAfter}})
	case failure.cut:
		panic(http.ErrAbortHandler)
	default:
		<-r.Context().Done()
	}
}

func (m *mock) answer(r *http.Request) (any, *fault) {
	body, _ := io.ReadAll(r.Body)
	method, known := strings.CutPrefix(r.URL.Path, "/bot"+token+"/")
	if !known {
		return nil, &fault{code: 401, description: "Unauthorized"}
	} else if method == "getUpdates" {
		return m.poll(r, body)
	}
	r.Body = io.NopCloser(strings.NewReader(string(body)))
	chat, _ := strconv.ParseInt(r.FormValue("chat_id"), 10, 64)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.requests = append(m.requests, request{method, chat, string(body)})
	if time.Now().Before(m.held[chat]) {
		m.t.Errorf("%s came %v before retry_after was over", method, time.Until(m.held[chat]))
	}
	failure := m.nextFault(method)
	if counts := slices.Contains([]string{"sendMessage", "sendRichMessage", "sendDocument", "editMessageText"},
		method); counts && failure == nil {
		if time.Since(m.lastSent[chat]) < 800*time.Millisecond {
			failure = &fault{code: 429, retryAfter: 1}
		}
		m.lastSent[chat] = time.Now()
	}
	if failure != nil {
		m.held[chat] = time.Now().Add(time.Duration(failure.retryAfter) * time.Second)
		return nil, failure
	}
	if strings.HasSuffix(method, "Draft") && chat < 0 {
		return nil, &fault{code: 400, description: "Bad Request: drafts are for private chats"}
	}
	result, err := m.perform(method, chat, r)
	if err != nil {
		if !strings.Contains(err.Error(), "not modified") {
			m.t.Errorf("%s broke a rule: %v", method, err)
		}
		return nil, &fault{code: 400, description: "Bad Request: " + err.Error()}
	}
	return result, nil
}

func (m *mock) nextFault(method string) *fault {
	queue := m.faults[method]
	if len(queue) == 0 {
		return nil
	}
	m.faults[method] = queue[1:]
	return &queue[0]
}

func (m *mock) poll(r *http.Request, body []byte) (any, *fault) {
	var query struct{ Offset, Timeout int }
	_ = json.Unmarshal(body, &query)
	m.mu.Lock()
	m.updates = slices.DeleteFunc(m.updates, func(u object) bool { return u["update_id"].(int) < query.Offset })
	m.mu.Unlock()
	for over := time.After(time.Duration(query.Timeout) * time.Second); ; {
		m.mu.Lock()
		failure, updates, arrived := m.nextFault("getUpdates"), slices.Clone(m.updates), m.arrived
		m.mu.Unlock()
		if failure != nil || len(updates) > 0 {
			return updates, failure
		}
		select {
		case <-arrived:
		case <-over:
			return []object{}, nil
		case <-r.Context().Done():
			return nil, &fault{cut: true}
		}
	}
}

func (m *mock) perform(method string, chat int64, r *http.Request) (any, error) {
	sent := &message{chat: chat, method: method, text: r.FormValue("text"), buttons: map[string]string{}}
	limit := 4096
	if strings.HasPrefix(method, "sendRich") {
		var rich struct{ Markdown string }
		_ = json.Unmarshal([]byte(r.FormValue("rich_message")), &rich)
		sent.text, limit = rich.Markdown, 32768
		if strings.Count(sent.text, "\n- ")+strings.Count(sent.text, "\n\n") >= 500 {
			return nil, fmt.Errorf("too many blocks")
		}
	}
	if n := len(utf16.Encode([]rune(sent.text))); n > limit ||
		strings.TrimSpace(sent.text) == "" && strings.Contains(method, "Message") && method != "deleteMessage" {
		return nil, fmt.Errorf("a text of %d characters", n)
	}
	var markup struct {
		Rows [][]map[string]string `json:"inline_keyboard"`
	}
	_ = json.Unmarshal([]byte(r.FormValue("reply_markup")), &markup)
	for _, b := range slices.Concat(markup.Rows...) {
		sent.buttons[b["text"]] = b["callback_data"]
		if b["callback_data"] == "" || len(b["callback_data"]) > 64 {
			return nil, fmt.Errorf("BUTTON_DATA_INVALID")
		}
	}
	switch method {
	case "getMe":
		return object{"id": 424242, "is_bot": true, "username": "perch_test_bot"}, nil
	case "getFile":
		return object{"file_path": r.FormValue("file_id")}, nil
	case "setMyCommands", "answerCallbackQuery", "sendChatAction":
		return true, nil
	case "sendMessageDraft", "sendRichMessageDraft":
		if id, _ := strconv.Atoi(r.FormValue("draft_id")); id == 0 {
			return nil, fmt.Errorf("draft_id must be non-zero")
		}
		return true, nil
	case "editMessageText", "deleteMessage":
		i := slices.IndexFunc(m.messages, func(old *message) bool {
			return old.chat == chat && strconv.Itoa(old.id) == r.FormValue("message_id")
		})
		if i < 0 {
			return nil, fmt.Errorf("message not found")
		}
		old := m.messages[i]
		old.deleted = method == "deleteMessage"
		if old.deleted {
			return true, nil
		} else if old.text == sent.text && fmt.Sprint(old.buttons) == fmt.Sprint(sent.buttons) {
			return nil, fmt.Errorf("message is not modified")
		}
		old.text, old.buttons = sent.text, sent.buttons
		return object{"message_id": old.id}, nil
	case "sendDocument":
		file, header, err := r.FormFile("document")
		if err != nil {
			return nil, err
		} else if header.Size == 0 || header.Size > 50<<20 {
			return nil, fmt.Errorf("a file of %d bytes", header.Size)
		}
		content, _ := io.ReadAll(file)
		sent.text, sent.file = header.Filename, string(content)
	case "sendMessage", "sendRichMessage":
	default:
		return nil, fmt.Errorf("no such method")
	}
	m.ids++
	sent.id, m.messages = m.ids, append(m.messages, sent)
	return object{"message_id": sent.id}, nil
}
