package holder

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
)

func TestOrphanWithNoMarkerEndsWithItsRun(t *testing.T) {
	c := start(t, `"$SELF" escape env -i sleep 100; read _`)
	orphan := c.process()
	c.Write(1, []byte("\n"))
	c.exit()
	expectGone(t, orphan)
}

func TestHolderReapsTheOrphansThatItAdopts(t *testing.T) {
	c := start(t, `"$SELF" escape sleep 100; echo adopted; read _`)
	orphan := c.process()
	c.expect("adopted")
	kill(t, orphan)
	eventually(t, "the zombie is reaped", func() bool {
		info, _ := inspect(orphan.PID)
		return info.process != orphan
	})
}

func TestKeysReachNeitherTheHoldersCommandLineNorItsEnvironment(t *testing.T) {
	cfg := config(runDir(t), "exec cat")
	cfg.Env = append(cfg.Env, "KEY=s3cret")
	check(t, Start(cfg))
	holder := attach(t, cfg.Dir, 0).run.Holder
	for _, name := range []string{"cmdline", "environ"} {
		data, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", holder.PID, name))
		check(t, err)
		equal(t, name+" holds the key", bytes.Contains(data, []byte("s3cret")), false)
	}
}

// A limit on the size of the holder's files stands in for the full disk.
func TestFullDiskBlocksTheAgentAndDropsNothing(t *testing.T) {
	const room, lines = 10_050, 5000
	limitFiles := func(c *client, size uint64) {
		check(c.t,
			unix.Prlimit(c.run.Holder.PID, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: size, Max: unix.RLIM_INFINITY}, nil))
	}
	fill := func(t *testing.T) *client {
		c := start(t, fmt.Sprintf(`read _; exec "$SELF" lines %dx99`, lines))
		limitFiles(c, room)
		c.Write(1, []byte("\n"))
		eventually(t, "the disk is full", func() bool { return spoolSize(t, c.dir) == room })
		equal(t, "the agent is alive", c.run.Agent.alive(), true)
		return c
	}
	t.Run("space returns", func(t *testing.T) {
		c := fill(t)
		limitFiles(c, unix.RLIM_INFINITY)
		equal(t, "exit", c.exit(), Exit{Cause: Exited})
		equal(t, "lines", len(c.pending), lines)
		for _, line := range c.pending {
			equal(t, "length", len(line.Data), 99)
		}
	})
	t.Run("stop", func(t *testing.T) {
		c := fill(t)
		c.Stop()
		equal(t, "exit", c.exit(), Exit{Code: -1, Signal: "SIGTERM", Cause: Stopped})
		_, err := os.Stat(filepath.Join(c.dir, reserveFile))
		equal(t, "the reserve is given up", os.IsNotExist(err), true)
	})
}
