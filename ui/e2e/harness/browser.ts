import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'

const installed = ['chromium', 'chromium-browser', 'google-chrome']
  .flatMap((name) => (process.env.PATH ?? '').split(delimiter).map((dir) => join(dir, name)))
  .find((path) => existsSync(path))

/** The system's Chromium, or else Playwright's own. With no GPU, emulating one costs more than drawing without. */
export const launchOptions = {
  ...(installed ? { executablePath: installed } : { channel: 'chromium' }),
  args: ['--disable-gpu', '--disable-software-rasterizer'],
}

export const phone = { viewport: { width: 390, height: 844 }, isMobile: true, hasTouch: true }
export const laptop = { viewport: { width: 1280, height: 800 }, isMobile: false, hasTouch: false }
