import { svelte } from '@sveltejs/vite-plugin-svelte'
import { join } from 'node:path'
import { build, type Plugin, type ResolvedConfig } from 'vite'
import { target } from './browsers.ts'

/** Builds the guest page into a folder of its own, so that the public is served none of the app's files. */
export function guestPage(): Plugin {
  let app: ResolvedConfig
  return {
    name: 'perch-guest-page',
    apply: 'build',
    configResolved: (resolved) => void (app = resolved),
    closeBundle: {
      order: 'post', // After the service worker has listed the app's files.
      sequential: true,
      async handler(error) {
        if (error) return
        await build({
          configFile: false,
          root: join(app.root, 'src/share/guest'),
          logLevel: app.logLevel,
          cacheDir: app.cacheDir,
          publicDir: false,
          resolve: { alias: { $lib: join(app.root, 'src/lib') } },
          plugins: [svelte({ configFile: join(app.root, 'svelte.config.js') })],
          build: {
            target,
            outDir: join(app.root, app.build.outDir, 'guest'),
            emptyOutDir: true,
            reportCompressedSize: false,
            modulePreload: { polyfill: false },
          },
        })
      },
    },
  }
}
