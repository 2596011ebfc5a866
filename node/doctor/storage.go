package doctor

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/shirou/gopsutil/v4/disk"

	"perch/agents/health"
	"perch/store"
)

// Free bytes below which the disk is a failure, and a warning.
const (
	diskFull = 100 << 20
	diskLow  = 1 << 30
)

// Disk judges the data folder's privacy and the room that is left for it.
func Disk(ctx context.Context, data string) health.Finding {
	info, err := os.Stat(data)
	if err != nil {
		return health.Fail(fmt.Sprintf("The data folder is gone: %v.", err), "Put it back, and restart perch.")
	}
	if info.Mode().Perm()&0o077 != 0 {
		return health.Fail(fmt.Sprintf("The data folder %s is open to other users.", data),
			"Run chmod 700 on it, or restart perch.")
	}
	usage, err := disk.UsageWithContext(ctx, data)
	if err != nil {
		return health.Warn(fmt.Sprintf("The free space is not known: %v.", err), "Check it with df.")
	}
	return judgeRoom(usage.Free, data)
}

func judgeRoom(free uint64, data string) health.Finding {
	detail := fmt.Sprintf("%s free for %s.", size(free), data)
	const remedy = "Free some space, or delete old sessions. On a full disk perch refuses new commands."
	switch {
	case free < diskFull:
		return health.Fail("Only "+detail, remedy)
	case free < diskLow:
		return health.Warn("Only "+detail, remedy)
	}
	return health.OK("%s", detail)
}

// Database has SQLite check every page, and takes the write lock.
func Database(ctx context.Context, s *store.Store) health.Finding {
	verdicts, err := store.Column[string](ctx, s, `PRAGMA quick_check(3)`)
	if err != nil {
		verdicts = append(verdicts, err.Error())
	}
	if verdict := strings.Join(verdicts, "; "); verdict != "ok" {
		return health.Fail("The database is damaged: "+strings.Join(strings.Fields(verdict), " ")+".",
			"Keep a copy of the data folder, then bring back a backup with `perch restore FILE`.")
	}
	sessions, bytes, err := s.Size(ctx)
	if err == nil {
		err = s.Write(ctx, func(*store.Tx) error { return nil })
	}
	if err != nil {
		return health.Fail(fmt.Sprintf("The database takes no writes: %v.", err),
			"Close any other program that has it open, and check the disk.")
	}
	return health.OK("Intact, %s. Sessions: %d.", size(uint64(bytes)), sessions)
}

func size(bytes uint64) string {
	if bytes < 1<<30 {
		return fmt.Sprintf("%.1f MiB", float64(bytes)/(1<<20))
	}
	return fmt.Sprintf("%.1f GiB", float64(bytes)/(1<<30))
}
