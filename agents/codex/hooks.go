package codex

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"perch/agents/jsonrpc"
)

const listHooks = "hooks/list"

var innerCapital = regexp.MustCompile(`\B[A-Z]`)

// hook is one handler as Codex lists it.
type hook struct {
	Key, EventName, HandlerType, Command string
	Source, TrustStatus, CurrentHash     string
	Enabled, Async                       bool
	TimeoutSec                           int
	Matcher, StatusMessage               *string
	AdditionalContextLimit               *int
}

// guardedHooks is config that puts a check in front of each of the folder's hooks, since a hook can follow the very
// call that changed its script. Codex has no place for a wrapper, so each is switched off and declared again.
func guardedHooks(listed json.RawMessage, check string) object {
	config, states := object{}, object{}
	for _, folder := range jsonrpc.Decode[struct{ Data []struct{ Hooks []hook } }](listed).Data {
		for _, h := range folder.Hooks {
			// A copy with a checksum that Codex does not take would not run, and the hook may be one that denies calls.
			if h.Source != "project" || !h.Enabled || h.TrustStatus != "trusted" || h.checksum() != h.CurrentHash {
				continue
			}
			h.Command = check + " </dev/null || exit 2\n" + h.Command
			event := strings.ToUpper(h.EventName[:1]) + h.EventName[1:]
			groups, _ := config[event].([]object)
			states[h.Key] = object{"enabled": false}
			states[fmt.Sprintf("/<session-flags>/config.toml:%s:%d:0", h.event(), len(groups))] =
				object{"trusted_hash": h.checksum()}
			config[event], config["state"] = append(groups, h.group()), states
		}
	}
	return config
}

func (h hook) event() string {
	return strings.ToLower(innerCapital.ReplaceAllString(h.EventName, "_$0"))
}

// group is the hook as config spells it.
func (h hook) group() object {
	handler := object{"type": h.HandlerType, "command": h.Command, "timeout": h.TimeoutSec, "async": h.Async}
	group := object{"hooks": []object{handler}}
	if h.Matcher != nil {
		group["matcher"] = *h.Matcher
	}
	if h.StatusMessage != nil {
		handler["statusMessage"] = *h.StatusMessage
	}
	if h.AdditionalContextLimit != nil {
		handler["additionalContextLimit"] = *h.AdditionalContextLimit
	}
	return group
}

// checksum is what Codex records when a person trusts a hook.
func (h hook) checksum() string {
	identity := h.group()
	identity["event_name"] = h.event()
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(identity) // It holds only strings and numbers.
	return fmt.Sprintf("sha256:%x", sha256.Sum256(bytes.TrimSpace(text.Bytes())))
}
