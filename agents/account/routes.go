package account

import (
	"context"
	"net/http"

	"perch/agents/auth"
	"perch/agents/feature"
)

// InAccount names an account in a route.
type InAccount struct {
	Agent string `path:"agent"`
	Name  string `path:"name"`
}

// SignInChoice names a way to sign in.
type SignInChoice struct {
	Method string `json:"method,omitempty" doc:"One of the account's methods; its first by default."`
}

// SignInPaste is what a person brings back from a vendor's page.
type SignInPaste struct {
	Text string `json:"text" maxLength:"8192" doc:"A bare code, code#state, or the callback's whole address."`
}

var ConfigureAccounts = feature.Endpoint[feature.Body[AccountSettings], Accounts]{
	Permission: auth.Owner, Method: "PATCH", Path: "/accounts", ID: "configureAccounts",
	Doc: "Switch failover on or off",
}

var CheckAccounts = feature.Endpoint[struct{}, Accounts]{
	Permission: auth.Owner, Method: "POST", Path: "/accounts/check", ID: "checkAccounts",
	Doc: "Ask each account's program whether it is signed in", Harmless: true,
}

// AddAccountRequest is the request of AddAccount.
type AddAccountRequest struct {
	feature.Keyed
	Body NewAccount
}

var AddAccount = feature.Endpoint[AddAccountRequest, Account]{
	Permission: auth.Owner, Method: "POST", Path: "/accounts", ID: "addAccount", Doc: "Add an account",
	Status: http.StatusCreated,
}

// ChangeAccountRequest is the request of ChangeAccount.
type ChangeAccountRequest struct {
	InAccount
	Body AccountChanges
}

var ChangeAccount = feature.Endpoint[ChangeAccountRequest, Account]{
	Permission: auth.Owner, Method: "PATCH", Path: "/accounts/{agent}/{name}", ID: "changeAccount",
	Doc: "Change an account's program or variables",
}

var RemoveAccount = feature.Endpoint[InAccount, feature.Nothing]{
	Permission: auth.Owner, Method: "DELETE", Path: "/accounts/{agent}/{name}", ID: "removeAccount",
	Doc: "Remove an account",
}

var GetTerminalLogin = feature.Endpoint[InAccount, TerminalLogin]{
	Permission: auth.Owner, Method: "GET", Path: "/accounts/{agent}/{name}/login/command", ID: "getTerminalLogin",
	Doc: "Get the login command for a terminal on the machine",
}

func (s *Service) routes() []feature.Route {
	list := func(ctx context.Context, err error) (Accounts, error) {
		if err != nil {
			return Accounts{}, err
		}
		return s.List(ctx)
	}
	return []feature.Route{
		feature.Handle(feature.Op{
			Permission: auth.Owner, Method: "GET", Path: "/accounts", ID: "listAccounts",
			Doc: "List accounts, with their quota",
		}, func(ctx context.Context, _ *struct{}) (Accounts, error) { return list(ctx, nil) }),
		feature.Serve(ConfigureAccounts,
			func(ctx context.Context, in *feature.Body[AccountSettings]) (Accounts, error) {
				return list(ctx, s.Configure(ctx, in.Body))
			}),
		feature.Serve(CheckAccounts, func(ctx context.Context, _ *struct{}) (Accounts, error) {
			return list(ctx, s.CheckAll(ctx))
		}),
		feature.Serve(AddAccount, func(ctx context.Context, in *AddAccountRequest) (Account, error) {
			return s.Add(ctx, in.Key, in.Body)
		}),
		feature.Serve(ChangeAccount, func(ctx context.Context, in *ChangeAccountRequest) (Account, error) {
			return s.Change(ctx, in.Agent, in.Name, in.Body)
		}),
		feature.Serve(RemoveAccount, func(ctx context.Context, in *InAccount) (feature.Nothing, error) {
			return nil, s.Remove(ctx, in.Agent, in.Name)
		}),
		feature.Serve(GetTerminalLogin, func(ctx context.Context, in *InAccount) (TerminalLogin, error) {
			return s.TerminalLogin(ctx, in.Agent, in.Name)
		}),
		feature.Handle(feature.Op{
			Permission: auth.Owner, Method: "POST", Path: "/accounts/{agent}/{name}/login", ID: "startSignIn",
			Doc: "Run the vendor's login command",
		}, func(ctx context.Context, in *struct {
			InAccount
			Body SignInChoice
		}) (Account, error) {
			return s.SignIn(ctx, in.Agent, in.Name, in.Body.Method)
		}),
		feature.Handle(feature.Op{
			Permission: auth.Owner, Method: "POST", Path: "/accounts/{agent}/{name}/login/code", ID: "pasteSignInCode",
			Doc: "Pass a code to the login command",
		}, func(ctx context.Context, in *struct {
			InAccount
			Body SignInPaste
		}) (Account, error) {
			return s.Paste(ctx, in.Agent, in.Name, in.Body.Text)
		}),
		feature.Handle(feature.Op{
			Permission: auth.Owner, Method: "DELETE", Path: "/accounts/{agent}/{name}/login", ID: "cancelSignIn",
			Doc: "End the login command",
		}, func(ctx context.Context, in *InAccount) (feature.Nothing, error) {
			return nil, s.CancelSignIn(ctx, in.Agent, in.Name)
		}),
		feature.Handle(feature.Op{
			Permission: auth.Owner, Method: "POST", Path: "/sessions/{id}/wall", ID: "chooseAtWall",
			Doc: "Say how a session goes on whose quota is spent",
		}, func(ctx context.Context, in *struct {
			feature.Command
			Body WallChoice
		}) (Accounts, error) {
			return list(ctx, s.Choose(ctx, in.Caller(ctx), in.ID, in.Body))
		}),
	}
}
