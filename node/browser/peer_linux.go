package browser

import (
	"context"
	"encoding/binary"
	"fmt"
	"net/netip"
	"os"
	"strconv"
	"strings"
)

// madeBy reports whether a user holds the calling end of a connection between two IPv4 addresses of this machine.
func madeBy(_ context.Context, uid int, from, to string) bool {
	// A closed socket is listed as root's, so only an established one counts.
	const local, remote, state, owner, established = 1, 2, 3, 7, "01"
	table, _ := os.ReadFile("/proc/net/tcp") // Without it nobody is known.
	for line := range strings.Lines(string(table)) {
		row := strings.Fields(line)
		if len(row) > owner && row[local] == listed(from) && row[remote] == listed(to) && row[state] == established {
			return row[owner] == strconv.Itoa(uid)
		}
	}
	return false
}

// listed writes an address as the kernel's table does.
func listed(text string) string {
	address, err := netip.ParseAddrPort(text)
	if err != nil || !address.Addr().Is4() {
		return ""
	}
	return fmt.Sprintf("%08X:%04X", binary.NativeEndian.Uint32(address.Addr().AsSlice()), address.Port())
}
