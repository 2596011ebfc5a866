package push

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"perch/agents"
	"perch/store"
)

// Outcome is what became of a push.
type Outcome struct {
	At     time.Time `json:"at"`
	Kind   string    `json:"kind"`
	Result Result    `json:"result" enum:"sent,held,retrying,refused,expired"`
	Reason string    `json:"reason,omitempty" doc:"Why it was held back, or the push service's own words."`
}

// Result classes an outcome.
type Result string

const (
	Sent     Result = "sent" // the push service took it
	Held     Result = "held"
	Retrying Result = "retrying"
	Refused  Result = "refused"
	Expired  Result = "expired"
)

func (n note) outcome(result Result, reason string) Outcome {
	return Outcome{At: time.Now().UTC(), Kind: n.kind.Name, Result: result, Reason: reason}
}

func (n note) timeLeft() time.Duration { return time.Until(n.at.Add(n.kind.life)) }

// Test sends a device a notification at once, past the queue and every switch.
func (s *Service) Test(ctx context.Context, device string) (Outcome, error) {
	sub, err := s.subscription(ctx, device)
	if errors.Is(err, store.ErrNotFound) {
		return Outcome{}, &agents.Problem{Code: agents.CodeNotFound,
			Detail: "This machine does not push to that device.",
			Remedy: "Open the app on it while this machine is on."}
	} else if err != nil {
		return Outcome{}, err
	}
	a := s.sender.send(ctx, sub, note{kind: testKind(), at: time.Now()}, s.config.Machine())
	if a.gone {
		defer s.tidyKeys(ctx)
	}
	if a.Result == Retrying {
		a.Result = Refused // A test is not tried again.
	}
	return a.Outcome, s.change(ctx, func(tx *store.Tx) error { return record(tx, device, sub, a) })
}

// record stores an answer, unless the device has subscribed anew since the attempt began.
func record(tx *store.Tx, device string, sub Subscription, a answer) error {
	outcome, err := json.Marshal(a.Outcome)
	if err != nil {
		return err
	}
	const same = ` WHERE id = ? AND endpoint = ? AND state = 'active'`
	if a.gone {
		return tx.Exec(`UPDATE push_devices SET state = 'expired', subscription = x'', outcome = ?`+same,
			outcome, device, sub.Endpoint)
	}
	return tx.Exec(`UPDATE push_devices SET outcome = ?`+same, outcome, device, sub.Endpoint)
}
