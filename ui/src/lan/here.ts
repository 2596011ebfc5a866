/** The app came through the LAN door, the only one with HTTPS at an address. A service worker is refused there. */
export const onLAN = /^https:\/\/(\[.+\]|[\d.]+):\d+$/.test(location.origin)
