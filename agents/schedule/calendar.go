package schedule

import (
	"cmp"
	"os"
	"regexp"
	"strings"
	"time"
	_ "time/tzdata" // A container may have no zone files.

	"perch/agents"

	"github.com/robfig/cron/v3"
)

const (
	cronRemedy = `Give the minute, hour, day, month and weekday, such as "30 9 * * mon-fri".`
	everyHour  = 1<<24 - 1
)

// calendar is a cron line in a zone.
type calendar struct {
	spec *cron.SpecSchedule
	zone *time.Location
}

func parseCalendar(line, zone string) (c calendar, err error) {
	if c.zone, err = Zone(zone); err != nil {
		return c, err
	}
	fields := strings.Fields(strings.ToLower(line))
	if len(fields) == 5 {
		fields[4] = weekdays(fields[4])
	}
	parsed, err := cron.ParseStandard(strings.Join(fields, " "))
	if err != nil {
		return c, agents.Problemf(agents.CodeInvalid, "%q is not a cron line: %v.", line, err).WithRemedy(cronRemedy)
	}
	var ok bool
	if c.spec, ok = parsed.(*cron.SpecSchedule); !ok {
		return c, agents.Problemf(agents.CodeInvalid, "%q names no time of day.", line).WithRemedy(cronRemedy)
	}
	return c, nil
}

// next is the first occurrence after a time, or zero if there is none. A time that the clocks skip comes when they
// jump, and one that they repeat comes only the first time. A line for every hour just follows the hours that pass.
func (c calendar) next(after time.Time) time.Time {
	if c.spec.Hour&everyHour == everyHour {
		return c.spec.Next(after.In(c.zone)).UTC()
	}
	for wall := after.UTC().Add(c.offset(after)); ; {
		wall = c.spec.Next(wall)
		if wall.IsZero() {
			return wall
		}
		if at := c.instant(wall); at.After(after) {
			return at
		}
	}
}

// instant is when the zone's clocks first show a time, or jump past it.
func (c calendar) instant(wall time.Time) time.Time {
	var at time.Time
	for _, near := range []time.Duration{-24 * time.Hour, 24 * time.Hour} {
		offset := c.offset(wall.Add(near))
		at = wall.Add(-offset)
		if c.offset(at) == offset {
			return at
		}
	}
	_, jump := at.In(c.zone).ZoneBounds()
	return jump.UTC()
}

func (c calendar) offset(at time.Time) time.Duration {
	_, seconds := at.In(c.zone).Zone()
	return time.Duration(seconds) * time.Second
}

var zoneWord = regexp.MustCompile(`[a-z]+`)

// Zone finds a time zone by its name, as people type it. The empty name is this machine's zone.
func Zone(name string) (*time.Location, error) {
	name = strings.Join(strings.Fields(name), "_")
	if name == "" || strings.EqualFold(name, "local") {
		name = localZone()
	}
	titled := zoneWord.ReplaceAllStringFunc(strings.ToLower(name), func(word string) string {
		return strings.ToUpper(word[:1]) + word[1:]
	})
	for _, candidate := range []string{name, strings.ToUpper(name), titled} {
		if zone, err := time.LoadLocation(candidate); err == nil {
			return zone, nil
		}
	}
	return nil, agents.Problemf(agents.CodeInvalid, "There is no time zone %.80q.", name).
		WithRemedy("Name one such as Europe/Berlin or UTC.")
}

func localZone() string {
	name := strings.TrimPrefix(os.Getenv("TZ"), ":")
	if name == "" || name == "/etc/localtime" {
		name, _ = os.Readlink("/etc/localtime")
	}
	if _, rest, found := strings.Cut(name, "zoneinfo/"); found {
		return rest
	} else if name == "" || name[0] == '/' {
		named, _ := os.ReadFile("/etc/timezone")
		return cmp.Or(strings.TrimSpace(string(named)), "UTC")
	}
	return name
}
