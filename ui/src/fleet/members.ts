import type { Schemas } from '$lib/api/types'

export type Member = Schemas['Member']

/** A kind of trust that a newer version adds is no trust. */
export const isTrusted = (member: Member) => member.trust === 'automatic' || member.trust === 'confirmed'

/** Only an app on the tailnet calls other machines: one on loopback or the LAN shows its own alone. */
export function isCallable(member: Member, origin: string) {
  const tailnet = (url: string) => url.replace(/\/\/[^.]*/, '//')
  return !member.self && isTrusted(member) && origin.includes('.') && tailnet(member.url) === tailnet(origin)
}

/**
 * Takes in another machine's list while the serving machine is off. It brings news of names and of who is on, and
 * machines that are trusted without a decision. It drops nobody and undoes no decision.
 */
export function withHearsay(known: Member[], heard: Member[]): Member[] {
  const updated = known.map((member) => {
    const news = heard.find(({ id }) => id === member.id)
    return news ? { ...news, self: member.self, trust: member.trust } : member
  })
  const arrivals = heard.filter((news) => news.trust === 'automatic' && !known.some(({ id }) => id === news.id))
  return [...updated, ...arrivals.map((member) => ({ ...member, self: false }))]
}
