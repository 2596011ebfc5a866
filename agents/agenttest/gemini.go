package agenttest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
)

// Gemini returns the command that runs the pinned Gemini CLI as an ACP agent, and what it needs in the environment of
// a perch server with a scratch HOME to reach the model.
func (m *Model) Gemini(t testing.TB) (command string, env []string) {
	t.Helper()
	script, err := Pinned("@google/gemini-cli/bundle/gemini.js")
	if err != nil {
		t.Fatal(err)
	}
	return fmt.Sprintf("node %q --acp", script), []string{
		"GEMINI_API_KEY=dummy", "GOOGLE_GEMINI_BASE_URL=" + m.URL, "GEMINI_MODEL=gemini-2.5-pro",
		"GEMINI_CLI_NO_RELAUNCH=true", "GEMINI_CLI_TRUST_WORKSPACE=true",
	}
}

// geminiRequest is a call of the Gemini API.
type geminiRequest struct {
	Tools    []struct{ FunctionDeclarations []struct{ Name string } }
	Contents []struct {
		Role  string
		Parts []struct {
			Text             string
			InlineData       *struct{}
			FunctionResponse *struct{ Response json.RawMessage }
		}
	}
}

func (body geminiRequest) neutral(r *http.Request) Request {
	model, _, _ := strings.Cut(r.PathValue("call"), ":")
	request := Request{Model: model, Key: r.Header.Get("X-Goog-Api-Key")}
	for _, tools := range body.Tools {
		for _, tool := range tools.FunctionDeclarations {
			request.Tools = append(request.Tools, tool.Name)
		}
	}
	for _, content := range body.Contents {
		if content.Role == "model" {
			request.Messages = append(request.Messages, Message{Role: RoleModel})
		}
		for _, part := range content.Parts {
			switch {
			case content.Role == "model":
				request.Messages[len(request.Messages)-1].Text += part.Text
			case part.InlineData != nil:
				request.Images++
			case part.FunctionResponse != nil:
				request.Messages = append(request.Messages, Message{RoleResult, string(part.FunctionResponse.Response)})
			default:
				request.Messages = append(request.Messages, Message{RoleUser, part.Text})
			}
		}
	}
	return request
}

func (m *Model) serveGemini(w http.ResponseWriter, r *http.Request) {
	refuse := func(status int, message string) {
		writeJSON(w, status, object{"error": object{"code": status, "message": message}})
	}
	var body geminiRequest
	if err := json.NewDecoder(r.Body).Decode(&body); err != nil ||
		!strings.HasSuffix(r.URL.Path, ":streamGenerateContent") {
		refuse(http.StatusBadRequest, "Only streamed content is scripted.")
		return
	}
	reply := m.answer(body.neutral(r))
	if reply.Status != 0 {
		refuse(reply.Status, reply.Error)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	send := func(chunk, candidate object, parts ...object) {
		candidate["content"], chunk["candidates"] = object{"role": "model", "parts": parts}, []object{candidate}
		line, _ := json.Marshal(chunk)
		fmt.Fprintf(w, "data: %s\n\n", line)
		_ = http.NewResponseController(w).Flush()
	}
	for word := range m.words(r.Context(), reply) {
		send(object{}, object{}, object{"text": word})
	}
	parts := []object{{"text": ""}}
	for _, use := range reply.Uses {
		parts = append(parts, object{"functionCall": object{"name": use.Name, "args": use.Input}})
	}
	if r.Context().Err() == nil {
		m.count(reply)
		send(object{"usageMetadata": object{"promptTokenCount": reply.Usage.Input + reply.Usage.CacheRead,
			"cachedContentTokenCount": reply.Usage.CacheRead, "candidatesTokenCount": reply.Usage.Output}},
			object{"finishReason": "STOP"}, parts...)
	}
}

// geminiTools knows the calls that the tests of a custom agent make.
func geminiTools(call Call, _ Request) (*toolUse, toolUse) {
	if call.Write != "" {
		return nil, toolUse{"write_file", object{"file_path": call.Write, "content": call.Content}}
	}
	return nil, toolUse{"run_shell_command", object{"command": call.Run}}
}
