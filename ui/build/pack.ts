import { createHash } from 'node:crypto'
import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { brotliCompressSync, gzipSync } from 'node:zlib'
import type { Plugin, ResolvedConfig } from 'vite'

// embed_test.go hashes the same files in the same way.
const sources = ['build', 'index.html', 'package-lock.json', 'public', 'src', 'svelte.config.js', 'vite.config.ts']
const ignored = /(^|\/)\.|\.d\.ts$|\.test\.ts$/

/** Replaces each text file of the build with its .br and .gz, and records which sources it was built from. */
export function pack(): Plugin {
  let config: ResolvedConfig
  return {
    name: 'perch-pack',
    apply: 'build',
    configResolved: (resolved) => void (config = resolved),
    closeBundle: {
      order: 'post',
      sequential: true,
      handler(error) {
        if (error) return
        for (const name of filesUnder(config.root, config.build.outDir)) {
          if (!/\.(png|md)$/.test(name)) compress(join(config.root, name))
        }
        writeFileSync(join(config.root, config.build.outDir, 'sources.sha256'), hashSources(config.root) + '\n')
      },
    },
  }
}

function compress(path: string) {
  const data = readFileSync(path)
  const gzip = gzipSync(data, { level: 9 })
  gzip[9] = 255 // The header names no system, so that every machine builds the same bytes.
  writeFileSync(path + '.gz', gzip)
  writeFileSync(path + '.br', brotliCompressSync(data))
  rmSync(path)
}

function hashSources(root: string) {
  const hash = createHash('sha256')
  for (const name of sources.flatMap((source) => filesUnder(root, source)).sort()) {
    if (!ignored.test(name)) hash.update(name + '\0').update(readFileSync(join(root, name)))
  }
  return hash.digest('hex')
}

function filesUnder(root: string, name: string): string[] {
  if (!statSync(join(root, name)).isDirectory()) return [name]
  return readdirSync(join(root, name)).flatMap((child) => filesUnder(root, `${name}/${child}`))
}
