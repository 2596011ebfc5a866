package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"time"

	"perch/node"
	"perch/node/access"
)

// client calls the server that runs on the data folder, at its loopback door.
type client struct {
	url, token string
}

func (g *globals) client() (client, error) {
	url, token, err := node.Find(string(g.data))
	return client{url, token}, err
}

// call sends body and decodes into result, each as JSON unless nil. The server's
// own errors are of type *access.Refusal.
func (c client) call(ctx context.Context, method, path string, body, result any) error {
	var content io.Reader
	if body != nil {
		encoded, err := json.Marshal(body)
		if err != nil {
			return err
		}
		content = bytes.NewReader(encoded)
	}
	request, err := http.NewRequestWithContext(ctx, method, c.url+path, content)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	request.Header.Set("Content-Type", "application/json")
	response, err := (&http.Client{Timeout: time.Minute}).Do(request)
	if err != nil {
		return fmt.Errorf("the server does not answer: %w", err)
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		refusal := &access.Refusal{Status: response.StatusCode, Detail: "The server answered " + response.Status + "."}
		_ = json.NewDecoder(response.Body).Decode(refusal)
		return refusal
	}
	if result == nil {
		return nil
	}
	return json.NewDecoder(response.Body).Decode(result)
}
