package api

import (
	"context"
	"net/http"
	"strings"

	"perch/agents"
	"perch/agents/provider"
	"perch/node/access"
)

// ProviderServices are what its routes call.
type ProviderServices struct{ Service *provider.Service }

// InProvider names a provider in a route.
type InProvider struct {
	Name string `path:"name"`
}

// ProviderChange is a provider's new settings.
type ProviderChange struct {
	provider.ProviderDraft
	Name string `json:"name,omitempty" doc:"If given, the name that it has."`
}

func (r routes) providers(services ProviderServices, _ *Topics) {
	s := services.Service
	type one = body[provider.Provider]
	handle(r, op{
		permission: access.Owner, method: "GET", path: "/providers", id: "listProviders",
		doc: "List providers and presets",
	},
		func(ctx context.Context, _ *struct{}) (*body[provider.Providers], error) { return reply(s.List(ctx)) })
	handle(r, op{
		permission: access.Owner, method: "POST", path: "/providers", id: "addProvider", doc: "Add a provider",
		status: http.StatusCreated,
	},
		func(ctx context.Context, in *struct {
			Keyed
			Body provider.NewProvider
		}) (*one, error) {
			return reply(s.Add(ctx, in.Key, in.Body))
		})
	handle(r, op{permission: access.Owner, method: "POST", path: "/providers/test", id: "testProvider",
		doc:      "Ask each of a provider's models for a few tokens",
		harmless: true},
		func(ctx context.Context, in *struct{ Body provider.NewProvider }) (*body[provider.ProviderTest], error) {
			return reply(s.Test(ctx, in.Body))
		})
	handle(r, op{
		permission: access.Owner, method: "PUT", path: "/providers/{name}", id: "changeProvider",
		doc: "Replace a provider's settings",
	},
		func(ctx context.Context, in *struct {
			InProvider
			Body ProviderChange
		}) (*one, error) {
			if in.Body.Name != "" && !strings.EqualFold(in.Body.Name, in.Name) {
				return nil, &agents.Problem{Code: agents.CodeInvalid, Detail: "A provider cannot be renamed.",
					Remedy: "Add one with the new name, and remove this one."}
			}
			return reply(s.Change(ctx, in.Name, in.Body.ProviderDraft))
		})
	handle(r, op{
		permission: access.Owner, method: "DELETE", path: "/providers/{name}", id: "removeProvider",
		doc: "Remove a provider and its key",
	},
		func(ctx context.Context, in *InProvider) (*struct{}, error) { return nil, s.Remove(ctx, in.Name) })
}
