package travel

import (
	"cmp"
	"math"
	"os"
	"time"

	"perch/agents"
	"perch/agents/bundle"
	"perch/store"
)

// An accepted arrival is never refused, so all that could stop it halfway is refused here first.
const (
	// maxBlob is over the longest line that an agent may write.
	maxBlob     = 128 << 20
	maxSetting  = 16 << 20
	maxLink     = 4096
	maxOpenAsks = 100
	maxCostUSD  = 1e9
)

// checkLog refuses a log that cannot be replayed. It returns the line at which a move's arrival is, or -1.
func checkLog(dir, move string) (at int, err error) {
	at = -1
	started, open := false, map[string]bool{}
	err = eachLine(dir, func(number int, line Line, payload agents.Payload) error {
		switch e := payload.(type) {
		case *agents.TurnStarted:
			started = true
		case *agents.TurnEnded:
			if !started {
				return bundle.Bad("its log ends a turn that never began")
			} else if e.CostUSD != nil && math.Abs(*e.CostUSD) > maxCostUSD {
				return bundle.Bad("its log has a cost that cannot be true")
			}
		case *agents.AskOpened:
			if open[e.Ask.ID] = true; len(open) > maxOpenAsks {
				return bundle.Bad("its log has over %d open asks", maxOpenAsks)
			}
		case *agents.AskClosed:
			delete(open, e.ID)
		case *agents.SessionArrived:
			if e.Move == move && move != "" {
				at = number
			}
		}
		return checkTimes(line.At)
	})
	return at, err
}

// checkTimes refuses those that could not be stored and read back.
func checkTimes(times ...time.Time) error {
	for _, at := range times {
		if at.Year() > 9000 || at.Year() < 1969 && !at.IsZero() {
			return bundle.Bad("it has a time in the year %d", at.Year())
		}
	}
	return nil
}

// checkSizes bounds the files that are read whole.
func checkSizes(dir string) (err error) {
	for folder, limit := range map[string]int64{
		bundle.Blobs: maxBlob, bundle.Uploads: maxBlob, bundle.Settings: maxSetting, bundle.Links: maxLink,
	} {
		err = cmp.Or(err, bundle.Each(dir, folder, func(name, path string) error {
			info, err := os.Stat(path)
			if err == nil && info.Size() > limit {
				return bundle.Bad("its file %.80q is too large", folder+name)
			}
			return err
		}))
	}
	return err
}

func checkBlobs(dir string) error {
	return eachBlob(dir, func(id string, data []byte, _ bool) error {
		if store.Hash(data) != id {
			return bundle.Bad("its file %.80q is damaged", id)
		}
		return nil
	})
}
