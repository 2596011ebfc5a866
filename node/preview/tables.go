package preview

import (
	"encoding/binary"
	"encoding/hex"
	"net/netip"
	"strconv"
	"strings"
)

// procRow is a listening socket in /proc/net/tcp or tcp6.
type procRow struct {
	address    netip.AddrPort
	uid, inode string
}

func parseProcTable(table string) (rows []procRow) {
	const local, state, uid, inode, listening = 1, 3, 7, 9, "0A"
	for line := range strings.Lines(table) {
		if !strings.Contains(line, " "+listening+" ") {
			continue
		}
		if fields := strings.Fields(line); len(fields) > inode && fields[state] == listening {
			if address, ok := parseProcAddress(fields[local]); ok {
				rows = append(rows, procRow{address, fields[uid], fields[inode]})
			}
		}
	}
	return rows
}

// parseProcAddress reads ADDRESS:PORT in hex. The address is in 32-bit words of the machine's byte order.
func parseProcAddress(text string) (netip.AddrPort, bool) {
	host, portText, _ := strings.Cut(text, ":")
	raw, hostErr := hex.DecodeString(host)
	port, portErr := strconv.ParseUint(portText, 16, 16)
	for i := 0; i+4 <= len(raw); i += 4 {
		binary.NativeEndian.PutUint32(raw[i:], binary.BigEndian.Uint32(raw[i:]))
	}
	address, ok := netip.AddrFromSlice(raw)
	return netip.AddrPortFrom(address.Unmap(), uint16(port)), ok && hostErr == nil && portErr == nil
}

// parseLsof reads the output of `lsof -nP -Fptn`: a line for each field, named by its first letter.
func parseLsof(output string) (sockets []socket) {
	pid, wildcard := 0, "0.0.0.0"
	for line := range strings.Lines(output) {
		switch value := strings.TrimSpace(line[1:]); line[0] {
		case 'p':
			pid, _ = strconv.Atoi(value)
		case 't':
			wildcard = "0.0.0.0"
			if value == "IPv6" {
				wildcard = "[::]"
			}
		case 'n':
			if address, err := netip.ParseAddrPort(strings.Replace(value, "*", wildcard, 1)); err == nil && pid > 0 {
				sockets = append(sockets,
					socket{address: netip.AddrPortFrom(address.Addr().Unmap(), address.Port()), pid: pid})
			}
		}
	}
	return sockets
}
