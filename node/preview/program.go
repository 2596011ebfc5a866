package preview

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/shirou/gopsutil/v4/process"

	"perch/agents"
	"perch/agents/holder"
)

// program is a process that listens.
type program struct {
	lineage holder.Lineage
	name    string
	dir     string
	group   int
	// launchers is the process and its ancestors, as far as the first shell.
	launchers []int
	// excluded means that it is perch, an agent or a test, whoever started it.
	excluded     bool
	perchOrAgent bool
}

// agentNames are the executables of the built-in agents. An added agent's may be any interpreter.
type agentNames []string

func namesOf(builtIn []agents.Driver) (names agentNames) {
	for _, driver := range builtIn {
		names = append(names, driver.Info().Executable)
	}
	return names
}

func (a agentNames) describe(ctx context.Context, pid int) (p program, err error) {
	if p.lineage, err = holder.LineageOf(pid); err != nil {
		return p, err
	}
	argv := argvOf(ctx, pid)
	if len(argv) == 0 {
		return p, os.ErrProcessDone
	}
	p.name, p.excluded = nameOf(argv), pid == os.Getpid() || a.neverPreviewed(argv)
	p.perchOrAgent = a.isPerchOrAgent(argv)
	p.dir, _ = entryOf(pid).CwdWithContext(ctx) // Without one it is found by ancestry alone.
	for _, ancestor := range p.lineage.PIDs() {
		p.launchers = append(p.launchers, ancestor)
		if isShell(argvOf(ctx, ancestor)) {
			break
		}
	}
	p.group, err = syscall.Getpgid(pid)
	return p, err
}

// partOf reports whether the process is the agent or one of its helpers, such as the program behind a launcher or an
// MCP server. A tool's command runs under a shell or in a process group of its own.
func (p program) partOf(agent int) bool {
	return p.group == agent && slices.Contains(p.launchers, agent)
}

func entryOf(pid int) *process.Process { return &process.Process{Pid: int32(pid)} }

// argvOf reads the command line, since the kernel's own name for a process is cut at 15 bytes.
func argvOf(ctx context.Context, pid int) []string {
	argv, _ := entryOf(pid).CmdlineSliceWithContext(ctx)
	return argv
}

func isShell(argv []string) bool {
	return len(argv) > 0 && slices.Contains([]string{"sh", "bash", "dash", "zsh", "fish", "ksh"},
		strings.TrimPrefix(filepath.Base(argv[0]), "-"))
}

// nameOf is the program, or for an interpreter its script. It takes no other argument, which may be a secret.
func nameOf(argv []string) string {
	const longest = 60
	name := filepath.Base(argv[0])
	if slices.Contains([]string{"node", "bun", "python", "ruby", "perl"},
		strings.ToLower(strings.TrimRight(name, "0123456789."))) {
		switch {
		case len(argv) > 2 && argv[1] == "-m":
			name = argv[2]
		case len(argv) > 1 && argv[1] != "run" && !strings.HasPrefix(argv[1], "-"):
			name = strings.TrimSuffix(filepath.Base(argv[1]), ".js")
		}
	}
	return strings.ToValidUTF8(name[:min(len(name), longest)], "")
}

func (a agentNames) neverPreviewed(argv []string) bool {
	name := strings.TrimPrefix(nameOf(argv), ".")
	cargoTest := filepath.Base(filepath.Dir(argv[0])) == "deps" && strings.Contains(argv[0], "target/")
	return a.isPerchOrAgent(argv) || cargoTest || strings.HasSuffix(argv[0], ".test") || name == "pytest" ||
		name == "jest"
}

func (a agentNames) isPerchOrAgent(argv []string) bool {
	name, executable := strings.TrimPrefix(nameOf(argv), "."), filepath.Base(argv[0])
	perch := name == "perch" || strings.HasPrefix(name, "perch-") || executable == filepath.Base(os.Args[0])
	return perch || slices.Contains(a, strings.TrimSuffix(name, ".exe"))
}
