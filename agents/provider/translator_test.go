package provider

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func scripted(baseURL string) endpoint {
	return endpoint{"test", ProviderSettings{
		Responses, baseURL + "/v1", []ProviderModel{{DefaultSlot, "scripted", 100_000}}, true,
	}, testKey, false}
}

type drawing struct{ nobody }

func (drawing) mayDraw(context.Context) bool { return true }

func call(t *translator, e endpoint, path, body string) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	t.serve(w, httptest.NewRequest("POST", path, strings.NewReader(body)), e, drawing{})
	return w
}

func request(stream bool, messages string) string {
	return fmt.Sprintf(
		`{"model":"claude","stream":%v,"max_tokens":1,"system":[{"type":"text","text":"Be brief."}],"output_config":{"effort":"max"},
		"tools":[{"name":%q,"input_schema":{"type":"object"}},{"type":"web_search_20250305","name":"web_search"}],
		"messages":[%s]}`, stream, longName(), messages)
}

func longName() string { return "mcp__" + strings.Repeat("long", 20) }

const hello = `{"role":"user","content":"Hello"}`

func wants(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %s in %.3000s", part, text)
		}
	}
}

func TestAWholeReplyIsReplayed(t *testing.T) {
	u, translator := startUpstream(t), newTranslator()
	u.script(reply(think("Hm."), say("Two calls."), use(short(longName()), object{"n": 1}), use("Other", object{})))
	body := call(translator, scripted(u.URL), "/v1/messages", request(false, hello)).Body.String()
	wants(t, body, `"stop_reason":"tool_use"`, `"thinking":"Hm."`, `"text":"Two calls."`,
		`"input":{"n":1},"name":"`+longName(),
		`"cache_read_input_tokens":200,"input_tokens":1000,"output_tokens":50`, `"model":"scripted"`)
	wants(t, u.heard()[0], `"instructions":"Be brief."`, `"effort":"high"`, `"max_output_tokens":16`, `"store":false`,
		`{"type":"web_search"}`, `{"type":"image_generation"}`)

	var said struct{ Content content }
	if err := json.Unmarshal([]byte(body), &said); err != nil || len(said.Content) != 4 {
		t.Fatal(err, body)
	}
	next := request(true, fmt.Sprintf(`%s,%s,{"role":"user","content":[{"type":"text","text":"And?"},
		{"type":"tool_result","tool_use_id":%q,"is_error":true,"content":"No."},
		{"type":"tool_result","tool_use_id":%q,"content":[{"type":"image","source":{"media_type":"image/png","data":"AA=="}}]},
		{"type":"document","source":{"type":"base64","media_type":"application/pdf","data":"AA=="}}]}`, hello, body,
		said.Content[2].ID, said.Content[3].ID))
	wants(t, call(translator, scripted(u.URL), "/v1/messages", next).Body.String(), `"stop_reason":"end_turn"`,
		"event: message_stop")
	wants(t, u.heard()[1], `"encrypted_content":"sealed:Hm."`, `"output":"The call failed.\n\nNo."`,
		`"output":[{"detail":"auto","image_url":"data:image/png;base64,AA=="`, "input_file")

	other := scripted(u.URL)
	other.Models[0].Name = "other"
	call(translator, other, "/v1/messages", next)
	if strings.Contains(u.heard()[2], "sealed:") {
		t.Error("one model's reasoning went to another")
	}
	var count struct {
		Tokens int `json:"input_tokens"`
	}
	_ = json.Unmarshal(call(translator, other, "/v1/messages/count_tokens", next).Body.Bytes(), &count)
	if words := count.Tokens - pictureTokens; words < 50 || words > 200 || len(u.heard()) != 3 {
		t.Errorf("a picture and a few words count as %d tokens, or the provider was asked", count.Tokens)
	}
}

