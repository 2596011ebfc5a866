package browser

import (
	"context"
	"os/exec"
	"slices"
	"strconv"
	"strings"
)

// madeBy reports whether a user holds the calling end of a connection between two IPv4 addresses of this machine.
func madeBy(ctx context.Context, uid int, from, to string) bool {
	lsof := exec.CommandContext(ctx, "/usr/sbin/lsof", "-bwnP", "-a", "-u", strconv.Itoa(uid), "-iTCP@"+from, "-Fn")
	out, _ := lsof.Output() // It fails when it finds nothing.
	return slices.Contains(strings.Fields(string(out)), "n"+from+"->"+to)
}
