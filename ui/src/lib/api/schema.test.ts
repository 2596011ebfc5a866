import { spawnSync } from 'node:child_process'
import { expect, it } from 'vitest'

it('has the types that the OpenAPI file gives', () => {
  const { status, stderr } = spawnSync('npm', ['run', '-s', 'types', '--', '--check'], { encoding: 'utf8' })
  expect(status, `schema.d.ts is stale: run \`make generate\`\n${stderr}`).toBe(0)
}, 60_000)
