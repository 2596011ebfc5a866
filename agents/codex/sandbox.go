package codex

import (
	"encoding/json"
	"slices"
	"strings"

	"perch/agents"
	"perch/agents/jsonrpc"
)

const (
	listFeatures     = "experimentalFeature/list"
	readRequirements = "configRequirements/read"
	trySandbox       = "command/exec"

	// terminalFeature lets the model type into a command that runs. Codex does not ask about what it types.
	terminalFeature = "unified_exec_tty"
)

// sandbox is what a run knows of Codex's sandbox. Codex tries even an allowed command inside it, and only sometimes
// again outside, so perch lifts it wherever every command is asked about.
type sandbox struct {
	Broken   string `json:"broken,omitempty"`   // why it cannot start
	Required bool   `json:"required,omitempty"` // by an administrator
	// Liftable says that terminals can be switched off. An allowed shell would otherwise take any command unasked.
	Liftable bool `json:"liftable,omitempty"`
	Lifts    bool `json:"lifts,omitempty"` // the thread has no terminals
	Told     bool `json:"told,omitempty"`  // that it is broken
}

func (c *conversation) examineSandbox(out agents.Output) {
	c.call(out, listFeatures, object{"limit": 1000})
	c.call(out, readRequirements, nil)
	c.call(out, trySandbox, object{"command": []string{"true"}, "sandboxPolicy": object{"type": "readOnly"}})
}

func (s *sandbox) learn(method string, result json.RawMessage) {
	type feature struct{ Name string }
	reply := jsonrpc.Decode[struct {
		Data         []feature
		Requirements struct {
			AllowedSandboxModes []string
			FeatureRequirements map[string]bool
		}
		ExitCode int
		Stderr   string
	}](result)
	switch modes := reply.Requirements.AllowedSandboxModes; method {
	case listFeatures:
		s.Liftable = slices.Contains(reply.Data, feature{terminalFeature})
	case readRequirements:
		s.Required = modes != nil && !slices.Contains(modes, "danger-full-access") ||
			reply.Requirements.FeatureRequirements[terminalFeature]
	case trySandbox:
		if reply.ExitCode != 0 {
			s.Broken = sandboxFailure(reply.Stderr)
		}
	}
}

// sandboxFailure finds the line in which the sandbox says that it cannot start.
func sandboxFailure(stderr string) string {
	for line := range strings.Lines(stderr) {
		if strings.HasPrefix(line, "bwrap:") || strings.HasPrefix(line, "sandbox-exec:") {
			return firstLine(line)
		}
	}
	return ""
}

// mayLift reports whether a thread that opens in a mode should be able to do without the sandbox, as it must once a
// plan is accepted. The person's own profile is never lifted.
func (c *conversation) mayLift(mode agents.Mode) bool {
	s := c.Sandbox
	return c.Profile == nil && s.Liftable && !s.Required && (mode != agents.ModeAuto || s.Broken != "")
}

func (c *conversation) lifted(mode agents.Mode) bool {
	return c.Sandbox.Lifts && (mode.ForAgent() == agents.ModeAsk || c.Sandbox.Broken != "")
}

// approvalPolicy has Codex ask about every command and edit, except in Auto, where it asks only to leave its sandbox.
func (c *conversation) approvalPolicy() string {
	if c.Options.Mode == agents.ModeAuto && !c.lifted(agents.ModeAuto) {
		return "on-request"
	}
	return "untrusted"
}

// sandboxPolicy opens the network only to commands that were each allowed.
func (c *conversation) sandboxPolicy() object {
	switch {
	case c.lifted(c.Options.Mode):
		return object{"type": "dangerFullAccess"}
	case c.Options.Mode == agents.ModePlan:
		return object{"type": "readOnly", "networkAccess": true}
	}
	return object{
		"type": "workspaceWrite", "writableRoots": append([]string{}, c.Options.ExtraDirs...),
		"networkAccess": c.Options.Mode != agents.ModeAuto,
	}
}

// warnOfSandbox speaks once in a run, at the first turn that a broken sandbox changes.
func (c *conversation) warnOfSandbox(out agents.Output) {
	effect := "Auto asks about every command and edit instead."
	switch lifted := c.lifted(c.Options.Mode); {
	case c.Sandbox.Broken == "" || c.Sandbox.Told || lifted && c.Options.Mode != agents.ModeAuto:
		return
	case c.Profile != nil:
		effect = "Your permission profile " + c.Profile.Name + " needs it, so commands will fail."
	case !lifted:
		effect = "Commands may fail."
	}
	c.Sandbox.Told = true
	out.Emit(&agents.Notice{Level: agents.LevelWarning, Problem: *brokenSandbox(c.Sandbox.Broken, effect)})
}

func brokenSandbox(cause, effect string) *agents.Problem {
	return agents.Problemf(agents.CodeUnsupported, "Codex's sandbox cannot start here (%s). %s", cause, effect).
		WithRemedy("It needs user namespaces. On Ubuntu, install bubblewrap and load its AppArmor profile. " +
			"In a container, allow them in its seccomp profile.")
}
