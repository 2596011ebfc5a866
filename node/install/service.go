package install

import (
	"context"
	"runtime"

	"perch/launchd"
	"perch/systemd"
)

// service is an instance's entry with systemd or launchd. It exists when the file at Path does.
type service interface {
	Path() string
	Logs() string
	Define(ctx context.Context, command, env []string) error
	Linger(context.Context) error
	Active(context.Context) bool
	Start(context.Context) error
	Stop(context.Context) error
	Remove(context.Context) error
}

// findService returns nil, and the reason, on a host with no service manager.
func (i Instance) findService(ctx context.Context) (found service, err error) {
	if runtime.GOOS == "darwin" {
		found, err = launchd.Find(ctx, i.Title(), i.home)
	} else {
		found, err = systemd.Find(ctx, i.Title(), i.home)
	}
	if err != nil {
		return nil, err
	}
	return found, nil
}
