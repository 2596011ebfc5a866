package node_test

import (
	"bufio"
	"context"
	"flag"
	"net/http"
	"strings"
	"testing"

	"perch/agents/agenttest/isolate"
	"perch/node/nodetest"
	"perch/node/nodetest/perchtest"
	"perch/node/status"
)

func TestMain(m *testing.M) {
	_ = flag.Set("test.parallel", "8") // These tests wait on timers more than they compute.
	isolate.Main(m)
}

const (
	host    = "box"
	dnsName = host + "." + nodetest.Domain
	appURL  = "https://" + dnsName
	noKey   = "TS_AUTHKEY="
)

func withEnv(entries ...string) perchtest.Options { return perchtest.Options{Env: entries} }

// run is for a command that must succeed.
func run(server *perchtest.Server, args ...string) string {
	server.T.Helper()
	out, err := server.Run(args...)
	if err != nil {
		server.T.Fatalf("perch %s: %v\n%s", strings.Join(args, " "), err, out)
	}
	return out
}

func wantText(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

// awaitProblem waits for a problem, and checks that `perch status` shows it with its remedy.
func awaitProblem(server *perchtest.Server, code string, words ...string) status.Tailnet {
	server.T.Helper()
	s := nodetest.AwaitStatus(server, code, func(s status.Tailnet) bool { return remedyFor(s, code) != "" })
	wantText(server.T, run(server, "status"), append(words, "Remedy: "+remedyFor(s, code))...)
	return s
}

func remedyFor(s status.Tailnet, code string) string {
	for _, problem := range s.Problems {
		if problem.Code == code {
			return problem.Remedy
		}
	}
	return ""
}

// awaitHealth waits until no problem is left and the phone gets in over HTTPS.
func awaitHealth(server *perchtest.Server, phone *nodetest.Device) {
	server.T.Helper()
	nodetest.AwaitStatus(server, "health", func(s status.Tailnet) bool {
		return s.URL == appURL && len(s.Problems) == 0
	})
	awaitAdmission(phone.At(server.T, appURL))
}

func awaitAdmission(caller perchtest.Client) {
	caller.T.Helper()
	caller.HTTP.CloseIdleConnections()
	perchtest.Await(caller.T, "admission at "+caller.URL, func() bool {
		return caller.Do("GET", "/api/v1/sessions", nil).Status == http.StatusOK
	})
}

// logIn runs `perch login` and opens the page that it prints. It returns that page and all that was printed.
func logIn(t *testing.T, server *perchtest.Server) (page, printed string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), perchtest.Patience)
	defer cancel()
	cmd := server.Command(ctx, "login")
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	cmd.Stderr = cmd.Stdout
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		printed += lines.Text() + "\n"
		if strings.HasPrefix(lines.Text(), "http://127.0.0.1:") {
			page = lines.Text()
			wantText(t, run(server, "status"), page)
			perchtest.Client{T: t, URL: page}.Call("GET", "", nil, nil)
		}
	}
	if err := cmd.Wait(); err != nil || page == "" {
		t.Fatalf("perch login: %v\n%s", err, printed)
	}
	return page, printed
}