func TestEveryStreamEndsProperly(t *testing.T) {
	u := startUpstream(t)
	for name, c := range map[string]struct {
		step   step
		status int
		says   string
	}{
		"cut": {
			step{items: []object{use("Bash", object{}), say("Half")}, cut: true}, 200, `"type":"api_error"`,
		},
		"failed late":  {step{items: []object{say("Half")}, code: "server_error"}, 200, `"type":"api_error"`},
		"failed early": {step{code: "server_error"}, 502, `"type":"api_error"`},
		"out of room": {step{
			items: []object{use("Bash", object{})}, reason: "max_output_tokens",
		}, 200, `"stop_reason":"max_tokens"`},
		"filtered":     {step{reason: "content_filter"}, 200, `"stop_reason":"refusal"`},
		"down":         {step{status: 503}, 502, `"type":"api_error"`},
		"bad key":      {step{status: 401}, 403, "refused the key"},
		"spent":        {step{status: 429, code: "insufficient_quota"}, 402, "is spent"},
		"limited":      {step{status: 429, code: "rate_limit_exceeded"}, 429, "rate_limit_error"},
		"too long":     {step{status: 400, code: "context_length_exceeded"}, 400, "prompt is too long: "},
		"no reasoning": {step{status: 400, code: "reasoning is not supported"}, 200, `"stop_reason":"end_turn"`},
	} {
		u.script(c.step)
		w := call(newTranslator(), scripted(u.URL), "/v1/messages", request(true, hello))
		if body := w.Body.String(); w.Code != c.status || !strings.Contains(body, c.says) ||
			strings.Contains(body, testKey) || strings.Contains(body, "tool_use") {
			t.Errorf("%s: %d %s", name, w.Code, body)
		}
	}
}

func TestTurnsAreDroppedOnlyAfterTheAgentWasToldToCompact(t *testing.T) {
	u, translator := startUpstream(t), newTranslator()
	u.limit(5000)
	long := request(false,
		strings.Repeat(`{"role":"user","content":"`+strings.Repeat("old ", 500)+
			`"},{"role":"assistant","content":"Yes."},`, 8)+hello)
	wants(t, call(translator, scripted(u.URL), "/v1/messages", long).Body.String(), "prompt is too long")
	wants(t, call(translator, scripted(u.URL), "/v1/messages", long).Body.String(), "Done.")
	wants(t, u.heard()[0], "Be brief.", "Hello", "old ")
}

func conversations(t *rapid.T) (r messagesRequest, lastPrompt int) {
	words := func() block {
		return block{Type: "text", Text: strings.Repeat("a", rapid.IntRange(1, 400).Draw(t, "size"))}
	}
	for range rapid.IntRange(1, 8).Draw(t, "turns") {
		lastPrompt = len(r.Messages)
		r.Messages = append(r.Messages, message{Role: "user", Content: content{words()}})
		for range rapid.IntRange(0, 3).Draw(t, "rounds") {
			calls, results := message{Role: "assistant"}, message{Role: "user", Content: content{words()}}
			for i := range rapid.IntRange(1, 3).Draw(t, "calls") {
				id := fmt.Sprint("call", len(r.Messages), "-", i)
				calls.Content = append(calls.Content, block{Type: "tool_use", ID: id, Name: "Bash"})
				results.Content = append(results.Content,
					block{Type: "tool_result", CallID: id, Content: encode(words().Text)})
			}
			r.Messages = append(r.Messages, calls)
			if role := rapid.SampledFrom([]string{"", "user", "system"}).Draw(t, "between"); role != "" {
				r.Messages = append(r.Messages, message{Role: role, Content: content{words()}})
			}
			r.Messages = append(r.Messages, results)
		}
		r.Messages = append(r.Messages, message{Role: "assistant", Content: content{words()}})
	}
	return r, lastPrompt
}

func TestTrimmingLeavesAValidConversation(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		whole, lastPrompt := conversations(t)
		budget := rapid.Int64Range(0, whole.tokens()+10).Draw(t, "budget")
		kept := whole.trimmed(budget)
		cut := len(whole.Messages) - len(kept.Messages)
		if cut > lastPrompt || !reflect.DeepEqual(kept.Messages, whole.Messages[cut:]) ||
			kept.Messages[0].Role != "user" {
			t.Fatalf("the cut at %d is not before a prompt, of which the last is at %d", cut, lastPrompt)
		}
		if kept.tokens() > budget && cut != lastPrompt || whole.tokens() <= budget && cut != 0 {
			t.Fatalf("%d of %d tokens are kept for a budget of %d", kept.tokens(), whole.tokens(), budget)
		}
		waiting := map[any]bool{}
		for _, item := range (translation{}).request(kept)["input"].([]object) {
			if id := item["call_id"]; item["type"] == "function_call" {
				waiting[id] = true
			} else if id != nil && !waiting[id] {
				t.Fatalf("the result of %s has no call", id)
			} else {
				delete(waiting, id)
			}
		}
		if len(waiting) > 0 {
			t.Fatalf("calls have no result: %v", waiting)
		}
	})
}

