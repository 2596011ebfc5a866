package provider

import (
	"context"
	"net/http"
	"strings"

	"perch/agents"
	"perch/agents/auth"
	"perch/agents/feature"
)

// InProvider names a provider in a route.
type InProvider struct {
	Name string `path:"name"`
}

// ProviderChange is a provider's new settings.
type ProviderChange struct {
	ProviderDraft
	Name string `json:"name,omitempty" doc:"If given, the name that it has."`
}

var ListProviders = feature.Endpoint[struct{}, Providers]{
	Permission: auth.Owner, Method: "GET", Path: "/providers", ID: "listProviders", Doc: "List providers and presets",
}

// AddProviderRequest is the request of AddProvider.
type AddProviderRequest struct {
	feature.Keyed
	Body NewProvider
}

var AddProvider = feature.Endpoint[AddProviderRequest, Provider]{
	Permission: auth.Owner, Method: "POST", Path: "/providers", ID: "addProvider", Doc: "Add a provider",
	Status: http.StatusCreated,
}

var TestProvider = feature.Endpoint[feature.Body[NewProvider], ProviderTest]{
	Permission: auth.Owner, Method: "POST", Path: "/providers/test", ID: "testProvider",
	Doc: "Ask each of a provider's models for a few tokens", Harmless: true,
}

var ListOfferedModels = feature.Endpoint[feature.Body[NewProvider], OfferedModels]{
	Permission: auth.Owner, Method: "POST", Path: "/providers/models", ID: "listOfferedModels",
	Doc: "Ask a provider which models it serves", Harmless: true,
}

// ChangeProviderRequest is the request of ChangeProvider.
type ChangeProviderRequest struct {
	InProvider
	Body ProviderChange
}

var ChangeProvider = feature.Endpoint[ChangeProviderRequest, Provider]{
	Permission: auth.Owner, Method: "PUT", Path: "/providers/{name}", ID: "changeProvider",
	Doc: "Replace a provider's settings",
}

var RemoveProvider = feature.Endpoint[InProvider, feature.Nothing]{
	Permission: auth.Owner, Method: "DELETE", Path: "/providers/{name}", ID: "removeProvider",
	Doc: "Remove a provider and its key",
}

func (s *Service) routes() []feature.Route {
	return []feature.Route{
		feature.Serve(ListProviders, func(ctx context.Context, _ *struct{}) (Providers, error) { return s.List(ctx) }),
		feature.Serve(AddProvider, func(ctx context.Context, in *AddProviderRequest) (Provider, error) {
			return s.Add(ctx, in.Key, in.Body)
		}),
		feature.Serve(TestProvider, func(ctx context.Context, in *feature.Body[NewProvider]) (ProviderTest, error) {
			return s.Test(ctx, in.Body)
		}),
		feature.Serve(ListOfferedModels,
			func(ctx context.Context, in *feature.Body[NewProvider]) (OfferedModels, error) {
				return s.Offered(ctx, in.Body)
			}),
		feature.Serve(ChangeProvider, func(ctx context.Context, in *ChangeProviderRequest) (Provider, error) {
			if in.Body.Name != "" && !strings.EqualFold(in.Body.Name, in.Name) {
				return Provider{}, &agents.Problem{Code: agents.CodeInvalid, Detail: "A provider cannot be renamed.",
					Remedy: "Add one with the new name, and remove this one."}
			}
			return s.Change(ctx, in.Name, in.Body.ProviderDraft)
		}),
		feature.Serve(RemoveProvider, func(ctx context.Context, in *InProvider) (feature.Nothing, error) {
			return nil, s.Remove(ctx, in.Name)
		}),
	}
}
