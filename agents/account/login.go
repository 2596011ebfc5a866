package account

import (
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"time"

	"perch/agents"
)

const (
	loginStarting  = "starting"
	loginWaiting   = "waiting"
	loginFinishing = "finishing"
	loginFailed    = "failed"

	codeLoginFailed = "login_failed"

	// stuckAfter is how long the command may take to print its link, and to end once it has its code.
	stuckAfter = time.Minute
	keptOutput = 16 << 10
)

// watchdog runs its arguments, and kills their process group when descriptor 3 closes. That is how a login is ended,
// so none outlives even a killed server, and no pid is ever signalled.
const watchdog = `(read -r _ <&3; kill -s KILL 0) >/dev/null 2>&1 & exec "$@" 3<&-`

var (
	escapes     = regexp.MustCompile(`\x1b(\[[0-9;?]*[ -/]*[@-~]|\][^\x07\x1b]*(\x07|\x1b\\))`)
	printedLink = regexp.MustCompile(`(?:^|\s)(https://[^\s"<>]+)\s`)
	deviceCode  = regexp.MustCompile(`\s([A-Z0-9]{4,}(?:-[A-Z0-9]{4,})+)\s`)
	linkQuery   = regexp.MustCompile(`(://\S*?)[?#]\S+`)
	tokenShaped = regexp.MustCompile(`\bsk-\S+|[A-Za-z0-9_+=-]{20,}`)
)

// login is one run of a vendor's login command, on pipes. What it prints stays in memory.
type login struct {
	method  agents.LoginMethod
	group   int
	stdin   *os.File
	leash   *os.File
	changed func()
	exited  chan error
	closed  chan struct{}
	closing sync.Once

	mu     sync.Mutex
	state  AccountLogin
	link   *url.URL
	output []byte
	pasted []string
	stuck  *time.Timer
}

func startLogin(method agents.LoginMethod, path string, environ []string, changed func()) (*login, error) {
	l := &login{method: method, changed: changed, exited: make(chan error,
		1), closed: make(chan struct{}), state: AccountLogin{State: loginStarting}}
	cmd := exec.Command("/bin/sh", append([]string{"-c", watchdog, "sh", path}, method.Args...)...)
	// The person is elsewhere, so no browser is to open here.
	cmd.Env, cmd.Dir, cmd.WaitDelay = append(environ, "BROWSER=true"), "/", time.Second
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	stdin, toStdin, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer stdin.Close()
	collar, leash, err := os.Pipe()
	if err != nil {
		toStdin.Close()
		return nil, err
	}
	defer collar.Close()
	l.stdin, l.leash = toStdin, leash
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = stdin, l, l, []*os.File{collar}
	l.stuck = time.AfterFunc(stuckAfter, func() { l.fail("The sign-in is stuck.") })
	if err := cmd.Start(); err != nil {
		l.close()
		return nil, err
	}
	l.group = cmd.Process.Pid
	go func() {
		if err := cmd.Wait(); cmd.ProcessState.Success() {
			l.exited <- nil
		} else {
			l.exited <- err
		}
	}()
	return l, nil
}

// Write takes the command's output, and looks in it for what the person needs.
func (l *login) Write(data []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.output = append(l.output, data...)
	l.output = l.output[max(0, len(l.output)-keptOutput):]
	if l.state.State != loginStarting {
		return len(data), nil
	}
	text := escapes.ReplaceAllString(string(l.output), "")
	for _, found := range printedLink.FindAllStringSubmatch(text, -1) {
		link, err := url.Parse(found[1])
		code := deviceCode.FindStringSubmatch(text)
		state := AccountLogin{State: loginWaiting, URL: found[1], Paste: "code", Note: l.method.Note}
		switch {
		case err != nil, l.method.Device && code == nil, !l.method.Device && link.RawQuery == "":
			continue
		case l.method.Device:
			state.DeviceCode, state.Paste = code[1], ""
		case loopbackCallback(link) != nil:
			state.Paste = "address"
		}
		l.state, l.link = state, link
		l.stuck.Stop()
		l.changed()
		break
	}
	return len(data), nil
}

// report is nil for no login.
func (l *login) report() *AccountLogin {
	if l == nil {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return new(l.state)
}

// fail ends the command, and keeps the first cause with what the command printed.
func (l *login) fail(cause string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.state.State == loginFailed {
		return
	}
	l.end()
	failure := agents.Problemf(codeLoginFailed,
		"%s The command printed nothing, so it may be waiting at the machine, as for a locked keychain.", cause).
		WithRemedy("Try again, or sign in at the machine with `perch account login`.")
	if printed := redact(string(l.output), l.pasted); printed != "" {
		failure.Detail = cause + " The command printed:\n" + printed
	}
	l.state, l.output, l.pasted = AccountLogin{State: loginFailed, Problem: failure}, nil, nil
	l.changed()
}

func (l *login) end() {
	l.stuck.Stop()
	l.leash.Close()
	l.stdin.Close()
}

// close ends the command for good. It does nothing for no login.
func (l *login) close() {
	if l != nil {
		l.closing.Do(func() {
			l.end()
			close(l.closed)
		})
	}
}

// redact is the end of a command's output, without what was pasted and whatever looks like a code or a token.
func redact(output string, pasted []string) string {
	text := escapes.ReplaceAllString(output, "")
	for _, secret := range pasted {
		text = strings.ReplaceAll(text, secret, "[hidden]")
	}
	text = tokenShaped.ReplaceAllString(linkQuery.ReplaceAllString(text, "$1"), "[hidden]")
	text = strings.TrimSpace(deviceCode.ReplaceAllString(text+"\n", " [hidden]\n"))
	return strings.ToValidUTF8(text[max(0, len(text)-1000):], "")
}
