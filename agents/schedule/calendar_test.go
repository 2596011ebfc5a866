package schedule

import (
	"strings"
	"testing"
	"time"
)

func TestCalendar(t *testing.T) {
	for _, c := range []struct{ line, zone, after, want string }{
		{"30 2 * * *", "Europe/Berlin", "2027-03-27T03:00:00+01:00", "03-28 03:00+02 03-29 02:30+02"},
		{"30 2 * * *", "europe/berlin", "2027-10-30T03:00:00+02:00", "10-31 02:30+02 11-01 02:30+01"},
		{"30 2 * * *", "Europe/Berlin", "2027-10-31T02:10:00+01:00", "11-01 02:30+01"},
		{
			"0,30 2,3 * * *", "america/new york", "2027-03-14T01:00:00-05:00",
			"03-14 03:00-04 03-14 03:30-04 03-15 02:00-04",
		},
		{"30 * * * *", "Europe/Berlin", "2027-10-31T02:00:00+02:00", "10-31 02:30+02 10-31 02:30+01 10-31 03:30+01"},
		{"@DAILY", "America/Santiago", "2022-09-10T12:00:00-04:00", "09-11 01:00-03 09-12 00:00-03"},
		{"0 9 * * Sat-Sun", "UTC", "2027-01-01T00:00:00Z", "01-02 09:00+00 01-03 09:00+00 01-09 09:00+00"},
		{"0 9 * * saturday-mon/2", "UTC", "2027-01-01T00:00:00Z", "01-02 09:00+00 01-04 09:00+00 01-09 09:00+00"},
		{" 0  9 * * 7", "utc", "2027-01-01T00:00:00Z", "01-03 09:00+00 01-10 09:00+00"},
		{
			"0 9 * * MON,6-7", "UTC", "2027-01-01T00:00:00Z",
			"01-02 09:00+00 01-03 09:00+00 01-04 09:00+00 01-09 09:00+00",
		},
	} {
		calendar, err := parseCalendar(c.line, c.zone)
		if err != nil {
			t.Fatal(err)
		}
		at, _ := time.Parse(time.RFC3339, c.after)
		var got []string
		for range len(strings.Fields(c.want)) / 2 {
			at = calendar.next(at)
			got = append(got, at.In(calendar.zone).Format("01-02 15:04-07"))
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func FuzzCalendar(f *testing.F) {
	for _, line := range []string{
		"30 2 * * *", "*/15 * * * 1-7", "TZ=UTC", "CRON_TZ=UTC 0 0 * * *", "@every 1s", "0 0 30 2 *", ", , , , ,", "",
	} {
		f.Add(line, uint32(1_800_000_000))
	}
	f.Fuzz(func(t *testing.T, line string, seconds uint32) {
		c, err := parseCalendar(line, "Australia/Lord_Howe")
		if after := time.Unix(int64(seconds), 0); err == nil && !c.next(after).IsZero() && !c.next(after).After(after) {
			t.Errorf("%q goes from %v to %v", line, after, c.next(after))
		}
	})
}
