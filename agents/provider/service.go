// Package provider has other models answer inside Claude Code. A provider is an account. Claude Code never has its
// key: it calls a relay here, which forwards to Anthropic's Messages API or translates to OpenAI's Responses API.
package provider

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"

	"perch/agents"
	"perch/agents/account"
	"perch/agents/claude"
	"perch/agents/session"
	"perch/store"
)

// Config is what a Service works with.
type Config struct {
	Store    *store.Store
	Accounts *account.Service
	Environ  []string
	// Preamble is the path of a script that the Service keeps for Claude Code.
	Preamble string
	Sessions *session.Manager
	// Price is a model's list price, or nil.
	Price func(model string) *agents.Price
}

// Service is the way to every provider.
type Service struct {
	config     Config
	translator *translator
	forwarder  *forwarder

	mu       sync.Mutex
	server   *http.Server // nil while there is no provider
	address  address
	finished bool
}

// New opens nothing: the relay listens only while there is a provider.
func New(config Config) *Service {
	t := newTranslator()
	s := &Service{
		config: config, translator: t, forwarder: &forwarder{transport: t.client.Transport, failures: map[string]int{}},
	}
	config.Accounts.OnRemoved(s.settle)
	return s
}

// List runs nothing and calls nobody.
func (s *Service) List(ctx context.Context) (Providers, error) {
	list := Providers{Providers: []Provider{}, Presets: Presets()}
	all, err := s.endpoints(ctx)
	for _, e := range all {
		list.Providers = append(list.Providers, e.describe())
	}
	return list, err
}

// Add stores a provider. A repeat with the same key, if that is not empty, gets the same one.
func (s *Service) Add(ctx context.Context, key string, request NewProvider) (Provider, error) {
	e, err := clean(request.ProviderDraft, endpoint{})
	if err != nil {
		return Provider{}, err
	}
	added, err := s.config.Accounts.Add(ctx, key,
		account.NewAccount{Agent: claude.Name, Name: request.Name, Backing: new(e.backing())})
	e.name = added.Name
	return e.describe(), err
}

// Change replaces a provider's settings. An agent that is at work keeps its models until its next start.
func (s *Service) Change(ctx context.Context, name string, draft ProviderDraft) (Provider, error) {
	e, err := s.find(ctx, name)
	if err == nil {
		e, err = clean(draft, e)
	}
	if err == nil {
		err = s.config.Accounts.SetBacking(ctx, claude.Name, e.name, e.backing())
	}
	if err != nil {
		return Provider{}, err
	}
	s.settle(ctx)
	return e.describe(), s.config.Accounts.ParkIdle(ctx, claude.Name, e.name)
}

// Remove forgets a provider and its key. Its sessions keep their conversations.
func (s *Service) Remove(ctx context.Context, name string) error {
	e, err := s.find(ctx, name)
	if err != nil {
		return err
	}
	return s.config.Accounts.Remove(ctx, claude.Name, e.name)
}

func (s *Service) endpoints(ctx context.Context) (all []endpoint, err error) {
	backings, err := s.config.Accounts.Backings(ctx, claude.Name)
	for _, name := range slices.Sorted(maps.Keys(backings)) {
		e := endpoint{name: name, keyMissing: backings[name].Key == nil}
		if !e.keyMissing {
			e.key = *backings[name].Key
		}
		err = errors.Join(err, json.Unmarshal(backings[name].Settings, &e))
		all = append(all, e)
	}
	return all, err
}

func (s *Service) find(ctx context.Context, typed string) (endpoint, error) {
	all, err := s.endpoints(ctx)
	if err != nil {
		return endpoint{}, err
	}
	for _, e := range all {
		if strings.EqualFold(e.name, strings.Join(strings.Fields(typed), " ")) {
			return e, nil
		}
	}
	return endpoint{}, &agents.Problem{Code: agents.CodeNotFound, Detail: fmt.Sprintf("There is no provider %.80q.",
		typed), Remedy: "See `perch provider list`."}
}

func (e endpoint) backing() account.Backing {
	backing := account.Backing{Settings: encode(e.ProviderSettings), Models: e.choices(), KeyFor: origin(e.BaseURL)}
	if !e.keyMissing {
		backing.Key = &e.key
	}
	return backing
}

type object = map[string]any

// encode is for values that always have a JSON form.
func encode(value any) []byte {
	data, _ := json.Marshal(value)
	return data
}
