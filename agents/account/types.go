package account

import (
	"time"

	"perch/agents"
)

// Default is the name of the account that an agent uses when it is left to itself. A spec has the empty name for it.
const Default = "default"

// Accounts is all that the app shows of a machine's accounts.
type Accounts struct {
	Accounts []Account  `json:"accounts" doc:"Of the agents that can have them, each agent's default first."`
	Plans    []WallPlan `json:"plans" doc:"What is to become of sessions whose quota is spent."`
	AccountSettings
}

// AccountSettings are the machine's preferences.
type AccountSettings struct {
	Failover bool `json:"failover" doc:"Move a session to another account when its quota is spent."`
}

// Account is one login of one agent.
type Account struct {
	Agent    string         `json:"agent"`
	Name     string         `json:"name"`
	Dir      string         `json:"dir" doc:"The agent's config folder."`
	OwnDir   bool           `json:"own_dir,omitempty" doc:"perch made the folder, and removes it with the account."`
	Bin      string         `json:"bin,omitempty"`
	EnvNames []string       `json:"env_names,omitempty" doc:"The variables that it sets. Their values are never sent."`
	Pending  bool           `json:"pending,omitempty" doc:"It goes away unless its sign-in succeeds."`
	Models   []agents.Model `json:"models,omitempty" doc:"Set for a provider: the models that stand in for the agent's."`

	SignedIn *bool                `json:"signed_in,omitempty" doc:"As last checked. Absent if unknown."`
	Problem  *agents.Problem      `json:"problem,omitempty" doc:"Why its program cannot be run."`
	Quota    *AccountQuota        `json:"quota,omitempty"`
	NoQuota  string               `json:"no_quota,omitempty" doc:"Why there is no quota."`
	Methods  []agents.LoginMethod `json:"methods,omitempty" doc:"The ways to sign in from afar."`
	Login    *AccountLogin        `json:"login,omitempty" doc:"A sign-in that is under way or has failed."`
}

// AccountQuota is the last that an agent reported of an account's quota.
type AccountQuota struct {
	Spent    bool                 `json:"spent" doc:"Calls are being refused. A full window alone is not spent."`
	Resets   time.Time            `json:"resets_at,omitzero" doc:"If spent, and the agent said when."`
	Windows  []agents.QuotaWindow `json:"windows,omitempty"`
	Reported time.Time            `json:"reported_at"`
}

// AccountLogin is a run of a vendor's login command.
type AccountLogin struct {
	State      string          `json:"state" enum:"starting,waiting,finishing,failed"`
	URL        string          `json:"url,omitempty" doc:"The vendor's page."`
	DeviceCode string          `json:"device_code,omitempty" doc:"To be typed into that page."`
	Note       string          `json:"note,omitempty" doc:"What the person must do first."`
	Paste      string          `json:"paste,omitempty" enum:"code,address" doc:"What to bring back: the code that the page shows, or the address that then fails to load."`
	Problem    *agents.Problem `json:"problem,omitempty"`
}

// NewAccount describes an account to add.
type NewAccount struct {
	Agent  string            `json:"agent,omitempty" doc:"claude-code by default."`
	Name   string            `json:"name" maxLength:"100"`
	Dir    string            `json:"dir,omitempty" maxLength:"4096" doc:"An existing config folder. By default perch makes one."`
	Bin    string            `json:"bin,omitempty" maxLength:"4096" doc:"A program in place of the agent's usual one."`
	Env    map[string]string `json:"env,omitempty" maxProperties:"100"`
	SignIn string            `json:"sign_in,omitempty" doc:"Also start this way of signing in, and keep the account only if it succeeds."`

	Backing *Backing `json:"-"`
}

// AccountChanges change a named account, from its agents' next start. Absent fields stay as they are.
type AccountChanges struct {
	Bin *string           `json:"bin,omitempty" maxLength:"4096"`
	Env map[string]string `json:"env,omitempty" maxProperties:"100" doc:"Variables to set. An empty value removes one."`
}

// TerminalLogin is the vendor's login command, for a terminal on the machine.
type TerminalLogin struct {
	Path string   `json:"path"`
	Args []string `json:"args"`
	Env  []string `json:"env" doc:"To lay over the terminal's. An entry with no = removes that variable."`

	Stage *LoginStage `json:"stage,omitempty" doc:"Set if the command, run as it is, would drop the present login."`
}

// WallPlan says that a session goes on by itself.
type WallPlan struct {
	Session string    `json:"session"`
	Account string    `json:"account"`
	At      time.Time `json:"at"`
}

// WallChoice is what a person wants of a session whose quota is spent.
type WallChoice struct {
	Action  string `json:"action" enum:"wait,move,cancel" doc:"Go on at the reset, go on now on another account, or drop the plan."`
	Account string `json:"account,omitempty" maxLength:"100" doc:"For move."`
}
