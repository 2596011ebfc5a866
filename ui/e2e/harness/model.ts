import { expect } from '@playwright/test'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { serve } from './programs.ts'

/** A prompt that carries the model's replies. agents/agenttest/script.go lists the keys of a step. */
export function script(words: string, ...steps: object[]) {
  return `${words} @@${JSON.stringify(steps)}`
}

type Env = Record<string, string>

export type Model = Awaited<ReturnType<typeof startModel>>

/** The scripted model. Its `env` makes a server run the pinned Claude Code against it. */
export async function startModel() {
  const { url, env, agents, stop } = await serve<{ url: string; env: Env; agents: string }>(
    'agents/agenttest/cmd/model',
  )
  const homes = mkdtempSync(join(tmpdir(), 'perch-agents'))
  const get = async (path: string) => (await fetch(url + path)).json()
  return {
    url,
    env,
    async stop() {
      await stop()
      rmSync(homes, { recursive: true, force: true, maxRetries: 5 })
    },
    /** As `env`, for one server with Codex and OpenCode too. */
    allAgents: async (): Promise<Env> =>
      (await fetch(`${agents}?${new URLSearchParams({ home: mkdtempSync(join(homes, 'codex')) })}`)).json(),
    /** Waits until a reply is held at a gate. */
    reached: (gate: string) => expect.poll(async () => (await get(`/script/gates/${gate}`)).reached).toBe(true),
    /** Opens a gate for good. */
    release: async (gate: string) => void (await fetch(`${url}/script/gates/${gate}`, { method: 'POST' })),
    /** The requests to the model that contain a text. */
    requests: async (says: string): Promise<unknown[]> =>
      (await get(`/script/requests?says=${encodeURIComponent(says)}`)) ?? [],
  }
}
