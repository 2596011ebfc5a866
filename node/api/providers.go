package api

import (
	"context"
	"net/http"

	"perch/agents/provider"
	"perch/node/access"
)

// ProviderServices are what its routes call.
type ProviderServices struct{ Service *provider.Service }

// InProvider names a provider in a route.
type InProvider struct {
	Name string `path:"name"`
}

func (r routes) providers(services ProviderServices, _ *Topics) {
	s := services.Service
	type one = body[provider.Provider]
	handle(r, op{permission: access.Owner, method: "GET", path: "/providers", id: "listProviders", doc: "List providers and presets"},
		func(ctx context.Context, _ *struct{}) (*body[provider.Providers], error) { return reply(s.List(ctx)) })
	handle(r, op{permission: access.Owner, method: "POST", path: "/providers", id: "addProvider", doc: "Add a provider", status: http.StatusCreated},
		func(ctx context.Context, in *struct {
			Keyed
			Body provider.NewProvider
		}) (*one, error) {
			return reply(s.Add(ctx, in.Key, in.Body))
		})
	handle(r, op{permission: access.Owner, method: "POST", path: "/providers/test", id: "testProvider", doc: "Ask each of a provider's models for a few tokens"},
		func(ctx context.Context, in *struct{ Body provider.NewProvider }) (*body[provider.ProviderTest], error) {
			return reply(s.Test(ctx, in.Body))
		})
	handle(r, op{permission: access.Owner, method: "PUT", path: "/providers/{name}", id: "changeProvider", doc: "Replace a provider's settings"},
		func(ctx context.Context, in *struct {
			InProvider
			Body provider.ProviderDraft
		}) (*one, error) {
			return reply(s.Change(ctx, in.Name, in.Body))
		})
	handle(r, op{permission: access.Owner, method: "DELETE", path: "/providers/{name}", id: "removeProvider", doc: "Remove a provider and its key"},
		func(ctx context.Context, in *InProvider) (*struct{}, error) { return nil, s.Remove(ctx, in.Name) })
}
