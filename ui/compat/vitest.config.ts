import { defineConfig } from 'vitest/config'

export default defineConfig({ cacheDir: '../../.cache/vite', test: { testTimeout: 120_000 } })
