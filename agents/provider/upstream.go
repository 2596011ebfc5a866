package provider

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"
)

const (
	maxEvent     = 64 << 20
	maxComplaint = 64 << 10
)

// event is one of a Responses stream.
type event struct {
	Type     string
	Delta    string
	Part     int `json:"summary_index"`
	Item     outputItem
	Response response
	Error    providerError
	Code     any
	Message  string
}

type response struct {
	Status     string
	Output     []outputItem
	Error      providerError
	Incomplete struct{ Reason string } `json:"incomplete_details"`
	Usage      struct {
		Input   int64 `json:"input_tokens"`
		Output  int64 `json:"output_tokens"`
		Details struct {
			Read    int64 `json:"cached_tokens"`
			Written int64 `json:"cache_write_tokens"`
		} `json:"input_tokens_details"`
	}
}

type outputItem struct {
	Type, ID, Status string
	Phase            string
	Content, Summary []struct{ Text, Refusal string }
	Encrypted        string `json:"encrypted_content"`

	CallID          string `json:"call_id"`
	Name, Arguments string

	Result        string
	RevisedPrompt string `json:"revised_prompt"`
}

// post returns a successful reply, whose body the caller closes.
func (t *translator) post(ctx context.Context, e endpoint, path string, body object) (*http.Response, *failure) {
	return t.send(ctx, e, http.MethodPost, e.BaseURL+path, encode(body))
}

func (t *translator) send(ctx context.Context, e endpoint, method, url string, body []byte) (*http.Response, *failure) {
	request, err := http.NewRequestWithContext(ctx, method, url, bytes.NewReader(body))
	if err != nil {
		return nil, badRequest(err.Error())
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "perch")
	if e.API == Messages {
		request.Header.Set("Anthropic-Version", "2023-06-01")
	}
	if e.key != "" {
		request.Header.Set("Authorization", "Bearer "+e.key)
	}
	reply, err := t.client.Do(request)
	if err != nil {
		return nil, passing("%q could not be reached: %v", e.name, err)
	} else if reply.StatusCode == http.StatusOK {
		return reply, nil
	}
	defer reply.Body.Close()
	var said struct{ Error providerError }
	_ = json.NewDecoder(io.LimitReader(reply.Body, maxComplaint)).Decode(&said) // The status speaks otherwise.
	f := e.classify(reply.StatusCode, said.Error)
	f.retryAfter = reply.Header.Get("Retry-After")
	return nil, f
}

// readEvents sends a reply's events until it ends, breaks or ctx ends. A reply that is not streamed is one event.
func readEvents(ctx context.Context, reply *http.Response, events chan<- event) {
	defer close(events)
	send := func(e event) {
		select {
		case events <- e:
		case <-ctx.Done():
		}
	}
	if strings.HasPrefix(reply.Header.Get("Content-Type"), "application/json") {
		var whole response
		if json.NewDecoder(io.LimitReader(reply.Body, maxEvent)).Decode(&whole) == nil {
			send(event{Type: "response." + whole.Status, Response: whole})
		}
		return
	}
	var data []byte
	flush := func() {
		var e event
		// A field of another type, in an event that is not used, leaves the rest readable.
		_ = json.Unmarshal(data, &e)
		if len(data) > 0 {
			send(e)
		}
		data = data[:0]
	}
	lines := bufio.NewScanner(reply.Body)
	lines.Buffer(nil, maxEvent)
	for lines.Scan() && len(data) < maxEvent {
		if rest, isData := bytes.CutPrefix(lines.Bytes(), []byte("data:")); isData {
			data = append(append(data, rest...), '\n')
		} else if len(lines.Bytes()) == 0 {
			flush()
		}
	}
	flush()
}
