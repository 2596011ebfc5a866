package host

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Heat is one reading: degrees on Linux, and thermal pressure on macOS, which gives no degrees.
type Heat struct {
	Celsius  int    `json:"celsius,omitempty"`
	Pressure string `json:"pressure,omitempty" enum:"nominal,moderate,heavy,critical"`
}

// coolBy is how far below the limit a machine has to be to count as cool.
const coolBy = 10

func (h Heat) String() string {
	if h.Pressure != "" {
		return h.Pressure + " thermal pressure"
	}
	return fmt.Sprintf("%d °C", h.Celsius)
}

func (h Heat) hot(s HostSettings) bool {
	return h.Celsius >= s.HotCelsius || h.Pressure == "heavy" || h.Pressure == "critical"
}

func (h Heat) cool(s HostSettings) bool {
	return h.Pressure == "nominal" || h.Pressure == "" && h.Celsius <= s.HotCelsius-coolBy
}

func (h Heat) pastCeiling(s HostSettings) bool {
	return h.Celsius >= s.CeilingCelsius || h.Pressure == "critical"
}

// heat is nil if there is no sensor.
func (s System) heat(ctx context.Context) *Heat {
	if s.mac() {
		output, _ := s.run(ctx, "notifyutil", "-g", "com.apple.system.thermalpressurelevel")
		var level uint
		if _, err := fmt.Sscanf(output, "com.apple.system.thermalpressurelevel %d", &level); err != nil {
			return nil
		}
		return &Heat{Pressure: []string{"nominal", "moderate", "heavy", "critical"}[min(level, 3)]}
	}
	// A board's unconnected sensors read nonsense, and reading a drive's wakes it, so the processor's come first.
	for _, chips := range []*regexp.Regexp{processorChips, boardChips} {
		readings := slices.Concat(s.degrees("hwmon/*", "name", "temp*_input", chips),
			s.degrees("thermal/thermal_zone*", "type", "temp", chips))
		if len(readings) > 0 {
			return &Heat{Celsius: slices.Max(readings)}
		}
	}
	return nil
}

var (
	processorChips = regexp.MustCompile(`(?i)coretemp|k[0-9]+temp|zenpower|x86_pkg|cpu|soc|package`)
	boardChips     = regexp.MustCompile(`(?i)acpitz|thinkpad|dell_smm|smc|thermal`)
)

func (s System) degrees(devices, nameFile, inputs string, chips *regexp.Regexp) (readings []int) {
	dirs, _ := filepath.Glob(filepath.Join(s.Sys, "class", devices))
	for _, dir := range dirs {
		if name, _ := os.ReadFile(filepath.Join(dir, nameFile)); !chips.Match(name) {
			continue
		}
		files, _ := filepath.Glob(filepath.Join(dir, inputs))
		for _, file := range files {
			text, _ := os.ReadFile(file)
			if milli, err := strconv.Atoi(strings.TrimSpace(string(text))); err == nil && milli >= 1000 &&
				milli < 127_000 {
				readings = append(readings, milli/1000)
			}
		}
	}
	return readings
}
