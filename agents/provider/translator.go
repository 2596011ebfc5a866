package provider

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"

	"perch/store"
)

const (
	maxRequest  = 64 << 20
	maxMemories = 4096
	countPath   = "/v1/messages/count_tokens"
)

// translator serves the Messages API from a provider that speaks the Responses API.
type translator struct {
	client *http.Client
	// overflowed holds the conversations that have been told to compact, and plain the models that refuse reasoning.
	overflowed, plain memory
}

func newTranslator() *translator {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.ResponseHeaderTimeout = maxSilence
	// A redirect would take the conversation to a server that nobody chose.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &translator{client: &http.Client{Transport: transport, CheckRedirect: stay}}
}

// isMessagesCall refuses any other request, so that a token opens nothing else that a key would.
func isMessagesCall(w http.ResponseWriter, r *http.Request) bool {
	if r.Method == http.MethodPost && (r.URL.Path == "/v1/messages" || r.URL.Path == countPath) {
		return true
	}
	(&failure{
		status: http.StatusNotFound, kind: "not_found_error", message: "perch relays only the Messages API.",
	}).write(w)
	return false
}

func (t *translator) serve(w http.ResponseWriter, r *http.Request, e endpoint, to audience) {
	if !isMessagesCall(w, r) {
		return
	}
	var request messagesRequest
	err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxRequest)).Decode(&request)
	if _, large := errors.AsType[*http.MaxBytesError](err); large {
		(&failure{
			status: http.StatusRequestEntityTooLarge, kind: "request_too_large", message: "The request is over 64 MiB.",
		}).write(w)
		return
	} else if err != nil || len(request.Messages) == 0 {
		badRequest("The request is not a list of messages.").write(w)
		return
	} else if r.URL.Path == countPath {
		writeJSON(w, http.StatusOK, object{"input_tokens": request.tokens()})
		return
	}
	out := &answer{w: w, stream: request.Stream, model: e.model(request.Model).Name}
	if f := t.answer(r.Context(), e, request, to, out); f != nil && r.Context().Err() == nil {
		out.fail(f)
	}
}

// answer asks again only while the agent has been sent nothing.
func (t *translator) answer(
	ctx context.Context, e endpoint, request messagesRequest, to audience, out *answer,
) *failure {
	model, whole := e.model(request.Model), request
	issuer := store.Hash([]byte(e.BaseURL + " " + model.Name))
	how := translation{model: model.Name, issuer: issuer, cacheKey: to.name(), pictures: e.Pictures &&
		to.mayDraw(ctx), plain: t.plain.has(issuer + request.effort())}
	// A conversation that has been compacted has another first message.
	conversation := store.Hash([]byte(to.name() + request.Messages[0].Content.text()))
	for {
		f := t.exchange(ctx, &relay{translation: how, endpoint: e, request: request, audience: to, out: out})
		switch {
		case f == nil:
			if dropped := len(whole.Messages) - len(request.Messages); dropped > 0 {
				to.warn(context.WithoutCancel(ctx), "turns_dropped",
					fmt.Sprintf("The conversation did not fit %s, so the model was not shown its oldest %d messages.",
						model.Name, dropped),
					"They are still here. Repeat what matters, and check the model's window in Settings, Providers.")
			}
			return nil
		case f.overflow:
			shorter := request.trimmed(min(model.Window, request.tokens()) * 3 / 4)
			if told := t.overflowed.add(conversation); !told || out.begun ||
				len(shorter.Messages) == len(request.Messages) {
				return tooLong(whole.tokens(), model.Window)
			}
			request = shorter
		case !out.begun && !how.plain && f.status == http.StatusBadRequest && mentions(f, "reasoning", "encrypted"):
			// Reasoning that cannot be read again, as after a change of key, is no fault of the model's.
			how.plain = true
			if mentions(f, "support") {
				t.plain.add(issuer + request.effort())
			}
		default:
			return f
		}
	}
}

func mentions(f *failure, words ...string) bool {
	for _, word := range words {
		if strings.Contains(strings.ToLower(f.message), word) {
			return true
		}
	}
	return false
}

func (t *translator) exchange(ctx context.Context, r *relay) *failure {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	reply, f := t.post(ctx, r.endpoint, "/responses", r.translation.request(r.request))
	if f != nil {
		return f
	}
	defer reply.Body.Close()
	events := make(chan event, 16)
	go readEvents(ctx, reply, events)
	return r.run(ctx, events)
}

// memory is a bounded set. To forget costs one more request.
type memory struct {
	mu   sync.Mutex
	keys map[string]bool
}

func (m *memory) has(key string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.keys[key]
}

func (m *memory) add(key string) (had bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	had = m.keys[key]
	if m.keys == nil || len(m.keys) >= maxMemories {
		m.keys = map[string]bool{}
	}
	m.keys[key] = true
	return had
}
