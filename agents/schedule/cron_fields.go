package schedule

import (
	"slices"
	"strconv"
	"strings"

	"perch/agents"
)

var dayNames = []string{"sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday"}

// weekdays rewrites what people type and the parser lacks: 7 for Sunday, whole names, and ranges past the week's end.
func weekdays(field string) string {
	var days []string
	for part := range strings.SplitSeq(field, ",") {
		span, stride, stepped := strings.Cut(part, "/")
		from, to, ranged := strings.Cut(span, "-")
		first, last, step := weekday(from), weekday(from), 1
		if ranged {
			last = weekday(to)
		}
		if stepped {
			step, _ = strconv.Atoi(stride)
		}
		if first < 0 || last < 0 || step < 1 || step > 7 || stepped && !ranged {
			days = append(days, part)
			continue
		}
		if last < first {
			last += 7
		}
		for day := first; day <= last; day += step {
			days = append(days, strconv.Itoa(day%7))
		}
	}
	return strings.Join(days, ",")
}

// weekday is from 0 to 7, or -1.
func weekday(word string) int {
	if n, err := strconv.Atoi(word); err == nil && n >= 0 && n <= 7 {
		return n
	}
	return slices.IndexFunc(dayNames, func(name string) bool { return len(word) >= 3 && strings.HasPrefix(name, word) })
}

// checkSteps refuses a step that is longer than its field, such as every 90 minutes, which cron would run hourly.
// It is for new lines only, so that a stored one goes on.
func checkSteps(line string) error {
	fields := strings.Fields(line)
	if len(fields) != 5 {
		return nil
	}
	for i, unit := range []struct {
		name string
		most int
	}{{"minutes", 60}, {"hours", 24}, {"days", 31}, {"months", 12}, {"weekdays", 7}} {
		for part := range strings.SplitSeq(fields[i], ",") {
			_, stride, _ := strings.Cut(part, "/")
			if step, _ := strconv.Atoi(stride); step > unit.most {
				return agents.Problemf(agents.CodeInvalid, "A cron line cannot step by %d %s: it starts over after %d.",
					step, unit.name, unit.most).WithRemedy("Choose a shorter step, or list the times.")
			}
		}
	}
	return nil
}
