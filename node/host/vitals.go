// Package host reads the state of the computer that perch runs on.
package host

import (
	"context"
	"runtime"
	"time"

	"github.com/shirou/gopsutil/v4/cpu"
	"github.com/shirou/gopsutil/v4/disk"
	"github.com/shirou/gopsutil/v4/host"
	"github.com/shirou/gopsutil/v4/load"
	"github.com/shirou/gopsutil/v4/mem"
)

const cpuSample = 250 * time.Millisecond

// Vitals is how busy the computer is. A figure that the system does not give is absent.
type Vitals struct {
	Cores         int       `json:"cores"`
	CPU           *float64  `json:"cpu,omitempty" doc:"The share of all cores in use, from 0 to 1."`
	Load          []float64 `json:"load,omitempty" doc:"The averages over 1, 5 and 15 minutes."`
	Memory        *Space    `json:"memory,omitempty"`
	Disk          *Space    `json:"disk,omitempty" doc:"The disk that holds perch's data."`
	UptimeSeconds uint64    `json:"uptime_seconds,omitempty"`
}

// Space is an amount of memory or disk, in bytes.
type Space struct {
	Total uint64 `json:"total"`
	Free  uint64 `json:"free" doc:"What a program can still get."`
}

// ReadVitals measures the computer, and the disk that holds dir. It takes a quarter of a second.
func ReadVitals(ctx context.Context, dir string) Vitals {
	v := Vitals{Cores: runtime.NumCPU()}
	if percent, err := cpu.PercentWithContext(ctx, cpuSample, false); err == nil && len(percent) == 1 {
		v.CPU = new(percent[0] / 100)
	}
	if average, err := load.AvgWithContext(ctx); err == nil {
		v.Load = []float64{average.Load1, average.Load5, average.Load15}
	}
	if memory, err := mem.VirtualMemoryWithContext(ctx); err == nil {
		v.Memory = &Space{memory.Total, memory.Available}
	}
	if usage, err := disk.UsageWithContext(ctx, dir); err == nil {
		v.Disk = &Space{usage.Used + usage.Free, usage.Free}
	}
	v.UptimeSeconds, _ = host.UptimeWithContext(ctx) // Zero is absent.
	return v
}
