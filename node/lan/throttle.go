package lan

import "time"

const (
	// freeFailures is how many wrong PINs in a row start the first wait.
	freeFailures           = 5
	firstWait, longestWait = 30 * time.Second, time.Hour
)

// throttle is one budget for all callers, since on a LAN each picks its own address.
type throttle struct {
	Failures int       `json:"failures"`
	Until    time.Time `json:"until,omitzero"`
}

func (t throttle) locked(now time.Time) bool { return now.Before(t.Until) }

// charged is the throttle after one more failure.
func (t throttle) charged(now time.Time) throttle {
	t.Failures++
	if t.Failures >= freeFailures {
		t.Until = now.Add(min(firstWait<<min(t.Failures-freeFailures, 10), longestWait))
	}
	return t
}
