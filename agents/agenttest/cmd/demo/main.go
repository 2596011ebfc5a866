// Command demo runs perch with the real Claude Code and the scripted model, in a scratch project that is removed
// afterwards. It needs no account and sees none of the caller's logins.
//
//	demo PERCH [flags of perch serve]
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"perch/agents/agenttest"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err := run(ctx, os.Args[1:])
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string) error {
	if len(args) == 0 {
		return errors.New("usage: demo PERCH [flags of perch serve]")
	}
	perch, err := filepath.Abs(args[0])
	if err != nil {
		return err
	}
	model, err := agenttest.Listen(improvise)
	if err != nil {
		return err
	}
	defer model.Close()
	env, err := model.ClaudeEnv()
	if err != nil {
		return err
	}
	home, err := os.MkdirTemp("", "perch-demo")
	if err != nil {
		return err
	}
	defer os.RemoveAll(home)
	data, project := filepath.Join(home, ".perch"), filepath.Join(home, "scripted-demo")
	if err := makeProject(home, project); err != nil {
		return err
	}

	ctx, stop := context.WithCancel(ctx)
	server := exec.CommandContext(ctx, perch,
		append([]string{"serve", "--data", data, "--local-port", "0", "--hostname", "scripted-demo"}, args[1:]...)...)
	absent := filepath.Join(home, "not-in-the-demo")
	server.Env = append(env, "HOME="+home, "PATH="+os.Getenv("PATH"), "OPENCODE_BIN="+absent, "CODEX_BIN="+absent)
	server.Stdout, server.Stderr = os.Stdout, os.Stderr
	// In a group of its own it gets one interrupt, from here. A second one would end it before its agents.
	server.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	server.Cancel = func() error { return server.Process.Signal(os.Interrupt) }
	if err := server.Start(); err != nil {
		stop()
		return err
	}
	exited := make(chan error, 1)
	go func() { exited <- server.Wait(); stop() }()

	if err = startSession(ctx, data, project); err == nil {
		fmt.Printf(
			"\nThis is a demo. Claude Code is real, but its model is a script: every prompt gets a canned reply.\n"+
				"It leads you from a prompt to a merge in two minutes. Commands that you approve do run, in %s.\n"+
				"Ctrl-C ends the demo and removes that folder. "+
				"For a new address: %s open --data %s\n\n", home, args[0], data)
		open := exec.Command(perch, "open", "--data", data)
		open.Stdout, open.Stderr = os.Stdout, os.Stderr
		err = open.Run()
	}
	if err != nil {
		stop()
	}
	if exit := <-exited; !errors.Is(exit, context.Canceled) {
		return errors.Join(exit, err)
	}
	return err
}

// startSession waits for the server, and gives it something to show.
func startSession(ctx context.Context, data, project string) error {
	read := func(name string) string {
		content, _ := os.ReadFile(filepath.Join(data, name))
		return strings.TrimSpace(string(content))
	}
	for read("local-url") == "" {
		select {
		case <-ctx.Done():
			return errors.New("perch serve did not start")
		case <-time.After(50 * time.Millisecond):
		}
	}
	call := func(method, path string, fields map[string]any) error {
		body, _ := json.Marshal(fields)
		request, err := http.NewRequestWithContext(ctx, method, read("local-url")+"/api/v1"+path, bytes.NewReader(body))
		if err != nil {
			return err
		}
		request.Header.Set("Authorization", "Bearer "+read("local-token"))
		request.Header.Set("Content-Type", "application/json")
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		if reply, _ := io.ReadAll(response.Body); response.StatusCode/100 != 2 {
			return fmt.Errorf("the first session was refused: %s", reply)
		}
		return nil
	}
	if err := call(http.MethodPatch, "/project?dir="+url.QueryEscape(project),
		map[string]any{"check": check}); err != nil {
		return err
	}
	return call(http.MethodPost, "/sessions", map[string]any{
		"dir": project, "title": "Fix the failing test", "prompt": "A test fails. Please fix it.",
		"worktree": map[string]any{},
	})
}
