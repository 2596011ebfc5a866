package update

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"perch/agents"
)

// stallLimit is how long a download may stand still. A slow one may take as long as it needs.
const stallLimit = 30 * time.Second

// CheckURL accepts a release address that nobody on the way can read or change.
func CheckURL(address string) error {
	u, err := url.Parse(address)
	if err == nil && (u.Scheme == "https" && u.Host != "" || u.Scheme == "file" && u.Host == "" && u.Path != "" ||
		u.Scheme == "http" && (u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback())) {
		return nil
	}
	return errors.New("a release address must begin with https:// or file:///, or with http:// on loopback")
}

func fetchSmall(ctx context.Context, base, name string) ([]byte, error) {
	var content bytes.Buffer
	err := fetch(ctx, base, name, &content, maxListSize, func(int64, int64) {})
	return content.Bytes(), err
}

// fetch copies one file of a release. An error of the writer's is returned as it is.
func fetch(
	ctx context.Context, base, name string, to io.Writer, limit int64, progress func(received, total int64),
) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(stallLimit, func() { cancel(errors.New("the server went silent")) })
	defer stall.Stop()
	unreachable := func(err error) error {
		if e, ok := errors.AsType[*url.Error](err); ok {
			err = e.Err // The address may hold a password.
		}
		return &agents.Problem{Code: codeUnreachable,
			Detail: fmt.Sprintf("The release's %s could not be fetched: %v.", name, cmp.Or(context.Cause(ctx), err)),
			Remedy: "Check this machine's connection, and PERCH_RELEASE_URL if you set it."}
	}
	response, err := get(ctx, strings.TrimRight(base, "/")+"/"+name)
	if err != nil {
		return unreachable(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return unreachable(errors.New(response.Status))
	}
	buffer := make([]byte, 64<<10)
	for received := int64(0); ; {
		n, err := response.Body.Read(buffer)
		stall.Reset(stallLimit)
		received += int64(n)
		if received > limit {
			return unreachable(fmt.Errorf("it is larger than %d KiB", limit>>10))
		}
		if _, err := to.Write(buffer[:n]); err != nil {
			return err
		}
		progress(received, max(response.ContentLength, 0))
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return unreachable(err)
		}
	}
}

func get(ctx context.Context, address string) (*http.Response, error) {
	if err := CheckURL(address); err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, "GET", address, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept-Encoding", "identity")
	client := http.Client{CheckRedirect: func(next *http.Request, via []*http.Request) error {
		if len(via) > 10 {
			return errors.New("too many redirects")
		} else if via[len(via)-1].URL.Scheme == "https" && next.URL.Scheme != "https" {
			return errors.New("it redirects away from https")
		}
		return CheckURL(next.URL.String())
	}}
	if request.URL.Scheme == "file" {
		client.Transport = http.NewFileTransport(http.Dir("/"))
	}
	return client.Do(request)
}
