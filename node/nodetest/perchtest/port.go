package perchtest

import (
	"math/rand/v2"
	"strconv"
	"sync/atomic"
)

const lowestPort, portCount = 20000, 10000

var (
	// Where there is no namespace, test processes share the ports, so each begins elsewhere.
	portOffset = rand.Int64N(portCount)
	portsGiven atomic.Int64
)

// SteadyPort is a new port below those that the kernel hands out, so no other
// socket gets it before a server starts or while it restarts.
func SteadyPort() string {
	return strconv.FormatInt(lowestPort+(portOffset+portsGiven.Add(1))%portCount, 10)
}
