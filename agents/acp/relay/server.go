package relay

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"perch/agents/jsonrpc"
)

// The methods that the relay adds. A running relay may be older than the server, so they never change.
const (
	Attach  = "_opencode/attach"  // takes an Inquiry with no call, starts the events, and replies with a Setup
	Refuse  = "_opencode/refuse"  // takes a Refusal
	Post    = "_opencode/post"    // takes a Posting
	Fork    = "_opencode/fork"    // takes a Forking, and replies with the copy's id
	Explain = "_opencode/explain" // takes an Inquiry, and replies with an Explanation
	Toolset = "_opencode/toolset" // takes ServerChanges, and replies with an agents.Toolset
	Discard = "_opencode/discard" // takes {"session": id}, and deletes that
	Event   = "_opencode/event"   // a notification, with one of OpenCode's events
)

// Setup is what OpenCode's config amounts to, without its secrets.
type Setup struct {
	Model    string              `json:"model"`     // the one that it names
	Keyless  []string            `json:"keyless"`   // hosted providers that it uses with no login
	Efforts  map[string][]string `json:"efforts"`   // of every model
	OwnRules bool                `json:"own_rules"` // the person's config holds some calls back
	Explains bool                `json:"explains"`  // the relay has the method Explain
	Toolset  bool                `json:"toolset"`   // and the method Toolset
}

// Anonymous reports whether a model runs on a hosted provider that nobody has signed in to.
func (s Setup) Anonymous(model string) bool {
	provider, _, _ := strings.Cut(model, "/")
	return slices.Contains(s.Keyless, provider)
}

// Refusal denies a call's ask, and tells the model why.
type Refusal struct {
	Call   string `json:"call"`
	Reason string `json:"reason"`
}

// Posting is a request to OpenCode's port.
type Posting struct {
	Path string         `json:"path"`
	Body jsonrpc.Object `json:"body"`
}

const user = "opencode"

// server is OpenCode's HTTP port.
type server struct {
	address, password string
	program           string
	transport         http.Transport // the zero value uses no proxy
	out               *output
	lost              func(error)
}

func (s *server) serve(m jsonrpc.Message) {
	var result any
	var err error
	switch m.Method {
	case Attach:
		result, err = s.attach(jsonrpc.Decode[Inquiry](m.Params).Added)
	case Explain:
		result, err = s.explain(jsonrpc.Decode[Inquiry](m.Params))
	case Toolset:
		result, err = s.toolset(jsonrpc.Decode[ServerChanges](m.Params))
	case Refuse:
		err = s.refuse(jsonrpc.Decode[Refusal](m.Params))
	case Fork:
		result, err = s.fork(jsonrpc.Decode[Forking](m.Params))
	case Discard:
		var reply io.ReadCloser
		path := "/session/" + url.PathEscape(jsonrpc.Decode[struct{ Session string }](m.Params).Session)
		if reply, err = s.open(http.MethodDelete, path, nil); err == nil {
			reply.Close()
		}
	case Post:
		posting := jsonrpc.Decode[Posting](m.Params)
		err = s.call(posting.Path, posting.Body, new(any))
	}
	if err != nil {
		jsonrpc.Refuse(s.out, m.ID, jsonrpc.InternalError, err.Error())
	} else {
		jsonrpc.Reply(s.out, m.ID, result)
	}
}

func (s *server) open(method, path string, body jsonrpc.Object) (io.ReadCloser, error) {
	var content []byte
	if body != nil {
		content = jsonrpc.Encode(body)
	}
	request, err := http.NewRequest(method, s.address+path, bytes.NewReader(content))
	if err != nil {
		return nil, err
	}
	request.SetBasicAuth(user, s.password)
	request.Header.Set("Content-Type", "application/json")
	request.Close = true // a kept connection could be closed under a reply, which is never sent twice
	response, err := s.transport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		response.Body.Close()
		return nil, fmt.Errorf("%s %s: %s", method, path, response.Status)
	}
	return response.Body, nil
}

// call makes a GET, or a POST if there is a body.
func (s *server) call(path string, body jsonrpc.Object, result any) error {
	method := http.MethodGet
	if body != nil {
		method = http.MethodPost
	}
	reply, err := s.open(method, path, body)
	if err != nil {
		return err
	}
	defer reply.Close()
	return json.NewDecoder(reply).Decode(result)
}

func (s *server) refuse(r Refusal) error {
	open, err := s.openAsks(r.Call)
	if err != nil {
		return err
	}
	return s.call("/permission/"+open[0].ID+"/reply", jsonrpc.Object{"reply": "reject", "message": r.Reason}, new(any))
}

func (s *server) attach(added Added) (Setup, error) {
	stream, err := s.open(http.MethodGet, "/global/event", nil)
	if err != nil {
		return Setup{}, err
	}
	// The first event says that the subscription stands.
	events := bufio.NewReader(stream)
	if _, err := events.Peek(1); err != nil {
		return Setup{}, err
	}
	go func() { s.lost(s.forward(events)) }()

	var config struct{ Model string }
	var listed struct {
		Providers []struct {
			ID      string
			Options struct{ APIKey any }
			Models  map[string]struct{ Variants map[string]any }
		}
	}
	own, err := s.hasOwnRules(added)
	err = errors.Join(err, s.call("/config", nil, &config), s.call("/config/providers", nil, &listed))
	setup := Setup{Model: config.Model, Efforts: map[string][]string{}, OwnRules: own, Explains: true, Toolset: true}
	for _, provider := range listed.Providers {
		if provider.Options.APIKey == "public" {
			setup.Keyless = append(setup.Keyless, provider.ID)
		}
		for id, model := range provider.Models {
			setup.Efforts[provider.ID+"/"+id] = slices.SortedFunc(maps.Keys(model.Variants), byEffort)
		}
	}
	return setup, err
}

func byEffort(a, b string) int {
	order := []string{"none", "minimal", "low", "medium", "high", "xhigh", "max"}
	if by := slices.Index(order, a) - slices.Index(order, b); by != 0 {
		return by
	}
	return strings.Compare(a, b)
}

var forwarded = []string{
	"session.status", "session.error", "session.compacted", "session.updated", "message.updated",
	"message.part.updated",
	"permission.asked", "permission.replied", "question.asked", "question.replied", "question.rejected",
}

// forward returns only when the stream breaks.
func (s *server) forward(events *bufio.Reader) error {
	for {
		line, err := events.ReadBytes('\n')
		if err != nil {
			return err
		}
		event := jsonrpc.Decode[struct{ Payload json.RawMessage }](bytes.TrimPrefix(line, []byte("data:"))).Payload
		if slices.Contains(forwarded, jsonrpc.Decode[struct{ Type string }](event).Type) {
			jsonrpc.Notify(s.out, Event, event)
		}
	}
}
