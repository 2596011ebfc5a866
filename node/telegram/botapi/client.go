// Package botapi calls Telegram's Bot API with time limits, sorts its errors, and keeps the token out of them.
package botapi

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"

	"perch/agents"
)

const (
	callLimit     = 15 * time.Second
	TransferLimit = 5 * time.Minute
	MaxDownload   = 20 << 20
	MaxUpload     = 50_000_000
)

// Client is the library's bot, with the two requests that the library does not export.
type Client struct {
	*bot.Bot
	base  string
	route *route
}

func New(base, token string) *Client {
	c := &Client{base: base, route: newRoute()}
	// It fails only for an empty token.
	c.Bot, _ = bot.New(token, bot.WithServerURL(base), bot.WithSkipGetMe(), bot.WithHTTPClient(time.Minute, c.route),
		bot.WithErrorsHandler(func(error) {}))
	return c
}

// CloseIdle drops the idle connections.
func (c *Client) CloseIdle() { c.route.transport.CloseIdleConnections() }

// Call makes one of the library's calls within the limit for a small request.
func Call[P, R any](ctx context.Context, method func(context.Context, P) (R, error), params P) (R, error) {
	ctx, cancel := context.WithTimeout(ctx, callLimit)
	defer cancel()
	return method(ctx, params)
}

func (c *Client) Username(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, callLimit)
	defer cancel()
	me, err := c.GetMe(ctx)
	if err != nil {
		return "", err
	}
	return me.Username, nil
}

// Updates confirms all before offset. The library's own loop confirms an update before it is handled, so a crash
// would lose it.
func (c *Client) Updates(ctx context.Context, offset int64, wait time.Duration) ([]models.Update, error) {
	ctx, cancel := context.WithTimeout(ctx, wait+callLimit)
	defer cancel()
	query := fmt.Sprintf(`{"offset":%d,"timeout":%.0f,"allowed_updates":["message","callback_query"]}`,
		offset, wait.Seconds())
	status, body, err := c.fetch(ctx, http.MethodPost, c.base+"/bot"+c.Token()+"/getUpdates", []byte(query))
	if err != nil {
		return nil, err
	}
	var reply struct {
		OK          bool
		Description string
		Result      []json.RawMessage
		Parameters  struct {
			RetryAfter int `json:"retry_after"`
		}
	}
	if err := json.Unmarshal(body, &reply); err != nil || !reply.OK {
		if status == http.StatusTooManyRequests {
			return nil, &bot.TooManyRequestsError{Message: "too many requests", RetryAfter: reply.Parameters.RetryAfter}
		} else if known := map[int]error{401: bot.ErrorUnauthorized, 409: bot.ErrorConflict}[status]; known != nil {
			return nil, fmt.Errorf("%w, %s", known, reply.Description)
		}
		return nil, fmt.Errorf("status %d %s", status, reply.Description)
	}
	updates := make([]models.Update, len(reply.Result))
	for i, raw := range reply.Result {
		if json.Unmarshal(raw, &updates[i]) != nil {
			var head struct {
				ID int64 `json:"update_id"`
			}
			_ = json.Unmarshal(raw, &head) // An update that cannot be read is skipped by its id.
			updates[i] = models.Update{ID: head.ID}
		}
	}
	return updates, nil
}

func (c *Client) Download(ctx context.Context, id string) ([]byte, error) {
	file, err := Call(ctx, c.GetFile, &bot.GetFileParams{FileID: id})
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, TransferLimit)
	defer cancel()
	status, body, err := c.fetch(ctx, http.MethodGet, c.FileDownloadLink(file), nil)
	if err == nil && status != http.StatusOK {
		err = fmt.Errorf("status %d", status)
	}
	return body, err
}

func (c *Client) fetch(ctx context.Context, method, url string, query []byte) (status int, body []byte, err error) {
	request, err := http.NewRequestWithContext(ctx, method, url, bytes.NewReader(query))
	if err != nil {
		return 0, nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := c.route.Do(request)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	body, err = io.ReadAll(http.MaxBytesReader(nil, response.Body, agents.MaxUploadBytes))
	return response.StatusCode, body, err
}

// route reaches Telegram over HTTP/1, where a request that times out takes its connection with it. After a failure it
// drops the idle ones too, and switches between IPv4 first and the system's order, so a half-working path is left.
type route struct {
	transport *http.Transport
	ipv4First atomic.Bool
}

func newRoute() *route {
	r, dialer := &route{}, &net.Dialer{Timeout: 5 * time.Second}
	r.transport = &http.Transport{Proxy: http.ProxyFromEnvironment, IdleConnTimeout: time.Minute,
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			if r.ipv4First.Load() {
				if conn, err := dialer.DialContext(ctx, "tcp4", address); err == nil {
					return conn, nil
				}
			}
			return dialer.DialContext(ctx, network, address)
		}}
	return r
}

// Do follows no redirect, and its errors do not quote the URL, which holds the token.
func (r *route) Do(request *http.Request) (*http.Response, error) {
	was := r.ipv4First.Load()
	response, err := r.transport.RoundTrip(request)
	if err != nil {
		r.ipv4First.Store(!was)
		r.transport.CloseIdleConnections()
	}
	return response, err
}
