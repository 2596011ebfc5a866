package contain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"time"

	"perch/agents"
	"perch/agents/health"
	"perch/agents/snapshot"
)

// CodeUnavailable is the code of every reason why this machine cannot contain a program.
const CodeUnavailable = "cannot_contain"

// retestAfter is how long a failed self-test stands, so that a remedy needs no restart.
const retestAfter = 20 * time.Second

// SelfTest finds out whether a box holds on this machine.
type SelfTest struct {
	Program string // perch itself
	Environ []string

	mu      sync.Mutex
	at      time.Time
	problem *agents.Problem
}

// Problem is Run's last result. Each launch fails closed by itself, so a pass need not be repeated.
func (t *SelfTest) Problem(ctx context.Context) *agents.Problem {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.at.IsZero() || t.problem != nil && time.Since(t.at) > retestAfter {
		t.problem, t.at = t.Run(context.WithoutCancel(ctx)), time.Now()
	}
	return t.problem
}

func (t *SelfTest) sandbox() string {
	if runtime.GOOS == "darwin" {
		return "/usr/bin/sandbox-exec"
	}
	for _, dir := range filepath.SplitList(agents.Getenv(t.Environ, "PATH")) {
		if path, err := exec.LookPath(filepath.Join(dir, "bwrap")); err == nil && filepath.IsAbs(path) {
			return path
		}
	}
	return ""
}

// Run tries a box on decoys of its own, and says why it does not hold, or returns nil.
func (t *SelfTest) Run(ctx context.Context) *agents.Problem {
	cannot := func(why, remedy string) *agents.Problem {
		return agents.Problemf(CodeUnavailable, "Contained mode is unavailable: %s.", why).WithRemedy(remedy)
	}
	switch {
	case os.Geteuid() == 0:
		return cannot("perch runs as root, whom no box can hold", "Install perch as an ordinary user.")
	case t.sandbox() == "":
		return cannot("bubblewrap is not installed", "Install it, as with `sudo apt install bubblewrap`.")
	}
	said, err := t.try(ctx)
	restricted, _ := os.ReadFile("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
	switch {
	case err == nil:
		return nil
	case strings.Contains(said, "Unknown option"):
		return cannot("bubblewrap is too old", "Update it to 0.10, or to your distribution's latest build.")
	case strings.HasPrefix(string(restricted), "1"):
		return cannot("AppArmor keeps bubblewrap from making a user namespace",
			"Run `sudo apt install apparmor-profiles && "+
				"sudo ln -s /usr/share/apparmor/extra-profiles/bwrap-userns-restrict "+
				"/etc/apparmor.d/ && sudo systemctl reload apparmor`.")
	}
	first, _, _ := strings.Cut(strings.TrimSpace(said), "\n")
	why := fmt.Sprintf("its self-test failed (%s)", cmp.Or(first, err.Error()))
	if runtime.GOOS == "darwin" {
		return cannot(why, "Run contained work on a Linux machine.")
	}
	return cannot(why,
		"Allow user namespaces: `sudo sysctl user.max_user_namespaces=10000`. A container needs `--security-opt "+
			"seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined`.")
}

// trial fails unless $1 is hidden, $2 is read-only and the port $3, which is $4 in hexadecimal, is out of reach. The
// shell of macOS can connect by itself.
const trial = `echo ok > written || exit
if cat "$1" 2>/dev/null; then echo 'a hidden file could be read'; exit 1; fi
if (echo changed > "$2" || mv "$2" moved || { ln "$2" linked && echo changed > linked; }) 2>/dev/null; then
	echo 'a read-only file could be changed'; exit 1
fi
if (mv nested renamed && echo changed > renamed/.git) 2>/dev/null; then
	echo 'a read-only file could be changed in a renamed folder'; exit 1
fi
if (grep -q ":$4 " /proc/net/tcp || : < "/dev/tcp/127.0.0.1/$3") 2>/dev/null; then
	echo 'the network is shared'; exit 1
fi`

func (t *SelfTest) try(ctx context.Context) (said string, err error) {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	top, err := os.MkdirTemp("", "perch-self-test")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(top)
	decoy, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	defer decoy.Close()
	work := filepath.Join(snapshot.Resolved(top), "work")
	hidden, guarded := filepath.Join(top, "hidden"), filepath.Join(work, ".git")
	if err := errors.Join(os.MkdirAll(filepath.Join(work, "nested"), 0o700), os.WriteFile(hidden, nil, 0o600),
		os.WriteFile(guarded, nil, 0o600), os.WriteFile(filepath.Join(work, "nested", ".git"), nil,
			0o600)); err != nil {
		return "", err
	}
	p := newPlan(t.Program, t.sandbox(), top, t.Environ)
	p.open(work, work, nil)
	port := decoy.Addr().(*net.TCPAddr).Port
	// The paths are relative, since macOS would be given stand-ins for whole ones.
	argv := append(p.Wrapper(t.Program), "/bin/sh", "-c", trial, "sh", "../hidden", ".git", fmt.Sprint(port),
		fmt.Sprintf("%04X", port))
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = work, t.Environ
	output, err := cmd.CombinedOutput()
	if err == nil {
		_, err = os.Stat(filepath.Join(work, "written"))
	}
	return string(output), err
}

// Finding words a self-test's result for the doctor.
func Finding(problem *agents.Problem) health.Finding {
	if problem != nil {
		return health.Info(problem.Detail, problem.Remedy)
	}
	return health.OK("It held in a self-test.")
}
