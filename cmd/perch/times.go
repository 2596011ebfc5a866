package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// span is a duration that may have days and spaces, and is never negative.
type span time.Duration

func (*span) Type() string { return "duration" }

func (s *span) String() string {
	if *s == 0 {
		return "0"
	}
	return time.Duration(*s).String()
}

func (s *span) Set(typed string) error {
	errSpan := errors.New("write it as 90s, 30m, 1h30m or 2d")
	text := strings.ToLower(strings.Join(strings.Fields(typed), ""))
	var total time.Duration
	if days, rest, found := strings.Cut(text, "d"); found {
		n, err := strconv.ParseUint(days, 10, 14)
		if err != nil {
			return errSpan
		}
		total, text = time.Duration(n)*24*time.Hour, rest
		if rest == "" {
			text = "0"
		}
	}
	d, err := time.ParseDuration(text)
	if err != nil || d < 0 || total+d < 0 {
		return errSpan
	}
	*s = span(total + d)
	return nil
}

// seconds rounds up, since 0 would mean no limit.
func (s span) seconds() int64 {
	whole := int64(time.Duration(s) / time.Second)
	if time.Duration(s)%time.Second > 0 {
		whole++
	}
	return whole
}

// parseMoment reads a date with a time, or a time alone as its next coming. Without an offset it is in now's zone.
func parseMoment(typed string, now time.Time) (time.Time, error) {
	text := strings.NewReplacer(" AM", "AM", " PM", "PM", "T",
		" ").Replace(strings.ToUpper(strings.Join(strings.Fields(typed), " ")))
	for _, clock := range []string{"15:04", "15:04:05", "15:04Z07:00", "15:04:05Z07:00", "3:04PM", "3PM"} {
		if at, err := time.ParseInLocation("2006-01-02 "+clock, text, now.Location()); err == nil {
			return at, nil
		}
		for days := range 3 {
			if at, err := time.ParseInLocation("2006-01-02 "+clock,
				now.AddDate(0, 0, days-1).Format("2006-01-02 ")+text, now.Location()); err == nil && at.After(now) {
				return at, nil
			}
		}
	}
	return time.Time{}, fmt.Errorf("%q is not a time such as 02:30, 9pm or '2030-01-31 02:30'", typed)
}
