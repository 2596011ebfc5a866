package commands_test

import (
	"fmt"
	"strings"
	"testing"

	"perch/agents/agenttest/fake"
	"perch/agents/agenttest/isolate"
	"perch/agents/commands"
	"perch/node/nodetest/perchtest"
)

func TestMain(m *testing.M) { isolate.Main(m) }

type object = map[string]any

// rig is a server with one session, whose agent is the fake one.
type rig struct {
	perchtest.Session
	server *perchtest.Server
	agent  fake.Agent
}

func start(t testing.TB, env ...string) rig {
	if test, ok := t.(*testing.T); ok {
		test.Parallel()
	}
	agent := fake.New(t)
	server := perchtest.Start(t, perchtest.Options{Env: append(agent.Env(), env...)})
	return rig{server.NewSession(object{"mode": "yolo"}), server, agent}
}

// run is a command that has started.
type run struct {
	perchtest.Client
	path string
}

func (r rig) run(command string) run {
	r.T.Helper()
	var c commands.ShellCommand
	r.Call("POST", r.Path+"/commands", object{"command": command}, &c)
	return run{r.Client, r.Path + "/commands/" + c.ID}
}

func (c run) read(query string) (out commands.CommandOutput) {
	c.T.Helper()
	c.Call("GET", c.path+"?"+query, nil, &out)
	return out
}

func (c run) await(text string) {
	c.T.Helper()
	perchtest.Await(c.T, "the output "+text, func() bool { return strings.Contains(string(c.read("").Data), text) })
}

// end waits for the result, and words it with the output.
func (c run) end() string {
	c.T.Helper()
	var out commands.CommandOutput
	perchtest.Await(c.T, "the command's end", func() bool {
		out = c.read("end=true&limit=200")
		return out.Command.Result != nil
	})
	result, said := out.Command.Result, out.Command.Result.Outcome
	if result.Problem != nil {
		said += " " + result.Problem.Code
	} else if result.Status != nil {
		said += fmt.Sprint(" ", *result.Status)
	}
	return said + ": " + string(out.Data)
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n got %#v\nwant %#v", what, got, want)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
