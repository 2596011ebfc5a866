import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { basename, join } from 'node:path'
import { createInterface } from 'node:readline'
import { fileURLToPath } from 'node:url'

export const repository = fileURLToPath(new URL('../../..', import.meta.url))

const built = new Map<string, string>()

/** Gives the path of one of the project's commands. It builds the command, once, unless `make` has. */
export function program(pkg: string) {
  if (!process.env.PERCH_TEST_ISOLATION) throw new Error('The specs must run isolated: use `npm run e2e`.')
  if (pkg === 'cmd/perch' && process.env.PERCH_TEST_BIN) return process.env.PERCH_TEST_BIN
  if (pkg !== 'cmd/perch' && process.env.PERCH_TEST_HELPERS) return join(process.env.PERCH_TEST_HELPERS, basename(pkg))
  if (!built.has(pkg)) {
    // Each worker has its own copy, which the next run finds up to date.
    const path = join(repository, '.cache/e2e', process.env.TEST_PARALLEL_INDEX ?? '0', basename(pkg))
    execFileSync('go', ['build', '-buildvcs=false', '-ldflags=-s -w', '-o', path, `./${pkg}`], { cwd: repository })
    built.set(pkg, path)
  }
  return built.get(pkg)!
}

/** Runs a command that prints one line of JSON when it is ready, and ends when its input closes. */
export async function serve<Ready>(pkg: string) {
  const child = spawn(program(pkg), { stdio: ['pipe', 'pipe', 'inherit'] })
  const exited = once(child, 'exit')
  for await (const line of createInterface(child.stdout)) {
    const stop = async () => void (child.stdin.end(), await exited)
    return { ...(JSON.parse(line) as Ready), stop }
  }
  throw new Error(`${pkg} ended before it was ready`)
}
