package provider

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"

	"perch/agents"
	"perch/agents/account"
)

const probeWithin = 25 * time.Second

// Test asks each model of a draft for a few tokens, and stores nothing. With no key, it uses that of the provider that
// has the draft's name.
func (s *Service) Test(ctx context.Context, draft NewProvider) (result ProviderTest, err error) {
	stored, _ := s.find(ctx, draft.Name) // A new provider has nothing stored.
	e, err := clean(draft.ProviderDraft, stored)
	if err != nil {
		return result, err
	}
	if e.keyMissing {
		return result, account.KeyMissing(e.name)
	}
	e.name = e.BaseURL
	ctx, cancel := context.WithTimeout(ctx, probeWithin)
	defer cancel()
	began := time.Now()
	for _, model := range e.Models {
		if slices.Contains(result.Models, model.Name) {
			continue
		}
		if f := s.translator.probe(ctx, e, model.Name); f != nil {
			remedy := map[int]string{
				http.StatusForbidden: "Check the key.", http.StatusPaymentRequired: "Add credit with the provider.",
				http.StatusTooManyRequests: "Wait a little.",
			}[f.status]
			if remedy == "" {
				remedy = cmp.Or(s.translator.insteadOf(ctx, e, model.Name),
					"Check the base URL, the API and the model's name.")
			}
			return result, &agents.Problem{Code: agents.CodeInvalid, Detail: fmt.Sprintf("%s did not answer. %s",
				model.Name, f.message), Remedy: remedy}
		}
		result.Models = append(result.Models, model.Name)
	}
	result.DurationMS = time.Since(began).Milliseconds()
	return result, nil
}

func (t *translator) probe(ctx context.Context, e endpoint, model string) *failure {
	const prompt = "Say OK."
	path, body := "/v1/messages",
		object{"model": model, "max_tokens": 16, "messages": []object{{"role": "user", "content": prompt}}}
	if e.API == Responses {
		request := messagesRequest{
			MaxTokens: 16, Messages: []message{{Role: "user", Content: content{{Type: "text", Text: prompt}}}},
		}
		path, body = "/responses", translation{model: model, plain: true}.request(request)
	}
	reply, f := t.post(ctx, e, path, body)
	if f != nil {
		return f
	}
	defer reply.Body.Close()
	if e.API == Messages {
		var said struct{ Type string }
		if json.NewDecoder(io.LimitReader(reply.Body, maxComplaint)).Decode(&said) != nil || said.Type != "message" {
			return passing("Its reply is not one of the Messages API.")
		}
		return nil
	}
	events := make(chan event)
	go readEvents(ctx, reply, events)
	return (&relay{endpoint: e, audience: nobody{}, out: &answer{w: nobody{}}}).run(ctx, events)
}

// nobody takes an answer that only has to arrive.
type nobody struct{}

func (nobody) Header() http.Header                          { return http.Header{} }
func (nobody) Write(data []byte) (int, error)               { return len(data), nil }
func (nobody) WriteHeader(int)                              {}
func (nobody) name() string                                 { return "" }
func (nobody) mayDraw(context.Context) bool                 { return false }
func (nobody) show(context.Context, outputItem) string      { return "A picture." }
func (nobody) warn(context.Context, string, string, string) {}
