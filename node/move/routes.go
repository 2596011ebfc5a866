package move

import (
	"context"
	"net/http"

	"perch/agents/auth"
	"perch/agents/feature"
	"perch/agents/travel"
	"perch/node/spool"
)

// ArrivalCheck is an invitation that grants nothing, and so may come from a later version with fields of its own.
type ArrivalCheck Invitation

var CheckArrival = feature.Endpoint[feature.Body[ArrivalCheck], travel.Readiness]{
	Permission: auth.Owner, Method: "POST", Path: "/arrivals/check", ID: "checkArrival", Harmless: true, Tolerant: true,
	Doc: "Say what this machine lacks for another's session",
}

var Invite = feature.Endpoint[feature.Body[Invitation], Ticket]{
	Permission: auth.Admin, Method: "POST", Path: "/arrivals", ID: "inviteSession", Status: http.StatusCreated,
	Doc: "Let another machine send one session",
}

// StartRequest is the request of StartMove.
type StartRequest struct {
	feature.InSession
	Body Departure
}

var StartMove = feature.Endpoint[StartRequest, Move]{
	Permission: auth.Admin, Method: "POST", Path: "/sessions/{id}/move", ID: "moveSession", Status: http.StatusAccepted,
	Doc: "Move a session to the machine that gave the ticket, once its turn has ended", Harmless: true,
}

var GetMove = feature.Endpoint[feature.InSession, Move]{
	Permission: auth.Owner, Method: "GET", Path: "/sessions/{id}/move", ID: "getMove",
	Doc: "Say how a session's latest move stands",
}

var CancelMove = feature.Endpoint[feature.InSession, Move]{
	Permission: auth.Owner, Method: "DELETE", Path: "/sessions/{id}/move", ID: "cancelMove",
	Doc: "Keep the session here, unless the other machine has it already",
}

// InArrival names a ticket.
type InArrival struct {
	Ticket string `path:"ticket" pattern:"^[0-9a-f-]{36}$"`
}

// PieceRequest carries a piece of a ticket's bundle.
type PieceRequest struct {
	InArrival
	spool.Piece
}

// CommitRequest names the bundle that has been sent.
type CommitRequest struct {
	InArrival
	Version string `query:"version" required:"true" pattern:"^[A-Z0-9]{1,64}$"`
}

// WithdrawRequest ends a ticket.
type WithdrawRequest struct {
	InArrival
	Heard bool `query:"heard" doc:"The sender knows that the session has arrived."`
}

var getArrival = feature.Endpoint[InArrival, ArrivalState]{
	Permission: auth.Sender, Method: "GET", Path: "/arrivals/{ticket}", ID: "getArrival",
	Doc: "Between machines: say what a bundle must hold",
}

var putPiece = feature.Endpoint[PieceRequest, spool.Received]{
	Permission: auth.Sender, Method: "PUT", Path: "/arrivals/{ticket}/bundle", ID: "sendArrival", Harmless: true,
	Doc: "Between machines: take a piece of a bundle", MaxBody: spool.PieceSize + 1,
}

// The next two answer any peer, so that "no such ticket" is this service's own word. The door's refusal may be a
// passing one, and would leave open who owns the session.
var commitArrival = feature.Endpoint[CommitRequest, ArrivalState]{
	Permission: auth.Peer, Method: "POST", Path: "/arrivals/{ticket}/commit", ID: "commitArrival", Harmless: true,
	Doc: "Between machines: make the session",
}

var withdrawArrival = feature.Endpoint[WithdrawRequest, ArrivalState]{
	Permission: auth.Peer, Method: "DELETE", Path: "/arrivals/{ticket}", ID: "withdrawArrival", Harmless: true,
	Doc: "Between machines: give up a session that has not been made",
}

// Feature plugs it into the server.
func (s *Service) Feature() feature.Feature {
	return feature.Feature{Work: []func(context.Context){s.run}, Routes: []feature.Route{
		feature.Serve(CheckArrival, func(ctx context.Context, in *feature.Body[ArrivalCheck]) (travel.Readiness,
			error) {
			if _, err := s.Fleet.Find(in.Body.From); err != nil {
				return travel.Readiness{}, err
			}
			return s.Travel.Ready(ctx, in.Body.Offer, in.Body.Dir)
		}),
		feature.Serve(Invite, func(ctx context.Context, in *feature.Body[Invitation]) (Ticket, error) {
			return s.invite(ctx, in.Body)
		}),
		feature.Serve(StartMove, func(ctx context.Context, in *StartRequest) (Move, error) {
			return s.start(ctx, in.ID, in.Body)
		}),
		feature.Serve(GetMove, func(ctx context.Context, in *feature.InSession) (Move, error) {
			return s.get(ctx, in.ID)
		}),
		feature.Serve(CancelMove, func(ctx context.Context, in *feature.InSession) (Move, error) {
			return s.cancel(ctx, in.ID)
		}),
		feature.Serve(getArrival, func(ctx context.Context, in *InArrival) (ArrivalState, error) {
			return s.progress(ctx, in.Ticket)
		}),
		feature.Serve(putPiece, func(ctx context.Context, in *PieceRequest) (spool.Received, error) {
			return s.receive(ctx, in.Ticket, in.Piece)
		}),
		feature.Serve(commitArrival, func(ctx context.Context, in *CommitRequest) (ArrivalState, error) {
			return s.commit(ctx, in.Ticket, in.Version)
		}),
		feature.Serve(withdrawArrival, func(ctx context.Context, in *WithdrawRequest) (ArrivalState, error) {
			return s.withdraw(ctx, in.Ticket, in.Heard)
		}),
	}}
}
