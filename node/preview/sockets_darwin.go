package preview

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"time"

	"perch/agents/contain/box"
)

const (
	// workingPace is the least time between two looks, and restingPace the time while the log is still.
	workingPace, restingPace = 3 * time.Second, 10 * time.Second

	lookRemedy = "Check that /usr/sbin/lsof runs for this user."
)

// socketTable asks lsof, since macOS has no /proc.
type socketTable struct{}

func newSocketTable(func() []box.Door) socketTable { return socketTable{} }

func (socketTable) read(ctx context.Context) ([]socket, error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	out, err := exec.CommandContext(ctx, "/usr/sbin/lsof", "-bwnP", "-a", "-u", strconv.Itoa(os.Geteuid()), "-iTCP",
		"-sTCP:LISTEN", "-Fptn").Output()
	// lsof also exits with 1 when it finds nothing.
	if exit, ok := errors.AsType[*exec.ExitError](err); err != nil &&
		(!ok || exit.ExitCode() != 1 || len(exit.Stderr) > 0) {
		return nil, fmt.Errorf("lsof: %w", err)
	}
	return parseLsof(string(out)), nil
}