type canned string

func (c canned) RoundTrip(r *http.Request) (*http.Response, error) {
	if data, _ := io.ReadAll(r.Body); !json.Valid(data) {
		panic("the translated request is not JSON")
	}
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(string(c)))}, nil
}

// FuzzTranslator wants one JSON document or a well-formed stream, whatever the agent and the provider send.
func FuzzTranslator(f *testing.F) {
	var stream string
	for _, item := range []object{think("Hm."), say("Yes."), use("Bash", object{"a": 1}), draw()} {
		stream += fmt.Sprintf("data: %s\n\n", encode(object{"type": "response.output_item.done", "item": item}))
	}
	for _, end := range []string{
		`{"type":"response.completed"}`, `{"type":"error","error":"context window"}`,
		`{"type":"response.output_text.delta","delta":"a"}`,
	} {
		f.Add(request(true, hello), stream+"data: "+end+"\n\n")
		f.Add(request(false, `{"role":"user","content":[{"type":"tool_result","content":7}]}`), "data: "+end)
	}
	f.Fuzz(func(t *testing.T, body, stream string) {
		w := call(&translator{client: &http.Client{Transport: canned(stream)}},
			scripted("http://example.com"), "/v1/messages", body)
		if w.Header().Get("Content-Type") == "application/json" && json.Valid(w.Body.Bytes()) {
			return
		}
		last, blocks := "", 0
		follows := map[string][]string{
			"": {"message_start"}, "message_delta": {"message_stop"},
			"message_start":       {"content_block_start", "message_delta", "error"},
			"content_block_start": {"content_block_delta", "content_block_stop", "error"},
			"content_block_delta": {"content_block_delta", "content_block_stop", "error"},
			"content_block_stop":  {"content_block_start", "message_delta", "error"},
		}
		for text := range strings.SplitSeq(strings.TrimSuffix(w.Body.String(), "\n\n"), "\n\n") {
			_, data, _ := strings.Cut(text, "\ndata: ")
			var e struct {
				Type  string
				Index *int
			}
			if err := json.Unmarshal([]byte(data), &e); err != nil || !slices.Contains(follows[last], e.Type) ||
				e.Index != nil && *e.Index != blocks {
				t.Fatalf("%q follows %s in %s", text, last, w.Body)
			}
			last = e.Type
			if last == "content_block_stop" {
				blocks++
			}
		}
		if last != "message_stop" && last != "error" {
			t.Fatalf("the stream ends with %s", last)
		}
	})
}

func TestSettingsAsPeopleTypeThem(t *testing.T) {
	for typed, want := range map[[2]string]string{
		{" Responses", " HTTPS://API.example.com/v1/responses/\r\n"}: "https://api.example.com/v1",
		{"responses", "http://127.0.0.1:1"}:                          "http://127.0.0.1:1/v1",
		{"messages", "https://example.com/anthropic/v1/messages"}:    "https://example.com/anthropic",
		{"messages", "example.com"}:                                  "",
		{"messages", "https://me:secret@example.com"}:                "",
		{"chat", "https://example.com"}:                              "",
	} {
		e, err := clean(ProviderDraft{ProviderSettings{
			typed[0], typed[1], []ProviderModel{{Slot: "Haiku", Name: "small"}, {Name: " big "}}, false,
		}, new("\ufeffkey\r\n")}, endpoint{})
		if (err != nil) != (want == "") || err == nil &&
			(e.BaseURL != want || e.key != "key" || e.Models[0] != ProviderModel{DefaultSlot, "big", defaultWindow}) {
			t.Errorf("%q gives %+v, %v", typed, e, err)
		}
	}
	if _, err := clean(ProviderDraft{ProviderSettings: scripted("https://example.org").ProviderSettings},
		scripted("https://example.com")); err == nil {
		t.Error("a stored key may go to another server")
	}
}
