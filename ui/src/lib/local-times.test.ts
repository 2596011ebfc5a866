import { afterAll, expect, it, vi } from 'vitest'
import { localTimes } from './local-times'

vi.stubEnv('TZ', 'Asia/Tokyo')
afterAll(() => void vi.unstubAllEnvs())
const now = Date.parse('2027-01-05T01:00:00Z')
const local = (text: string) => localTimes(text, now).replace(/\s/g, ' ')

it.each([
  ['The time 2027-01-05 00:30 +00:00 has passed.', 'The time 9:30 AM has passed.'],
  ['Until 2027-01-06T10:00:00.5Z.', 'Until Wed 7:00 PM.'],
  ['Since 2020-01-01 00:00 UTC', 'Since Jan 1, 2020, 9:00 AM'],
  ['Limit hit · resets 12pm (UTC)', 'Limit hit · resets 9:00 PM'],
  ['resets Jul 9, 6:30pm (Europe/Berlin)', 'resets Jul 10, 1:30 AM'],
])('says %s in local time', (text, want) => expect(local(text)).toBe(want))

it.each(['resets 3pm (soon)', 'No /logs/2027-01-05T00:30:00Z here', 'At 2027-13-45 00:30 UTC', 'At 2027-01-05 00:30'])(
  'leaves %s alone',
  (text) => expect(local(text)).toBe(text),
)
