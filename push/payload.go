package push

import (
	"encoding/json"
	"net/url"
)

// declarativeWebPush marks a payload that Safari can show without the service worker.
const declarativeWebPush = 8030

// payload is all that a push says: a generic line, and a link of ids. It has no badge, since no machine knows the
// fleet's count; the worker sets that.
type payload struct {
	WebPush      int          `json:"web_push"`
	Mutable      bool         `json:"mutable"`
	Notification notification `json:"notification"`
}

type notification struct {
	Title    string `json:"title"`
	Navigate string `json:"navigate"`
	Tag      string `json:"tag"`
	// Data repeats the link for the app, since Notification.navigate is not everywhere.
	Data struct {
		Link string `json:"link"`
	} `json:"data"`
}

// link opens the note's ask, or its session, or else the machines page.
func (n note) link(origin, machine string) string {
	switch {
	case n.kind.Name == kindTest:
		return origin + "/app/settings"
	case n.session == "":
		return origin + "/app/machines"
	}
	link := origin + "/app/m/" + url.PathEscape(machine) + "/s/" + url.PathEscape(n.session)
	if n.ask != "" {
		link += "?ask=" + url.QueryEscape(n.ask)
	}
	return link
}

func (n note) payload(origin, machine string) ([]byte, error) {
	shown := notification{Title: n.kind.line, Navigate: n.link(origin, machine), Tag: n.topic(machine)}
	shown.Data.Link = shown.Navigate
	return json.Marshal(payload{WebPush: declarativeWebPush, Mutable: true, Notification: shown})
}
