package nodetest

import (
	"context"
	"io"
	"log"
	"net"
	"net/http/httptest"
	"testing"

	"tailscale.com/derp/derpserver"
	"tailscale.com/net/stunserver"
	"tailscale.com/tailcfg"
	"tailscale.com/types/key"
	"tailscale.com/types/logger"
)

// startRelay runs DERP and STUN, and returns the map that names only them.
func startRelay(t testing.TB) *tailcfg.DERPMap {
	relay := derpserver.New(key.NewNode(), logger.Discard)
	front := httptest.NewUnstartedServer(derpserver.Handler(relay))
	front.Config.ErrorLog = log.New(io.Discard, "", 0)
	front.StartTLS()
	ctx, stopSTUN := context.WithCancel(context.Background())
	t.Cleanup(func() {
		stopSTUN()
		relay.Close()
		front.Close()
	})
	stun := stunserver.New(ctx)
	if err := stun.Listen("127.0.0.1:0"); err != nil {
		t.Fatal(err)
	}
	go func() { _ = stun.Serve() }()

	region := &tailcfg.DERPRegion{RegionID: 1, RegionCode: "loopback", Nodes: []*tailcfg.DERPNode{{
		RegionID: 1, Name: "loopback", HostName: "127.0.0.1", IPv4: "127.0.0.1", IPv6: "none", InsecureForTests: true,
		DERPPort: front.Listener.Addr().(*net.TCPAddr).Port,
		STUNPort: stun.LocalAddr().(*net.UDPAddr).Port, STUNTestIP: "127.0.0.1",
	}}}
	return &tailcfg.DERPMap{Regions: map[int]*tailcfg.DERPRegion{1: region}, OmitDefaultRegions: true}
}
