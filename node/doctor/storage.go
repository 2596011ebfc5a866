package doctor

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/shirou/gopsutil/v4/disk"

	"perch/store"
)

// Free bytes below which the disk is a failure, and a warning.
const (
	diskFull = 100 << 20
	diskLow  = 1 << 30
)

// Disk judges the data folder's privacy and the room that is left for it.
func Disk(ctx context.Context, data string) Finding {
	info, err := os.Stat(data)
	if err != nil {
		return Fail(fmt.Sprintf("The data folder is gone: %v.", err), "Put it back, and restart perch.")
	}
	if info.Mode().Perm()&0o077 != 0 {
		return Fail(fmt.Sprintf("The data folder %s is open to other users.", data),
			"Run chmod 700 on it, or restart perch.")
	}
	usage, err := disk.UsageWithContext(ctx, data)
	if err != nil {
		return Warn(fmt.Sprintf("The free space is not known: %v.", err), "Check it with df.")
	}
	return judgeRoom(usage.Free, data)
}

func judgeRoom(free uint64, data string) Finding {
	detail := fmt.Sprintf("%s free for %s.", size(free), data)
	const remedy = "Free some space, or delete old sessions. On a full disk perch refuses new commands."
	switch {
	case free < diskFull:
		return Fail("Only "+detail, remedy)
	case free < diskLow:
		return Warn("Only "+detail, remedy)
	}
	return OK("%s", detail)
}

// Database has SQLite check every page, and takes the write lock.
func Database(ctx context.Context, s *store.Store) Finding {
	verdicts, err := store.Column[string](ctx, s, `PRAGMA quick_check(3)`)
	if err != nil {
		verdicts = append(verdicts, err.Error())
	}
	if verdict := strings.Join(verdicts, "; "); verdict != "ok" {
		return Fail("The database is damaged: "+strings.Join(strings.Fields(verdict), " ")+".",
			"Keep a copy of the data folder, then bring back a backup with `perch restore FILE`.")
	}
	var sessions, bytes uint64
	err = s.Write(ctx, func(tx *store.Tx) error {
		return tx.QueryRow(
			`SELECT (SELECT count(*) FROM sessions), page_count * page_size FROM pragma_page_count, pragma_page_size`).
			Scan(&sessions, &bytes)
	})
	if err != nil {
		return Fail(fmt.Sprintf("The database takes no writes: %v.", err),
			"Close any other program that has it open, and check the disk.")
	}
	return OK("Intact, %s. Sessions: %d.", size(bytes), sessions)
}

func size(bytes uint64) string {
	if bytes < 1<<30 {
		return fmt.Sprintf("%.1f MiB", float64(bytes)/(1<<20))
	}
	return fmt.Sprintf("%.1f GiB", float64(bytes)/(1<<30))
}
