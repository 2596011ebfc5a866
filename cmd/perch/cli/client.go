package cli

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"perch/node"
	"perch/node/access"
	"perch/node/api"
	"perch/node/fleet"
)

// reconnectWithin is how long a client waits for a server that went away under it.
const reconnectWithin = 30 * time.Second

// Client calls the server that runs on the data folder, at its loopback door.
type Client struct {
	data, url, token string
	// on is the path before which the server passes a call on to another machine, or empty.
	on string
}

// Client finds the server, and fails if none is running.
func (g *Env) Client() (Client, error) {
	if g.On == "" {
		return findServer(string(g.Data))
	}
	c, _, err := g.ClientOf(context.Background(), g.On)
	return c, err
}

// ClientOf calls a machine of the fleet, through this one's node. With no name it is this machine.
func (g *Env) ClientOf(ctx context.Context, typed string) (c Client, m fleet.Member, err error) {
	var list fleet.MachineList
	if c, err = findServer(string(g.Data)); err == nil {
		err = fleet.ListMachines.Call(ctx, c, struct{}{}, &list)
	}
	if err == nil && typed == "" {
		return c, list.Machines[0], nil
	} else if err == nil {
		m, err = list.Find(typed)
	}
	if !m.Self {
		c.on = fleet.RelayPath + url.PathEscape(m.ID)
	}
	return c, m, err
}

func findServer(data string) (Client, error) {
	address, token, err := node.Find(data)
	return Client{data: data, url: address, token: token}, err
}

// Do implements feature.Client. The server's own errors are of type *access.Refusal. A command whose answer is lost is
// sent again, and takes effect once. A result that is an io.Writer gets the bytes as they arrive.
func (c Client) Do(ctx context.Context, method, path string, body, result any) error {
	if method == http.MethodGet {
		return c.callWithKey(ctx, "", method, path, body, result)
	}
	key := rand.Text()
	attempt := func(c Client) error { return c.callWithKey(ctx, key, method, path, body, result) }
	err := attempt(c)
	if !errors.Is(err, errNoAnswer) || errors.Is(err, context.DeadlineExceeded) || ctx.Err() != nil {
		return err
	}
	return c.persist(attempt)
}

// Do implements feature.Client, and looks for the server each time.
func (g *Env) Do(ctx context.Context, method, path string, body, result any) error {
	server, err := g.Client()
	if err != nil {
		return err
	}
	return server.Do(ctx, method, path, body, result)
}

// Patient is a client that also waits for a server that is stopping or starting.
type Patient struct{ Server Client }

// Do implements feature.Client.
func (p Patient) Do(ctx context.Context, method, path string, body, result any) (err error) {
	var key string
	if method != http.MethodGet {
		key = rand.Text()
	}
	return p.Server.persist(func(c Client) error { return c.callWithKey(ctx, key, method, path, body, result) })
}

// persist repeats an attempt that lost its server. It looks for the server each time: it may come back on another
// port, and the token must not go to whatever took the old one.
func (c Client) persist(attempt func(Client) error) error {
	for deadline := time.Now().Add(reconnectWithin); ; time.Sleep(200 * time.Millisecond) {
		found, err := findServer(c.data)
		if found.on = c.on; err == nil {
			if err = attempt(found); !lostServer(err) {
				return err
			}
		}
		if time.Now().After(deadline) {
			return err
		}
	}
}

type unhurried struct{}

// Unhurried lets calls take as long as their work does.
func Unhurried(ctx context.Context) context.Context { return context.WithValue(ctx, unhurried{}, true) }

var errNoAnswer = errors.New("the server does not answer")

func lostServer(err error) bool {
	refusal, refused := errors.AsType[*access.Refusal](err)
	return errors.Is(err, errNoAnswer) || refused && refusal.Status == http.StatusServiceUnavailable
}

func (c Client) callWithKey(ctx context.Context, key, method, path string, body, result any) error {
	var content io.Reader
	if body != nil {
		encoded, err := json.Marshal(body)
		if err != nil {
			return err
		}
		content = bytes.NewReader(encoded)
	}
	request, err := http.NewRequestWithContext(ctx, method, c.url+c.on+path, content)
	if err != nil {
		return err
	}
	request.Header = c.header()
	request.Header.Set("Content-Type", "application/json")
	if key != "" {
		request.Header.Set("Idempotency-Key", key)
	}
	client := &http.Client{Timeout: time.Minute}
	if ctx.Value(unhurried{}) != nil {
		client.Timeout = 0
	}
	stream, streamed := result.(io.Writer)
	if streamed {
		client.Timeout = 0 // Its reader may be a pager.
		request.Header.Set("Accept-Encoding", "identity")
	}
	response, err := client.Do(request)
	if err != nil {
		return fmt.Errorf("%w: %w", errNoAnswer, err)
	}
	defer response.Body.Close()
	if streamed && response.StatusCode/100 == 2 {
		_, err := io.Copy(stream, response.Body)
		return err
	}
	answer, err := io.ReadAll(response.Body)
	if err != nil {
		return fmt.Errorf("%w: %w", errNoAnswer, err)
	}
	if response.StatusCode/100 != 2 {
		refusal := &access.Refusal{Status: response.StatusCode, Detail: "The server answered " + response.Status + "."}
		_ = json.Unmarshal(answer, refusal)
		return refusal
	}
	if raw, ok := result.(*[]byte); ok {
		*raw = answer
	} else if result != nil {
		return json.Unmarshal(answer, result)
	}
	return nil
}

func (c Client) header() http.Header { return http.Header{"Authorization": {"Bearer " + c.token}} }

// Machine describes the server's machine.
func (c Client) Machine(ctx context.Context) (machine api.Machine, err error) {
	err = api.GetMachine.Call(ctx, c, struct{}{}, &machine)
	return machine, err
}
