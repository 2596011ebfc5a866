package provider

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
)

func TestTheProviderIsAskedForItsModels(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/v1/models" || r.Header.Get("Authorization") != "Bearer "+testKey {
			http.NotFound(w, r)
			return
		}
		fmt.Fprint(w, `{"data":[{"id":"new","context_length":262144},{"id":"bad\u001b"},{"id":"mini"}]}`)
	}))
	defer server.Close()
	second := scripted(server.URL)
	second.API, second.BaseURL = Messages, server.URL+"/anthropic"
	for _, e := range []endpoint{scripted(server.URL), second} {
		got, f := newTranslator().offered(t.Context(), e)
		if !slices.Equal(got, []OfferedModel{{"mini", 0}, {"new", 262144}}) {
			t.Errorf("%s offers %v: %v", e.BaseURL, got, f)
		}
	}
	wants(t, newTranslator().insteadOf(t.Context(), second, "retired"), "include mini, new.")
	if remedy := newTranslator().insteadOf(t.Context(), second, "new"); remedy != "" {
		t.Errorf("a listed model got %q", remedy)
	}
}

func TestAMessagesPhaseIsSentBack(t *testing.T) {
	u, translator := startUpstream(t), newTranslator()
	const item = `"item":{"type":"message","phase":"commentary","content":[{"text":"Looking."}]}`
	first := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		for _, event := range []string{
			`output_item.added",` + item, `output_text.delta","delta":"Looking."`, `output_item.done",` + item,
			`completed"`,
		} {
			fmt.Fprintf(w, "data: {\"type\":\"response.%s}\n\n", event)
		}
	}))
	defer first.Close()
	said := call(translator, scripted(first.URL), "/v1/messages", request(false, hello)).Body.String()
	if strings.Count(said, `"signature"`) != 1 || strings.Count(said, "Looking.") != 1 {
		t.Fatal(said)
	}
	next := request(false, hello+","+said+","+hello)
	var sent []byte
	first.Config.Handler = http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		sent, _ = io.ReadAll(r.Body)
	})
	call(translator, scripted(first.URL), "/v1/messages", next)
	wants(t, string(sent), `{"content":"Looking.","phase":"commentary","role":"assistant"`)
	u.script(reply(say("Fine.")))
	call(translator, scripted(u.URL), "/v1/messages", next)
	if strings.Contains(u.heard()[0], "phase") {
		t.Errorf("another provider was sent %s", u.heard()[0])
	}
}
