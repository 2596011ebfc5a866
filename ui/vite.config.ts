import { svelte } from '@sveltejs/vite-plugin-svelte'
import { fileURLToPath } from 'node:url'
import { VitePWA } from 'vite-plugin-pwa'
import { defineConfig } from 'vitest/config'
import { target } from './build/browsers.ts'
import { guestPage } from './build/guest.ts'
import { manifest } from './build/manifest.ts'
import { pack } from './build/pack.ts'
import { findShell } from './build/shell.ts'

const shell = findShell()

export default defineConfig({
  cacheDir: '../.cache/vite',
  resolve: { alias: { $lib: fileURLToPath(new URL('src/lib', import.meta.url)) } },
  plugins: [
    svelte(),
    shell.plugin,
    VitePWA({
      strategies: 'injectManifest',
      srcDir: 'src/worker',
      filename: 'sw.ts',
      injectRegister: false,
      includeManifestIcons: false,
      injectManifest: {
        globPatterns: ['**/*.{js,css,html,svg}'],
        manifestTransforms: [(all) => ({ manifest: all.filter(({ url }) => shell.files.has(url)) })],
        target,
        rollupFormat: 'iife',
      },
      manifest,
    }),
    guestPage(),
    pack(),
  ],
  build: {
    target,
    license: { fileName: 'licenses.md' },
    reportCompressedSize: false,
    modulePreload: { polyfill: false },
    // What the first screen needs travels as one file, which compresses better than many.
    rolldownOptions: { output: { codeSplitting: { groups: [{ name: 'app', tags: ['$initial'] }] } } },
  },
  test: { include: ['src/**/*.test.ts'] },
})
