package sessioncmd

import (
	"testing"
	"time"

	"perch/cmd/perch/cli"
)

func TestMomentsAndSpansAsPeopleTypeThem(t *testing.T) {
	now := time.Date(2030, 1, 31, 12, 0, 0, 0, time.FixedZone("", 3600))
	for typed, want := range map[string]string{
		"2:30": "02-01 01:30", " 9 pm": "01-31 20:00", "12:00": "02-01 11:00", "2030-03-01t08:15": "03-01 07:15",
		"2030-03-01T08:15:00Z": "03-01 08:15", "2030-03-01": "", "25:00": "", "9": "",
	} {
		if at, err := parseMoment(typed, now); (err != nil) != (want == "") ||
			err == nil && at.UTC().Format("01-02 15:04") != want {
			t.Errorf("%q: got %v, %v", typed, at, err)
		}
	}
	for typed, want := range map[string]int64{
		"2D": 172800, "1d 1h 30m": 91800, "10ms": 1, "0": 0, "-1h": -1, "5": -1, "": -1, "d": -1,
	} {
		var s cli.Span
		if err := s.Set(typed); (err != nil) != (want < 0) || err == nil && s.Seconds() != want {
			t.Errorf("%q: got %v, %v", typed, s, err)
		}
	}
}

func FuzzTimes(f *testing.F) {
	f.Add("16000d2562047h")
	f.Add("9pm")
	f.Fuzz(func(t *testing.T, typed string) {
		var s cli.Span
		_, _ = parseMoment(typed, time.Now())
		if s.Set(typed) == nil && s.Seconds() < 0 {
			t.Errorf("%q is negative", typed)
		}
	})
}
