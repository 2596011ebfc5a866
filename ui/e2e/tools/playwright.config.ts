import { defineConfig } from '@playwright/test'
import specs from '../../playwright.config.ts'

export default defineConfig(specs, {
  testDir: '.',
  testIgnore: [],
  workers: 1,
  outputDir: '../../test-results',
  timeout: 900_000,
})
