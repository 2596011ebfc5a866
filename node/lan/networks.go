package lan

import (
	"context"
	"log/slog"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"tailscale.com/net/netmon"
	"tailscale.com/net/tsaddr"
)

func isPrivate(address netip.Addr) bool { return address.IsPrivate() && !tsaddr.IsTailscaleIP(address) }

// inward are the bridges that lead to this machine's containers and virtual machines.
var inward = regexp.MustCompile(`^(docker|br-|virbr|podman|cni|lxcbr|lxdbr|incusbr|vmnet|bridge1)`)

// privateAddresses leaves out VPNs and inward bridges.
func privateAddresses() (private []netip.Prefix) {
	interfaces, _ := net.Interfaces() // With none, the status says that there is no address.
	for _, i := range interfaces {
		if inward.MatchString(i.Name) || i.Flags&(net.FlagUp|net.FlagLoopback|net.FlagPointToPoint) != net.FlagUp {
			continue
		}
		addresses, _ := i.Addrs()
		for _, address := range addresses {
			if prefix, err := netip.ParsePrefix(address.String()); err == nil && isPrivate(prefix.Addr()) {
				private = append(private, prefix)
			}
		}
	}
	return private
}

// networks names the network of each private address by its range and its router's hardware address, since many
// networks use the same range. An address is left out while its router has not answered.
func networks() map[netip.Addr]string {
	names := map[netip.Addr]string{}
	router, _, _ := netmon.LikelyHomeRouterIP()
	for _, address := range privateAddresses() {
		name := address.Masked().String()
		if address.Contains(router) {
			hardware := hardwareAddress(router)
			if hardware == "" {
				continue
			}
			name += " " + hardware
		}
		names[address.Addr()] = name
	}
	return names
}

func hardwareAddress(neighbour netip.Addr) string {
	table, _ := os.ReadFile("/proc/net/arp")
	if runtime.GOOS == "darwin" {
		table, _ = exec.Command("/usr/sbin/arp", "-an").Output()
	}
	entry := regexp.MustCompile(`(?m)(?:^|\()` + regexp.QuoteMeta(neighbour.String()) + `[ )].*?((?:\w\w?:){5}\w\w?)`)
	if found := entry.FindSubmatch(table); found != nil && strings.Trim(string(found[1]), "0:") != "" {
		return string(found[1])
	}
	return ""
}

// knownAddresses returns the addresses in the door's own networks, which are the first that it finds under its PIN.
func (d *Door) knownAddresses() (known []netip.Addr, elsewhere bool) {
	if d.current().PIN == nil {
		return nil, false
	}
	now := networks()
	if len(now) > 0 && len(d.current().Networks) == 0 {
		err := d.change(context.Background(), func(s *state) error {
			for _, name := range now {
				s.Networks = append(s.Networks, name)
			}
			return nil
		})
		if err != nil {
			slog.Warn("the LAN door's networks could not be stored", "err", err)
		}
	}
	for address, name := range now {
		if slices.Contains(d.current().Networks, name) {
			known = append(known, address)
		}
	}
	return known, len(known) == 0 && len(now) > 0
}
