package doctor

import (
	"cmp"
	"fmt"
	"slices"

	"perch/agents/health"
	"perch/store"
	"perch/store/daily"
)

// Backups says whether there is something recent to restore.
func Backups(keeper *daily.Keeper) health.Finding {
	backups, err := keeper.Backups()
	if err := cmp.Or(keeper.Failure(), err); err != nil {
		return health.Warn(fmt.Sprintf("The daily backup failed: %v.", err),
			"Check the data folder's disk, or run `perch backup FILE` with a file on another.")
	}
	newest := slices.IndexFunc(backups, func(b store.KeptBackup) bool { return b.Kind == store.BackupDaily })
	if newest < 0 {
		return health.Info("There is no daily backup yet.",
			"perch makes one by itself, or at once with `perch backups now`.")
	}
	var bytes uint64
	for _, b := range backups {
		bytes += uint64(b.Bytes)
	}
	return health.OK("The newest is of %s. Kept: %d, %s.",
		backups[newest].At.Local().Format("2 Jan 2006 15:04"), len(backups), size(bytes))
}
