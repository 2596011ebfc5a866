package install

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strconv"
	"syscall"

	"perch/node"
)

// The flags that two instances must not share.
const (
	portFlag     = "local-port"
	hostnameFlag = "hostname"
)

// FreePort is the first port above the usual one that neither an instance nor a running program has.
func (i Instance) FreePort(usual int) string {
	others := i.others()
	for n := usual + 1; ; n++ {
		port := strconv.Itoa(n)
		if !slices.ContainsFunc(others, func(other Instance) bool { return other.Flags[portFlag] == port }) &&
			!errors.Is(tryPort(port), syscall.EADDRINUSE) {
			return port
		}
	}
}

func (i Instance) checkApart() error {
	for _, other := range i.others() {
		shared := ""
		switch {
		case other.Data == i.Data:
			shared = "data"
		case other.Flags[hostnameFlag] == i.Flags[hostnameFlag]:
			shared = hostnameFlag
		case other.Flags[portFlag] == i.Flags[portFlag] && i.Flags[portFlag] != "0":
			shared = portFlag
		default:
			continue
		}
		return fmt.Errorf("the install %s has the same --%s; give this one its own", other.Title(), shared)
	}
	return nil
}

// checkPort accepts a port that is free, or that the server which is being replaced has.
func (i Instance) checkPort(replaced Instance) error {
	port := i.Flags[portFlag]
	if address, _, err := node.Find(replaced.Data); err == nil {
		if u, err := url.Parse(address); err == nil && u.Port() == port {
			return nil
		}
	}
	if err := tryPort(port); errors.Is(err, syscall.EADDRINUSE) {
		return fmt.Errorf(
			"port %s is in use by another program; stop that, or choose another port with "+
				"PERCH_LOCAL_PORT or --local-port", port)
	} else if err != nil {
		return fmt.Errorf("%w; choose another port with PERCH_LOCAL_PORT or --local-port", err)
	}
	return nil
}

func tryPort(port string) error {
	for _, host := range []string{"127.0.0.1", "::1"} {
		listener, err := net.Listen("tcp", net.JoinHostPort(host, port))
		if err == nil {
			listener.Close()
		} else if host != "::1" || errors.Is(err, syscall.EADDRINUSE) { // The machine may have no IPv6.
			return err
		}
	}
	return nil
}

func running(data string) bool {
	_, _, err := node.Find(data)
	return err == nil
}
