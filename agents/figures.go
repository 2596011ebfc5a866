package agents

import "time"

// UnixTime is an agent's time. It is zero for one that is absent or has no JSON form.
func UnixTime(seconds int64) time.Time {
	const year10000 = 253402300800
	if seconds <= 0 || seconds >= year10000 {
		return time.Time{}
	}
	return time.Unix(seconds, 0).UTC()
}

// AddCost adds an agent's figure to a sum, which may be nil. It drops an absurd one, so that no sum becomes infinite.
func AddCost(sum *float64, usd float64) *float64 {
	if usd < 0 || usd > 1e6 {
		usd = 0
	}
	if sum != nil {
		usd += *sum
	}
	return &usd
}
