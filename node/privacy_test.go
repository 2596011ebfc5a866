package node_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/shirou/gopsutil/v4/process"

	"perch/node/nodetest"
	"perch/node/nodetest/perchtest"
)

// witness is a proxy that passes nothing on, and notes where each request was meant to go.
type witness struct {
	url   string
	mu    sync.Mutex
	hosts []string
}

func startWitness(t *testing.T) *witness {
	w := &witness{}
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.hosts = append(w.hosts, r.Host)
		out.WriteHeader(http.StatusForbidden)
	}))
	t.Cleanup(server.Close)
	w.url = server.URL
	return w
}

// env also lifts the lab's own ban on log uploads, so that only perch stands in their way.
func (w *witness) env(more ...string) perchtest.Options {
	return withEnv(append(more, "HTTP_PROXY="+w.url, "HTTPS_PROXY="+w.url, "http_proxy="+w.url, "https_proxy="+w.url,
		"TS_NO_LOGS_NO_SUPPORT=")...)
}

func (w *witness) seen() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.hosts)
}

// The servers under watch start first, so they have had longer than the one that is seen to upload.
func TestContactsNobodyWithoutAKeyAndUploadsNoLogsUnasked(t *testing.T) {
	t.Parallel()
	unused, lab := nodetest.Start(t), nodetest.Start(t)
	ofKeyless, ofJoined, ofUploader := startWitness(t), startWitness(t), startWitness(t)
	keyless := perchtest.Start(t, unused.Options("keyless", ofKeyless.env(noKey)))
	joined := lab.Serve(t, "joined", ofJoined.env())
	lab.Serve(t, "uploader", ofUploader.env("PERCH_UPLOAD_LOGS=true"))
	perchtest.Await(t, "an upload", func() bool { return slices.Contains(ofUploader.seen(), "log.tailscale.com:443") })

	sockets, err := (&process.Process{Pid: int32(keyless.PID())}).Connections()
	if err != nil || len(sockets) == 0 {
		t.Errorf("the keyless server's sockets: %v, %v", sockets, err)
	}
	for _, socket := range sockets {
		if socket.Family != syscall.AF_UNIX && !strings.HasSuffix(keyless.URL, fmt.Sprint(":", socket.Laddr.Port)) {
			t.Errorf("the keyless server has a socket besides its door: %v", socket)
		}
	}
	keyless.Stop(syscall.SIGINT)
	joined.Stop(syscall.SIGINT) // Stopping flushes whatever is waiting to be uploaded.
	if hosts := ofKeyless.seen(); len(hosts) > 0 || unused.ControlRequests() > 0 {
		t.Errorf("with no key, perch made %d requests to control and called %v", unused.ControlRequests(), hosts)
	}
	if hosts := ofJoined.seen(); len(hosts) > 0 {
		t.Errorf("perch called %v", hosts)
	}
}

func TestSecretsReachNoAgentLogOrCommandLine(t *testing.T) {
	t.Parallel()
	secrets := []string{nodetest.AuthKey, "second-key-4f1c", "client-secret-9b2e", "id-token-77aa"}
	dir := t.TempDir()
	agent := filepath.Join(dir, "agent")
	if err := os.WriteFile(agent, []byte("#!/bin/sh\nenv >\"$0.new\" && mv \"$0.new\" \"$0.env\"\ncat >/dev/null\n"),
		0o700); err != nil {
		t.Fatal(err)
	}
	lab := nodetest.Start(t)
	server := lab.Serve(t, host, withEnv("CLAUDE_BIN="+agent, "PERCH_VERBOSE=true",
		"TS_AUTH_KEY="+secrets[1], "TS_CLIENT_SECRET="+secrets[2], "TS_ID_TOKEN="+secrets[3]))
	const prompt = "a prompt that belongs in no log"
	server.Call("POST", "/api/v1/sessions", map[string]string{"dir": dir, "prompt": prompt}, nil)
	var environment []byte
	perchtest.Await(t, "the agent", func() bool {
		environment, _ = os.ReadFile(agent + ".env")
		return environment != nil
	})
	wantText(t, string(environment), "HOME="+server.Home)

	visible := describeTree(&process.Process{Pid: int32(server.PID())})
	wantText(t, visible, agent)
	if runtime.GOOS == "linux" {
		wantText(t, visible, "TS_AUTHKEY=xxxx")
	}
	for _, secret := range append(secrets, server.Token) {
		if strings.Contains(string(environment), secret) || strings.Contains(visible, secret) {
			t.Errorf("%s is in a process's environment or command line", secret)
		}
	}
	wantNowhere(t, server, secrets...)
	if logs := run(server, "logs", "--lines=0") + server.Output(); !strings.Contains(logs, "tailscale:") ||
		strings.Contains(logs, prompt) || strings.Contains(logs, server.Token) {
		t.Errorf("the log must hold Tailscale's details, but no prompt or token:\n%s", logs)
	}
}

// describeTree is what ps can show of a process and its descendants.
func describeTree(p *process.Process) string {
	line, _ := p.Cmdline()        // It may have ended meanwhile.
	environment, _ := p.Environ() // Not every system shows it.
	line += strings.Join(environment, "\n")
	children, _ := p.Children()
	for _, child := range children {
		line += "\n" + describeTree(child)
	}
	return line
}

// wantNowhere searches what the server has printed and every file in its data folder.
func wantNowhere(t *testing.T, server *perchtest.Server, secrets ...string) {
	t.Helper()
	contents := map[string][]byte{"the server's output": []byte(server.Output())}
	err := filepath.WalkDir(server.Data, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			contents[path], _ = os.ReadFile(path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	for place, content := range contents {
		for _, secret := range secrets {
			if bytes.Contains(content, []byte(secret)) {
				t.Errorf("%s holds %s", place, secret)
			}
		}
	}
}
