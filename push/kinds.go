package push

import (
	"cmp"
	"slices"
	"strings"
	"time"

	webpush "github.com/SherClockHolmes/webpush-go"
)

// Kind is a reason for a notification. A device can switch each one off.
type Kind struct {
	Name  string `json:"name"`
	Label string `json:"label" doc:"For a switch in the settings."`

	line    string // all that the notification says
	urgency webpush.Urgency
	life    time.Duration // after which it is not worth delivering
}

const (
	kindAsk         = "ask"
	kindDone        = "turn_completed"
	kindFailed      = "turn_failed"
	kindInterrupted = "turn_interrupted"
	kindKeyExpiry   = "key_expiry"
	kindLoop        = "loop"
	kindOther       = "other"
	kindTest        = "test"
)

const day = 24 * time.Hour

// Kinds lists every kind. A feature adds its own here, and names it in the Notify of an agents.Notice.
func Kinds() []Kind {
	return []Kind{
		{kindAsk, "An agent needs you", "An agent needs you", webpush.UrgencyHigh, day},
		{kindDone, "A turn finishes", "An agent has finished", webpush.UrgencyNormal, day},
		{kindFailed, "A turn fails", "An agent ran into trouble", webpush.UrgencyHigh, day},
		{kindInterrupted, "A turn is interrupted", "An agent was interrupted", webpush.UrgencyHigh, day},
		{
			kindKeyExpiry, "A machine's key is about to expire", "A machine's key expires within a week",
			webpush.UrgencyNormal, keyWarning,
		},
		{"pull", "A pull request has news", "A pull request has news", webpush.UrgencyNormal, day},
		{kindLoop, "A loop ends", "A loop has ended", webpush.UrgencyNormal, day},
		{
			"schedule", "A scheduled run finishes or is missed", "A scheduled run has finished",
			webpush.UrgencyNormal, day,
		},
		{
			"guard", "The thermal guard steps in", "A machine has cooled down and takes work again",
			webpush.UrgencyHigh, day,
		},
		{"guest", "A guest asks to join", "A guest asks to join", webpush.UrgencyHigh, 15 * time.Minute},
		{"standby", "A standby needs a look", "A standby needs a look", webpush.UrgencyNormal, day},
		{kindOther, "Anything else", "Something needs a look", webpush.UrgencyNormal, day},
	}
}

func testKind() Kind {
	return Kind{Name: kindTest, line: "Notifications work", urgency: webpush.UrgencyHigh, life: 5 * time.Minute}
}

// reasonLines replace a kind's line when a notice names the kind as "kind/reason".
func reasonLines() map[string]string {
	return map[string]string{
		"pull/passed":     "A pull request's checks have passed",
		"pull/failed":     "A pull request's check has failed",
		"pull/comments":   "A pull request has new comments",
		"pull/merged":     "A pull request is merged",
		"pull/closed":     "A pull request was closed",
		"loop/phrase":     "A loop has finished its task",
		"loop/check":      "A loop's check has passed",
		"loop/turns":      "A loop has reached its turn limit",
		"loop/spend":      "A loop has reached its spend limit",
		"loop/time":       "A loop has reached its time limit",
		"loop/quota":      "A loop has ended on a spent quota",
		"loop/failed":     "A loop has ended on a failed turn",
		"loop/crashes":    "A loop has given up after repeated crashes",
		"schedule/missed": "A scheduled run was missed",
		"schedule/failed": "A scheduled run could not start",
		"standby/behind":  "A standby has fallen behind",
		"standby/full":    "A standby is full",
		"standby/gone":    "A standby has gone",
		"guard/heat":      "A machine is too hot, so its agents were stopped",
		"guard/awake":     "A machine was awake too long, so its agents were stopped",
		"guard/power_off": "A machine is still too hot, and is being powered off",
		"guard/refused":   "A machine is still too hot, and could not be powered off",
	}
}

// kindNamed falls back to the kind for anything else.
func kindNamed(notify string) Kind {
	kinds := Kinds()
	name, _, _ := strings.Cut(notify, "/")
	if i := slices.IndexFunc(kinds, func(k Kind) bool { return k.Name == name }); i >= 0 {
		kinds[i].line = cmp.Or(reasonLines()[notify], kinds[i].line)
		return kinds[i]
	}
	return kindNamed(kindOther)
}
