package agents

import (
	"time"
)

// Spec is everything needed to launch a session's agent. A process is a disposable run of it.
type Spec struct {
	Agent     string   `json:"agent"`
	Account   string   `json:"account,omitempty" doc:"Absent for the agent's default account."`
	Dir       string   `json:"dir" doc:"The working folder, absolute."`
	ExtraDirs []string `json:"extra_dirs,omitempty" doc:"More project folders."`
	Model     string   `json:"model,omitempty" doc:"Absent for the agent's default."`
	Effort    string   `json:"effort,omitempty" doc:"Absent for the model's default."`
	Mode      Mode     `json:"mode" enum:"ask,accept_edits,plan,auto,contained,yolo"`
	Contained bool     `json:"contained,omitempty" doc:"Set by perch. It stays set while a contained session plans."`

	AutoApproveWrites   bool        `json:"auto_approve_writes" doc:"Allow every edit, wherever the file is."`
	AutoApproveCommands bool        `json:"auto_approve_commands" doc:"Allow every command."`
	Allowlist           []Allowance `json:"allowlist,omitempty"`
	Rules               []Rule      `json:"rules,omitempty" doc:"Set by features, never by hand."`

	ServersOff []string `json:"servers_off,omitempty" doc:"MCP servers that are switched off in this session alone."`

	Confinement *Confinement `json:"confinement,omitempty" doc:"Set while someone other than the owner is let in. It excludes Yolo."`
}

// Confinement is all that the turns of confined prompts may do. No mode, switch, allowlist or rule adds to it, and
// without one they may do nothing.
type Confinement struct {
	Folders []string  `json:"folders,omitempty" doc:"What may be read, with symlinks resolved."`
	Edit    bool      `json:"edit,omitempty" doc:"Ordinary files in those folders may be edited."`
	Until   time.Time `json:"until"`
}

// OthersEdit reports whether someone other than the owner may write the session's files, so that perch must not run
// or serve them.
func (s Spec) OthersEdit() bool { return s.Confinement != nil && s.Confinement.Edit }

// IsContained reports whether all that runs for the session has to run in a box.
func (s Spec) IsContained() bool { return s.Contained || s.Mode == ModeContained }

// ForAgent is the spec as a driver gets it.
func (s Spec) ForAgent() Spec {
	s.Mode, s.Contained = s.Mode.ForAgent(), s.IsContained()
	return s
}

// Entering is the spec after its agent has entered a mode by itself, by which it never gets out of a box.
func (s Spec) Entering(mode Mode) Spec {
	if s = s.ForAgent(); s.Contained && mode != ModePlan {
		s.Mode = ModeContained
	} else {
		s.Mode = mode.ForAgent()
	}
	return s
}

// Folders returns the working folder and the added ones.
func (s Spec) Folders() []string { return append([]string{s.Dir}, s.ExtraDirs...) }

// Mode says how much runs without asking.
type Mode string

const (
	ModeAsk         Mode = "ask"
	ModeAcceptEdits Mode = "accept_edits"
	ModePlan        Mode = "plan"
	ModeAuto        Mode = "auto"
	ModeContained   Mode = "contained"
	ModeYolo        Mode = "yolo"
)

// ForAgent is the mode that the agent itself runs in. Accept edits, Contained and Yolo are answered by perch, so they
// mean the same for every agent.
func (m Mode) ForAgent() Mode {
	if m == ModePlan || m == ModeAuto {
		return m
	}
	return ModeAsk
}

// Allowance is one entry of an allowlist: a tool, a command prefix, an exact command or a host. It holds in the
// session's folders only. Each part of a compound command needs an entry.
type Allowance struct {
	Tool    string `json:"tool,omitempty" doc:"Calls of the tool with this name. Any files that they name must be ordinary ones in the session's folders."`
	Prefix  string `json:"prefix,omitempty" doc:"Harmless forms of the commands that begin with these words."`
	Command string `json:"command,omitempty" doc:"Exactly this command."`
	Host    string `json:"host,omitempty" doc:"Contained programs may connect to it: a name, *.name or an address, with a port unless that is 80 or 443."`
	Path    string `json:"path,omitempty" doc:"With command: where it runs, if not in the working folder. With tool: the one path that it may read or search."`
	Typed   bool   `json:"typed,omitempty" doc:"Set by perch on a prefix or a host that a person wrote. It also covers programs and flags that perch does not know, or a private address."`
}

// Covers says in a few words what an entry allows, when it is offered for a call of this kind.
func (a Allowance) Covers(kind ToolKind) string {
	switch {
	case a.Host != "":
		return "connections to " + a.Host
	case a.Command != "" && a.Path != "":
		return "exactly " + a.Command + " in " + a.Path
	case a.Command != "":
		return "exactly " + a.Command
	case a.Prefix != "":
		return a.Prefix + " with any harmless arguments"
	case a.Path != "":
		return a.Tool + " of " + a.Path
	case kind == ToolEdit || kind == ToolRead || kind == ToolSearch:
		return a.Tool + " of ordinary files in the session's folders"
	}
	return "every use of " + a.Tool
}

// Effect is what becomes of a call.
type Effect string

const (
	EffectAllow Effect = "allow"
	EffectAsk   Effect = "ask"
	EffectDeny  Effect = "deny"
)

// Rule is a feature's leave for tool calls to run unasked. Empty fields match every call.
type Rule struct {
	Owner  string   `json:"owner"`
	Effect Effect   `json:"effect" doc:"Always allow. A stored rule with another effect does nothing."`
	Kind   ToolKind `json:"kind,omitempty"`
	Inside bool     `json:"inside,omitempty" doc:"Match only calls on ordinary files inside the session's folders."`
}

// Verdict is what the rules say of one call. An empty Effect is no opinion.
type Verdict struct {
	Effect Effect
	Reason string
}
