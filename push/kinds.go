package push

import (
	"slices"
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
		{kindKeyExpiry, "A machine's key is about to expire", "A machine's key expires within a week", webpush.UrgencyNormal, keyWarning},
		{kindOther, "Anything else", "Something needs a look", webpush.UrgencyNormal, day},
	}
}

func testKind() Kind {
	return Kind{Name: kindTest, line: "Notifications work", urgency: webpush.UrgencyHigh, life: 5 * time.Minute}
}

// kindNamed falls back to the kind for anything else.
func kindNamed(name string) Kind {
	kinds := Kinds()
	if i := slices.IndexFunc(kinds, func(k Kind) bool { return k.Name == name }); i >= 0 {
		return kinds[i]
	}
	return kindNamed(kindOther)
}
