// Draws the PNG icons from public/icons/icon.svg: node build/icons.js PATH_OF_CHROMIUM. It needs pngquant.
import { chromium } from '@playwright/test'
import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'

const icon = readFileSync('public/icons/icon.svg', 'utf8')
const square = icon.replace(' rx="14"', '')
const icons = {
  192: [192, icon],
  512: [512, icon],
  apple: [180, square],
  // A launcher may crop all but the middle.
  maskable: [
    512,
    square
      .replace('0 0 64 64', '-6 -6 76 76')
      .replace('<rect width="64" height="64"', '<rect x="-6" y="-6" width="76" height="76"'),
  ],
  // Android takes only the outline of a notification's badge.
  badge: [96, icon.replace(/<rect width="64"[^>]*>/, '').replace('0 0 64 64', '8 8 48 48')],
}

const browser = await chromium.launch({ executablePath: process.argv[2] })
const page = await browser.newPage()
for (const [name, [size, svg]] of Object.entries(icons)) {
  await page.setViewportSize({ width: size, height: size })
  await page.setContent(`<body style="margin:0;line-height:0">${svg}</body>`)
  await page.screenshot({ path: `public/icons/${name}.png`, omitBackground: true })
}
await browser.close()

// The service worker holds these two, so they are part of the first load.
for (const path of ['public/icons/192.png', 'public/icons/badge.png']) {
  execFileSync('pngquant', ['--force', '--strip', '--speed', '1', '--nofs', '--output', path, '16', path])
}
