import { serve } from './programs.ts'

export type Forges = Awaited<ReturnType<typeof startForges>>
export type Kind = 'gitea' | 'github'

/** A real Gitea and a stand-in for GitHub. An order is as in agents/forge/forgetest/cmd/forges. */
export async function startForges() {
  const { url, stop } = await serve<{ url: string }>('agents/forge/forgetest/cmd/forges')
  async function order(kind: Kind, what: string, fields: object) {
    const response = await fetch(url, { method: 'POST', body: JSON.stringify({ kind, do: what, ...fields }) })
    if (!response.ok) throw new Error(await response.text())
    return (await response.json()) as { url: string; token: string }
  }
  return { order, stop }
}
