package forge

import (
	"context"

	"perch/agents/auth"
	"perch/agents/feature"
)

// ConnectionList is the forges of a machine.
type ConnectionList struct {
	Forges []Connection `json:"forges"`
}

// RepositoryList is a person's repositories on one forge.
type RepositoryList struct {
	Repositories []ForgeRepository `json:"repositories" doc:"The first 1,000."`
}

// OnForge is the part of a request that names a connection.
type OnForge struct {
	Host string `path:"host"`
}

var (
	ListForges = feature.Endpoint[struct{}, ConnectionList]{
		Permission: auth.Owner, Method: "GET", Path: "/forges", ID: "listForges", Doc: "List the connected forges",
	}
	ConnectForge = feature.Endpoint[feature.Body[NewConnection], Connection]{
		Permission: auth.Owner, Method: "POST", Path: "/forges", ID: "connectForge",
		Doc: "Connect GitHub, Gitea or Forgejo",
	}
	DisconnectForge = feature.Endpoint[OnForge, feature.Nothing]{
		Permission: auth.Owner, Method: "DELETE", Path: "/forges/{host}", ID: "disconnectForge",
		Doc: "Forget a forge and its token",
	}
	ListRepositories = feature.Endpoint[OnForge, RepositoryList]{
		Permission: auth.Owner, Method: "GET", Path: "/forges/{host}/repositories", ID: "listRepositories",
		Doc: "List your repositories on a forge",
	}
)

// Feature plugs it into the server.
func (s *Service) Feature() feature.Feature {
	return feature.Feature{Routes: []feature.Route{
		feature.Serve(ListForges, func(context.Context, *struct{}) (ConnectionList, error) {
			return ConnectionList{s.List()}, nil
		}),
		feature.Serve(ConnectForge, func(ctx context.Context, in *feature.Body[NewConnection]) (Connection, error) {
			return s.Connect(ctx, in.Body)
		}),
		feature.Serve(DisconnectForge, func(_ context.Context, in *OnForge) (feature.Nothing, error) {
			return nil, s.Disconnect(in.Host)
		}),
		feature.Serve(ListRepositories, func(ctx context.Context, in *OnForge) (RepositoryList, error) {
			all, err := s.Repositories(ctx, in.Host)
			return RepositoryList{all}, err
		}),
	}}
}
