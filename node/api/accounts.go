package api

import (
	"context"
	"net/http"

	"perch/agents/account"
	"perch/node/access"
)

// AccountServices are what its routes call.
type AccountServices struct{ Service *account.Service }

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

func (r routes) accounts(services AccountServices, _ *Topics) {
	s := services.Service
	type one = body[account.Account]
	list := func(ctx context.Context, err error) (*body[account.Accounts], error) {
		if err != nil {
			return nil, err
		}
		return reply(s.List(ctx))
	}
	handle(r, op{
		permission: access.Owner, method: "GET", path: "/accounts", id: "listAccounts",
		doc: "List accounts, with their quota",
	},
		func(ctx context.Context, _ *struct{}) (*body[account.Accounts], error) { return list(ctx, nil) })
	handle(r, op{
		permission: access.Owner, method: "PATCH", path: "/accounts", id: "configureAccounts",
		doc: "Switch failover on or off",
	},
		func(ctx context.Context, in *struct{ Body account.AccountSettings }) (*body[account.Accounts], error) {
			return list(ctx, s.Configure(ctx, in.Body))
		})
	handle(r, op{permission: access.Owner, method: "POST", path: "/accounts/check", id: "checkAccounts",
		doc:      "Ask each account's program whether it is signed in",
		harmless: true},
		func(ctx context.Context, _ *struct{}) (*body[account.Accounts], error) {
			return list(ctx, s.CheckAll(ctx))
		})
	handle(r, op{
		permission: access.Owner, method: "POST", path: "/accounts", id: "addAccount", doc: "Add an account",
		status: http.StatusCreated,
	},
		func(ctx context.Context, in *struct {
			Keyed
			Body account.NewAccount
		}) (*one, error) {
			return reply(s.Add(ctx, in.Key, in.Body))
		})
	handle(r, op{
		permission: access.Owner, method: "PATCH", path: "/accounts/{agent}/{name}", id: "changeAccount",
		doc: "Change an account's program or variables",
	},
		func(ctx context.Context, in *struct {
			InAccount
			Body account.AccountChanges
		}) (*one, error) {
			return reply(s.Change(ctx, in.Agent, in.Name, in.Body))
		})
	handle(r, op{
		permission: access.Owner, method: "DELETE", path: "/accounts/{agent}/{name}", id: "removeAccount",
		doc: "Remove an account",
	},
		func(ctx context.Context, in *InAccount) (*struct{}, error) {
			return nil, s.Remove(ctx, in.Agent, in.Name)
		})

	handle(r, op{
		permission: access.Owner, method: "GET", path: "/accounts/{agent}/{name}/login/command", id: "getTerminalLogin",
		doc: "Get the login command for a terminal on the machine",
	},
		func(ctx context.Context, in *InAccount) (*body[account.TerminalLogin], error) {
			return reply(s.TerminalLogin(ctx, in.Agent, in.Name))
		})
	handle(r, op{
		permission: access.Owner, method: "POST", path: "/accounts/{agent}/{name}/login", id: "startSignIn",
		doc: "Run the vendor's login command",
	},
		func(ctx context.Context, in *struct {
			InAccount
			Body SignInChoice
		}) (*one, error) {
			return reply(s.SignIn(ctx, in.Agent, in.Name, in.Body.Method))
		})
	handle(r, op{
		permission: access.Owner, method: "POST", path: "/accounts/{agent}/{name}/login/code", id: "pasteSignInCode",
		doc: "Pass a code to the login command",
	},
		func(ctx context.Context, in *struct {
			InAccount
			Body SignInPaste
		}) (*one, error) {
			return reply(s.Paste(ctx, in.Agent, in.Name, in.Body.Text))
		})
	handle(r, op{
		permission: access.Owner, method: "DELETE", path: "/accounts/{agent}/{name}/login", id: "cancelSignIn",
		doc: "End the login command",
	},
		func(ctx context.Context, in *InAccount) (*struct{}, error) {
			return nil, s.CancelSignIn(ctx, in.Agent, in.Name)
		})

	handle(r, op{
		permission: access.Owner, method: "POST", path: "/sessions/{id}/wall", id: "chooseAtWall",
		doc: "Say how a session goes on whose quota is spent",
	},
		func(ctx context.Context, in *struct {
			Command
			Body account.WallChoice
		}) (*body[account.Accounts], error) {
			return list(ctx, s.Choose(ctx, in.caller(ctx), in.ID, in.Body))
		})
}
