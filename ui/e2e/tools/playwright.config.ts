import { defineConfig } from '@playwright/test'
import specs from '../../playwright.config.ts'

export default defineConfig(specs, { testDir: '.', testIgnore: [], outputDir: '../../test-results', timeout: 900_000 })
