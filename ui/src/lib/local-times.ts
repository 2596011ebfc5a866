const DAY_MS = 24 * 60 * 60_000

/** The time of day on this device, with the day unless that is today. */
export function moment(time: string | number, now: number) {
  const at = new Date(time)
  const far = Math.abs(at.getTime() - now) > 6 * DAY_MS
  const day = far ? ({ month: 'short', day: 'numeric' } as const) : ({ weekday: 'short' } as const)
  const today = at.toDateString() === new Date(now).toDateString()
  const year = Math.abs(at.getTime() - now) > 300 * DAY_MS ? 'numeric' : undefined
  return new Intl.DateTimeFormat(undefined, { hour: 'numeric', minute: '2-digit', year, ...(!today && day) }).format(at)
}

// "2027-01-05T15:04:00Z" or "2027-01-05 15:04 +01:00", but not as part of a path or a name.
const STAMP = /(?<=^|[\s(])(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d(?::\d\d)?)(?:\.\d+)? ?(Z|UTC|[+-]\d\d:\d\d)(?![\w/]|\.\w)/g
// Claude Code's "3pm (UTC)" or "Jan 5, 3:30pm (Europe/Berlin)".
const CLOCK = /\b(?:([A-Z][a-z]{2}) (\d\d?)(?:,| at) )?(\d\d?)(?::(\d\d))?([ap])m \(([\w/+-]+)\)/g
const MONTHS = 'JanFebMarAprMayJunJulAugSepOctNovDec'

/** What a clock in a zone shows at a time, as if that were UTC. It throws for an unknown zone. */
function wallClock(time: number, timeZone: string) {
  return Date.parse(new Date(time).toLocaleString('sv', { timeZone }).replace(' ', 'T') + 'Z')
}

/** Rewrites the times in a machine's or an agent's words, where they name their zone, in this device's time. */
export function localTimes(text: string, now = Date.now()) {
  return text
    .replace(STAMP, (whole, day: string, time: string, zone: string) => {
      const at = Date.parse(`${day}T${time}${zone.replace('UTC', 'Z')}`)
      return Number.isNaN(at) ? whole : moment(at, now)
    })
    .replace(CLOCK, (whole, month = '', day = '', hour: string, minute = '0', half: string, zone: string) => {
      try {
        const there = new Date(wallClock(now, zone))
        if (month) there.setUTCMonth(MONTHS.indexOf(month) / 3, Number(day))
        const wall = there.setUTCHours((Number(hour) % 12) + (half === 'p' ? 12 : 0), Number(minute), 0)
        const near = wall - (wallClock(wall, zone) - wall)
        const at = wall - (wallClock(near, zone) - near)
        // The words give no year, and may give no day, so neither is made up.
        const date = month ? ({ month: 'short', day: 'numeric' } as const) : {}
        return new Intl.DateTimeFormat(undefined, { hour: 'numeric', minute: '2-digit', ...date }).format(at)
      } catch {
        return whole
      }
    })
}
