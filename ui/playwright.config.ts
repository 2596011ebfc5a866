import { defineConfig } from '@playwright/test'
import { availableParallelism } from 'node:os'
import { launchOptions, phone } from './e2e/harness/browser.ts'

export default defineConfig({
  testDir: 'e2e',
  testIgnore: 'tools/**',
  // Each worker has its own browser and servers. One more than the cores keeps those busy while a spec waits.
  workers: Math.min(availableParallelism() + 1, 6),
  forbidOnly: true,
  reporter: 'list',
  // Waits end as soon as their condition holds. The limits allow for an overloaded machine.
  timeout: 180_000,
  expect: { timeout: 30_000 },
  use: {
    ...phone,
    launchOptions,
    actionTimeout: 30_000,
    screenshot: 'only-on-failure',
    // A spec that needs the worker allows it; the others are spared its download.
    serviceWorkers: 'block',
  },
})
