package usage

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"perch/agents/archive"
)

func TestAReportFinishesWhenEveryScanIsSlow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := New(Config{Places: func(ctx context.Context) ([]archive.Place, error) {
			select {
			case <-time.After(patience * 5 / 4):
			case <-ctx.Done():
			}
			return nil, errors.New("slow")
		}})
		go s.Run(t.Context())
		for tries := 1; ; tries++ {
			if troubles, finished := s.catchUp(t.Context()); finished && len(troubles) == 1 {
				break
			} else if tries == 10 {
				t.Fatal("no report finished")
			}
		}

		s.catchUp(t.Context())
		time.Sleep(time.Minute)
		if _, finished := s.catchUp(t.Context()); finished {
			t.Error("a scan from a minute ago passed for a new one")
		}
	})
}
