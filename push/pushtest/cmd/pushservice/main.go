// Command pushservice runs pushtest.Service for browser tests, until its stdin closes. It prints {"url": ...}, where
// its plain-HTTP controls are:
//
//	POST /subscribe?key=K              a PushSubscription for that application server key
//	GET  /messages?endpoint=E          what it has accepted, decrypted
//	POST /refuse?endpoint=E&status=N   answer N, with &reason=, from now on; status 0 ends that
//
// Its certificate is net/http/httptest's, which machines on a nodetest tailnet trust.
package main

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"

	"perch/push/pushtest"
)

func main() {
	service := &pushtest.Service{}
	front := httptest.NewTLSServer(service)
	controls := http.NewServeMux()
	controls.HandleFunc("POST /subscribe", func(w http.ResponseWriter, r *http.Request) {
		_ = json.NewEncoder(w).Encode(service.Subscribe(front.URL, r.FormValue("key")).Subscription)
	})
	controls.HandleFunc("GET /messages", func(w http.ResponseWriter, r *http.Request) {
		_ = json.NewEncoder(w).Encode(append([]pushtest.Message{},
			service.Device(r.FormValue("endpoint")).Messages()...))
	})
	controls.HandleFunc("POST /refuse", func(_ http.ResponseWriter, r *http.Request) {
		var answer http.HandlerFunc
		if status, _ := strconv.Atoi(r.FormValue("status")); status != 0 {
			answer = pushtest.Refusal(status, r.FormValue("reason"))
		}
		service.Device(r.FormValue("endpoint")).Misbehave(answer)
	})
	_ = json.NewEncoder(os.Stdout).Encode(map[string]string{"url": httptest.NewServer(controls).URL})
	_, _ = io.Copy(io.Discard, os.Stdin)
}
