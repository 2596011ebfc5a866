package copies

import (
	"cmp"
	"context"
	"net/http"

	"perch/agents"
	"perch/agents/auth"
	"perch/agents/eventlog"
	"perch/agents/feature"
	"perch/node/spool"
)

// OfMachine names a machine by its id or name.
type OfMachine struct {
	Machine string `path:"machine" maxLength:"300"`
}

// GrantRequest is the request of Grant.
type GrantRequest struct {
	OfMachine
	Body Leave
}

// TakeoverRequest is the request of TakeOver.
type TakeoverRequest struct {
	feature.InSession
	Body TakeoverChoice
}

var Grant = feature.Endpoint[GrantRequest, Sender]{
	Permission: auth.Admin, Method: "PUT", Path: "/senders/{machine}", ID: "grantSender",
	Doc: "Let another machine keep copies of its sessions here",
}

var Revoke = feature.Endpoint[OfMachine, feature.Nothing]{
	Permission: auth.Admin, Method: "DELETE", Path: "/senders/{machine}", ID: "revokeSender",
	Doc: "Stop being a machine's standby, and delete its copies",
}

var ListCopies = feature.Endpoint[struct{}, CopyList]{
	Permission: auth.Owner, Method: "GET", Path: "/copies", ID: "listCopies",
	Doc: "List the copies that this machine keeps as a standby",
}

var TakeOver = feature.Endpoint[TakeoverRequest, agents.Reply]{
	Permission: auth.Owner, Method: "POST", Path: "/copies/{id}/takeover", ID: "takeOver", Harmless: true,
	Doc: "Make a copy a live session of this machine", Status: http.StatusCreated,
}

// OpenRequest is the request of Open.
type OpenRequest struct {
	feature.InSession
	Body CopyOpening
}

// PieceRequest is the request of PutPiece.
type PieceRequest struct {
	feature.InSession
	spool.Piece
}

// SettleRequest is the request of Settle.
type SettleRequest struct {
	feature.InSession
	Forked bool `query:"forked" doc:"The session had gone on at its own machine too."`
}

var GetInventory = feature.Endpoint[struct{}, Inventory]{
	Permission: auth.Sender, Method: "GET", Path: "/shelf", ID: "getShelf",
	Doc: "Between machines: list the caller's copies",
}

var Resign = feature.Endpoint[struct{}, feature.Nothing]{
	Permission: auth.Sender, Method: "DELETE", Path: "/shelf", ID: "deleteShelf", Harmless: true,
	Doc: "Between machines: delete the caller's copies, and its leave to send more",
}

var Open = feature.Endpoint[OpenRequest, CopyHolding]{
	Permission: auth.Sender, Method: "POST", Path: "/shelf/sessions/{id}", ID: "openCopy", Harmless: true,
	Doc: "Between machines: say what a copy has", Tolerant: true,
}

var PutPiece = feature.Endpoint[PieceRequest, spool.Received]{
	Permission: auth.Sender, Method: "PUT", Path: "/shelf/sessions/{id}", ID: "sendCopy", Harmless: true,
	Doc: "Between machines: take a piece of a bundle", MaxBody: spool.PieceSize + 1,
}

var Drop = feature.Endpoint[feature.InSession, feature.Nothing]{
	Permission: auth.Sender, Method: "DELETE", Path: "/shelf/sessions/{id}", ID: "deleteCopy", Harmless: true,
	Doc: "Between machines: delete a copy",
}

var ListTakeovers = feature.Endpoint[struct{}, TakeoverList]{
	Permission: auth.Sender, Method: "GET", Path: "/shelf/takeovers", ID: "listTakeovers",
	Doc: "Between machines: list the caller's sessions that have been taken over",
}

var Settle = feature.Endpoint[SettleRequest, feature.Nothing]{
	Permission: auth.Sender, Method: "DELETE", Path: "/shelf/takeovers/{id}", ID: "settleTakeover", Harmless: true,
	Doc: "Between machines: say that a takeover is known",
}

// Feature plugs it into the server.
func (s *Service) Feature() feature.Feature {
	return feature.Feature{Work: []func(context.Context){s.run},
		Routes: append(s.ownerRoutes(), s.senderRoutes()...)}
}

func (s *Service) ownerRoutes() []feature.Route {
	return []feature.Route{
		feature.Serve(Grant, func(ctx context.Context, in *GrantRequest) (Sender, error) {
			return s.grant(ctx, in.Machine, in.Body)
		}),
		feature.Serve(Revoke, func(ctx context.Context, in *OfMachine) (feature.Nothing, error) {
			// One that has left the fleet is known by its id alone.
			member, _ := s.Fleet.Find(in.Machine)
			return nil, s.revoke(ctx, cmp.Or(member.ID, in.Machine))
		}),
		feature.Serve(ListCopies, func(context.Context, *struct{}) (CopyList, error) { return s.list(), nil }),
		feature.Handle(feature.Op{
			Permission: auth.Owner, Method: "GET", Path: "/copies/{id}/events", ID: "getCopyEvents",
			Doc: "Page through a copy's chat, from its end unless after is given",
		}, func(ctx context.Context, in *struct {
			feature.InSession
			Before int64 `query:"before" minimum:"0"`
			After  int64 `query:"after" minimum:"0"`
		}) (eventlog.Page, error) {
			return s.page(ctx, in.ID, in.Before, in.After)
		}),
		feature.Handle(feature.Op{
			Permission: auth.Owner, Method: "GET", Path: "/copies/{id}/blobs/{blob}", ID: "getCopyBlob",
			Doc: "Get a picture or a whole text of a copy",
		}, func(_ context.Context, in *struct {
			feature.InSession
			Blob string `path:"blob"`
		}) (feature.File, error) {
			data, err := s.blob(in.ID, in.Blob)
			return feature.NewFile(data, "no-store"), err
		}),
		feature.Serve(TakeOver, func(ctx context.Context, in *TakeoverRequest) (agents.Reply, error) {
			state, err := s.takeOver(ctx, in.ID, in.Body)
			return agents.Reply{Session: state}, err
		}),
	}
}

func (s *Service) senderRoutes() []feature.Route {
	return []feature.Route{
		feature.Serve(GetInventory, func(ctx context.Context, _ *struct{}) (Inventory, error) {
			return s.inventory(ctx)
		}),
		feature.Serve(Resign, func(ctx context.Context, _ *struct{}) (feature.Nothing, error) {
			return nil, s.revoke(ctx, auth.PrincipalOf(ctx).DeviceID)
		}),
		feature.Serve(Open, func(ctx context.Context, in *OpenRequest) (CopyHolding, error) {
			return s.open(ctx, in.ID, in.Body)
		}),
		feature.Serve(PutPiece, func(ctx context.Context, in *PieceRequest) (spool.Received, error) {
			return s.receive(ctx, in.ID, in.Piece)
		}),
		feature.Serve(Drop, func(ctx context.Context, in *feature.InSession) (feature.Nothing, error) {
			return nil, s.drop(ctx, in.ID)
		}),
		feature.Serve(ListTakeovers, func(ctx context.Context, _ *struct{}) (TakeoverList, error) {
			return TakeoverList{s.shelfOf(auth.PrincipalOf(ctx).DeviceID).takeovers()}, nil
		}),
		feature.Serve(Settle, func(ctx context.Context, in *SettleRequest) (feature.Nothing, error) {
			return nil, s.settled(ctx, in.ID, in.Forked)
		}),
	}
}
