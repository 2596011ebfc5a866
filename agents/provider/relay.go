package provider

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"regexp"
	"strings"
	"time"
)

const (
	pingEvery = 10 * time.Second
	// maxSilence allows for a model that thinks or draws without a word.
	maxSilence = 10 * time.Minute
)

// usableID is an id of a call that both APIs take, and that is too long to be a mere counter.
var usableID = regexp.MustCompile(`^[\w-]{12,64}$`)

// relay turns one Responses stream into an answer.
type relay struct {
	translation
	endpoint endpoint
	request  messagesRequest
	audience audience
	out      *answer

	streamed bool // the current item has had deltas
	phased   bool // and its phase has been passed on
	part     int  // of its summary
	items    int
	refusal  bool
	// Calls wait for the end of the reply, so that one from a stream that breaks never runs, and then runs again.
	calls []outputItem
}

// run returns nil once the answer is finished.
func (r *relay) run(ctx context.Context, events <-chan event) *failure {
	ping, heard := time.NewTicker(pingEvery), time.Now()
	defer ping.Stop()
	for {
		select {
		case e, open := <-events:
			if !open {
				return r.cut()
			}
			heard = time.Now()
			if finished, f := r.handle(ctx, e); finished {
				return f
			}
		case <-ping.C:
			if time.Since(heard) > maxSilence {
				return passing("%q stopped answering.", r.endpoint.name)
			} else if r.out.begun {
				r.out.send("ping", object{})
			}
		}
	}
}

func (r *relay) cut() *failure {
	f := passing("%q broke off its reply.", r.endpoint.name)
	// Some servers just hang up on a request that is too long.
	f.overflow = !r.out.begun && r.request.tokens() > r.endpoint.model(r.model).Window
	return f
}

func (r *relay) handle(ctx context.Context, e event) (finished bool, f *failure) {
	switch e.Type {
	case "response.output_item.added":
		r.out.begin()
		r.passPhase(e.Item)
	case "response.output_text.delta", "response.refusal.delta":
		if e.Delta != "" {
			r.streamed = true
			r.out.say("text", e.Delta)
		}
	case "response.reasoning_summary_text.delta", "response.reasoning_text.delta":
		if r.streamed && e.Part != r.part {
			e.Delta = "\n\n" + e.Delta
		}
		r.streamed, r.part = true, e.Part
		r.out.say("thinking", e.Delta)
	case "response.output_item.done":
		r.item(ctx, e.Item)
	case "response.completed", "response.incomplete":
		return true, r.finish(ctx, e.Response)
	case "response.failed", "response.cancelled":
		return true, r.endpoint.classify(0, e.Response.Error)
	case "error":
		if e.Error.Message == "" {
			e.Error = providerError{Code: e.Code, Message: e.Message}
		}
		return true, r.endpoint.classify(0, e.Error)
	}
	return false, nil
}

func (r *relay) item(ctx context.Context, item outputItem) {
	var texts []string
	for _, part := range append(item.Summary, item.Content...) {
		texts, r.refusal = append(texts, part.Text+part.Refusal), r.refusal || part.Refusal != ""
	}
	unsaid := strings.Join(texts, "\n\n")
	if r.streamed {
		unsaid = ""
	}
	r.streamed = false
	r.items++
	switch item.Type {
	case "message":
		if unsaid != "" {
			r.passPhase(item)
			r.out.say("text", unsaid)
		}
	case "reasoning":
		r.out.say("thinking", unsaid)
		r.out.sign(r.seal(item))
	case "function_call":
		r.calls = append(r.calls, item)
	case "image_generation_call":
		r.out.closeBlock()
		r.out.say("text", r.audience.show(ctx, item))
	}
	r.out.closeBlock()
	r.phased = false
}

// passPhase puts a message's phase in an empty thinking block ahead of it, since a text block has no place for it.
func (r *relay) passPhase(item outputItem) {
	if item.Type == "message" && item.Phase != "" && !r.phased {
		r.phased = true
		r.out.sign(r.seal(item))
	}
}

func (r *relay) finish(ctx context.Context, whole response) *failure {
	if r.items == 0 {
		for _, item := range whole.Output {
			r.item(ctx, item)
		}
	}
	stop := "end_turn"
	switch {
	case whole.Incomplete.Reason == "content_filter", r.refusal:
		stop = "refusal"
	case whole.Status == "incomplete", whole.Incomplete.Reason != "":
		stop = "max_tokens"
	case len(r.calls) > 0:
		stop = "tool_use"
		r.makeCalls()
	}
	used := whole.Usage
	r.out.finish(stop, object{
		"input_tokens": max(0, used.Input-used.Details.Read-used.Details.Written), "output_tokens": used.Output,
		"cache_read_input_tokens": used.Details.Read, "cache_creation_input_tokens": used.Details.Written,
	})
	return nil
}

func (r *relay) makeCalls() {
	names := map[string]string{}
	for _, t := range r.request.Tools {
		names[short(t.Name)] = t.Name
	}
	for _, call := range r.calls {
		// With arguments that are not an object, the agent refuses the call and tells the model what it lacks.
		var input any = object{"malformed_arguments": call.Arguments}
		if arguments := cmp.Or(strings.TrimSpace(call.Arguments), "{}"); arguments[0] == '{' &&
			json.Valid([]byte(arguments)) {
			input = json.RawMessage(arguments)
		}
		if !usableID.MatchString(call.CallID) {
			call.CallID = "call_" + rand.Text()
		}
		r.out.call(call.CallID, cmp.Or(names[call.Name], call.Name), input)
	}
}
