package perchtest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/gorilla/websocket"
)

// Client calls perch at one door, as one caller. Copy it to vary the caller.
type Client struct {
	T     testing.TB
	URL   string
	Token string
	// Header goes with every request. It may set Host.
	Header http.Header
	// HTTP and Sockets default to the host's own network.
	HTTP    *http.Client
	Sockets *websocket.Dialer
}

// Response is a whole answer. If there was none, Status is zero and Body says why.
type Response struct {
	Status int
	Header http.Header
	Body   string
}

// Code is the code of an API error, or empty.
func (r Response) Code() string {
	var failure struct{ Code string }
	_ = json.Unmarshal([]byte(r.Body), &failure)
	return failure.Code
}

// With returns a client that also sends the header.
func (c Client) With(name, value string) Client {
	c.Header = c.header()
	c.Header.Set(name, value)
	return c
}

func (c Client) header() http.Header {
	h := c.Header.Clone()
	if h == nil {
		h = http.Header{}
	}
	if c.Token != "" {
		h.Set("Authorization", "Bearer "+c.Token)
	}
	return h
}

// Do sends a request. A []byte body goes as it is, and any other as JSON.
func (c Client) Do(method, path string, body any) Response {
	c.T.Helper()
	content, raw := body.([]byte)
	var err error
	if !raw && body != nil {
		if content, err = json.Marshal(body); err != nil {
			c.T.Fatal(err)
		}
	}
	request, err := http.NewRequest(method, c.URL+path, bytes.NewReader(content))
	if err != nil {
		c.T.Fatal(err)
	}
	request.Header = c.header()
	request.Host = cmp.Or(request.Header.Get("Host"), request.Host)
	if body != nil && request.Header.Get("Content-Type") == "" {
		request.Header.Set("Content-Type", "application/json")
	}
	return responseOf(cmp.Or(c.HTTP,
		&http.Client{Timeout: Patience}).Do(request)) //nolint:bodyclose // responseOf closes it.
}

func responseOf(r *http.Response, err error) Response {
	if r == nil {
		return Response{Body: err.Error()}
	}
	defer r.Body.Close()
	body, _ := io.ReadAll(r.Body)
	return Response{r.StatusCode, r.Header, string(body)}
}

// Call is Do for a request that must succeed. It decodes the answer into result, unless nil.
func (c Client) Call(method, path string, body, result any) {
	c.T.Helper()
	r := c.Do(method, path, body)
	if r.Status/100 != 2 {
		c.T.Fatalf("%s %s: %d %s", method, path, r.Status, r.Body)
	}
	if result != nil {
		if err := json.Unmarshal([]byte(r.Body), result); err != nil {
			c.T.Fatalf("%s %s: %v in %s", method, path, err, r.Body)
		}
	}
}

// Dial opens a WebSocket that closes with the test. It is nil if the answer is a refusal.
func (c Client) Dial(path string) (*websocket.Conn, Response) {
	dialer := cmp.Or(c.Sockets, &websocket.Dialer{HandshakeTimeout: Patience})
	socket, answer, err := dialer.Dial("ws"+strings.TrimPrefix(c.URL, "http")+path,
		c.header()) //nolint:bodyclose // responseOf closes it.
	if socket != nil {
		c.T.Cleanup(func() { socket.Close() })
	}
	return socket, responseOf(answer, err)
}
